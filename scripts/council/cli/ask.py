"""`ask`: one question about a finding or the verdict."""

from __future__ import annotations

import argparse
import os
import sys

from council.backends.codex import providers, readiness
from council.backends.codex.exec import Host
from council.base import codex
from council.base.errors import FAILED, CouncilError
from council.base.resources import say
from council.base.terminal import harmless
from council.cli import Reply, options, signals
from council.cli.options import open_session
from council.cli.start import agrees, at_keyboard
from council.engine import questions
from council.model import roles


def ask_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("question", nargs="+", metavar="QUESTION", help="what you want to know")
    options.add_session(parser)
    parser.add_argument("--finding", metavar="ID", help="the finding that it is about (default: the verdict)")
    options.add_flags(parser, "confirm_estimate")


def ask(args: argparse.Namespace) -> Reply:
    codex.refuse_nesting()
    session = open_session(args)
    question, language = questions.prepare(session, " ".join(args.question), args.finding), session.plan.language
    providers.check_resume(session.plan.request.thread_id, os.environ.get("CODEX_THREAD_ID", ""))
    readiness.check(question.plan)
    print(harmless(questions.cost_line(question)), file=sys.stderr)
    if not args.confirm_estimate:
        if not at_keyboard():
            hint = "If the user accepts that cost, add --confirm-estimate."
            raise CouncilError("Nothing was asked: consent is missing.", hint, FAILED)
        if not agrees(say(language, "ask.confirm")):
            raise CouncilError("Nothing was asked.", "", FAILED)
    with signals.held() as stop:
        try:
            asked = questions.ask(session, question, Host, stop)
        except CouncilError:
            if stop.is_set():
                raise KeyboardInterrupt from None
            raise
    text = say(language, "ask.answer", who=roles.label(session.plan, asked.role), answer=asked.answer)
    return Reply(questions.as_json(session, asked), f"{text}\n\n{say(language, 'ask.kept')}")
