"""Sam, Bob and Leonardo, through the real Codex CLI. Bob drives Playwright's MCP server and a real Chromium."""

import base64
import json
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.host.harness import HostTest
from tests.host.server import in_turn, js, mcp
from tests.support import fill, require
from tests.support.councils import ARTICLE, RISE

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)


def reports(result):
    def answer(request):
        seen = {"quote": RISE, "saw": "I looked.", "source": "the page", "result": result}
        return fill(request.schema, observations=[seen], coverage="complete")

    return answer


class Evidence(HostTest):
    def run_with(self, runner, *flags, code=0):
        self.server.script = lambda request: runner(request) if "coverage" in request.schema["properties"] else None
        self.write("draft.md", ARTICLE)
        return self.json("run", "draft.md", "--confirm-estimate", *flags, code=code)

    def test_sam_is_verified_by_a_search_that_was_seen_and_his_refutation_blocks(self):
        self.codex.configure(provider="supports_standalone_web_search = true")
        search = js('text(await tools.web__run({"search_query": [{"q": "Northgate library visits"}]}))')
        result = self.run_with(
            in_turn(search, reports("refuted")), "--type", "fact-check", "--fail-on", "blocker", code=3
        )
        self.assertEqual((result["evidence"], len(self.server.searches)), ({"sam": "complete"}, 1))
        self.assertEqual(result["findings"][0]["authors"], ["sam"])

    def test_without_a_search_or_a_browser_nothing_is_verified(self):
        result = self.run_with(reports("confirmed"), "--mode", "fast", "--source-evidence", "--frontend-review")
        self.assertEqual(result["evidence"], {"bob": "not-verified", "sam": "not-verified"})

    def test_bob_clicks_in_a_real_browser_and_leonardo_gets_the_screenshot(self):
        server = require(shutil.which("playwright-mcp"), "Playwright's MCP server")
        chromium = require(shutil.which("chromium"), "Chromium")
        visits = []

        class Page(BaseHTTPRequestHandler):
            def do_GET(self):
                visits.append(self.path)
                self.send_response(200)
                self.send_header("Content-Type", "text/html")
                self.end_headers()
                self.wfile.write(b'<a href="/saved">Save</a>')

            def log_message(self, *args):
                pass

        site = ThreadingHTTPServer(("127.0.0.1", 0), Page)
        threading.Thread(target=site.serve_forever, daemon=True).start()
        self.addCleanup(site.server_close)
        self.addCleanup(site.shutdown)
        url = f"http://127.0.0.1:{site.server_port}/"
        args = ["--headless", "--isolated", "--executable-path", chromium, "--output-dir", str(self.tmp / "browser")]
        args += ["--proxy-server", self.env["http_proxy"], "--proxy-bypass", "127.0.0.1"]
        args += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
        self.codex.configure(tables=f"[mcp_servers.browser]\ncommand = {json.dumps(server)}\nargs = {json.dumps(args)}")
        steps = mcp("browser", "browser_navigate", url=url), mcp("browser", "browser_click", target="a")
        flags = ("--type", "frontend", "--browser-server", "browser", "--url", url)
        result = self.run_with(in_turn(*steps, reports("confirmed")), self.write("shot.png", PIXEL), *flags)
        self.assertEqual((result["evidence"], result["confidence"]), ({"bob": "complete"}, "high"))
        self.assertIn("/saved", visits)
        shown = [request for request in self.server.requests if "input_image" in json.dumps(request.body)]
        self.assertTrue(any("UX critic" in request.prompt for request in shown))
