"""The cases of the quality benchmark: lists of published errors and regressions, and the bundled pieces.

An errata list holds {id, repo, commit, path, errors: [{line, column, length, wrong?, right?}]}, and a list of
regressions {id, repo, base, head, size, bugs: [{bug}]}. Their texts and code come from a folder of clones.
"""

import json
import subprocess
from pathlib import Path
from typing import NamedTuple

PIECES = Path(__file__).with_name("pieces")


class Case(NamedTuple):
    id: str
    group: str
    known: list  # Each known error, in words for the grader.
    arguments: list  # What names the material and the request on a command line.
    entry: dict

    @property
    def is_code(self):
        return "head" in self.entry


def git(folder, *args):
    return subprocess.run(["git", "-C", folder, *args], check=True, capture_output=True).stdout


def clone_of(entry, clones):
    owner, name = entry["repo"].split("/")
    for place in (f"{owner}+{name}/repo", f"{owner}+{name}", f"{owner}/{name}", name):
        if (clones / place).is_dir():
            return (clones / place).resolve()
    raise SystemExit(f"{clones} has no clone of {entry['repo']}.")


def published(entry, clones):
    return git(clone_of(entry, clones), "show", f"{entry['commit']}:{entry['path']}")


def read(path, clones):
    listed = json.loads(path.read_bytes())
    if isinstance(listed, dict):
        return [_piece(entry, path.parent) for entry in listed["pieces"]]
    return [_regression(entry) if "head" in entry else _erratum(entry, clones) for entry in listed]


def _piece(entry, folder):
    request = ["--topic", entry["topic"], "--domain", entry["domain"]]
    request += [f"--constraint={constraint}" for constraint in entry["constraints"]]
    known = [fault["fault"] for fault in entry["faults"]]
    group = entry.get("group", "planted") if known else "controls"
    return Case(Path(entry["file"]).stem, group, known, [entry["file"], *request], {**entry, "folder": folder})


def _regression(entry):
    known = [bug["bug"] for bug in entry["bugs"]]
    return Case(entry["id"], f"{entry['size']} changes", known, ["--diff", entry["base"]], entry)


def _erratum(entry, clones):
    lines = published(entry, clones).decode().split("\n")
    known = []
    for error in entry["errors"]:
        line, start = lines[error["line"] - 1], error["column"]
        end = start + error["length"]
        marked = f"{line[max(0, start - 80) : start]}⟦{line[start:end]}⟧{line[end : end + 80]}"
        known.append(f"Line {error['line']}: {marked}" + (f" → {error['right']}" if "right" in error else ""))
    language = ["--language", entry["language"]]
    return Case(entry["id"], entry.get("group", "prose"), known, [Path(entry["path"]).name, *language], entry)


def lay_out(case, workspace, clones):
    """A reviewer's copy has no later history, from which the corrections could be read."""
    workspace.mkdir(parents=True)
    entry = case.entry
    if case.is_code:
        clone = clone_of(entry, clones)
        depth = 1 + int(git(clone, "rev-list", "--count", f"{entry['base']}..{entry['head']}"))
        git(workspace, "init", "-q")
        git(workspace, "fetch", "-q", "--no-tags", f"--depth={depth}", clone.as_uri(), entry["head"], entry["base"])
        git(workspace, "checkout", "-q", "-b", "change", entry["head"])
    else:
        text = (entry["folder"] / entry["file"]).read_bytes() if "folder" in entry else published(entry, clones)
        (workspace / case.arguments[0]).write_bytes(text)
