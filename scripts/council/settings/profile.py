"""The consumer profile: the user's plan and limits, and a history of aggregate use that calibrates estimates."""

from typing import Any, Optional

from council.base import files, resources, schema
from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.messages import Message
from council.base.records import NamedTuple
from council.model.events import Usage
from council.model.plan import INHERIT
from council.settings import models, rates, storage
from council.settings.storage import PROFILE

LIMITS = ("five_hour_limit_tokens", "weekly_limit_tokens", "credit_budget")
FIELDS = ("plan", "typical_model", "reasoning", *LIMITS)
MAX_HISTORY = 100
RECENT_RUNS = 20
LOWEST_FACTOR, HIGHEST_FACTOR = 0.5, 3.0
_VALUES = schema.closed({**PROFILE.shape["properties"], "plan": {"type": "string", "maxLength": 60}}, FIELDS)


class Profile(NamedTuple):
    """A value that was not declared is empty or zero."""

    plan: str = ""
    typical_model: str = ""
    reasoning: str = ""
    five_hour_limit_tokens: int = 0
    weekly_limit_tokens: int = 0
    credit_budget: float = 0
    storage_consent: bool = False
    ratios: tuple[float, ...] = ()  # Measured over expected output tokens, for each remembered run, oldest first.


def load(config_root: str = "") -> Optional[Profile]:
    return _profile(storage.read(PROFILE, config_root))


def calibration(profile: Optional[Profile]) -> float:
    """The factor for expected output tokens: the median of recent runs, so that one odd run moves it little."""
    ratios = sorted(profile.ratios[-RECENT_RUNS:]) if profile else []
    if not ratios:
        return 1.0
    median = (ratios[len(ratios) // 2] + ratios[(len(ratios) - 1) // 2]) / 2
    return round(min(max(median, LOWEST_FACTOR), HIGHEST_FACTOR), 2)


def remember(config_root: str, session_id: str, expected_output_tokens: int, usage: Usage) -> bool:
    """Adds a session's totals to the history, once, and says whether it did. The expected figure is uncalibrated."""
    profile = load(config_root)
    if not (profile and profile.storage_consent and expected_output_tokens > 0 and usage.output_tokens > 0):
        return False
    import hashlib

    run = hashlib.sha256(session_id.encode("utf-8", "replace")).hexdigest()[:16]  # An upstream id holds its topic.
    entry = {"run": run, "at": files.now(), "expected_output_tokens": expected_output_tokens, **usage._asdict()}
    with storage.updating(PROFILE, config_root) as document:
        measured = _measured(document)
        if not document["profile"].get("storage_consent") or any(old.get("run") == run for old in measured):
            return False
        if not isinstance(history := document.get("history") or [], list):
            document["imported_history"], history = history, []
        imported = [old for old in history if not _is_measured(old)]
        document["history"] = [*imported, *[*measured, entry][-MAX_HISTORY:]]
    return True


def compare(profile: Optional[Profile], total_tokens: int, credits: Optional[float], language: str) -> list[str]:
    """Lines that set an estimate against the declared limits."""
    if profile is None:
        return []
    lines = [resources.say(language, "profile.plan", plan=profile.plan)] if profile.plan else []
    for name, use in zip(LIMITS, (total_tokens, total_tokens, credits)):
        if not (limit := getattr(profile, name)):
            continue
        what = resources.say(language, f"profile.{name}", limit=f"{limit:,.15g}")
        if use is None:
            lines.append(resources.say(language, "profile.unpriced", what=what))
        else:
            share = f"{use / limit:.1%}" if use / limit >= 0.001 else "<0.1%"
            key = "profile.over" if use > limit else "profile.within"
            lines.append(resources.say(language, key, share=share, what=what))
    return lines


def show(config_root: str = "", language: str = "en") -> Json:
    """What is stored, and the questions that a profile answers."""
    document = storage.read(PROFILE, config_root)
    profile = _profile(document)
    stored = None
    if profile:
        stored = {name: getattr(profile, name) or None for name in FIELDS}
        stored["storage_consent"] = profile.storage_consent
    return {
        "profile": stored,
        "history": document.get("history") or [],
        "measured_runs": len(_measured(document)),
        "calibration": calibration(profile),
        "questions": {name: resources.say(language, f"profile.ask_{name}") for name in FIELDS},
        "path": str(PROFILE.path(config_root)),
    }


def store(values: Json, config_root: str = "", language: str = "en") -> Json:
    """Keeps the given FIELDS beside those already stored. Giving a value is the consent to store it."""
    change = schema.check({**values, "storage_consent": True}, _VALUES, Message("The profile"))
    if "plan" in change:
        change["plan"] = " ".join(change["plan"].split())
    if model := change.get("typical_model"):
        model = model.strip().lower()
        change["typical_model"] = model if rates.rate_date(model) else models.installed().find(model)
    if effort := change.get("reasoning"):
        change["reasoning"] = models.installed().find_effort(effort, change.get("typical_model") or INHERIT)
    if INHERIT in (change.get("typical_model"), change.get("reasoning")):
        cause = "A profile says what seats inherit, so it cannot inherit."
        raise CouncilError(cause, "Name your usual model and effort.")
    with storage.updating(PROFILE, config_root) as document:
        document["profile"].update(change)
        merged = _profile(document) or Profile()
        if merged.typical_model and merged.reasoning and change.keys() & {"typical_model", "reasoning"}:
            models.installed().find_effort(merged.reasoning, merged.typical_model)
        document.setdefault("history", [])
    return show(config_root, language)


def reset(config_root: str = "") -> Json:
    """Deletes the profile and its history, which withdraws the consent."""
    return {"profile": None, "set_aside": storage.reset(PROFILE, config_root) or None}


def _profile(document: Json) -> Optional[Profile]:
    stored = {name: document["profile"][name] for name in (*FIELDS, "storage_consent") if document["profile"].get(name)}
    if not stored:
        return None
    ratios = tuple(run["output_tokens"] / run["expected_output_tokens"] for run in _measured(document))
    profile = Profile(**stored, ratios=ratios)
    model, effort = profile.typical_model.strip().lower(), profile.reasoning.strip().lower()
    return profile._replace(plan=" ".join(profile.plan.split()), typical_model=model, reasoning=effort)


def _measured(document: Json) -> list[Json]:
    """The upstream's entries hold estimates alone, so they are kept but calibrate nothing."""
    history = document.get("history")
    return list(filter(_is_measured, history)) if isinstance(history, list) else []


def _is_measured(entry: Any) -> bool:
    if not isinstance(entry, dict):
        return False
    counts = (entry.get("expected_output_tokens"), entry.get("output_tokens"))
    return all(isinstance(count, int) and 0 < count < 10**15 for count in counts)
