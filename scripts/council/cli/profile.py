"""`profile`: the user's plan and limits, for estimates."""

from __future__ import annotations

import argparse
from functools import partial

from council.base import resources
from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.messages import Message
from council.base.terminal import columns
from council.cli import Reply, options, positive
from council.cli.models import file_notes
from council.settings import profile as consumer

FLAGS = {name: "--" + name.removeprefix("typical_").replace("_", "-") for name in consumer.FIELDS}


def profile_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--plan", help="your ChatGPT plan, such as Plus")
    parser.add_argument("--model", dest="typical_model", metavar="MODEL", help="prices the seats that inherit a model")
    parser.add_argument("--reasoning", metavar="EFFORT", help="sizes the seats that inherit an effort")
    parser.add_argument("--five-hour-limit-tokens", type=positive, metavar="N", help="your limit for five hours")
    parser.add_argument("--weekly-limit-tokens", type=positive, metavar="N", help="your limit for a week")
    parser.add_argument("--credit-budget", type=_credits, metavar="N", help="the credits that you are willing to spend")
    parser.add_argument("--show", action="store_true", help="print what is stored, without the questions")
    parser.add_argument("--reset", action="store_true", help="delete the profile and its history")
    parser.add_argument("--language", choices=resources.LANGUAGES, help="the language of the questions")
    options.add_flags(parser, "config_root")


def profile(args: argparse.Namespace) -> Reply:
    args.language = options.spoken(args)
    values = {name: getattr(args, name) for name in consumer.FIELDS if getattr(args, name) is not None}
    if args.reset:
        if values or args.show:
            raise CouncilError("--reset cannot be combined with a value or with --show.", "Reset first.")
        data = consumer.reset(args.config_root)
        return Reply(data, "\n".join(file_notes(data)) or resources.say(args.language, "profile.deleted"))
    if values:
        data = consumer.store(values, args.config_root, args.language)
    else:
        data = consumer.show(args.config_root, args.language)
    text = _stored(data, args.language)
    if not values and not args.show:
        questions = columns([(FLAGS[name], question) for name, question in data["questions"].items()], "  ")
        text += f"\n\n{questions}\n\n{resources.say(args.language, 'profile.consent', path=data['path'])}"
    return Reply(data, text)


def _stored(data: Json, language: str) -> str:
    say, stored = partial(resources.say, language), data["profile"]
    if stored is None:
        return say("profile.none")
    rows = [(flag[2:], str(stored[name])) for name, flag in FLAGS.items() if stored[name]]
    lines = [
        say("profile.stored", path=data["path"]),
        columns(rows, "  "),
        say("profile.calibration", runs=data["measured_runs"], factor=data["calibration"]),
        "" if stored["storage_consent"] else say("profile.no_consent"),
    ]
    return "\n".join(filter(None, lines))


def _credits(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = 0
    if not 0 < number < 10**15:
        raise argparse.ArgumentTypeError(
            Message('"{text}" is not a number above zero, such as 2500 or 12.5', text=text)
        )
    return int(number) if number == int(number) else number
