"""Seeded damage to every kind of file that a user hands over: an answer or a clear error, and never a traceback.

COUNCIL_TESTS_MUTATIONS sets how many are tried for each kind.
"""

import io
import json
import os
import random
import shutil
from contextlib import redirect_stderr, redirect_stdout

import codex_council
from council.base import resources
from council.protocols.forge import convergence
from tests.support import CRASH, fill, rollouts
from tests.support.cells import CORPUS, add_cell, add_edge
from tests.support.councils import ARTICLE, CouncilTest, blocker
from tests.support.docx import document, paragraph, row, run
from tests.support.samples import MEMBER

COUNT = int(os.environ.get("COUNCIL_TESTS_MUTATIONS", "25"))
DIFF = "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n"
SPLICES = (
    b"\0",
    b"\xff",
    b"\r",
    b"\n",
    b'"',
    b"\\",
    b"{",
    b"]",
    b"-",
    b"9" * 30,
    b"\\ud800",
    "中\u2028".encode(),
    b"#",
    b"*",
)
VALUES = (None, True, -1, 0, 1e308, 10**30, "", "x", "\ud800", "a\0", "../x", [], [[]], ["x"], {}, {"x": None})


def mutated(data, rng):
    """Half the time, JSON stays JSON with one value replaced, which reaches further than broken bytes do."""
    if data[:1] == b"{" and b"}\n{" not in data and rng.random() < 0.5:
        holder = top = json.loads(data)
        while True:
            key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not (holder[key] and isinstance(holder[key], (dict, list)) and rng.random() < 0.8):
                holder[key] = rng.choice(VALUES)
                return json.dumps(top).encode()
            holder = holder[key]
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(data) + 1)
        end = start + rng.choice((0, 1, 8, 60))
        data = data[:start] + rng.choice((b"", data[start:end] * 3, rng.choice(SPLICES))) + data[end:]
    return data


class Mutations(CouncilTest):
    def setUp(self):
        super().setUp()
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.work)

    def main(self, line):
        with redirect_stdout(io.StringIO()) as output, redirect_stderr(output):
            return codex_council.main(line.split()), output.getvalue()

    def survives(self, path, content, *lines):
        """Each command accepts the content as it is, and ends cleanly on each mutation, from the same state."""
        data = (
            content
            if isinstance(content, bytes)
            else (content if isinstance(content, str) else json.dumps(content)).encode()
        )
        self.state.mkdir(parents=True, exist_ok=True)
        saved, rng = shutil.copytree(self.state, self.tmp / "saved"), random.Random(lines[0])
        for number in range(COUNT + 1):
            damaged = mutated(data, rng) if number else data
            self.write(path, damaged)
            for line in lines:
                with self.subTest(line=line, content=damaged):
                    code, output = self.main(line)
                    self.assertNotRegex(output, CRASH)
                    self.assertIn(code, (0, 1, 2) if number else (0, 1), output)
            shutil.rmtree(self.state)
            shutil.copytree(saved, self.state)
        shutil.rmtree(saved)

    def test_material(self):
        self.survives("a.md", f"{ARTICLE}password = 'hunter2hunter2'\n", "estimate a.md --router auto")
        self.survives("a.diff", DIFF, "estimate a.diff")
        self.survives("a.docx", document(paragraph(run("Text")) + f"<w:tbl>{row('a', 'b')}</w:tbl>"), "estimate a.docx")
        self.survives(".gitignore", "*.docx\n!a.[md]*\n/build/**\n", "estimate .")

    def test_answers_forms_and_manifests(self):
        session = self.start()
        answer = fill(json.loads(session.read("prompts/ada.schema.json")), findings=[blocker()])
        self.survives(
            "a.json", answer, "record --session last --seat ada --file a.json", "report --session last --format html"
        )
        self.survives(session.path / "members/02-grace-hopper.md", MEMBER, "finalize --session last")
        self.answer(session)
        manifest = {"seats": [{"seat": "ada", "model": "gpt-5.5"}]}
        self.survives("a.json", manifest, "finalize --session last --execution-manifest a.json")

    def test_scores(self):
        self.judge()
        self.survives("a.json", self.session.read("reviews.json"), "score --input a.json")
        agents = {name: {**dict.fromkeys(convergence.DIMENSIONS, 8), "blockers": ["x"]} for name in "abc"}
        self.survives("a.json", {"agents": agents}, "forge-convergence --input a.json")

    def test_settings(self):
        for line, name in (
            ("models set --role ada --model gpt-5.5 --reasoning low", "model-routing-overrides.json"),
            ("alters configure --role ada --tone blunt --extra-check dates", "alter-overrides.json"),
            ("profile --plan Plus --model gpt-5.5 --credit-budget 9", "consumer-profile.json"),
        ):
            self.main(line)
            self.survives(self.state / name, (self.state / name).read_bytes(), "estimate --topic T", "doctor", line)

    def test_stored_sessions(self):
        self.judge({"ada": {"findings": [blocker()]}})
        lines = ("report --session last", "stats --session last", "validate-session --session last", "dashboard --html")
        for name in ("plan.json", "events/00002.json", "events/00008.json", "session.json"):
            self.survives(self.session.path / name, self.session.read(name), *lines)

    def test_upstream_sessions_and_decision_patches(self):
        session = shutil.copytree(CORPUS / "upstream-council", self.state / "sessions" / "old")
        for name in ("session.json", "final.md"):
            lines = ("stats --session old", "doctor --session old", "dashboard", "cells project --session old")
            self.survives(session / name, (session / name).read_bytes(), *lines)
        generation = json.loads(self.main("cells project --session old --commit --json")[1])["generation"]
        operations = [add_cell("a"), add_cell("b", "Another fact."), add_edge("$a", "depends_on", "$b")]
        patch = {"schema_version": 1, "session_id": "old", "base_generation": generation, "source_ref": "test"}
        self.survives("a.json", {**patch, "operations": operations}, "cells apply --session old --patch a.json")

    def test_workflow_templates_and_patches(self):
        self.git("init")
        for name in ("tournament", "safe-fix-loop"):
            self.survives("a.json", resources.text(f"workflows/{name}.json"), "estimate --topic T --workflow a.json")
        self.write("a.py", "one\ntwo\n")
        self.survives("a.patch", DIFF, "safe-write --patch a.patch --allowed a.py --verify true")

    def test_codex_logs(self):
        lines = (rollouts.meta("t"), rollouts.context(), rollouts.count(9, 9), rollouts.count(5, 14))
        self.survives(self.home / "sessions/2027/01/01/rollout-t.jsonl", "\n".join(lines), "usage --all --by-agent")
