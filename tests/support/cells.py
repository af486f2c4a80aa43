"""Copies of the Decision Runtime's model-written corpus, and patches for them."""

import json
import shutil

from council.cells import cases, runtime
from tests import ROOT
from tests.support import CliTest

CORPUS = ROOT / "tests" / "fixtures" / "council_cells"


def add_cell(name, text="A fact that came late.", kind="claim", **fields):
    return {"op": "add_cell", "local_id": name, "cell": {"kind": kind, "text": text, **fields}}


def add_edge(start, relation, end):
    return {"op": "add_edge", "relation": relation, "from": start, "to": end}


def snapshot(folder, without="nothing"):
    paths = (path for path in folder.rglob("*") if without not in path.parts)
    return {path: path.is_file() and path.read_bytes() for path in paths}


class CellsTest(CliTest):
    def open(self, name="coding-approved", commit=True):
        self.session = shutil.copytree(CORPUS / name, self.work / name)
        self.sidecar = self.session / "decision-runtime"
        return runtime.commit(cases.load(self.session)).generation if commit else None

    def cells(self, action, *args, **options):
        return self.json("cells", action, "--session", self.session, *args, **options)

    def view(self):
        return runtime.view(cases.load(self.session))

    def cid(self, words):
        return next(cell.cid for cell in self.view().graph.cells.values() if words in cell.text)

    def document(self, *operations, **fields):
        header = {"schema_version": 1, "session_id": self.session.name, "base_generation": self.view().generation}
        return {**header, "source_ref": "a-test", "operations": list(operations), **fields}

    def patch(self, *operations, name="patch.json", **fields):
        return self.write(name, json.dumps(self.document(*operations, **fields), ensure_ascii=False))

    def apply(self, *operations):
        return self.cells("apply", "--patch", self.patch(*operations))["generation"]
