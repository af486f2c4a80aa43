"""`report` and `validate-session`."""

from __future__ import annotations

import argparse
from pathlib import Path

from council import protocols
from council.base import jsondata, places
from council.base.errors import FAILED, GATE, CouncilError
from council.base.jsondata import Json
from council.cli import Reply, add_gate, browser, for_terminal, options, outputs
from council.engine import runner, sessions, views
from council.engine.sessions import Session
from council.model.verdict import Verdict
from council.reports import pages, verdicts

FORMATS = ("md", "json", "html", "sarif", "github")
ENDINGS = {".html": "html", ".htm": "html", ".sarif": "sarif", ".sarif.json": "sarif", ".json": "json"}


def exit_code(verdict: Verdict, args: argparse.Namespace) -> int:
    held = any(item.holds for item in verdict.findings)
    if verdict.status != "completed":
        awaits_user = verdict.paused and (held or verdict.envelope)
        return GATE if args.fail_on and awaits_user else FAILED
    skipped = any(seat.status == "skipped" for seat in verdict.seats)
    stopped = held or skipped or verdict.objections or verdict.final_state == "rejected"
    return GATE if args.fail_on and stopped else 0


def reply(session: Session, verdict: Verdict, args: argparse.Namespace) -> Reply:
    text = "" if args.json else for_terminal(verdicts.page(session.plan, verdict, folds=False))
    page = session.path / views.PAGE
    if vars(args).get("open"):
        browser.show(_saved_page(session, verdict), session.plan.language)
    if page.is_file():
        text += f"\n{session.plan.say('html.named', address=page.resolve().as_uri())}\n"
    return Reply(_as_json(session, verdict), text, exit_code(verdict, args))


def _as_json(session: Session, verdict: Verdict) -> Json:
    page = session.path / views.PAGE
    return {**verdicts.as_json(session.plan, verdict), "page": str(page) if page.is_file() else None}


def _saved_page(session: Session, verdict: Verdict) -> Path:
    with places.writing(session.path):
        return views.write_page(session, verdict)


def report_flags(parser: argparse.ArgumentParser) -> None:
    options.add_session(parser)
    parser.add_argument("--format", choices=FORMATS, type=str.lower, help="default: as --output ends, or else md")
    parser.add_argument("--output", metavar="FILE", help="write it here, and not to standard output")
    parser.add_argument("--no-inline", action="store_true", help="with --format github: put every finding in the body")
    browser.add_open(parser)
    add_gate(parser)


def report(args: argparse.Namespace) -> Reply:
    if args.no_inline and args.format != "github":
        raise CouncilError("--no-inline is for a pull request's review.", "Add --format github.")
    session = options.open_session(args)
    verdict = runner.result(session)
    if args.open and not (args.format or args.output):
        return reply(session, verdict, args)
    form = args.format or outputs.implied_format(args.output, ENDINGS)
    text = _formatted(session, verdict, form, not args.no_inline)
    if args.output:
        outputs.write(args.output, text, session.path, args.session_root)
    if args.open:
        page = Path(args.output).expanduser() if args.output and form == "html" else _saved_page(session, verdict)
        browser.show(page, session.plan.language)
    shown_elsewhere = args.output or (args.open and form == "html")
    return Reply(_as_json(session, verdict), "" if shown_elsewhere else text, exit_code(verdict, args))


def _formatted(session: Session, verdict: Verdict, form: str, inline: bool) -> str:
    plan = session.plan
    if form == "github":
        from council.protocols.rereview.record import Carried
        from council.reports.github import review

        carried = plan.details_as(Carried) if plan.request.delta_from else Carried()
        return jsondata.dumps(review.request(plan, verdict, (*carried.unsettled, *carried.improvements), inline)) + "\n"
    if form == "html":
        from council.reports.html.report import page

        return page(plan, verdict)
    if form == "sarif":
        from council.reports import sarif

        return jsondata.dumps(sarif.log(plan, verdict)) + "\n"
    if form == "json":
        return jsondata.dumps(_as_json(session, verdict)) + "\n"
    return pages.markdown(verdicts.page(plan, verdict))


def validate_session_flags(parser: argparse.ArgumentParser) -> None:
    options.add_session(parser)


def validate_session(args: argparse.Namespace) -> Reply:
    from council.engine import validation

    found = validation.check(sessions.find(args.session, args.session_root), protocols)
    text = "\n".join(found["problems"]) or f"The session's files are in order; it is {found['status']}."
    return Reply(found, text, 0 if found["ok"] else FAILED)
