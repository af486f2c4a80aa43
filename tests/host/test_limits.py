"""The probe of a subscription's limits: the real app server, with a made-up login and its service on loopback."""

import base64
import json
import os
import threading
import time
from contextlib import suppress
from datetime import datetime, timezone
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock

from council.backends.codex import limits
from council.engine import gauging
from council.model.events import Gauged, Limit
from council.reports.limits import taken
from tests.host.harness import HostTest
from tests.support import call_main


def token(**claims):
    parts = ({"alg": "none"}, claims, "unsigned")
    return ".".join(base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in parts)


def window(used, minutes):
    return {
        "used_percent": used,
        "limit_window_seconds": 60 * minutes,
        "reset_after_seconds": 60,
        "reset_at": 2 * 10**9,
    }


class Service(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        test = self.server.test
        test.paths.append(self.path)
        test.answering.wait()
        used = 20 + len(test.server.requests)
        windows = {"primary_window": window(used, 300), "secondary_window": window(55, 10_080)}
        body = json.dumps({"plan_type": "plus", "rate_limit": {"allowed": True, "limit_reached": False, **windows}})
        with suppress(ConnectionError):
            self.send_response(200 if self.path.endswith("/usage") else 404)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())


class Limits(HostTest):
    def setUp(self):
        super().setUp()
        self.write("draft.md", "Visits rose by 40%.\n")
        self.paths, self.answering = [], threading.Event()
        self.answering.set()
        service = ThreadingHTTPServer(("127.0.0.1", 0), Service)
        service.test = self
        threading.Thread(target=service.serve_forever, args=(0.01,), daemon=True).start()
        for cleanup in (service.server_close, service.shutdown, self.answering.set):
            self.addCleanup(cleanup)
        self.address = f'chatgpt_base_url = "http://127.0.0.1:{service.server_port}"'
        self.codex.configure(top=f'{self.address}\nopenai_base_url = "{self.server.url}"')
        config = self.home / "config.toml"
        config.write_text(config.read_text(encoding="utf-8").replace('= "loopback"', '= "openai"', 1), encoding="utf-8")
        account = {"chatgpt_plan_type": "plus", "chatgpt_account_id": "made-up"}
        made_up = token(exp=4 * 10**9, **{"https://api.openai.com/auth": account})
        tokens = {"id_token": made_up, "access_token": made_up, "refresh_token": "none", "account_id": "made-up"}
        login = {"tokens": tokens, "last_refresh": datetime.now(timezone.utc).isoformat()}
        (self.home / "auth.json").write_text(json.dumps(login), encoding="utf-8")

    def patient(self, *args):
        """A command whose probe has time enough even on a busy machine."""
        with mock.patch.object(limits, "PATIENCE_SECONDS", 60):
            return call_main(args, self.work, self.env, "").stdout

    def test_the_estimate_shows_what_is_left(self):
        self.assertIn("80% of your five-hour limit, 45% of your weekly limit", self.patient("estimate", "draft.md"))
        self.assertIn("5 小时额度还剩 80%", self.patient("estimate", "draft.md", "--language", "zh"))

    def test_the_verdict_shows_what_the_seats_took(self):
        self.cli("models", "set", "--all", "--provider", "loopback", "--model", "any")
        self.server.script = lambda request: self.wait_for_first_reading()
        verdict = self.patient("run", "draft.md", "--confirm-estimate")
        self.assertRegex(verdict, r"took \d% of your five-hour limit \(71% is left\), under 1% of your weekly limit")

    def wait_for_first_reading(self):
        while not self.paths and not self.server.closing.wait(0.05):
            pass

    def test_a_service_that_never_answers_means_only_that_nothing_is_shown(self):
        self.answering.clear()
        self.assertNotIn("limit", self.cli("estimate", "draft.md").stdout)

    def test_a_reading_that_has_long_been_on_its_way_is_not_waited_for(self):
        self.answering.clear()
        with mock.patch.dict(os.environ, self.env, clear=True), limits.Probe("") as probe:
            later = time.monotonic() + 10
            with mock.patch.object(limits, "time", monotonic=lambda: later) as clock:
                clock.sleep.side_effect = AssertionError("It waited.")
                self.assertEqual(probe.reading(gauging.FIRST), ())

    def test_another_provider_is_not_probed(self):
        self.codex.configure(top=self.address)
        self.assertNotIn("limit", self.patient("estimate", "draft.md"))
        self.assertEqual(self.paths, [])

    def test_sittings_add_up_and_a_limit_that_began_afresh_is_left_out(self):
        self.assertIn(
            "5% of your five-hour limit (57% is left)", taken("en", [Gauged(300, 1, 3), Gauged(300, 40, 43)])[0]
        )
        session, gauge = mock.MagicMock(), mock.Mock()
        gauge.reading.side_effect = [(Limit(300, 90), Limit(10_080, 5)), (Limit(300, 2), Limit(10_080, 6))]
        with gauging.measured(session, gauge):
            session.events.spent = 1
        session.add.assert_called_once_with(Gauged(10_080, 5, 6))
