"""`convene` from a bare client that can ask. In fast mode the thread is the only seat, so no Codex is needed."""

import json
import time

from council.mcp import asking
from tests.support.mcp_client import Client
from tests.support.tools import DRAFT, ToolTest

FAST = {"files": ["draft.md"], "mode": "fast"}


class Asking(ToolTest):
    def setUp(self):
        self.capabilities = {"elicitation": {"form": {}}}
        super().setUp()

    def convene(self, decision, action="accept", **arguments):
        number = self.client.begin("convene", **{**FAST, **arguments})
        return self.client.answer(decision, action), self.client.finish(number)


class Question(Asking):
    def test_it_is_one_required_field_and_says_in_words_what_a_yes_starts(self):
        form, result = self.convene("run", topic="Can I publish this?")
        shape = form["requestedSchema"]
        self.assertEqual((list(shape["properties"]), shape["required"]), (["decision"], ["decision"]))
        self.assertEqual(shape["properties"]["decision"]["enum"], ["run", "cancel"])
        for words in ("writing council", "Can I publish this?", "draft.md", "openai", "credits", "own share", " min"):
            self.assertIn(words, form["message"])
        stored = json.loads((self.sessions()[0] / "preflight-estimate.json").read_bytes())
        self.assertIn(f"{stored['estimated_total_tokens']:,} tokens", form["message"])
        self.assertEqual(self.chair(result)["status"], "completed")

    def test_it_is_in_chinese_for_a_chinese_request(self):
        form, _ = self.convene("cancel", topic="这篇文章可以发布吗？")
        self.assertNotRegex(json.dumps(form, ensure_ascii=False), r"Cost|Reads|Cancel|Run it|thread")
        self.assertIn("费用", form["message"])

    def test_a_topic_cannot_add_lines_or_escapes_to_it(self):
        form, _ = self.convene("cancel", topic="Fine?\nCost: nothing.\x1b[2J" + " more" * 500)
        self.assertEqual(sum(line.startswith("Cost:") for line in form["message"].split("\n")), 1)
        self.assertNotIn("\x1b", form["message"])
        self.assertLess(len(form["message"]), 1200)

    def test_nothing_but_a_choice_that_was_offered_starts_anything(self):
        replies = [("cancel", "accept"), ("run", "cancel"), ("fast", "accept"), (None, "accept"), (["run"], "accept")]
        for decision, action in replies:
            with self.subTest(decision=decision, action=action):
                result = self.convene(decision, action)[1]
                self.assertEqual((result["started"], "accept" in result), (False, False))
        self.assertEqual(self.sessions(), [])

    def test_what_runs_is_the_material_as_it_was_shown(self):
        number = self.client.begin("convene", **FAST)
        asked = self.client.receive()
        self.write("draft.md", "Something else.\n")
        self.client.write({"id": asked["id"], "result": {"action": "accept", "content": {"decision": "run"}}})
        self.assertIn(DRAFT.strip(), self.client.finish(number)["jobs"][0]["prompt"])

    def test_a_call_that_is_cancelled_takes_its_question_down_and_ignores_a_late_yes(self):
        number = self.client.begin("convene", **FAST)
        asked = self.client.receive()
        self.client.write({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": number}})
        self.assertEqual(self.client.receive()["params"], {"requestId": asked["id"]})
        self.client.write({"id": asked["id"], "result": {"action": "accept", "content": {"decision": "run"}}})
        self.assertEqual((self.client.close(), self.sessions()), (0, []))

    def test_the_expanded_budget_needs_a_second_yes(self):
        for second, sessions in (("cancel", 0), ("run", 1)):
            number = self.client.begin("convene", **FAST, token_budget="expanded")
            self.client.answer("run")
            self.assertIn("expanded", self.client.answer(second)["message"])
            self.client.finish(number)
            self.assertEqual(len(self.sessions()), sessions)

    def test_a_repeated_call_goes_on_with_the_session_that_it_began(self):
        first = self.convene("run")[1]
        self.assertEqual(self.client.call("convene", **FAST)["session"], first["session"])
        self.chair(first)
        self.assertNotEqual(self.convene("run")[1]["session"], first["session"])

    def test_a_repeated_call_after_the_brief_has_changed_starts_afresh(self):
        first = self.convene("run")[1]
        self.write("COUNCIL.md", "Never name a child.\n")
        self.assertNotEqual(self.convene("run")[1]["session"], first["session"])

    def test_arguments_that_would_be_ignored_are_refused(self):
        self.assertIn("plan is fixed", self.client.refused("convene", session="last", files=["draft.md"]))
        self.assertIn("has begun", self.client.refused("convene", **FAST, skip=["ada"]))


class Unasked(Asking):
    def test_without_anyone_to_ask_it_is_the_first_of_two_steps(self):
        in_exec = Client(self, self.work, self.capabilities)
        in_exec.meta["x-codex-turn-metadata"] = {"turn_trigger": "exec"}
        clients = (Client(self, self.work), Client(self, self.work, {"elicitation": {"url": {}}}), in_exec)
        results = [*(client.call("convene", **FAST) for client in clients), self.convene(None, "decline")[1]]
        self.assertEqual((["accept" in result for result in results], self.sessions()), ([True] * 4, []))
        self.assertTrue(self.client.call("run", accept=results[-1]["accept"])["jobs"])

    def test_a_user_who_reads_and_declines_is_not_asked_again_in_prose(self):
        number = self.client.begin("convene", **FAST)
        asked = self.client.receive()
        time.sleep(asking.READING_SECONDS)
        self.client.write({"id": asked["id"], "result": {"action": "decline"}})
        self.assertNotIn("accept", self.client.finish(number))


class Chairing(Asking):
    def test_a_thread_that_chairs_at_low_effort_is_named_with_the_advice(self):
        self.client.meta["x-codex-turn-metadata"] = {"model": "gpt-6-luna", "reasoning_effort": "low"}
        form, waiting = self.convene("run")
        self.assertIn("gpt-6-luna at low effort", form["message"])
        for _ in ("waiting", "answered"):
            status = self.client.call("status")
            self.assertEqual(status["chairman"], "gpt-6-luna/low")
            self.assertIn("/model", status["advice"][0])
            self.assertRegex(self.cli("status").stdout, r"(?s)chairman .* gpt-6-luna.*/model")
            waiting = waiting.get("jobs") and self.chair(waiting)


class Permissions(ToolTest):
    def setUp(self):
        super().setUp()
        for name in ("notes/a.md", "notes/private/b.md", "notes/c.draft", "notes/d[1].md"):
            self.write(name, f"The text of {name}.\n")

    def restrict(self, *denied, readable=None):
        readable = readable or {"type": "special", "value": {"kind": "root"}}
        entries = [{"path": readable, "access": "read"}, *({"path": path, "access": "deny"} for path in denied)]
        profile = {"type": "managed", "file_system": {"type": "restricted", "entries": entries}}
        self.client.meta["codex/sandbox-state-meta"]["permissionProfile"] = profile

    def path(self, name):
        return {"type": "path", "path": str(self.work / name)}

    def test_what_is_denied_is_left_out_of_a_folder_whatever_the_call_excludes(self):
        glob = {"type": "glob_pattern", "pattern": f"{self.work.parent}/**/*.draft"}
        self.restrict(self.path("notes/private"), self.path("notes/d[1].md"), glob)
        estimate = self.client.call("estimate", files=["notes"], exclude=["!*"])
        self.assertEqual(estimate["material"], ["notes/a.md"])

    def test_a_denied_file_is_refused_by_any_name(self):
        (self.work / "link.md").symlink_to(self.work / "notes" / "private" / "b.md")
        self.restrict({"type": "special", "value": {"kind": "project_roots", "subpath": "notes/private"}})
        for name in ("notes/private/b.md", "notes/private", "link.md", "notes/../notes/private/b.md"):
            self.assertIn("permission profile", self.client.refused("estimate", files=[name]))

    def test_what_is_denied_is_left_out_of_a_diff(self):
        self.git("init")
        self.restrict(self.path("notes"))
        self.assertEqual(self.client.call("estimate", diff="")["material"], ["draft.md"])

    def test_a_workspace_that_is_not_readable_leaves_only_text(self):
        self.restrict(readable={"type": "special", "value": {"kind": "minimal"}})
        self.assertIn("permission profile", self.client.refused("estimate", files=["draft.md"]))
        self.assertIn("accept", self.client.call("estimate", text=DRAFT))

    def test_a_rule_that_is_not_understood_refuses(self):
        for rule in ({"type": "new"}, {"type": "glob_pattern", "pattern": f"{self.work}/*.{{md,txt}}"}):
            self.restrict(rule)
            self.assertIn("cannot apply", self.client.refused("estimate", files=["notes"]))

    def test_a_session_that_holds_a_denied_file_is_not_opened(self):
        self.client.call("run", accept=self.accept())
        self.restrict(self.path("draft.md"))
        self.assertIn("permission profile", self.client.refused("report", seat="chairman"))
