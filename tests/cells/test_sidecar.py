"""Generations: damage, recovery, rollback, retention, and the harness that tests them."""

import os
import shutil
import unittest
from functools import partial
from unittest import mock

from council.base import files
from council.cells import harness, projection, runtime
from council.cells.sidecar import Sidecar
from tests.support.cells import CORPUS, CellsTest, add_cell, add_edge, snapshot


class Recovery(CellsTest):
    def test_a_rollback_outlasts_recovery_even_from_a_damaged_head(self):
        first = self.open()
        second = self.apply(add_cell("x"))
        self.assertEqual(self.cells("rollback")["generation"], first)
        for _ in range(2):
            self.assertEqual(self.cells("recover")["generation"], first)
        (self.sidecar / "HEAD").unlink()
        self.assertEqual(self.cells("recover")["generation"], first)
        self.cells("rollback", code=1)
        self.assertEqual(self.cells("rollback", "--to", "g000002")["generation"], second)

    def test_a_damaged_head_is_quarantined_and_then_recovered(self):
        self.open()
        head = self.apply(add_cell("x"))
        for damage in (b"", b"\xff\x00", b"../../elsewhere", b"g000009-0123456789ab"):
            (self.sidecar / "HEAD").write_bytes(damage)
            self.assertEqual(self.cells("doctor", code=1)["status"], "quarantined")
            recovered = self.cells("recover")
            self.assertEqual((recovered["status"], recovered["generation"]), ("recovered", head))

    def test_any_one_damaged_file_has_a_way_forward(self):
        first = self.open()
        second = self.apply(add_cell("x"))
        saved = shutil.copytree(self.sidecar, self.tmp / "saved")
        for path in [path for path in self.sidecar.rglob("*") if path.is_file()]:
            with self.subTest(path.name):
                shutil.rmtree(self.sidecar)
                shutil.copytree(saved, self.sidecar)
                path.write_text("{damaged")
                Sidecar(self.session).recover()
                self.assertEqual(self.view()[1:3], ("healthy", first if second in path.parts else second))
                self.assertEqual(Sidecar(self.session).recover(), [])

    def test_recovery_skips_a_generation_that_was_rolled_back(self):
        first = self.open()
        self.apply(add_cell("unwanted"))
        self.cells("rollback")
        (self.sidecar / "generations" / self.apply(add_cell("wanted")) / "cells.jsonl").unlink()
        self.assertEqual(self.cells("recover")["generation"], first)

    def test_with_no_sound_generation_left_a_new_one_can_be_committed(self):
        (self.work / "coding-approved/decision-runtime/generations" / self.open() / "manifest.json").write_text("{")
        self.assertIn("cells recover", self.cells("project", "--commit", code=1)["error"])
        self.assertEqual(self.cells("recover")["status"], "ignored")
        self.assertEqual(self.cells("project", "--commit")["status"], "healthy")
        self.assertTrue(list(self.sidecar.glob("quarantine/*/cells.jsonl")))

    def test_damaged_settings_do_not_stop_it(self):
        self.open()
        self.state.mkdir(parents=True)
        for name in ("alter-overrides.json", "model-routing-overrides.json", "consumer-profile.json"):
            (self.state / name).write_text("{")
        self.assertEqual(self.cells("project", "--commit", "--plan")["status"], "healthy")

    def test_after_an_edited_verdict_patches_are_carried_over_or_named(self):
        self.open("upstream-council")
        self.apply(add_cell("kept", "Memory is short."), add_edge("$kept", "contradicts", self.cid("Add the cache")))
        self.apply(add_cell("lost"), add_edge("$lost", "supports", self.cid("No expiry")))
        final = self.session / "final.md"
        final.write_text(final.read_text().replace("No expiry is set.", "None.").replace("once entries expire", "now"))
        self.assertEqual(self.cells("doctor")["status"], "ignored")
        self.assertIn("--commit", self.cells("apply", "--patch", self.patch(add_cell("x")), code=1)["error"])
        again = self.cells("project", "--commit", "--compare", "frontier")
        self.assertEqual((again["status"], len(again["dropped_patches"])), ("healthy", 1))
        self.assertIn((self.cid("Memory"), "contradicts", self.cid("the cache now")), self.view().graph.edges)

    def test_our_own_verdict_does_not_rest_on_its_markdown(self):
        self.open()
        head = self.apply(add_cell("x"))
        (self.session / "final.md").write_text("## Recommendation\nSomething else.\n")
        self.assertEqual(self.view()[1:3], ("healthy", head))

    def test_a_renamed_session_keeps_its_sidecar(self):
        for name in ("coding-approved", "upstream-council"):
            self.open(name)
            self.apply(add_cell("x"))
            self.session = self.session.rename(self.work / f"{name} 改名")
            self.apply(add_cell("y"))
            self.assertEqual(len(self.view().graph.patches), 2)

    @unittest.skipIf(os.name == "nt", "Windows has no such permissions")
    def test_it_is_private(self):
        self.open()
        for path in (self.sidecar, *self.sidecar.rglob("*")):
            self.assertEqual(path.stat().st_mode & 0o077, 0, path)


class Retention(CellsTest):
    def test_the_doctor_only_reports_and_a_purge_spares_head(self):
        first = self.open()
        second, third = self.apply(add_cell("x")), self.apply(add_cell("y"))
        for name in (first, third):
            os.utime(self.sidecar / "generations" / name, (0, 0))
        before = snapshot(self.session)
        self.assertEqual(self.cells("doctor")["expired"], [f"generations/{first}"])
        self.assertEqual(snapshot(self.session), before)
        self.cells("purge", "--expired", "--confirm", self.session.name)
        self.assertEqual(self.cells("doctor")["generations"], [second, third])

    def test_a_purge_needs_the_sessions_id_and_takes_only_the_sidecar(self):
        self.open()
        own = snapshot(self.session, without="decision-runtime")
        self.cells("purge", "--all", code=2)
        self.cells("purge", "--all", "--confirm", "last", code=2)
        self.assertEqual(self.view().status, "healthy")
        self.cells("purge", "--all", "--confirm", self.session.name)
        self.assertEqual(snapshot(self.session), own)


class Harness(CellsTest):
    def problems(self, trial):
        corpus = self.work / "corpus"
        shutil.copytree(CORPUS / "upstream-council", corpus / "case", dirs_exist_ok=True)
        result = harness.run(corpus, trial)
        self.assertFalse(result["ok"])
        return " ".join(result["cases"][0]["problems"])

    def test_the_corpus_passes_both_and_is_not_written_to(self):
        before = snapshot(CORPUS)
        replay = self.json("cells", "replay", "--corpus", CORPUS, "--compare", "frontier", "--repetitions", "10")
        faults = self.json("cells", "fault-test", "--corpus", CORPUS)
        self.assertGreaterEqual(replay["case_count"], 8)
        self.assertTrue(all(case["kills"] > 20 for case in faults["cases"] if "unfinished" not in case["case"]))
        self.assertEqual(snapshot(CORPUS), before)

    def test_replay_fails_on_a_broken_projection(self):
        replay = partial(harness.replay, repetitions=2, compare=True)
        breakages = {
            "missing": mock.patch.object(projection._Draft, "finding", return_value=""),
            "unlinked": mock.patch.object(projection._Draft, "link"),
            "two projections differ": mock.patch.object(projection, "cell_id", lambda *_: os.urandom(8).hex()),
        }
        for problem, breakage in breakages.items():
            with self.subTest(problem), breakage:
                self.assertIn(problem, self.problems(replay))

    def test_replay_fails_on_an_edge_that_points_the_wrong_way(self):
        with mock.patch.dict(projection.RULINGS, refuted="supports"):
            result = harness.run(CORPUS, partial(harness.replay, repetitions=1, compare=False))
        self.assertEqual([case["case"] for case in result["cases"] if not case["ok"]], ["writing-blocked"])

    def test_an_empty_corpus_is_no_pass(self):
        self.assertIn("no sessions", self.refused("cells", "replay", "--corpus", self.work))

    @unittest.skipUnless(hasattr(os, "fork"), "only a forked child inherits the breakage")
    def test_the_fault_test_fails_on_a_broken_commit(self):
        commit = runtime.commit

        def in_place(path, content):
            files.make_folder(path.parent)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

        def meddling(case):
            (case.path / "note.md").write_text("committed")
            return commit(case)

        with mock.patch.object(files, "write", in_place):
            self.assertIn("neither the old generation nor the new", self.problems(harness.fault_test))
        with mock.patch.object(runtime, "commit", meddling):
            self.assertIn("the session's own files", self.problems(harness.fault_test))
