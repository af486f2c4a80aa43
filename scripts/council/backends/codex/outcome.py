"""Reads what a `codex exec --json` process printed: its reply, what it used, and why it failed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from council.backends import Failure
from council.base import codex, jsondata
from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.messages import Message, fixed, joined
from council.base.records import NamedTuple
from council.model.events import Observed, Usage

# The events name no model and show a failed search as done, but Codex's log has both.
LOG_FILTER = "error,codex_exec=info,codex_otel.trace_safe=info"
LONGEST_COMPLAINT = 600
LOG_IN = Message("Run `codex login`, or check the provider's key, then resume. {demo}", demo=codex.DEMO)
KEY = "Put that key in .env in Codex's home folder, which every seat reads, then resume."
QUOTA = "Resume when there is quota again."
SPEND = "Raise that limit, or ask your administrator to, then resume."
PLAN = "This account's plan does not include Codex. Upgrade it or sign in with an API key, then resume."
MODEL = "Resume with --model inherit, or with another model from `models list`. `models set` changes it for good."
POLICY = "The service will not judge this material. Leave that passage out, or resume with --skip for this seat."
FILTERED = "A content filter cut the answer short. Resume to ask again, or with --skip for this seat."
CUT_SHORT = "The answer hit the output limit. Raise the provider's limit, or resume with another --model."
OFFLINE = "Codex cannot reach the service. Check the network and the proxy settings, then resume."
WAIT = "Wait a little, then resume."
RETRY = "Check the connection and the provider, then resume."
SHORTEN = "Give less material, or choose a model with a larger context window."
CHECK = "Check the seat's model and effort with `models list`, and Codex's config.toml."
NO_MODEL = (
    r"model_not_found|DeploymentNotFound|(?:no such|unknown|invalid|unsupported|not a valid) model\b"
    r"|No endpoints found|not (?:have access to|allowed to (?:access|use)) (?:the |this )?model"
    r"|\bmodel(?: \S{1,200})? (?:does not exist|is disabled|(?:was |is )?not (?:found|available|enabled|supported))"
)
# Codex reports a failure as a sentence only. The first row that matches decides.
FAILURES: tuple[tuple[str, Failure, str], ...] = (
    (r"^Missing environment variable", "auth", KEY),
    (r"reached its spend limit|hit your spend cap|spend_limit_exceeded", "quota", SPEND),
    (r"hit your usage limit|Quota exceeded|out of credits|balance is too low|status:? 402", "quota", QUOTA),
    (r"upgrade to Plus|usage_not_included", "quota", PLAN),
    (r"flagged for possible|(?:cyber|bio)_policy", "policy", POLICY),
    (r"Incomplete response.*content_filter", "policy", FILTERED),
    (r"Incomplete response", "incomplete", CUT_SHORT),
    (r"workspace routing discovery failed", "transient", OFFLINE),
    (r"status:? 407|region, or territory not supported", "auth", OFFLINE),  # Every other seat would be refused too.
    (
        r"^Error: Not logged in",
        "auth",
        Message("Then resume. {demo}", demo=codex.DEMO),
    ),  # Codex has said how to log in.
    (r"status:? 401|Not logged in|(?:log|sign) in again", "auth", LOG_IN),
    (r"invalid.api.key|API key (?:is |has been |has )?(?:not valid|invalid|revoked|expired)", "auth", LOG_IN),
    (r"status:? 429|^rate limit", "rate-limit", WAIT),
    (r"ran out of room|context_length_exceeded|maximum context length|exceeds the maximum length", "context", SHORTEN),
    (r"exceeds the (?:available )?context|(?:prompt|input) is too long|status:? 413", "context", SHORTEN),
    (NO_MODEL, "model", MODEL),
    (r"status:? (?!408)4\d\d|^\{", "rejected", CHECK),  # A 400 arrives as the server's own JSON.
    (r"required MCP server.*council_repo", "rejected", "The repository's tools did not start. Run `doctor`."),
    (r"required MCP server", "rejected", "Check that server with `codex mcp list`."),
    (r"status:? (?:408|5\d\d)|high demand|at capacity|database is locked", "transient", WAIT),
    (r"stream disconnected|Connection failed|error sending request|timed out|Reconnecting", "transient", RETRY),
)


class Transcript(NamedTuple):
    reply: str
    observed: Observed  # Its model and effort are empty where Codex did not log them.
    completed: bool
    complaint: str  # Codex's last word on what went wrong.


def read(stdout: str, stderr: str, browser_server: str = "") -> Transcript:
    model = _logged(r' model: "([^"]+)"', stderr)
    effort = _logged(r' reasoning_effort: Some\((?:Custom\(")?([\w-]+)', stderr).lower()
    reply = thread_id = complaint = ""
    usage = None
    completed = False
    tools = set()
    failed_calls = set(re.findall(r" call_id=(\S+) duration_ms=\d+ success=false", stderr))
    for event in _events(stdout):
        kind, item = event.get("type"), _object(event.get("item"))
        if kind == "thread.started":
            thread_id = str(event.get("thread_id", ""))
        elif kind == "turn.completed":
            completed, usage = True, _usage(_object(event.get("usage")))
        elif kind in ("error", "turn.failed"):
            complaint = str(event.get("message") or _object(event.get("error")).get("message", ""))
        elif kind != "item.completed":
            continue
        elif item.get("type") == "agent_message":
            reply = str(item.get("text", ""))
        elif rerouted := re.match(r"model rerouted: \S+ -> (\S+)", str(item.get("message"))):
            model = rerouted[1]
        elif (tool := _tool(item, browser_server)) and item.get("call_id") not in failed_calls:
            tools.add(tool)
    observed = Observed("exec", model, effort, usage, tuple(sorted(tools)), thread_id)
    return Transcript(reply, observed, completed, complaint or fatal_error(stderr))


def fatal_error(stderr: str) -> str:
    """What Codex said as it gave up, without its log, its warnings or a backtrace."""
    said = stderr.partition("\nStack backtrace:")[0]
    if start := re.search(r"(?m)^[Ee]rror\b", said):
        return said[start.start() :].partition("\nUsage:")[0].strip()
    return "\n".join(line for line in said.split("\n") if not re.match(r"\d{4}-\d\d-\d\dT|WARNING", line)).strip()


def diagnose(complaint: str) -> tuple[Failure, str]:
    """The kind of failure, and a message with its cause and remedy."""
    if not complaint:
        return "transient", Message("Codex ended without an answer or a reason. Resume to try again.")
    for pattern, failure, remedy in FAILURES:
        if re.search(pattern, complaint, re.IGNORECASE):
            return failure, joined(" ", (quoted(complaint), fixed(remedy)))
    return "rejected", joined(" ", (quoted(complaint), fixed(CHECK)))


def quoted(complaint: str) -> str:
    with suppress(CouncilError):  # Of a server's own JSON, only the message is for people.
        complaint = str(
            _object(_object(jsondata.parse(complaint, "An event")).get("error")).get("message") or complaint
        )
    words = " ".join(complaint.split()).rstrip(".")
    return Message(
        "Codex said: {words}", words=words[:LONGEST_COMPLAINT] + ("…" if len(words) > LONGEST_COMPLAINT else ".")
    )


def _events(stdout: str) -> Iterator[Json]:
    for line in stdout.split("\n"):  # Not splitlines(): U+2028 arrives raw inside strings.
        try:
            yield _object(jsondata.parse(line, "An event"))
        except CouncilError:
            continue  # A wrapper's chatter, or a line that a kill cut short.


def _object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def _logged(pattern: str, stderr: str) -> str:
    found = re.search(pattern, stderr.partition("SessionConfiguredEvent")[2].partition("\n")[0])
    return found[1] if found else ""


def _usage(counts: Json) -> Usage | None:
    """Codex prints zeros for a provider that reports nothing."""
    usage = Usage(*(counts[name] if isinstance(counts.get(name), int) else 0 for name in Usage._fields))
    return usage if usage.total else None


def _tool(item: Json, browser_server: str) -> str:
    """Which of our tools an item used with success."""
    if item.get("status", "completed") != "completed":
        return ""
    if item.get("type") == "mcp_tool_call":
        # Codex's own tools for a server's resources carry the server's name, and open no page.
        browsed = item.get("server") == browser_server and "_mcp_resource" not in str(item.get("tool"))
        return "browser" if browsed else ""
    return "search" if item.get("type") == "web_search" else ""
