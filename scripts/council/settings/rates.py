"""What a model's tokens cost in Codex credits. A model without a recorded rate has no price, never a guessed one."""

from __future__ import annotations

from council.base import resources
from council.base.jsondata import Json
from council.model.events import Usage


def of(model: str) -> Json | None:
    """Credits for a million tokens, and the day on which they were recorded."""
    rate: Json | None = resources.table("models")["rates"].get(model.lower())
    return rate


def credits(model: str, usage: Usage) -> float | None:
    """Not rounded, so that many small uses add up rightly. Input written to the cache has no rate of its own."""
    if (rate := of(model)) is None:
        return None
    cached = min(usage.cached_input_tokens, usage.input_tokens)
    fresh = usage.input_tokens - cached
    return float(fresh * rate["input"] + cached * rate["cached"] + usage.output_tokens * rate["output"]) / 1_000_000


def rate_date(model: str) -> str:
    """The day on which the rate was recorded; empty without a rate."""
    return str((of(model) or {}).get("date", ""))


def is_free(model: str) -> bool:
    """Whether the model is a shared free one, which limits bursts of requests."""
    return model.lower().startswith(resources.table("models")["free_prefix"])
