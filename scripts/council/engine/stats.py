"""A session's use: estimated before, estimated after, and measured. Each is labelled, and none is a bill."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from council import backends
from council.base import files, jsondata, places, tokens
from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.messages import fixed
from council.base.resources import say
from council.engine import runner, sessions, upstream, validation, views
from council.engine.protocol import Registry
from council.engine.sessions import Session
from council.model.events import Answered, Failed, to_stored
from council.reports import estimates

RUNNERS = {"bob": "browser_evidence", "sam": "source_evidence"}
PAGES_WRITTEN = 50  # By one dashboard, so that a long history does not hold it up.


def of(path: Path, protocols: Registry) -> Json:
    return _of_upstream(path) if upstream.is_upstream(path) else _of_ours(sessions.load(path, protocols))


def _of_ours(session: Session) -> Json:
    verdict, seats = runner.result(session), []
    for seat in verdict.seats:
        answer = session.events.answer(seat.seat)
        prompt = tokens.count(session.read(f"prompts/{seat.seat}.md"))
        schema = session.read(f"prompts/{seat.seat}.schema.json")
        around = backends.overhead("terminal", session.plan.seat(seat.role)).each_request + tokens.count(
            "".join(schema.split())
        )
        seats.append(
            {
                **{key: getattr(seat, key) for key in ("seat", "kind", "status", "model", "usage", "credits")},
                "prompt_tokens": prompt,
                "answer_tokens": tokens.count(jsondata.dumps(answer, compact=True)) if answer else 0,
                "host_tokens": around if prompt else 0,
            }
        )
    gaps = [
        say("en", "stats.no-prompt", seat=seat["seat"])
        for seat in seats
        if seat["answer_tokens"] and not seat["prompt_tokens"]
    ]
    gaps += validation.unfinished(session, verdict)
    evidence = {
        RUNNERS[seat["seat"]]: {**seat, "coverage": verdict.evidence[seat["seat"]]}
        for seat in seats
        if seat["seat"] in RUNNERS and seat["seat"] in verdict.evidence
    }
    gaps += [
        say("en", "stats.evidence", seat=entry["seat"], state=fixed(entry["coverage"]))
        for entry in evidence.values()
        if entry["coverage"] != "complete"
    ]
    measured = verdict.usage if verdict.usage.total else None
    return _summary(session.path, estimates.totals(session.plan.estimate), seats, gaps, measured=measured, **evidence)


def _of_upstream(path: Path) -> Json:
    found = upstream.read(path)
    prompts = {name: tokens.count(text) for name, text in upstream.prompts(path).items()}
    written = [(seat.name, seat.folder, seat.sections) for seat in found.seats] + [("final", "chairman", found.final)]
    seats: list[Json] = [
        {
            "seat": name,
            "kind": kind,
            "status": "answered" if sections else "waiting",
            "prompt_tokens": prompts.pop(name, 0),
            "answer_tokens": tokens.count("\n".join(sections.values())),
        }
        for name, kind, sections in written
    ]
    seats[-1]["prompt_tokens"] += sum(prompts.values())  # Those whose names match no answer's.
    gaps = upstream.gaps(found)
    gaps += [] if any(seat["prompt_tokens"] for seat in seats) else [say("en", "stats.no-prompts")]
    evidence = {key: seat for runner_id, key in RUNNERS.items() for seat in seats if seat["seat"].startswith(runner_id)}
    return _summary(path, upstream.estimate(path), seats, gaps, **evidence)


def _summary(path: Path, before: object, seats: list[Json], gaps: Iterable[str], **more: object) -> Json:
    answered = [seat for seat in seats if seat["answer_tokens"]]
    reads = sum(seat["prompt_tokens"] + seat.get("host_tokens", 0) for seat in answered)
    writes = sum(seat["answer_tokens"] for seat in answered)
    missing = list(gaps)
    return {
        "session": str(path),
        "coverage": "partial" if missing else "complete",
        "gaps": missing,
        "pre_execution_estimate": before,
        "post_execution_estimate": {
            "estimated_total_tokens": reads + writes,
            "estimated_input_tokens": reads,
            "estimated_output_tokens": writes,
        },
        "artifact_only_tokens": sum(seat["prompt_tokens"] + seat["answer_tokens"] for seat in seats),
        **dict.fromkeys(("measured", *RUNNERS.values())),
        **more,
        "seats": seats,
    }


def raw_bundle(path: Path, protocols: Registry) -> Json:
    """Every answer and refused reply, as it was given."""
    if upstream.is_upstream(path):
        found = upstream.read(path)
        return {"answers": {**{seat.name: seat.sections for seat in found.seats}, "final": found.final}, "failures": []}
    events = sessions.load(path, protocols).events
    return {
        "answers": {event.job: event.data for event in events.of(Answered)},
        "failures": [{"seat": event.job, **to_stored(event).data} for event in events.of(Failed)],
    }


def overview(root: str) -> Json:
    """Every session in a line, newest first, from its session.json alone."""
    rows = [_row(path) for path in reversed(sessions.every(root)) if sessions.is_session(path)]
    days: dict[str, Json] = {}
    verdicts: dict[str, int] = {}
    for row in rows:
        verdicts[row["verdict"]] = verdicts.get(row["verdict"], 0) + 1
        day = days.setdefault(row["created_at"][:10], {"sessions": 0, "measured_tokens": 0, "credits": 0.0})
        day["sessions"] += 1
        day["measured_tokens"] += row["measured_tokens"]
        day["credits"] = round(day["credits"] + (row["credits"] or 0), 4)
    return {
        "session_count": len(rows),
        "verdicts": verdicts,
        "measured_tokens": sum(row["measured_tokens"] for row in rows),
        "days": [{"day": day, **days[day]} for day in sorted(days) if day],
        "sessions": rows,
    }


def _row(path: Path) -> Json:
    try:
        summary = files.read_json(path / "session.json")
        usage = summary.get("usage") or {}
        # The upstream's status never changes, so its verdict's file decides.
        finished = summary["status"] == "completed" if "format" in summary else upstream.finished(path)
        measured = int(usage.get("input_tokens", 0) + usage.get("output_tokens", 0))
        coverage = "none" if not measured else "partial" if _has_unmeasured_seats(path, summary) else "whole"
        status, credits = "completed" if finished else "incomplete", float(summary.get("credits") or 0) or None
    except (CouncilError, AttributeError, KeyError, TypeError, ValueError):
        summary, status, measured, coverage, credits = {}, "damaged", 0, "none", None
    verdict = status == "completed" and (summary.get("outcome") or summary.get("final_state"))
    return {
        "session_id": path.name,
        **{key: str(summary.get(key) or "") for key in ("created_at", "topic", "session_type", "mode")},
        "status": status,
        "verdict": str(verdict or status),
        **{key: summary.get(key) for key in ("final_state", "open_blockers", "estimated_total_tokens")},
        "measured_tokens": measured,
        "measured": coverage,
        "credits": credits,
    }


def _has_unmeasured_seats(path: Path, summary: Json) -> bool:
    if "unmeasured_seats" in summary:
        return bool(summary["unmeasured_seats"])
    try:  # Release 0.1.1 kept no such count.
        return any(not (one["usage"] or one["failure"]) for one in files.read_json(path / "telemetry.json")["attempts"])
    except CouncilError:
        return True


def verdict_files(root: str, rows: Iterable[Json], protocols: Registry) -> dict[str, Path]:
    """The file that shows each session's verdict, by its id. The newest few that lack their page are given it."""
    found, budget = {}, PAGES_WRITTEN
    folder = places.session_root(root).absolute()
    for row in rows:
        path = folder / row["session_id"]
        if budget and not (path / views.PAGE).is_file() and (path / "plan.json").is_file():
            budget -= 1
            with suppress(CouncilError, OSError):  # A damaged or read-only session keeps its row.
                session = sessions.load(path, protocols)
                views.write_page(session, runner.result(session))
        if name := next((name for name in (views.PAGE, "verdict.md", views.FINAL) if (path / name).is_file()), ""):
            found[path.name] = path / name
    return found
