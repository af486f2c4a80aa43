"""`stats` and `dashboard`."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

from council import protocols
from council.base import files, jsondata, places, resources
from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.language import translated
from council.base.messages import Message
from council.base.terminal import columns
from council.cli import Reply, browser, options, outputs
from council.engine import runner, sessions
from council.engine import stats as figures

LISTED = 20
TOPIC_CHARACTERS = 40


def stats_flags(parser: argparse.ArgumentParser) -> None:
    options.add_session(parser)
    parser.add_argument("--write", action="store_true", help="save the figures in the session, as stats.json")
    parser.add_argument("--raw-bundle", action="store_true", help="save every answer as given, as raw-bundle.json")
    parser.add_argument("--record-history", action="store_true", help="add its measured use to your profile's history")


def stats(args: argparse.Namespace) -> Reply:
    path = sessions.find(args.session, args.session_root)
    data = figures.of(path, protocols)
    language = options.spoken(args)
    lines = [_figures(data, language)]
    if args.record_history:
        data["history_recorded"] = bool(data["measured"]) and runner.remember(sessions.load(path, protocols))
        lines.append(resources.say(language, "stats.recorded" if data["history_recorded"] else "stats.unrecorded"))
    documents = {
        "stats.json": args.write and data,
        "raw-bundle.json": args.raw_bundle and figures.raw_bundle(path, protocols),
    }
    for name, document in documents.items():
        if document:
            with places.writing(path):
                files.write_json(path / name, document)
            lines.append(resources.say(language, "stats.saved", path=path / name))
    return Reply(data, "\n".join(lines))


def _figures(data: Json, language: str) -> str:
    def say(key: str, state: str = "") -> str:
        return resources.say(language, f"stats.{key}", state=translated(language, state))

    before, measured = data["pre_execution_estimate"], data["measured"]
    estimated = before.get("estimated_total_tokens") if isinstance(before, dict) else None
    amounts = {
        "before": estimated or resources.say(language, "dashboard.unknown"),
        "after": data["post_execution_estimate"]["estimated_total_tokens"],
        "artifacts": data["artifact_only_tokens"],
        "measured": measured.total if measured else say("none"),
    }
    totals = []
    for key, amount in amounts.items():
        label, note = say(key).split("|")
        totals.append((label, amount, note))
    seats: list[Sequence[object]] = [say("seats").split("|")]
    for seat in data["seats"]:
        used = seat["usage"].total if seat.get("usage") else ""
        status = translated(language, seat["status"])
        seats.append((seat["seat"], status, seat["prompt_tokens"], seat["answer_tokens"], used))
    evidence = [
        say(key, data[key].get("coverage", data[key]["status"])) for key in figures.RUNNERS.values() if data[key]
    ]
    gaps = [translated(language, gap) for gap in data["gaps"]]
    return "\n".join((columns(totals), "", columns(seats), "", *evidence, say("coverage", data["coverage"]), *gaps))


def dashboard_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--state-root", default="", metavar="DIR", help="a state folder other than your own")
    options.add_flags(parser, "session_root")
    parser.add_argument("--html", action="store_true", help="a page with every session, and spending over time")
    parser.add_argument("--output", metavar="FILE", help="write it here, and not to standard output")
    browser.add_open(parser)


def dashboard(args: argparse.Namespace) -> Reply:
    endings = {".html": "html", ".htm": "html", ".json": "json"}
    form = "html" if args.html or args.open else outputs.implied_format(args.output, endings)
    if args.state_root and not places.state_root(args.state_root).is_dir():
        raise CouncilError(
            Message("--state-root {state_root} is not a folder.", state_root=args.state_root), "Check the path."
        )
    root = args.session_root or (args.state_root and f"{args.state_root}/sessions")
    data = figures.overview(root)
    if form == "html":
        from council.reports.html.dashboard import page

        verdicts = figures.verdict_files(root, data["sessions"], protocols)
        text = page(data, options.spoken(args), {name: path.as_uri() for name, path in verdicts.items()})
    elif form == "json":
        text = jsondata.dumps(data) + "\n"
    else:
        text = _listing(data, options.spoken(args))
    if args.output:
        outputs.write(args.output, text, session_root=root)
    if args.open:
        saved = Path(args.output).expanduser() if args.output else places.session_root(root) / "dashboard.html"
        if not args.output:
            files.write(saved, text, durable=False)
        browser.show(saved, options.spoken(args))
    return Reply(data, "" if args.output or args.open else text)


def _listing(data: Json, language: str) -> str:
    def say(key: str, **values: object) -> str:
        return resources.say(language, f"dashboard.{key}", **values)

    if not data["sessions"]:
        return f"{say('none')}\n"
    rows: list[Sequence[object]] = [say("listing").split("|")]
    for row in data["sessions"][:LISTED]:
        topic = " ".join(row["topic"].split())
        topic = topic if len(topic) <= TOPIC_CHARACTERS else f"{topic[: TOPIC_CHARACTERS - 1]}…"
        rows.append((row["session_id"], translated(language, row["verdict"]), row["measured_tokens"] or "", topic))
    each = (say("count", count=count, verdict=translated(language, name)) for name, count in data["verdicts"].items())
    counts = say("counts", counts=resources.say(language, "report.comma").join(each), tokens=data["measured_tokens"])
    more = say("more", count=LISTED) if data["session_count"] > LISTED else ""
    return f"{columns(rows)}\n\n{counts}{more}\n"
