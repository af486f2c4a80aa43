"""Patches: applied whole, refused whole, and never lost."""

import json
import random
import subprocess
from itertools import product

from council.base.errors import CouncilError
from council.cells import cases, frontier, patches, runtime
from council.cells.graph import MAX_CELLS, MAX_EDGES, Cell, Edge, Graph, cycle
from tests.support.cells import CellsTest, add_cell, add_edge, snapshot


class Patches(CellsTest):
    def test_a_patch_supersedes_a_cell_and_a_second_time_changes_nothing(self):
        self.open()
        old = self.cid("An empty title")
        superseding = {**add_cell("new", "Empty titles are refused earlier."), "op": "supersede_cell", "target": old}
        patch = self.patch(add_edge("$why", "supports", "$new"), superseding, add_cell("why", kind="evidence"))
        first, second = self.cells("apply", "--patch", patch), self.cells("apply", "--patch", patch)
        self.assertEqual((first["applied"], second["applied"]), (True, False))
        self.assertEqual(first["generation"], second["generation"])
        graph = self.view().graph
        self.assertEqual(graph.cells[old].state, "superseded")
        self.assertIn((self.cid("refused earlier"), "supersedes", old), graph.edges)
        self.assertTrue(frontier.compare(graph)["equivalent"])

    def test_odd_characters_stay_readable(self):
        self.open()
        text = "one\u2028two\u2029\x85\r\n三 🙂 \\u2028 \ud800"
        self.cells("apply", "--patch", "-", stdin=json.dumps(self.document(add_cell("x", text))))
        self.assertEqual(self.view().graph.cells[self.cid("two")].text, text)
        self.assertIn("one\u2028two", self.cells("show")["cells"][-1]["text"])

    def test_a_bad_patch_is_refused_whole_with_its_place(self):
        self.open()
        self.cells("apply", "--patch", self.patch(add_cell("first"), patch_id="taken"))
        good, decision, step = add_cell("x"), self.cid("Merge it"), self.cid("Run the unit tests")
        superseding = {**good, "op": "supersede_cell", "target": step}
        faults = [
            ("operations[1].op", [good, {"op": "delete_cell"}], {}),
            ("operations[1].cell.kind", [good, add_cell("y", kind="hunch")], {}),
            ("operations[0].cell.text", [add_cell("y", " ")], {}),
            ('operations[0].cell has the unknown key "cid"', [add_cell("y", cid="c1")], {}),
            ("operations[1].local_id", [good, good], {}),
            ("operations[1].to", [good, add_edge("$x", "supports", "$y")], {}),
            ("operations[1] joins a cell to itself", [good, add_edge("$x", "supports", "$x")], {}),
            ("operations[1] closes a cycle", [good, add_edge(step, "depends_on", decision)], {}),
            ("operations[1] closes a cycle", [superseding, add_edge(step, "supersedes", "$x")], {}),
            ("operations[1].target", [superseding, {**superseding, "local_id": "y"}], {}),
            ("operations must have at most 256", [add_cell(str(n)) for n in range(257)], {}),
            ("operations must have at least 1", [], {}),
            ("base_generation is stale", [good], {"base_generation": "g000001-000000000000"}),
            ("session_id", [good], {"session_id": "another"}),
            ("schema_version", [good], {"schema_version": True}),
            ("names another patch", [good], {"patch_id": "taken"}),
        ]
        before = snapshot(self.session)
        for place, operations, fields in faults:
            with self.subTest(place), self.assertRaises(CouncilError) as caught:
                runtime.apply(cases.load(self.session), patches.read(self.document(*operations, **fields), "p"), "p")
            self.assertIn(place, caught.exception.cause)
        self.assertEqual(snapshot(self.session), before)

    def test_only_strict_json_of_a_bounded_size_is_a_patch(self):
        head = self.open()
        texts = {"Please add a risk.": "not valid JSON", '{"a": 1, "a": 2}': "twice", '{"a": NaN}': "finite"}
        for text, cause in {**texts, " " * 2**20 + "{}": "larger than"}.items():
            patch = self.write("patch.json", text)
            self.assertIn(cause, self.refused("cells", "apply", "--session", self.session, "--patch", patch))
        self.assertEqual(self.view().generation, head)

    def test_a_full_graph_takes_no_more(self):
        self.open()
        cells = {str(n): Cell(str(n), "claim", "open", "x", ("x",)) for n in range(MAX_CELLS)}
        edges = tuple(Edge(str(n % 5000), "supports", str(5000 + n // 5000)) for n in range(MAX_EDGES))
        for operation, cause in ((add_cell("x"), "10,001 cells"), (add_edge("1", "supports", "2"), "25,001 edges")):
            with self.assertRaisesRegex(CouncilError, cause):
                patches.apply(Graph(cells, edges), patches.read(self.document(operation), "p"), "salt", "p")

    def test_of_writers_at_once_one_wins_and_the_others_are_told(self):
        self.open()
        waiting = [add_cell(f"n{n}", f"Fact number {n}.") for n in range(3)]
        while waiting:
            paths = [self.patch(operation, name=operation["local_id"]) for operation in waiting]
            commands = [self.command("cells", "apply", "--session", self.session, "--patch", path) for path in paths]
            writers = [subprocess.Popen(one, stdout=subprocess.PIPE, stderr=subprocess.PIPE) for one in commands]
            errors = [writer.communicate()[1] for writer in writers]
            self.assertEqual(sorted(b"stale" in error for error in errors), [False] + [True] * (len(waiting) - 1))
            del waiting[errors.index(b"")]
        self.assertEqual(sum("Fact number" in cell.text for cell in self.view().graph.cells.values()), 3)

    def test_a_mangled_patch_is_applied_or_refused_and_never_crashes(self):
        self.open()
        chance, graph = random.Random(6), self.view().graph
        sound = json.dumps(
            self.document(add_cell("x", domains=["daily"]), add_edge("$x", "supports", self.cid("Merge")))
        )
        for _ in range(500):
            patch = json.loads(sound)
            part = chance.choice([patch, *patch["operations"], patch["operations"][0]["cell"]])
            part[chance.choice([*part, "other"])] = chance.choice([None, 1, True, "", "$x", [], [1], {}, "ADD_EDGE"])
            try:
                patched = patches.apply(graph, patches.read(patch, "p"), "salt", "p")
            except CouncilError:
                continue
            self.assertTrue(frontier.compare(patched)["equivalent"])

    def test_a_cycle_is_found_exactly_when_there_is_one(self):
        chance = random.Random(7)
        for _ in range(300):
            pairs = {tuple(chance.sample("abcdef", 2)) for _ in range(chance.randrange(8))}
            loop = cycle(tuple(Edge(start, "depends_on", end) for start, end in sorted(pairs)))
            for middle, start, end in product("abcdef", repeat=3):
                if (start, middle) in pairs and (middle, end) in pairs:
                    pairs.add((start, end))
            self.assertEqual(bool(loop), any(start == end for start, end in pairs))
            self.assertEqual([edge.end for edge in loop], [edge.start for edge in loop[1:] + loop[:1]])
