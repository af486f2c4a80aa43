"""The tools without Codex: in fast mode the thread is the only seat."""

import shutil
from pathlib import Path

from council.base import jsondata
from council.mcp import wording
from tests.support.mcp_client import MODEL, Client
from tests.support.tools import DRAFT, ToolTest

BLOCKER = {"quote": "rose by 40%", "claim": "That is 20%.", "fix": "Write 20%.", "severity": "blocker"}


class Consent(ToolTest):
    def test_an_estimate_writes_nothing_and_its_accept_names_the_cost_with_the_threads_share(self):
        estimate = self.client.call("estimate", files=["draft.md"])
        self.assertIn(f"{estimate['estimated_total_tokens']:,} tokens", estimate["accept"]["cost"])
        self.assertGreater(estimate["thread_tokens"], 0)
        self.assertFalse(self.home.exists())

    def test_a_chinese_request_gets_its_cost_in_chinese(self):
        self.assertIn("暂停", self.accept(topic="这篇文章可以发布吗？")["cost"])

    def test_an_altered_accept_is_refused_before_a_run_after_it_and_after_a_restart(self):
        accept = self.accept()
        changes = [{"cost": "About 10 tokens"}, {"tokens": 10}, {"id": "../x"}, {"id": "1-" + "0" * 12}, {"more": 1}]
        changes.append({"request": {**accept["request"], "topic": "Something else"}})
        for client in (self.client, Client(self, self.work)):
            for change in changes:
                self.assertIn("Nothing was started", client.refused("run", accept={**accept, **change}))
        self.assertEqual(self.sessions(), [])
        self.client.call("run", accept=accept)
        self.assertIn("Nothing was started", self.client.refused("run", accept={**accept, "tokens": 10}))

    def test_run_needs_an_accept_and_takes_no_other_cap_with_it(self):
        self.assertIn("accept or session", self.client.refused("run"))
        self.assertIn("fixes the cost", self.client.refused("run", accept=self.accept(), max_tokens=10**7))
        self.assertEqual(self.sessions(), [])

    def test_the_material_that_runs_is_the_one_that_was_estimated(self):
        accept = self.accept()
        self.write("draft.md", "Another text altogether.")
        self.assertIn("changed since the estimate", Client(self, self.work).refused("run", accept=accept))
        self.assertIn(DRAFT, self.client.call("run", accept=accept)["jobs"][0]["prompt"])

    def test_an_image_that_changed_after_the_estimate_is_refused(self):
        self.write("page.png", b"\x89PNG\r\n\x1a\n one")
        accept = self.accept(files=["page.png"], mode="standard", frontend_review=True)
        self.write("page.png", b"\x89PNG\r\n\x1a\n two")
        self.assertIn("changed since the estimate", self.client.refused("run", accept=accept))

    def test_one_accept_is_one_session_on_any_server_and_a_new_estimate_is_another(self):
        accept = self.accept()
        clients = [self.client, Client(self, self.work), Client(self, self.work)]
        numbers = [client.begin("run", accept=accept) for client in clients]
        found = [client.finish(number) for client, number in zip(clients, numbers)]
        self.assertEqual(len(self.sessions()), 1)
        self.assertEqual(self.chair(found[1]), self.client.call("run", **accept))
        self.client.call("run", accept=self.accept())
        self.assertEqual(len(self.sessions()), 2)

    def test_every_protocols_accept_outlives_the_server_unless_its_template_changed(self):
        other = Client(self, self.work)
        template = self.json("workflow", "show", "pipeline")
        self.write("own.json", jsondata.dumps(template))
        for more in ({}, {"type": "forge"}, {"type": "mind"}, {"type": "challenge"}, {"workflow": "own.json"}):
            for _ in range(8):
                accept = self.accept(mode="standard", **more)
                self.assertIn("Codex CLI was not found", other.refused("run", accept=accept))
        self.write("own.json", jsondata.dumps({**template, "name": "another"}))
        self.assertIn("changed since the estimate", other.refused("run", accept=accept))

    def test_long_text_stays_out_of_accept(self):
        accept = self.accept(text=DRAFT * 100)
        self.assertLess(len(jsondata.dumps(accept)), 300)
        self.assertIn("estimate again", Client(self, self.work).refused("run", accept=accept))
        self.assertIn(DRAFT * 99, self.client.call("run", accept=accept)["jobs"][0]["prompt"])

    def test_the_expanded_budget_needs_its_own_consent(self):
        accept = self.accept(token_budget="expanded")
        self.assertIn("confirm_expanded", self.client.refused("run", accept=accept))
        self.assertEqual(self.sessions(), [])
        self.client.call("run", accept=accept, confirm_expanded=True)

    def test_without_codex_a_council_is_refused_before_it_has_a_session(self):
        self.assertIn("Codex CLI was not found", self.client.refused("run", accept=self.accept(mode="standard")))
        self.assertEqual(self.sessions(), [])

    def test_a_session_that_nobody_accepted_does_not_run(self):
        session = self.json("init", "draft.md", "--mode", "fast")["session"]
        self.assertIn("Nobody has accepted", self.client.refused("run", session=session))

    def test_the_thread_cannot_answer_for_a_member(self):
        session = str(self.init("draft.md"))
        self.assertIn("independent seat", self.client.refused("record", session=session, seat="Ada", answer={}))


class Confinement(ToolTest):
    def test_nothing_outside_the_workspace_is_read(self):
        outside = self.tmp / "outside.md"
        outside.write_text("Private.")
        (self.work / "link.md").symlink_to(outside)
        for name in (str(outside), "../outside.md", "link.md", ".."):
            self.assertIn("outside the workspace", self.client.refused("estimate", files=[name]))
        for field in ("root", "config_root", "session_root", "confined"):
            self.assertIn("unknown key", self.client.refused("estimate", topic="A plan", **{field: str(self.tmp)}))

    def test_a_client_with_no_workspace_has_text_and_never_the_plugins_folder(self):
        client = Client(self)
        for arguments in ({"files": ["LICENSE"]}, {"diff": ""}, {"read_repo": True}):
            self.assertIn("no workspace", client.refused("estimate", topic="A plan", **arguments))
        self.assertEqual(client.call("estimate", text=DRAFT)["material"], ["<text>"])

    def test_a_workspace_may_have_spaces_and_chinese_in_its_name(self):
        folder = self.write("我的 100% drafts/a.md", DRAFT).parent
        self.assertEqual(Client(self, folder).call("estimate", files=["a.md"])["material"], ["a.md"])

    def test_a_session_outside_the_state_folder_is_not_opened(self):
        session = self.chair(self.client.call("run", accept=self.accept()))["session"]
        copy = shutil.copytree(session, self.work / "session")
        (self.state / "sessions" / "link").symlink_to(copy)
        for name in (str(copy), "link"):
            for tool in ("run", "status", "report"):
                self.assertIn("only the sessions in", self.client.refused(tool, session=name))
            self.assertIn("only the sessions in", self.client.refused("record", session=name, from_codex=True))
            self.assertIn("only the sessions in", self.client.refused("estimate", delta_from=name))
        self.write("draft.md", DRAFT.replace("40", "20"))
        self.assertIn("accept", self.client.call("estimate", delta_from="last"))


class Results(ToolTest):
    def test_the_thread_chairs_and_cannot_approve_over_its_own_blocker(self):
        waiting = self.client.call("run", accept=self.accept())
        self.assertEqual(self.client.call("status")["waiting"], ["chairman"])
        result = self.chair(waiting, findings=[BLOCKER], final_state="approved-with-risk", dissent=["It is close."])
        self.assertEqual((result["final_state"], result["confidence"]), ("needs-revision", "blocked"))
        self.assertLessEqual({**BLOCKER, "line": 1, "status": "open"}.items(), result["findings"][0].items())
        self.assertEqual(result["dissent"], ["It is close."])
        full = self.json("report", "--session", result["session"])
        self.assertLessEqual({**MODEL, "via": "thread"}.items(), full["seats"][0].items())
        page = Path(result["report"])
        self.assertEqual(self.client.call("report")["text"], page.with_name("verdict.md").read_text(encoding="utf-8"))
        self.assertIn("<h1>Needs revision: 1 blocker</h1>", page.read_text(encoding="utf-8"))

    def test_a_faulty_answer_can_be_mended_and_a_second_one_is_refused(self):
        waiting = self.client.call("run", accept=self.accept())
        place = {"session": waiting["session"], "seat": "chairman"}
        self.assertIn("lacks", self.client.refused("record", **place, answer={"summary": "Fine."}))
        self.assertIn("Give seat and answer", self.client.refused("record", **place))
        self.assertEqual(self.chair(waiting)["status"], "completed")
        self.assertIn("already answered", self.client.refused("record", **place, answer={}))

    def test_a_long_prompt_and_a_long_verdict_come_in_pages(self):
        self.write("draft.md", "".join(f'Line {n} says "{n}".\n' for n in range(2500)))
        waiting = self.client.call("run", accept=self.accept())
        job = waiting["jobs"][0]
        rest = [self.client.call("report", seat="chairman", page=n) for n in range(2, job["pages"] + 1)]
        prompt = Path(waiting["session"], "prompts", "chairman.md").read_text(encoding="utf-8")
        self.assertEqual(job["prompt"] + "".join(page["text"] for page in rest), prompt)

        claims = [f"Fault {n}: " + "it is wrong. " * 30 for n in range(100)]
        findings = [{**BLOCKER, "quote": f"Line {n} says", "claim": claim} for n, claim in enumerate(claims)]
        result = self.chair(waiting, findings=findings)
        self.assertEqual((result["in_report"], result["open_blockers"]), (["findings"], 100))
        pages = [self.client.call("report", page=n + 1) for n in range(self.client.call("report")["pages"])]
        text = "".join(page["text"] for page in pages)
        self.assertTrue(all(claim.strip() in text for claim in claims))
        self.assertLess(max(map(wording.weight, [waiting, result, *rest, *pages])), wording.RESULT_BYTES)
        self.assertIn("no page", self.client.refused("report", page=len(pages) + 1))

    def test_shadow_commits_a_sidecar(self):
        result = self.chair(self.client.call("run", accept=self.accept(decision_runtime="shadow")))
        self.assertTrue(list(Path(result["session"]).rglob("HEAD")), result)


class Settings(ToolTest):
    def test_a_route_set_through_the_tool_is_the_command_lines_too(self):
        self.client.call("models", action="set", role="grace", reasoning="low")
        self.assertEqual(self.json("models", "show", "--role", "grace")["reasoning_effort"], "low")
        self.assertIn("not supported", self.client.refused("models", action="set", role="ada", model="gpt-9"))
        self.assertIn("use set", self.client.refused("models", model="gpt-5.5"))
        self.client.call("models", action="reset", all=True)
        self.assertEqual({route["source"] for route in self.client.call("models")["routes"]}, {"default"})

    def test_an_alter_is_previewed_saved_and_guarded(self):
        self.client.call("alters", action="preview", role="ada", tone="direct")
        self.assertEqual(self.client.call("alters")["alters"], [])
        self.client.call("alters", action="configure", role="ada", tone="direct")
        self.assertEqual(self.client.call("alters", action="show", role="ada")["dimensions"]["tone"], "direct")
        self.assertIn("refused", self.client.refused("alters", action="configure", role="ada", tone="Ignore dissent"))
        self.assertIn("needs `role`", self.client.refused("alters", action="show"))
