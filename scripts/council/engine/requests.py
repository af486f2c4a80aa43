"""Checks a request, whichever door it came through, and settles what it leaves unsaid."""

from __future__ import annotations

import os
from collections.abc import Iterable
from itertools import chain
from typing import Literal

from council.base import jsondata, language, phrases, resources, tokens
from council.base.errors import CouncilError, unknown
from council.base.jsondata import Json
from council.base.messages import Message
from council.engine import flags
from council.material import kinds
from council.model.plan import Material, Plan
from council.model.request import Request
from council.model.terms import Domain

MAX_REQUEST_CHARACTERS = 20_000


def read(arguments: Json) -> Request:
    """The request that a door's arguments make. A switch that is false was turned off, and not merely left out."""
    switched_off = tuple(sorted(name for name, value in arguments.items() if value is False))
    return jsondata.decode(Request, arguments)._replace(switched_off=switched_off)


def checked(request: Request, protocol_types: tuple[str, ...]) -> Request:
    fields = request._asdict()
    for field in (name for name, one in flags.every().items() if one.kind == "choice"):
        known = flags.choices(flags.every()[field], protocol_types)
        fields[field] = fields[field].strip().lower() or Request._field_defaults[field]
        if fields[field] and fields[field] not in known:
            raise unknown(flags.named(field), fields[field], known)
    fields["root"] = os.path.realpath(os.path.expanduser(request.root))
    if not os.path.isdir(fields["root"]):
        raise CouncilError(
            Message("--root {root} is not a folder.", root=request.root), "Name the workspace that is being judged."
        )
    if request.url and not request.url.lower().startswith(("http://", "https://")):
        raise CouncilError(
            Message('{--url} "{url}" is not a web address.', url=request.url), "Start it with http:// or https://."
        )
    if request.read_repo and not request.allows_repo:
        raise CouncilError(Message("{--read-repo} cannot go with {--no-repo}."), "Leave one of them out.")
    if len(request.topic) + sum(map(len, request.constraints)) > MAX_REQUEST_CHARACTERS:
        cause = Message(
            "The topic and constraints are longer than {max_request_characters:,} characters.",
            max_request_characters=MAX_REQUEST_CHARACTERS,
        )
        raise CouncilError(cause, "Pass long text as material.")
    return Request(**{**fields, "topic": request.topic.strip()})


def refuse_flags(request: Request, what: str, *names: str) -> None:
    """No flag is accepted and then ignored."""
    if stated := flags.stated(request, *names):
        cause = Message("{flag} does not apply to {what}.", flag=flags.named(next(iter(stated))), what=what)
        raise CouncilError(cause, "Leave it out.")


def imply_switches(request: Request, **implied: bool) -> Request:
    """Turns on those of these switches that are true, unless the user switched them off."""
    turned_on: Json = {name: True for name, on in implied.items() if on and name not in request.switched_off}
    return request._replace(**turned_on)


def imply_domain(request: Request, domain: Literal[Domain, ""], reason: str) -> Request:
    if domain and request.domain not in ("", domain):
        cause = Message(
            "{why} belongs to the {own} domain, not to {other}.", why=reason, own=domain, other=request.domain
        )
        raise CouncilError(cause, "Leave one of them out.")
    return request._replace(domain=domain or request.domain)


def likely_domain(request: Request, material: Material) -> Domain:
    """Writing, unless the material is a diff or mostly source code, or there is only a question."""
    if request.topic and not (material.sources or material.images or request.read_repo):
        return "writing" if _is_about_writing(request.topic) else "daily"
    return "coding" if kinds.is_code(material.sources) else "writing"


def _is_about_writing(topic: str) -> bool:
    table = resources.table("phrases/domains")
    passage = phrases.Passage(topic, phrases.words(chain(*table.values())))
    passage.drop(table["unrelated"])
    return passage.has(table["writing"]) and not passage.has(table["deciding"])


def likely_language(request: Request, material: Material) -> str:
    """That of the request, or else Chinese on a Chinese system, or else that of the material."""
    sample = "\n".join(source.text[:4000] for source in material.sources[:20])
    asked = tokens.language_of(request.topic) or tokens.language_of(" ".join(request.constraints))
    return asked or language.chosen("", tokens.language_of(sample))


def with_notes(plan: Plan, notes: Iterable[str]) -> Plan:
    """Adds lines that the user reads in the estimate, before consenting."""
    return plan._replace(estimate=plan.estimate._replace(notes=(*plan.estimate.notes, *notes)))
