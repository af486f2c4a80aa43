"""`alters`: a role's focus and tone."""

from __future__ import annotations

import argparse

from council.base.jsondata import Json
from council.base.language import translated
from council.base.messages import Message, fixed
from council.base.resources import say
from council.cli import Reply, actions, options
from council.cli.models import add_role_or_all, file_notes
from council.settings import alters as tuning

HELP = {
    "domain_focus": "what the role looks at most",
    "strictness": "how demanding it is",
    "tone": "how it writes",
    "risk_posture": "how it weighs risk",
    "evidence_preference": "what evidence it favours",
    "extra_checks": "one more thing to check; repeat the flag for several, which replace the stored ones",
    "instruction": "anything else about focus or tone",
}


def alters_flags(parser: argparse.ArgumentParser) -> None:
    add = actions(parser)
    listing = add("list", "show the roles that are tuned")
    show = add("show", "show one role's alter")
    preview = add("preview", "show what `configure` would store")
    configure = add("configure", "store the given fields and keep the others; an empty value clears a field")
    for action in (show, preview, configure):
        action.add_argument("--role", required=True, help="a role's id or name")
    for action in (preview, configure):
        for field, limit in tuning.LIMITS.items():
            action.add_argument(
                tuning.flag(field),
                dest=field,
                action="append" if field == "extra_checks" else "store",
                metavar="TEXT",
                help=Message("{help} ({limit} characters)", help=fixed(HELP[field]), limit=limit),
            )
    reset = add("reset", "remove a role's alter, or all of them")
    add_role_or_all(reset)
    for action in (listing, show, preview, configure, reset):
        options.add_flags(action, "config_root")


def alters(args: argparse.Namespace) -> Reply:
    language = options.spoken(args)
    if args.action == "list":
        data = tuning.list_alters(args.config_root)
        tuned = [_alter(alter, language) for alter in data["alters"]] or [say(language, "alters.none")]
        tunable = say(language, "alters.tunable", roles=say(language, "report.comma").join(data["tunable_roles"]))
        return Reply(data, "\n".join((*tuned, *file_notes(data, language), tunable)))
    if args.action == "show":
        data = tuning.show(args.role, args.config_root)
        return Reply(data, _alter(data, language))
    if args.action == "reset":
        data = tuning.reset(args.role, args.all, args.config_root)
        done = say(language, "alters.reset-all" if args.all else "alters.reset", role=data["reset"])
        return Reply(data, "\n".join((*file_notes(data, language), done)))
    fields = {field: getattr(args, field) for field in tuning.LIMITS if getattr(args, field) is not None}
    data = (tuning.preview if args.action == "preview" else tuning.configure)(args.role, fields, args.config_root)
    prompt = [say(language, "alters.gains", text=data["compiled_instruction"])] if data["enabled"] else []
    outcome = say(language, "alters.saved" if data["saved"] else "alters.unsaved")
    return Reply(data, "\n".join((_alter(data, language), *prompt, outcome)))


def _alter(alter: Json, language: str) -> str:
    if alter["problem"]:
        state = "problem"
    elif alter["enabled"]:
        state = "tuned"
    else:
        state = "off" if alter["compiled_instruction"] else "untuned"
    heading = say(language, f"alters.{state}", role=alter["role"], problem=translated(language, alter["problem"] or ""))
    fields = [f"  {tuning.flag(field)[2:]}: {text}" for field, text in tuning.texts(alter["dimensions"])]
    return "\n".join((heading, *fields))
