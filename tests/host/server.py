"""A scripted model on loopback, speaking as much of the Responses API as the Codex CLI needs.

`server.script(request)` returns one of:

    None                    the plainest answer that fits the request's schema
    a dict                  that answer, as JSON
    a str                   that text
    an Item, or a list      raw output items: see `message`, `js`, `shell`, `mcp`, `repo`, `spawn_agent`, `web_search`
    HttpError(429, ...)     a refusal
    Delay(2, reply)         any reply, late
    Stream(reply, ...)      any reply, cut short, with no usage, or with other headers
    CUT, HANG               a stream that ends early; no reply until the server closes
"""

import itertools
import json
import threading
import time
import traceback
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple

from tests import support

_ids = itertools.count(1)


class Item(dict):
    """An output item, as opposed to a dict that is an answer."""


class HttpError(NamedTuple):
    status: int
    message: str = "Scripted refusal."
    code: str = ""  # Such as "usage_limit_reached" or "insufficient_quota".
    headers: tuple = ()  # Pairs.


class Delay(NamedTuple):
    seconds: float
    reply: Any = None


class Stream(NamedTuple):
    reply: Any = None
    ending: str = "completed"  # Or "cut", "unmetered", or an error code such as "context_length_exceeded".
    headers: tuple = ()
    cache_writes: int = 0


CUT = Stream([], "cut")
HANG = Delay(3600)


def message(content):
    text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
    return Item(type="message", role="assistant", id=f"m{next(_ids)}", content=[{"type": "output_text", "text": text}])


def js(source):
    """A call of Codex's `exec` tool, through which current models reach the other tools."""
    return Item(type="custom_tool_call", call_id=f"c{next(_ids)}", name="exec", input=source)


def shell(command, **options):
    return js(f"text(await tools.exec_command({json.dumps({'cmd': command, **options})}))")


def mcp(server, tool, /, **arguments):
    wait = '// @exec: {"yield_time_ms": 900000}\n'
    return js(f"{wait}text(await tools.mcp__{server.replace('-', '_')}__{tool}({json.dumps(arguments)}))")


def function(name, /, namespace=None, **arguments):
    item = Item(type="function_call", call_id=f"c{next(_ids)}", name=name, arguments=json.dumps(arguments))
    return Item(item, namespace=namespace) if namespace else item


def repo(tool, /, **arguments):
    """A seat's call of `list`, `search` or `read`."""
    return function(tool, "mcp__council_repo", **arguments)


def reading(script=lambda request: None):
    """That script, but a seat that has the repository's tools first searches with them."""
    return lambda request: (
        repo("search", text="e") if "search" in request.tools and not request.outputs else script(request)
    )


def spawn_agent(task_name, message, fork_turns="none", **route):
    return function(
        "spawn_agent", "collaboration", task_name=task_name, message=message, fork_turns=fork_turns, **route
    )


def wait_agent(timeout_ms=60000):
    return function("wait_agent", "collaboration", timeout_ms=timeout_ms)


def web_search(query):
    action = {"type": "search", "query": query}
    return Item(type="web_search_call", id=f"w{next(_ids)}", status="completed", action=action)


def in_turn(*replies):
    """A script that gives each thread these replies in order, then the last one again. A reply may be a script."""

    def script(request):
        reply = replies[min(request.turn, len(replies) - 1)]
        return reply(request) if callable(reply) else reply

    return script


def _words(content):
    if isinstance(content, list):
        return "\n".join(part.get("text") or part.get("encrypted_content", "") for part in content)
    return content or ""


def _tool_names(definitions):
    for tool in definitions:
        if "tools" in tool:
            yield from _tool_names(tool["tools"])
        else:
            yield tool.get("name", tool["type"])


class Request:
    """One request, as the model would see it."""

    def __init__(self, body, headers, turn):
        self.body = body
        self.headers = headers
        self.turn = turn  # How many requests this thread made before.
        self.at = time.monotonic()
        self.thread_id = headers.get("thread-id", "")
        self.model = body["model"]
        self.effort = (body.get("reasoning") or {}).get("effort")
        self.schema = ((body.get("text") or {}).get("format") or {}).get("schema")
        items = body["input"]
        # Newer models get their tools as an input item.
        self.tool_definitions = [tool for holder in (body, *items) for tool in holder.get("tools") or ()]
        self.tools = list(_tool_names(self.tool_definitions))
        asked = [item for item in items if item.get("role") == "user" or item.get("type") == "agent_message"]
        self.prompt = _words(asked[-1].get("content")) if asked else ""
        self.outputs = [_words(item["output"]) for item in items if "output" in item]  # What its tool calls gave.
        parts = [body.get("instructions"), *map(self._readable, items)]
        as_sent = {"ensure_ascii": False, "separators": (",", ":")}
        parts += [json.dumps(value, **as_sent) for value in (self.tool_definitions, self.schema) if value]
        self.text = "\n".join(filter(None, parts))
        self.input_tokens = self.output_tokens = 0

    @staticmethod
    def _readable(item):
        return _words(item.get("content") or item.get("output") or item.get("input") or item.get("arguments"))


def rough_count(text):
    return (len(text.encode()) + 3) // 4


class Server:
    """A context manager. `count` turns text into the number of tokens that is reported."""

    def __init__(self, script=lambda request: None, count=rough_count):
        self.script = script
        self.count = count
        self.requests = []
        self.searches = []  # The bodies of `web.run` calls.
        self.search_status = 200
        self.errors = []  # Tracebacks of a script that raised.
        self.closing = threading.Event()
        self.arrival = threading.Condition()
        self._http = _Http(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    @property
    def input_tokens(self):
        return sum(request.input_tokens for request in self.requests)

    @property
    def output_tokens(self):
        return sum(request.output_tokens for request in self.requests)

    def wait_for(self, number, timeout=60):
        """Blocks until that many requests have come."""
        with self.arrival:
            if not self.arrival.wait_for(lambda: len(self.requests) >= number, timeout):
                raise AssertionError(f"{len(self.requests)} requests came, not {number}")

    def receive(self, body, headers):
        with self.arrival:
            turn = sum(earlier.thread_id == headers.get("thread-id", "") for earlier in self.requests)
            request = Request(body, headers, turn)
            self.requests.append(request)
            self.arrival.notify_all()
        return request


class _Http(ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def handle(self):
        with suppress(ConnectionError):  # Tests end Codex in mid-request.
            super().handle()

    def do_POST(self):
        server = self.server.owner
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.endswith("/search"):
            server.searches.append(body)
            self._send(server.search_status, "application/json", json.dumps({"output": "A scripted search result."}))
            return
        request = server.receive(body, self.headers)
        try:
            reply = server.script(request)
        except Exception:
            server.errors.append(traceback.format_exc())
            reply = HttpError(400, "The test's script raised.")
        while isinstance(reply, Delay):
            if server.closing.wait(reply.seconds):
                return
            reply = reply.reply
        if isinstance(reply, HttpError):
            error = {"message": reply.message, "type": reply.code or "error", "code": reply.code or None}
            self._send(reply.status, "application/json", json.dumps({"error": error}), reply.headers)
        else:
            self._stream(request, reply if isinstance(reply, Stream) else Stream(reply))

    def _stream(self, request, stream):
        reply = stream.reply
        if reply is None:
            reply = support.fill(request.schema) if request.schema else "Done."
        replies = reply if isinstance(reply, list) else [reply]
        items = [item if isinstance(item, Item) else message(item) for item in replies]
        events = [{"type": "response.output_item.done", "item": item} for item in items]
        response = {"id": f"r{next(_ids)}"}
        if stream.ending == "completed":
            count = self.server.owner.count
            request.input_tokens = count(request.text)
            request.output_tokens = sum(count(Request._readable(item)) for item in items)
            response["usage"] = {
                "input_tokens": request.input_tokens,
                "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": stream.cache_writes},
                "output_tokens": request.output_tokens,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": request.input_tokens + request.output_tokens,
            }
        if stream.ending in ("completed", "unmetered"):
            events.append({"type": "response.completed", "response": response})
        elif stream.ending in ("max_output_tokens", "content_filter"):
            response["incomplete_details"] = {"reason": stream.ending}
            events.append({"type": "response.incomplete", "response": response})
        elif stream.ending != "cut":
            words = "" if stream.ending.endswith("_policy") else "Scripted failure."  # Codex has words for a policy.
            response["error"] = {"code": stream.ending, "message": words}
            events.append({"type": "response.failed", "response": response})
        text = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
        self._send(200, "text/event-stream", text, stream.headers)

    def _send(self, status, kind, text, headers=()):
        data = text.encode()
        self.send_response(status)
        for name, value in (("Content-Type", kind), ("Content-Length", str(len(data))), *headers):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)
