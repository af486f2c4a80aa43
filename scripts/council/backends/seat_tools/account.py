"""What a seat's calls have cost. Each turn resends the prompt and every earlier result, so turns are what is dear."""

from __future__ import annotations

import re
from pathlib import Path

from council.backends.seat_tools import desk
from council.backends.seat_tools.scope import Scope
from council.base.records import NamedTuple
from council.model.events import Usage

SPARE = 1200  # Tokens for what cannot be cut to fit: a script's output, headings and refusals.
USUAL_RESULT = 1000
_EVENT = re.compile(r'event\.name="codex\.(api_request|websocket_request|tool_call_received|sse_event)" (.*)')
_COUNTS = ("input", "cached", "output", "cache_write")  # In the order of Usage.


class Account(NamedTuple):
    turn: int  # The request to the model that made the present call, from 1.
    left: int  # Of the allowance, once that request is paid for.
    request: int  # The size of the next request, before the present call adds to it.

    def adding(self, tokens: int) -> Account:
        return self._replace(request=self.request + tokens)

    def room(self, more_calls: int = 0) -> int:
        """The tokens that a result may have, if so many calls are to follow it.

        Two requests come after the last result: the one that should answer, and the one without tools that takes
        its place if it calls again.
        """
        return self.left // (more_calls + 2) - self.request - SPARE

    @property
    def is_spent(self) -> bool:
        """Whether even a refusal costs too much."""
        return self.left < 2 * self.request

    def calls_left(self, most: int) -> int:
        return sum(self.room(calls) >= USUAL_RESULT * (calls - 1) for calls in range(1, most + 1))


def read(folder: Path, scope: Scope) -> Account:
    """Our own count, raised wherever Codex has logged more, as it does for a model's reasoning."""
    exchanges, logged = desk.exchanges(folder), turns(desk.codex_log(folder))
    turn = len(logged) or len(exchanges) + 1  # Without a log, each call is taken for a turn.
    # The last request's count may or may not have been logged yet.
    measured = {number: usage.input_tokens for number, usage in enumerate(logged[:-1], 1)}
    request, left = scope.prompt_tokens, scope.allowance
    for number in range(1, turn + 1):
        request = max(request, measured.get(number, 0))
        left -= request
        request += sum(one.tokens for one in exchanges if one.turn == number)
    return Account(turn, left, request)


def must_close(folder: Path, scope: Scope) -> bool:
    """Whether to take the seat's tools away. Calls of tools that are not ours show only in Codex's log."""
    earlier = turns(desk.codex_log(folder))[:-1]
    spent = sum(max(usage.input_tokens, scope.prompt_tokens) for usage in earlier)
    return desk.is_closed(folder) or spent > scope.allowance


def turns(log: str) -> list[Usage]:
    """Each request that called a tool, and the one under way. A call's `_meta` does not say which request made it."""
    found: list[Usage] = []
    called = True
    for name, fields in _EVENT.findall(log):
        if name == "websocket_request" or (name == "api_request" and 'endpoint="/responses"' in fields):
            if not called:  # The one before it failed, or only warmed the connection.
                found.pop()
            found.append(Usage())
            called = False
        elif name == "tool_call_received":
            called = True
        elif found and "event.kind=response.completed " in fields:
            counts = dict(re.findall(r"(\w+)_token_count=(\d+)", fields))
            found[-1] = Usage(*(int(counts.get(kind, 0)) for kind in _COUNTS))
    return found
