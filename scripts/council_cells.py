"""The Decision Runtime: projects a finished session into a sidecar, and never changes the session itself."""

from __future__ import annotations

import argparse
import sys
from functools import partial
from pathlib import Path

from council.base import files, jsondata
from council.base.errors import FAILED, CouncilError
from council.base.jsondata import Json
from council.base.messages import Message
from council.base.terminal import harmless
from council.cells import cases, drawings, frontier, harness, impact, patches, runtime
from council.cells.cases import Case
from council.cells.runtime import View
from council.cells.sidecar import Sidecar
from council.cli import Reply, actions, options, outputs, positive
from council.engine import sessions

RETENTION_DAYS = 30
STORED = {
    "healthy": "The stored copy, {generation}, is healthy and up to date.",
    "recovered": "The stored copy was recovered, and is now {generation}.",
    "quarantined": "The stored copy is damaged, so it is quarantined and not used.",
    "ignored": "",  # The view's reason says why.
}


def cells_flags(parser: argparse.ArgumentParser) -> None:
    add = actions(parser)
    flags = {}
    for name, (_, summary) in ACTIONS.items():
        flags[name] = add(name, summary)
        if name in ("replay", "fault-test"):
            flags[name].add_argument("--corpus", required=True, type=Path, metavar="DIR", help="a folder of sessions")
        else:
            options.add_session(flags[name])
    for name in ("project", "replay"):
        flags[name].add_argument("--compare", choices=["frontier"], help="check the cells against the flat log")
    for name in ("doctor", "purge"):
        flags[name].add_argument(
            "--retention-days", type=_days, default=RETENTION_DAYS, metavar="N", help="30 unless given"
        )
    flags["project"].add_argument("--plan", action="store_true", help="add an impact plan")
    flags["project"].add_argument("--commit", action="store_true", help="store it; otherwise nothing is written")
    flags["export"].add_argument("--format", choices=["json", "mermaid"], type=str.lower)
    flags["export"].add_argument("--output", metavar="FILE", help="write it to this file")
    flags["apply"].add_argument("--patch", required=True, metavar="FILE", help="a JSON patch, or - for standard input")
    for name in ("project", "plan"):
        flags[name].add_argument(
            "--changed", action="extend", nargs="+", default=[], metavar="CID", help="the cells whose facts changed"
        )
    flags["rollback"].add_argument("--to", default="", metavar="GENERATION", help="by default, HEAD's parent")
    scope = flags["purge"].add_mutually_exclusive_group(required=True)
    scope.add_argument("--expired", action="store_true", help="what is past its retention, except HEAD")
    scope.add_argument("--all", action="store_true", help="the whole sidecar")
    flags["purge"].add_argument("--confirm", required=True, metavar="SESSION_ID", help="the session's id")
    flags["replay"].add_argument("--repetitions", type=positive, default=3, metavar="N", help="3 unless given")


def _days(text: str) -> int:
    return 0 if text == "0" else positive(text)


def cells(args: argparse.Namespace) -> Reply:
    if "session" in args:
        args.session = sessions.find(args.session, args.session_root)
    return ACTIONS[args.action][0](args)


def shadow(session: Path) -> None:
    """Commits a sidecar after `finalize`. No failure of it, foreseen or not, may fail the verdict."""
    try:
        runtime.commit(cases.load(session))
    except Exception as error:
        print(harmless(f"warning: the verdict stands, but its sidecar was not written: {error}"), file=sys.stderr)


def _reply(session: Path, seen: View, *lines: str, **more: object) -> Reply:
    counts = {"cell_count": len(seen.graph.cells), "edge_count": len(seen.graph.edges)}
    state = {field: getattr(seen, field) for field in View._fields if field != "graph"}
    size = f"This decision has {len(seen.graph.cells):,} facts (cells) and {len(seen.graph.edges):,} links (edges)."
    text = [size if seen.graph.cells else "", STORED[seen.status].format(generation=seen.generation)]
    text += [seen.reason, *seen.dropped_patches, *lines]
    data = {"session_id": session.name, **state, **counts, "authoritative": False, **more}
    return Reply(data, "\n".join(filter(None, text)), FAILED if seen.status == "quarantined" else 0)


def _project(args: argparse.Namespace) -> Reply:
    case = cases.load(args.session)
    seen = runtime.commit(case) if args.commit else runtime.view(case)
    more: Json = {"committed": args.commit}
    lines = [] if args.commit else ["This is a preview: nothing was written."]
    if args.compare:
        found = more["comparison"] = frontier.compare(seen.graph)
        faults = ", ".join(f"{len(found[key])} {key}" for key in frontier.FAULTS)
        lines.append(f"Frontier: {found['frontier_count']} facts. Cells: {faults}.")
    if args.plan or args.changed:
        more["plan"], advice = _advice(case, seen, args.changed)
        lines.append(advice)
    reply = _reply(case.path, seen, *lines, **more)
    return reply._replace(exit_code=FAILED) if args.compare and not more["comparison"]["equivalent"] else reply


def _advice(case: Case, seen: View, changed: list[str]) -> tuple[Json, str]:
    trusted = seen.status == "healthy" or seen.reason == runtime.UNCOMMITTED
    plan = impact.plan(case, seen.graph, changed, trusted)
    why = f" ({', '.join(plan['fallback_reasons']).replace('_', ' ')})" if plan["forced_full"] else ""
    seats = ", ".join(plan["members"] + plan["reviewers"] + plan["evidence_runners"])
    return plan, f"Advice: {plan['coverage']} coverage{why}. Ask again, before a new synthesis: {seats or 'nobody'}."


def _plan(args: argparse.Namespace) -> Reply:
    case = cases.load(args.session)
    seen = runtime.view(case)
    plan, advice = _advice(case, seen, args.changed)
    return _reply(case.path, seen, advice, **plan)


def _whole(session: Path, seen: View, text: str) -> Reply:
    edges = [edge.as_json() for edge in seen.graph.edges]
    return _reply(session, seen, text, schema_version=1, cells=list(seen.graph.cells.values()), edges=edges)


def _show(args: argparse.Namespace) -> Reply:
    seen = runtime.view(cases.load(args.session))
    return _whole(args.session, seen, drawings.listing(seen.graph))


def _export(args: argparse.Namespace) -> Reply:
    seen = runtime.view(cases.load(args.session))
    if (args.format or outputs.implied_format(args.output, {".mmd": "mermaid", ".mermaid": "mermaid"})) == "mermaid":
        text = drawings.mermaid(seen.graph)
        reply = _reply(args.session, seen, mermaid=text)
    else:
        reply = _whole(args.session, seen, "")
        text = jsondata.dumps(reply.data)
    if reply.exit_code:
        print(harmless(f"warning: {seen.reason}"), file=sys.stderr)
    if args.output:
        outputs.write(args.output, text + "\n", args.session, args.session_root)
    return reply._replace(text=args.output or text)


def _apply(args: argparse.Namespace) -> Reply:
    if args.patch == "-":
        source = Message("Standard input")
        text = files.to_text(sys.stdin.buffer.read(patches.MAX_BYTES + 1), source, patches.MAX_BYTES)
    else:
        source, text = args.patch, files.read_text(Path(args.patch), patches.MAX_BYTES)
    patch = patches.read(jsondata.parse(text, source), source)
    seen, new = runtime.apply(cases.load(args.session), patch, source)
    line = f"Patch {patch.patch_id} {'is applied' if new else 'was applied before: nothing changed'}."
    return _reply(args.session, seen, line, patch_id=patch.patch_id, applied=new)


def _doctor(args: argparse.Namespace) -> Reply:
    sidecar = Sidecar(args.session)
    found = {
        "generations": sidecar.names(),
        "leftovers": _within(sidecar, sidecar.leftovers()),
        "expired": _within(sidecar, sidecar.expired(args.retention_days)),
    }
    titles = ("Generations", "For `cells recover` to set aside", f"Past {args.retention_days} days, and still kept")
    lines = [f"{title}: {', '.join(names)}" for title, names in zip(titles, found.values()) if names]
    return _reply(args.session, runtime.health(args.session), *lines, retention_days=args.retention_days, **found)


def _within(sidecar: Sidecar, paths: list[Path]) -> list[str]:
    return [path.relative_to(sidecar.path).as_posix() for path in paths]


def _recover(args: argparse.Namespace) -> Reply:
    sidecar, done = Sidecar(args.session), []
    if sidecar.path.exists():
        with sidecar.changing():
            done = sidecar.recover()
    seen = runtime.health(args.session)
    if done and seen.status == "healthy":
        seen = seen._replace(status="recovered")
    return _reply(args.session, seen, *done, actions=done)


def _rollback(args: argparse.Namespace) -> Reply:
    sidecar = runtime.committed(args.session)
    with sidecar.changing():
        sidecar.rollback(args.to)
    return _reply(args.session, runtime.health(args.session))


def _purge(args: argparse.Namespace) -> Reply:
    if args.confirm != args.session.name:
        hint = "The id is its folder's name."
        raise CouncilError("--confirm is not this session's id, so nothing was deleted.", hint)
    sidecar, days = Sidecar(args.session), None if args.all else args.retention_days
    deleted = _within(sidecar, sidecar.purge(days)) if sidecar.path.exists() else []
    line = f"Deleted: {', '.join(deleted) or 'nothing'}"
    return _reply(args.session, runtime.health(args.session), line, deleted=deleted)


def _trial(args: argparse.Namespace) -> Reply:
    if args.action == "replay":
        trial = partial(harness.replay, repetitions=args.repetitions, compare=bool(args.compare))
        result = {**harness.run(args.corpus, trial), "repetitions": args.repetitions}
    else:
        result = harness.run(args.corpus, harness.fault_test)
    lines = [f"{one['case']}: {'; '.join(one['problems']) or 'ok'}" for one in result["cases"]]
    return Reply(result, "\n".join(lines), 0 if result["ok"] else FAILED)


ACTIONS = {
    "project": (_project, "turn a finished session into cells and edges"),
    "show": (_show, "list the cells with their ids, text and edges"),
    "export": (_export, "print the graph as JSON or as a Mermaid chart"),
    "apply": (_apply, "apply a typed JSON patch to the sidecar"),
    "plan": (_plan, "advise which seats to ask again if some cells change"),
    "doctor": (_doctor, "check the sidecar and its retention, changing nothing"),
    "recover": (_recover, "return to a sound generation, and set aside what is damaged"),
    "rollback": (_rollback, "point HEAD at another generation"),
    "purge": (_purge, "delete expired generations, or the whole sidecar"),
    "replay": (_trial, "check that a corpus projects the same every time, and as expected"),
    "fault-test": (_trial, "kill a commit at every step, and check what is left"),
}
