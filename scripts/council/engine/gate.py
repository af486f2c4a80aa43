"""What enters a session from outside: a reply, the forms that a person filled in, an execution manifest.

Each function is called while the session is `changing`.
"""

from __future__ import annotations

import re

from council.base import schema
from council.base.errors import CouncilError, unknown
from council.base.jsondata import Json
from council.base.messages import Message
from council.engine.prompting import LOCATORS
from council.engine.sessions import Session
from council.material.quotes import Finder
from council.model.events import Answered, Events, Observed, ReviewsFilled, RouteReported
from council.model.plan import Form, Job, Material, Source

BY_HAND = Observed("form")


def read_reply(session: Session, job: Job, reply: str) -> Json:
    from council.judging import replies

    answer = replies.read(reply, _nulls_optional(job.accepted or job.schema), f"{job.id}'s answer")
    answer = _without_secrets(session, answer)
    if job.check:
        job.check(answer)
    for finding in answer.get("findings", ()):
        for key in (*LOCATORS, "option"):
            if finding.get(key, "") is None:
                del finding[key]
        if "line" in finding:  # In a stored answer, `line` is one that code has checked.
            finding["said_line"] = finding.pop("line")
        if job.seat.reads:
            finding.update(_place_in_repository(session, finding))
    return answer


def _without_secrets(session: Session, given: Json) -> Json:
    """Masked before it is checked, so that what is stored is what passed. No file may be given a mask for a value."""
    answer = session.masked(given)
    for number, (edit, masked) in enumerate(zip(given.get("edits", ()), answer.get("edits", ()))):
        if edit["new"] != masked["new"]:
            raise CouncilError(
                Message(
                    "edits[{number}].new holds a password or key; read it from the environment instead.", number=number
                )
            )
    if given.get("verify") != answer.get("verify"):
        raise CouncilError("verify holds a password or key; read it from the environment instead.")
    for finding, masked in zip(given.get("findings", ()), answer.get("findings", ())):
        if finding.get("replacement") != masked.get("replacement"):
            masked["replacement"] = None
    return answer


def _nulls_optional(shape: Json) -> Json:
    """A model's schema can have no optional key, but an answer that leaves out a null is as good."""
    findings = shape.get("properties", {}).get("findings", {})
    fields = findings.get("items", {}).get("properties", {})
    if "preceded_by" not in fields:
        return shape
    required = [key for key in findings["items"]["required"] if key not in (*LOCATORS, "replacement", "option")]
    option = {"option": schema.nullable(schema.TEXT)} if "option" in fields else {}
    items = {**findings["items"], "properties": {**fields, **option}, "required": required}
    return {**shape, "properties": {**shape["properties"], "findings": {**findings, "items": items}}}


def _place_in_repository(session: Session, finding: Json) -> Json:
    """Looked up now and stored, since the repository will change and a verdict must not."""
    from council.backends.seat_tools.scope import scope_of
    from council.backends.seat_tools.workspace import Workspace

    path = finding.setdefault("path", "")
    if not (finding["quote"] and path):
        return {"line": None}
    try:
        text = Workspace(scope_of(session.plan)).text(path)
    except CouncilError:
        return {"line": None}
    finder = Finder(Material((Source(path, text),)), ())
    place = finder.find(finding["quote"], "", finding.get("said_line"), finding.get("preceded_by", ""))
    return {"line": place.line, **({"lines": [spot.line for spot in place.places]} if place.ambiguous else {})}


def take_forms(session: Session) -> bool:
    """Stores each filled form whose job is waiting, stage after stage. Returns whether anything was new."""
    before = len(session.events.log)
    forms = {form.job: form for form in session.protocol.forms(session.plan)}
    filled = {}
    for seat, form in forms.items():
        answered = session.events.last(Answered, seat)
        if (answered and answered.observed.via == "form") or not session.events.settled(seat):
            text = session.read(form.path)
            if text != form.blank and (answer := _read_form(session, form, text)):
                filled[seat] = session.masked(answer)
    for seat, answer in filled.items():
        if (answered := session.events.last(Answered, seat)) and session.masked(answered.data) != answer:
            _retake(session, forms[seat], answered._replace(data=answer))
    while filled and (jobs := [job for job in session.waiting() if job.id in filled]):
        for job in jobs:
            session.add(Answered(job.id, filled.pop(job.id), BY_HAND, job.seat.role))
    _take_sheet(session)
    return len(session.events.log) > before


def _read_form(session: Session, form: Form, text: str) -> Json | None:
    try:
        if re.search(r'[{,]\s{0,9}"findings": ?\[', text):  # Read as prose, its blockers would be lost.
            raise CouncilError("It holds a JSON answer.", "Store that with `record`, or write under the headings.")
        return form.read(text)
    except CouncilError as error:
        raise CouncilError(
            Message("{path}: {cause}", path=session.path / form.path, cause=error.cause), error.hint
        ) from None


def _retake(session: Session, form: Form, changed: Answered) -> None:
    """A person may go on editing a form until a later seat has ruled on what it said."""
    events = session.events.log
    first = next(n for n, event in enumerate(events) if isinstance(event, Answered) and event.job == form.job)
    peers = {job.id for job in session.protocol.step(session.plan, Events(events[:first])).jobs}
    for event in Events(events[first:]).of(Answered):
        ruled = event.observed.via != "form" or event.data.get("checks") or event.data.get("rulings")
        if event.job not in peers and ruled:
            raise CouncilError(
                Message(
                    "{path} was changed after {job} had answered on the strength of it.",
                    path=session.path / form.path,
                    job=event.job,
                ),
                Message(
                    "Undo the change (what it said is in events/{first:05}.json), or start a new session.",
                    first=first + 1,
                ),
            )
    session.add(changed)


def _take_sheet(session: Session) -> None:
    sheet = session.protocol.sheet(session.plan)
    if not sheet or sheet.show(session.events) or (text := session.read(sheet.path)) in ("", sheet.blank):
        return
    prompted = [path.stem for path in (session.path / "prompts").glob("*.md")]
    filled, stored = sheet.read(text, str(session.path / sheet.path), prompted), session.events.last(ReviewsFilled)
    versions = [session.masked({"document": one.document}) for one in (filled, stored) if one]
    if filled and (not stored or versions[0] != versions[1]):
        session.add(filled)


def take_manifest(session: Session, manifest: Json) -> None:
    """Marks routes as observed on an orchestrator's word: {"seats": [{"seat", "model", "reasoning_effort"}]}."""
    name = {**schema.TEXT, "minLength": 1, "maxLength": 100}
    entry = schema.closed({"seat": name, "model": name, "reasoning_effort": name}, optional=["reasoning_effort"])
    entries = schema.check(manifest, schema.closed({"seats": schema.array(entry)}), Message("The execution manifest"))[
        "seats"
    ]
    answered = [event.job for event in session.events.of(Answered)]
    for item in entries:
        if item["seat"].lower() not in answered:
            raise unknown(Message("answered seat"), item["seat"], answered)
    for item in entries:
        seen = Observed("record", item["model"], item.get("reasoning_effort", ""))
        session.add(RouteReported(item["seat"].lower(), observed=seen))
