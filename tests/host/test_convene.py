"""One question and one yes, on the real Codex CLI: in its TUI, through its app server, and at a terminal."""

import json
import os
import re
import shlex
import subprocess
import threading

from tests import support
from tests.host.app_server import converse
from tests.host.harness import HostTest
from tests.host.server import HANG, Stream, message
from tests.host.thread_script import ASKING, call, install, results, schema_of
from tests.host.tui import Tui
from tests.support.forge import TOPIC, answer, scores
from tests.support.mcp_client import Client

DRAFT = "Visits rose by 40%, from 500 to 600 a week.\n"
REQUEST = {"topic": "Can I publish this?", "files": ["draft.md"]}
REASONING = message("thinking " * 5000)  # Far more output than the estimate allows a seat.


def is_seat(request):
    return request.schema and "title" not in request.schema["properties"]  # The TUI asks for a thread's title.


def long_winded(request):
    return Stream([REASONING, message(support.fill(request.schema))])


class Thread:
    """The model's side: one call for each of the user's turns, then its own job, then the decision."""

    def __init__(self, seats=lambda request: None, request=REQUEST):
        self.seats, self.request, self.requests, self.last = seats, request, [], {}

    def __call__(self, request):
        if request.schema:
            return self.seats(request) if is_seat(request) else None
        self.requests.append(request)
        if "output" not in request.body["input"][-1]:
            return call("convene", {"session": "last"} if "Resume" in request.prompt else self.request)
        self.last = results(request)[-1]
        for job in self.last.get("jobs", ()):
            filled = support.fill(schema_of(job))
            return call("record", {"session": self.last["session"], "seat": job["seat"], "answer": filled})
        return f"The verdict: {self.last.get('final_state')}."


class InAThread(HostTest):
    plugins = True

    def setUp(self):
        super().setUp()
        self.write("draft.md", DRAFT)

    def start(self, **script):
        install(self.codex, approve=())
        self.server.script = Thread(**script)
        return self.server.script

    def seats(self):
        return list(filter(is_seat, self.server.requests))

    def test_one_yes_and_three_requests_reach_the_verdict(self):
        thread = self.start()
        ((method, form),) = converse(self.codex, self.work, ASKING, lambda form: "run")
        self.assertEqual(method, "mcpServer/elicitation/request")
        self.assertEqual(form["requestedSchema"]["properties"]["decision"]["enum"], ["run", "fast", "cancel"])
        self.assertIn('"loopback"', form["message"])
        self.assertEqual((len(thread.requests), len(self.seats()), thread.last["status"]), (3, 8, "completed"))
        self.assertRegex(thread.requests[0].text, r"yield_time_ms.*mcp__council__convene.*missing budget etc\.\n")

    def test_one_close_reading_costs_what_its_choice_said_and_starts_no_seat(self):
        thread = self.start()
        ((_, form),) = converse(self.codex, self.work, ASKING, lambda form: "fast")
        total = self.json("report", "--session", "last")["estimate"]["estimated_total_tokens"]
        self.assertIn(f"{total:,} tokens", form["requestedSchema"]["properties"]["decision"]["enumNames"][1])
        self.assertEqual((self.seats(), thread.last["status"]), ([], "completed"))

    def test_a_repeated_call_goes_on_with_an_unfinished_close_reading(self):
        client = Client(self, self.work, {"elicitation": {"form": {}}})
        sessions = []
        for _ in range(2):
            number = client.begin("convene", **REQUEST)
            client.answer("fast")
            sessions.append(client.finish(number)["session"])
        self.assertEqual(sessions[0], sessions[1])

    def test_where_nobody_can_be_asked_it_gives_the_estimate_and_spends_nothing(self):
        thread = self.start()
        self.assertEqual(converse(self.codex, self.work, ASKING, lambda form: "run", policy="never"), [])
        self.assertIn("accept", thread.last)
        thread.last = {}
        self.thread(ASKING, "--dangerously-bypass-approvals-and-sandbox")
        self.assertIn("accept", thread.last)
        self.assertEqual(self.seats(), [])

    def test_a_permission_profile_is_honoured_as_codex_sends_it(self):
        rules = '[permissions.own.filesystem]\n":root" = "read"\n[permissions.own.filesystem.":workspace_roots"]\n'
        self.codex.configure(
            top='default_permissions = "own"', tables=f'{rules}"private" = "deny"\n"**/*.txt" = "deny"'
        )
        self.write("private/pay.md", "Salaries.\n")
        self.write("notes.txt", "Notes.\n")
        thread = self.start(request={"files": ["."]})
        self.thread(ASKING)
        self.assertEqual(thread.last["material"], ["draft.md"])

    def test_a_window_of_80_by_24_shows_every_choice_and_that_a_diffs_code_will_run(self):
        thread = self.start()
        with Tui(self.codex, self.work, size=(80, 24)) as tui:
            tui.say("Use Codex Council on draft.md")
            self.assertIn("3. Cancel", tui.wait_for("esc to cancel"))
            tui.press("Escape")
            tui.wait_for("The verdict: None.")
            self.write("sum.py", "total = 1\n")
            self.write("AGENTS.md", "Keep it short.\n")
            self.git("init")
            self.git("add", ".")
            self.git("commit", "-m", "Start")
            self.write("sum.py", "total = 2\n")
            thread.request = {"topic": "Can I merge this?", "diff": ""}
            tui.say("Use Codex Council on my change")
            self.assertIn("run this change's code", tui.wait_for("esc to cancel"))

    def test_in_the_tui_one_yes_starts_it_esc_stops_it_and_resuming_shows_what_is_left(self):
        stalled, answered = threading.Event(), []
        stalled.set()

        def seats(request):
            with self.server.arrival:
                if stalled.is_set() and len(answered) == 3:
                    return HANG
                answered.append(request)
            return None

        self.start(seats=seats)
        with Tui(self.codex, self.work, size=(80, 40)) as tui:
            tui.say("Use Codex Council on draft.md")
            screen = tui.wait_for("3. Cancel")
            for words in ("writing council", "Reads: draft.md", "Cost: about", "Time: about", "1. Run it"):
                self.assertIn(words, screen)
            self.assertEqual(self.seats(), [])
            tui.press("Enter")
            for _ in range(600):
                if len(self.seats()) == 6 and len(self.json("status")["completed"]) == 3:
                    break
                self.server.closing.wait(0.1)
            tui.press("Escape")
            tui.wait_for("interrupted")
            stalled.clear()
            tui.say("Resume the council")
            self.assertIn("3 of 9 seats have answered", tui.wait_for("1. Go on"))
            tui.press("Enter")
            tui.wait_for("The verdict: approved.")
        self.assertEqual(len(answered), 8)


class AtTheCap(HostTest):
    def setUp(self):
        super().setUp()
        self.write("draft.md", DRAFT)
        self.server.script = long_winded

    def test_a_cap_that_cannot_suffice_is_refused_before_spending_with_what_would_fit(self):
        needs = self.json("estimate", "draft.md")["estimated_total_tokens"]
        for command in ("run", "init"):
            refusal = self.json(command, "draft.md", "--confirm-estimate", "--max-tokens", needs // 2, code=2)
            self.assertIn(f"{needs:,}", refusal["error"])
            self.assertIn("--mode fast", refusal["hint"])
        self.assertIn("`mode` fast", Client(self, self.work).refused("convene", **REQUEST, max_tokens=needs // 2))
        self.assertEqual((self.server.requests, list(self.state.glob("sessions/*"))), ([], []))
        self.server.script = lambda request: None
        least = refusal["hint"].partition("at least ")[2].partition(";")[0]
        self.assertEqual(
            self.json("run", "draft.md", "--confirm-estimate", "--max-tokens", least)["status"], "completed"
        )

    def test_the_command_that_a_pause_prints_finishes_the_run(self):
        printed = self.cli("run", "draft.md", "--confirm-estimate", code=1).stdout
        words = shlex.split(next(line for line in printed.split("\n") if " run --session " in line))
        self.assertEqual(shlex.split(self.json("status")["next_command"])[-2:], words[-2:])
        short = self.json("run", "--session", "last", "--max-tokens", 1000, code=2)
        self.assertIn("cannot suffice", short["error"])
        self.assertEqual(self.json(*words[words.index("run") :])["status"], "completed")

    def test_a_terminal_asks_to_go_on(self):
        keyboard, terminal = os.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        os.write(keyboard, b"y\ny\n")
        options = {"cwd": self.work, "env": self.env, "capture_output": True, "encoding": "utf-8", "timeout": 120}
        done = subprocess.run(self.command("run", "draft.md", "--json"), stdin=terminal, **options)
        self.assertIn("and go on? [y/N]", done.stderr)
        self.assertEqual(json.loads(done.stdout)["status"], "completed")

    def test_a_thread_asks_to_go_on_and_a_no_spends_nothing_more(self):
        client = Client(self, self.work, {"elicitation": {}})
        number = client.begin("convene", **REQUEST, max_tokens=50_000)
        client.answer("run")
        self.assertIn("changes the cap", client.answer("cancel")["message"].split("\n")[1])
        self.assertTrue(client.finish(number)["paused"])
        self.assertEqual(len(self.server.requests), 6)
        unasked = Client(self, self.work).call("convene", session="last")
        self.assertIn(f"{unasked['run']['max_tokens']:,}", unasked["cost"])
        number = client.begin("convene", session="last")
        client.answer("run")
        self.assertEqual([job["seat"] for job in client.finish(number)["jobs"]], ["chairman"])


class AtAPause(HostTest):
    def setUp(self):
        super().setUp()
        self.server.script = lambda request: answer(
            request.schema, **(scores(6) if "alignment" in request.schema["properties"] else {})
        )
        self.client = Client(self, self.work, {"elicitation": {}})

    def convene(self, decision, **arguments):
        number = self.client.begin("convene", **arguments)
        return self.client.answer(decision)["message"], self.client.finish(number)

    def test_another_round_of_forge_is_priced_and_needs_a_yes(self):
        self.convene("run", type="forge", topic=TOPIC)
        asked, more = len(self.server.requests), {"session": "last", "continue": True}
        offered = self.json("report", "--session", "last")["offer"]["tokens"]
        shown = re.search(r"about ([\d,]+) more.* share of that is ([\d,]+)", self.convene("cancel", **more)[0])
        total, own = (int(figure.replace(",", "")) for figure in shown.groups())
        self.assertGreater(total - own, 0.99 * offered)
        self.assertEqual(len(self.server.requests), asked)
        self.assertEqual(self.convene("run", **more)[1]["rounds"], 2)

    def test_the_question_prices_the_model_that_a_resumed_session_is_given(self):
        self.convene("run", type="mind", topic=TOPIC)
        usual, other = (self.convene("cancel", session="last", **more)[0] for more in ({}, {"model": "gpt-6-luna"}))
        self.assertIn("Who: 8 seats on gpt-6-luna", other)
        dear, cheap = (float(re.search(r"([\d.]+) credits at", words)[1]) for words in (usual, other))
        self.assertLess(cheap, dear)

    def test_mind_goes_on_to_the_council_on_a_yes(self):
        self.assertIn("paused", self.convene("run", type="mind", topic=TOPIC)[1])
        self.assertEqual(self.convene("run", session="last")[1]["jobs"][0]["seat"], "chairman")
