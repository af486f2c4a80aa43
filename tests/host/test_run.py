"""`run`, from a terminal, through the real Codex CLI."""

import json
import os
import signal
import subprocess
import time
import unittest

from tests import ROOT
from tests.host.harness import HostTest
from tests.host.server import HANG, Delay, HttpError, Stream, message
from tests.host.thread_script import convene, install
from tests.support import fill
from tests.support.councils import ARTICLE, MEMBERS, blocker

PIECES = ROOT / "tests" / "bench" / "pieces"
NAMES = r"\b(Ada|Lovelace|Grace|Hopper|Hypatia|Florence|Nightingale|Turing|Seymour|Cray)\b"
SOL, TERRA = "gpt-6.2-sol", "gpt-6.1-terra"


def seat_of(request):
    if "stance" in request.schema["properties"]:
        return next(seat for seat in MEMBERS if seat in request.prompt.rpartition("Your role: ")[2][:20].lower())
    return "reviewer" if "scores" in request.schema["properties"] else "chairman"


class RunTest(HostTest):
    def setUp(self):
        super().setUp()
        self.write("draft.md", ARTICLE)

    def run_council(self, *flags, **options):
        return self.json("run", "draft.md", "--confirm-estimate", *flags, **options)

    def asked(self, since=0):
        return sorted(map(seat_of, self.server.requests[since:]))

    def for_seat(self, seat, *replies):
        """That seat gets these replies in turn, and then plain answers like everyone else."""
        left = list(replies)
        self.server.script = lambda request: left.pop(0) if left and seat_of(request) == seat else None


class Verdicts(RunTest):
    def check(self, quote, *material):
        def script(request):
            if seat_of(request) == "grace":
                return fill(request.schema, findings=[blocker(quote, "As Grace Hopper, I doubt this.")])
            return None

        self.server.script = script
        result = self.json("run", *material, "--confirm-estimate", "--fail-on", "blocker", code=3)
        requests = self.server.requests
        routes = {seat_of(request): (request.model, request.effort) for request in requests[:6]}
        expected = {"ada": (TERRA, "medium"), "florence": (TERRA, "medium"), "seymour": (TERRA, "high")}
        self.assertEqual(routes, {**dict.fromkeys(MEMBERS, (SOL, "high")), **expected})
        later = sorted((request.model, request.effort) for request in requests[6:])
        self.assertEqual(later, sorted([(SOL, "high"), (SOL, "high"), (TERRA, "medium")]))
        with_tools = [request for request in requests if request.tools]
        self.assertEqual(len(requests), 9)
        readers = ["Engineering Reviewer" in one.prompt for one in with_tools]
        self.assertEqual(readers, [True] if "--diff" in material else [])
        for request in requests[6:]:
            self.assertIn("I doubt this.", request.prompt)
            self.assertNotRegex(request.text, NAMES)
        self.assertEqual(result["usage"]["input_tokens"], self.server.input_tokens)
        self.assertEqual((result["status"], result["final_state"]), ("completed", "needs-revision"))
        return result["findings"][0]

    def test_an_english_document(self):
        self.assertEqual(self.check("THE SOFTWARE IS PROVIDED", ROOT / "LICENSE")["line"], 15)

    def test_a_chinese_document_in_the_c_locale(self):
        self.env["LC_ALL"] = "C"
        text = (PIECES / "community-canteen.md").read_text(encoding="utf-8")
        self.assertTrue(self.check(text[300:320], self.write("食堂.md", text))["grounded"])
        self.assertIn(text.strip(), self.server.requests[0].prompt)
        self.assertIn("阻断项", self.cli("report", "--session", "last").stdout)

    def test_a_git_diff(self):
        lines = [f"value_{number} = {number}\n" for number in range(200)]
        self.write("app.py", "".join(lines))
        self.git("init")
        self.git("add", ".")
        self.git("commit", "-m", "Start")
        self.write("app.py", "".join([*lines[:150], "value_150 = 1 / 0\n", *lines[151:]]))
        self.write(".env", "TOKEN=hunter2hunter2\n")
        found = self.check("value_150 = 1 / 0", "--diff")
        self.assertEqual((found["path"], found["line"]), ("app.py", 151))
        self.assertNotIn("hunter2", self.server.requests[0].text)

    def test_deep_mode_has_five_reviewers_and_fast_mode_one_request(self):
        self.assertEqual(self.run_council("--mode", "deep")["status"], "completed")
        self.assertEqual(self.asked().count("reviewer"), 5)
        self.assertEqual(self.run_council("--mode", "fast")["confidence"], "medium")
        self.assertEqual(self.asked(12), ["chairman"])

    def test_nothing_is_sent_without_consent_and_open_input_does_not_hang(self):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(self.command("run", "draft.md"), cwd=self.work, env=self.env, **pipes) as process:
            self.assertEqual(process.wait(timeout=60), 1)
            self.assertIn(b"tokens", process.stderr.read())
        self.assertEqual(self.server.requests, [])

    @unittest.skipUnless(os.name == "posix", "needs a pseudo-terminal")
    def test_on_a_terminal_it_asks_and_redraws_its_progress(self):
        for answer, code in ((b"\n", 1), (b"y\n", 0)):
            keyboard, terminal = os.openpty()
            self.addCleanup(os.close, keyboard)
            streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
            command, env = self.command("run", "draft.md", "--mode", "fast"), {**self.env, "TERM": "xterm"}
            os.write(keyboard, answer)
            self.assertEqual(subprocess.run(command, cwd=self.work, env=env, timeout=60, **streams).returncode, code)
            os.set_blocking(keyboard, False)
            screen = b"".join(iter(lambda keyboard=keyboard: _pending(keyboard), b""))
            os.close(terminal)
            self.assertIn(b"Go ahead? [y/N]", screen)
            self.assertEqual((len(self.server.requests), b"\x1b[1A" in screen), (1 - code, not code))


def _pending(handle):
    try:
        return os.read(handle, 65536)
    except BlockingIOError:
        return b""


class Failures(RunTest):
    def test_when_four_members_time_out_resuming_pays_for_those_four_only(self):
        self.server.script = lambda request: None if seat_of(request) in ("ada", "grace") else HANG
        text = self.cli("run", "draft.md", "--confirm-estimate", "--timeout", "6", code=1).stdout
        self.assertIn("2 of 6", text.split("\n")[0])
        self.server.script = lambda request: None
        self.assertEqual(self.json("run", "--session", "last")["status"], "completed")
        self.assertEqual(self.asked(6), sorted([*MEMBERS[2:], "reviewer", "reviewer", "chairman"]))

    def test_an_unusable_reply_gets_one_repair_and_both_attempts_are_counted(self):
        placeholders = {"findings": [], "recommendation": "...", "verification": [], "stance": "approve"}
        replies = ("", "Looks fine!", '{"findings": [', {"verdict": "ok"}, {**placeholders, "confidence": "high"})
        bad = dict(zip(MEMBERS, replies))
        self.server.script = lambda request: bad.get(seat_of(request))
        result = self.run_council(code=1)
        self.assertEqual([seat["status"] for seat in result["seats"][:6]], ["failed"] * 5 + ["answered"])
        self.assertEqual(self.asked(), sorted([*MEMBERS, *bad]))
        self.assertEqual(sum("could not be used" in request.prompt for request in self.server.requests), 5)
        self.assertEqual(result["usage"]["input_tokens"], self.server.input_tokens)
        skips = [word for seat in bad for word in ("--skip", seat)]
        result = self.json("run", "--session", "last", *skips)
        self.assertEqual((result["final_state"], result["confidence"]), ("needs-revision", "low"))

    def test_of_two_messages_that_fit_the_last_counts(self):
        def script(request):
            return [message(fill(request.schema, final_state=state)) for state in ("approved", "rejected")]

        self.server.script = script
        self.assertEqual(self.run_council("--mode", "fast")["final_state"], "rejected")

    def test_a_rate_limit_makes_it_back_off_and_run_fewer_at_once(self):
        busy, refused = [], []

        def script(request):
            with self.server.arrival:
                busy[:] = [until for until in busy if until > time.monotonic()]
                if len(busy) >= 2:
                    refused.append(seat_of(request))
                    return HttpError(429)
                busy.append(time.monotonic() + 1)
            return Delay(1)

        self.server.script = script
        self.assertEqual(self.run_council()["status"], "completed")
        self.assertTrue(0 < len(refused) <= 4, refused)
        self.assertEqual(self.asked(), sorted([*MEMBERS, *refused, "reviewer", "reviewer", "chairman"]))

    def test_free_models_run_three_at_a_time_and_wait_half_a_minute_after_a_rate_limit(self):
        self.server.script = lambda request: HttpError(429) if seat_of(request) == "ada" else HANG
        command = self.command("run", "draft.md", "--confirm-estimate", "--model", "opencode-free/small")
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        with subprocess.Popen(command, cwd=self.work, env=self.env, **pipes) as process:
            progress = ""
            while "ada: trying" not in progress and process.poll() is None:
                progress += process.stderr.readline()
            self.cli("cancel", "--session", "last")
        self.assertRegex(progress, r"ada: trying again in ([345]\d|60) s")
        self.assertEqual(progress.count(": asking "), 3)
        attempts = json.loads(next(self.state.glob("sessions/*/telemetry.json")).read_bytes())["attempts"]
        self.assertEqual([one["failure"] for one in attempts if one["seat"] == "ada"], ["rate-limit"])

    def test_a_server_error_or_a_cut_stream_is_tried_again(self):
        self.for_seat("chairman", Stream(None, "cut"))
        self.assertEqual(self.run_council("--mode", "fast")["status"], "completed")
        self.assertEqual(len(self.server.requests), 2)

    def test_a_refused_login_or_a_spent_quota_is_not_retried_and_finished_work_is_kept(self):
        for error, remedy in ((HttpError(401), "codex login"), (HttpError(429, code="insufficient_quota"), "uota")):
            before = len(self.server.requests)
            self.for_seat("hypatia", error)
            result = self.run_council("--jobs", "1", code=1)
            self.assertEqual([seat["status"] for seat in result["seats"][:4]], [*["answered"] * 2, "failed", "waiting"])
            self.assertIn(remedy, result["seats"][2]["problem"])
            self.assertEqual(self.asked(before), ["ada", "grace", "hypatia"])

    def test_the_cap_pauses_a_run_and_lasts_until_it_is_raised(self):
        self.json("next", "--session", self.init("draft.md"), "--max-tokens", "5000")
        result = self.json("run", "--session", "last", code=1)
        self.assertIn("--max-tokens", result["paused"])
        self.assertTrue(0 < sum(result["usage"].values()) <= 5000)
        before = len(self.server.requests)
        self.json("run", "--session", "last", code=1)
        self.assertEqual(len(self.server.requests), before)
        self.assertEqual(self.json("run", "--session", "last", "--max-tokens", "90000")["status"], "completed")
        self.assertEqual(len(self.server.requests), 9)


@unittest.skipUnless(os.name == "posix", "needs POSIX signals")
class Interruptions(RunTest):
    def start_hanging(self):
        """A run in which Ada has answered, and Grace never will."""
        self.for_seat("grace", HANG)
        before = len(self.server.requests)
        command = self.command("run", "draft.md", "--confirm-estimate", "--jobs", "1")
        process = subprocess.Popen(
            command, cwd=self.work, env=self.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        self.addCleanup(lambda: (process.kill(), process.wait()))
        self.server.wait_for(before + 2)
        return process

    def descendants(self, pid):
        table = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,stat="], capture_output=True, text=True).stdout
        living = {int(row[0]): int(row[1]) for row in map(str.split, table.splitlines()) if row[2][0] != "Z"}
        return living, {child for child, parent in living.items() if parent == pid}

    def test_a_signal_leaves_no_process_and_a_session_that_resumes(self):
        for number, code in ((signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGKILL, -signal.SIGKILL)):
            process = self.start_hanging()
            children = self.descendants(process.pid)[1]
            self.assertTrue(children)
            process.send_signal(number)
            self.assertEqual(process.wait(timeout=30), code)
            deadline = time.monotonic() + 30
            while children & self.descendants(0)[0].keys():
                self.assertLess(time.monotonic(), deadline, "a child outlived the run")
                time.sleep(0.1)
            before = len(self.server.requests)
            result = self.json("run", "--session", "last")
            self.assertEqual(
                json.loads((self.state / result["session"] / "session.json").read_bytes())["status"], "completed"
            )
            self.assertNotIn("ada", self.asked(before))

    def test_a_second_driver_is_turned_away(self):
        self.start_hanging()
        self.assertIn("already running", self.refused("run", "--session", "last", code=1))
        self.assertEqual(self.asked(), ["ada", "grace"])


class Rereview(RunTest):
    plugins = True

    def test_a_one_paragraph_fix_costs_at_most_a_quarter_from_a_terminal_and_works_from_a_thread(self):
        text = ARTICLE + "".join(f"\nShelf {number} holds the atlases of region {number}.\n" for number in range(470))
        self.write("draft.md", text)
        self.server.script = lambda request: (
            fill(request.schema, findings=[blocker()]) if seat_of(request) == "ada" else None
        )
        first = self.run_council()
        self.write("draft.md", text.replace("40%", "20%"))
        id = first["findings"][0]["id"]
        fixed = {"rulings": {id: {"reason": "It now says 20%.", "ruling": "fixed"}}}
        script = self.server.script = lambda request: fixed if "rulings" in request.schema["properties"] else None
        second = self.json("run", "--delta-from", "last", "--confirm-estimate", "--fail-on", "blocker")
        self.assertEqual([(item["id"], item["status"]) for item in second["findings"]], [(id, "fixed")])
        self.assertLess(second["usage"]["input_tokens"], first["usage"]["input_tokens"] / 4)
        install(self.codex)
        result = convene(self.codex, self.work, {"delta_from": os.path.basename(first["session"])}, seats=script)
        self.assertEqual(result["final_state"], "approved")
