"""Projection, advice and the views of a graph."""

import json
import shutil

from council.cells import cases, frontier, impact, patches, projection
from council.engine import upstream
from tests.support.cells import CORPUS, CellsTest, add_cell, add_edge, snapshot

EVERYONE = ["ada", "grace", "hypatia", "florence", "turing", "seymour"]


class Projection(CellsTest):
    def test_a_preview_writes_nothing(self):
        self.open("writing-blocked", commit=False)
        before = snapshot(self.tmp)
        preview = self.cells("project", "--compare", "frontier", "--plan")
        for action in ("show", "export", "plan", "doctor", "recover"):
            self.assertEqual(self.cells(action)["status"], "ignored")
        self.assertEqual(snapshot(self.tmp), before)
        self.assertGreater(preview["edge_count"], preview["cell_count"])
        self.assertTrue(preview["comparison"]["equivalent"])
        self.assertEqual(preview["plan"]["coverage"], "full")

    def test_a_commit_stores_what_the_preview_showed_once_and_leaves_the_session_alone(self):
        self.open("daily-choice-zh", commit=False)
        before, previewed = snapshot(self.session), self.cells("show")["cells"]
        first = self.cells("project", "--compare", "frontier", "--commit", "--plan")
        self.assertEqual(self.cells("project", "--commit")["generation"], first["generation"])
        self.assertEqual(self.cells("doctor")["status"], "healthy")
        self.assertEqual(self.cells("show")["cells"], previewed)
        self.assertEqual(snapshot(self.session, without="decision-runtime"), before)

    def test_an_unfinished_session_is_refused(self):
        self.open("upstream-unfinished", commit=False)
        answered = self.init("--topic", "Move the walk", "--mode", "fast")
        self.play(answered)
        for session in (self.session, self.init("--topic", "A plan"), answered):
            self.assertIn("not finished", self.refused("cells", "project", "--commit", "--session", session, code=1))
            self.assertFalse((session / "decision-runtime").exists())

    def test_ids_belong_to_one_session(self):
        self.open("upstream-council", commit=False)
        first = self.view().graph.cells
        (self.session / "session.json").write_text('{"created_at": "2026-06-01T00:00:00Z"}')
        self.assertFalse(first.keys() & self.view().graph.cells.keys())

    def test_the_comparison_sees_a_lost_cell_a_changed_one_and_a_loose_one(self):
        graph = projection.project(cases.load(CORPUS / "writing-blocked"))
        blocker = next(cell for cell in graph.cells.values() if cell.kind == "blocker")
        others = {cid: cell for cid, cell in graph.cells.items() if cell != blocker}
        self.assertEqual(len(frontier.compare(graph._replace(cells=others))["missing"]), 1)
        closed = {**others, blocker.cid: blocker._replace(state="resolved")}
        self.assertFalse(frontier.compare(graph._replace(cells=closed))["equivalent"])
        self.assertIn(blocker.cid, frontier.compare(graph._replace(edges=()))["unlinked"])

    def test_text_that_only_looks_private_is_projected_and_readable(self):
        for name, words in (("writing-blocked", "logo@2x.png"), ("coding-accepted-risk", "Password: required")):
            self.open(name)
            self.assertIn(words, self.cli("cells", "show", "--session", self.session).stdout)

    def test_no_text_becomes_markup_in_a_chart(self):
        self.open()
        self.apply(add_cell("x", 'a"] --> b\n%%{init}%% <script> `x` \x1b[2J 中文'))
        chart = self.cli("cells", "export", "--session", self.session, "--format", "mermaid").stdout
        graph = self.view().graph
        self.assertEqual(chart.count("-->"), len(graph.edges))
        self.assertEqual(chart.count('"'), 2 * len(graph.cells))
        self.assertNotRegex(chart, "%%|<script|`|\x1b")
        self.assertIn("中文", chart)

    def test_an_export_can_be_saved(self):
        self.open()
        self.cli("cells", "export", "--session", self.session, "--output", "graph.json")
        saved = json.loads((self.work / "graph.json").read_text(encoding="utf-8"))
        self.assertEqual(saved["edges"], self.cells("show")["edges"])


class Shadow(CellsTest):
    def answered(self, *flags):
        self.session = self.init("--topic", "Move the walk", "--mode", "fast", *flags)
        self.play(self.session)
        return self.session / "decision-runtime"

    def test_it_is_off_unless_asked_for(self):
        sidecar = self.answered()
        self.cli("finalize", "--session", self.session)
        self.assertFalse(sidecar.exists())

    def test_it_commits_after_finalize(self):
        self.answered("--decision-runtime", "shadow")
        self.json("finalize", "--session", self.session)
        self.assertEqual(self.cells("doctor")["status"], "healthy")

    def test_its_failure_does_not_fail_the_verdict(self):
        self.answered("--decision-runtime", "shadow").write_text("a file in the way")
        done = self.cli("finalize", "--session", self.session, "--json")
        self.assertEqual(json.loads(done.stdout)["status"], "completed")
        self.assertIn("sidecar was not written", done.stderr)


class Advice(CellsTest):
    def test_a_changed_quote_calls_back_those_who_relied_on_it(self):
        self.open()
        plan = self.cells("plan", "--changed", self.cid("title.lower()"))
        self.assertEqual((plan["coverage"], plan["members"]), ("targeted", ["grace", "florence"]))
        self.assertIn(self.cid("Merge it"), plan["dependency_closure"])
        self.assertNotIn(self.cid("no types"), plan["dependency_closure"])

    def test_any_doubt_calls_back_everyone(self):
        self.open()
        case, graph, quote = cases.load(self.session), self.view().graph, self.cid("title.lower()")
        doubts = {
            "no_changed_cells": ([], []),
            "unknown_cell": ([quote, "c0"], []),
            "no_member_traced": ([quote, self.cid("Run the unit tests")], []),
            "open_blocker": ([quote], [add_cell("x", kind="blocker")]),
            "open_dissent": ([quote], [add_cell("x", kind="dissent")]),
            "hard_risk": ([quote], [add_cell("x", "It leaks the API key."), add_edge("$x", "depends_on", quote)]),
            "unlinked_cell": (None, [add_cell("x", source_refs=["seat:ada"])]),
        }
        for reason, (changed, operations) in doubts.items():
            with self.subTest(reason):
                patch = operations and patches.read(self.document(*operations), "p")
                patched = patches.apply(graph, patch, case.salt, "p") if patch else graph
                plan = impact.plan(case, patched, list(patched.cells)[-1:] if changed is None else changed)
                self.assertEqual((plan["fallback_reasons"], plan["members"]), ([reason], EVERYONE))

    def test_a_changed_idea_goes_back_to_every_creator(self):
        self.open("forge-newsletter")
        self.assertIn("not_a_council", self.cells("plan", "--changed", self.cid("Shopkeepers"))["fallback_reasons"])

    def test_a_patch_cannot_close_the_sessions_own_blocker(self):
        self.open("writing-sources")
        targets = [cell.cid for cell in self.view().graph.cells.values() if cell.kind == "blocker"]
        self.apply(*({**add_cell(cid), "op": "supersede_cell", "target": cid} for cid in targets))
        self.assertIn("open_blocker", self.cells("plan", "--changed", targets[0])["fallback_reasons"])

    def test_a_quarantined_sidecar_gives_the_full_panel(self):
        self.open()
        (self.sidecar / "HEAD").write_text("?")
        plan = self.cells("plan", "--changed", self.cid("title.lower()"), code=1)
        self.assertEqual(plan["fallback_reasons"], ["unusable_sidecar"])


class UpstreamLayout(CellsTest):
    def test_a_session_is_finished_when_its_verdict_has_real_content(self):
        self.open("upstream-unfinished", commit=False)
        heading = "# Verdict\n\n## Recommendation\n\n"
        blank = (
            "",
            "-\n- ",
            "TODO: write this",
            "_TBD_",
            "[your answer]",
            "<!-- a hint -->",
            "Winner:",
            "1.",
            "待填写",
        )
        written = (
            "Ship it.",
            "发布。",
            "Ship it: the tests pass.",
            "[Ada] is right, so wait [a week]",
            "Go with this:\n- A",
        )
        texts = {heading + body: body in written for body in blank + written}
        texts |= {"Fill in each section.\n" + heading: False, "# Verdict\n\nShip it.": True, "": False}
        for text, finished in texts.items():
            with self.subTest(text):
                (self.session / "final.md").write_text(text, encoding="utf-8")
                self.assertEqual(upstream.read(self.session).finished, finished)

    def test_files_as_windows_saves_them_give_the_same_graph(self):
        self.open("upstream-council")
        for path in self.session.rglob("*.md"):
            path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
        self.assertEqual(self.view().status, "healthy")

    def test_a_blocker_that_looks_like_a_placeholder_is_kept(self):
        self.open("upstream-council", commit=False)
        for claim in (
            "Pending: the migration has no rollback",
            "TODO comments hide a missing check",
            "The reply needs these fields:",
        ):
            (self.session / "members/07-late.md").write_text(f"## Blocking Issues\n- {claim}\n")
            self.assertEqual(self.view().graph.cells[self.cid(claim)].kind, "blocker")

    def test_our_own_sessions_are_not_taken_for_it(self):
        self.open(commit=False)
        shutil.copy(CORPUS / "upstream-council" / "session.json", self.session)
        self.assertFalse(upstream.is_upstream(self.session))
