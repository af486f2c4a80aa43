import json
import random
import socket
import threading
import unittest
from http.server import BaseHTTPRequestHandler, HTTPServer

from council import __version__
from council.plugin import MANIFEST, releases
from tests import support


class GitHub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        status, body = self.server.answer
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *args):
        pass


class CheckUpdateTest(support.CliTest):
    def setUp(self):
        super().setUp()
        self.server = HTTPServer(("127.0.0.1", 0), GitHub)
        self.server.asked = []
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(self.server.server_close)
        self.addCleanup(self.server.shutdown)
        self.env.update(GITHUB_API_URL=f"http://127.0.0.1:{self.server.server_port}/", no_proxy="127.0.0.1")

    def test_each_answer_has_its_status_and_exits_0(self):
        for code, body, status in (
            (200, '{"tag_name": "v99.0.0", "body": null}', "update_available"),
            (200, json.dumps({"tag_name": __version__}), "up_to_date"),
            (200, '{"tag_name": "v0.0.1"}', "local_newer"),
            (404, "{}", "no_releases"),
            (403, "{}", "unknown"),
            (200, "<html>Sign in to the network</html>", "unknown"),
            (200, "[]", "unknown"),
            (200, '{"tag_name": "nightly"}', "unknown"),
        ):
            with self.subTest(code=code, body=body):
                self.server.answer = code, body
                self.assertEqual(self.json("check-update", "--repository", "owner/name")["status"], status)
        self.assertEqual(set(self.server.asked), {"/repos/owner/name/releases/latest"})

    def test_a_silent_or_absent_server_is_unknown(self):
        flags = ("check-update", "--repository", "owner/name", "--timeout", "0.1")
        with socket.create_server(("127.0.0.1", 0)) as silent:
            env = {"GITHUB_API_URL": f"http://127.0.0.1:{silent.getsockname()[1]}"}
            self.assertIn("timed out", self.cli(*flags, env=env).stdout)
        self.assertEqual(self.json(*flags, env=env)["status"], "unknown")

    def test_a_given_version_asks_nobody(self):
        result = self.json("check-update", "--repository", "owner/name", "--latest-version", "v99.0.0")
        self.assertEqual((result["status"], result["latest_version"]), ("update_available", "99.0.0"))
        self.assertEqual(self.server.asked, [])

    def test_without_a_repository_it_asks_nobody(self):
        self.use_env()
        standing = releases.ask_github(None, 1)
        self.assertEqual((standing.status, self.server.asked), ("unknown", []))
        self.assertIn("--repository", standing.message)

    def test_bad_flags_are_refused(self):
        for flag, value in (("--repository", "name"), ("--timeout", "nan"), ("--latest-version", "new")):
            self.assertIn(value, self.refused("check-update", flag, value))

    def test_the_repository_is_the_manifests_or_else_that_of_our_own_clone(self):
        self.git("init")
        self.git("remote", "add", "origin", "git@github.com:owner/clone.git")
        self.write(f"vendored/{MANIFEST}", '{"name": "codex-council"}')
        self.assertIsNone(releases.own_repository(self.work / "vendored"))
        self.assertIsNone(releases.own_repository(self.work))
        for manifest, expected in (
            ({"name": "another-plugin"}, None),
            ({"name": "codex-council", "repository": "https://github.com/owner/named"}, "owner/named"),
            ({"name": "codex-council"}, "owner/clone"),
        ):
            self.write(MANIFEST, json.dumps(manifest))
            self.assertEqual(releases.own_repository(self.work), expected)
        self.git("remote", "set-url", "origin", "https://example.com/owner/clone.git")
        self.assertIsNone(releases.own_repository(self.work))


class NamesTest(unittest.TestCase):
    def test_only_an_address_on_github_names_a_repository(self):
        for address in ("https://me@GitHub.com/a/b.c.git/", "ssh://git@github.com:22/a/b.c", "git@github.com:a/b.c\n"):
            self.assertEqual(releases.github_name(address), "a/b.c")
        for address in ("a/b", "/srv/github.com/a/b", "https://github.com.example/a/b", "https://github.com/a/.."):
            self.assertIsNone(releases.github_name(address))

    def test_versions_sort_by_precedence(self):
        ordered = ["0.9.0", "v0.10.0", "1.0.0-2", "1.0.0-rc", "1.0.0-rc.2", "1.0.0-rc.10", "1.0.0+build", "1.0.1"]
        chance = random.Random(6)
        for _ in range(20):
            self.assertEqual(sorted(chance.sample(ordered, len(ordered)), key=releases.precedence), ordered)
