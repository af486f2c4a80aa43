"""JSON-RPC, a message to a line. Each tool call has a thread of its own, so pings and cancellations get through."""

from __future__ import annotations

import itertools
import json
import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, BinaryIO

from council import __version__
from council.base import jsondata
from council.base.errors import CouncilError, unexpected, unknown
from council.base.jsondata import Json
from council.base.mcp_calls import SANDBOX_STATE, Call
from council.base.messages import Message
from council.base.records import NamedTuple

VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
PARSE_ERROR, INVALID_REQUEST, NO_METHOD, INVALID_PARAMS, INTERNAL_ERROR = -32700, -32600, -32601, -32602, -32603
ROOTS_SECONDS = 10
TICK = 0.1
CLOSING_SECONDS = 15


class Running(NamedTuple):
    worker: threading.Thread
    stop: threading.Event


class Service(NamedTuple):
    """What a server offers: the Council's tools to a thread, or the repository to a seat."""

    name: str
    definitions: Callable[[], dict[str, Json]]
    answer: Callable[[Call], Json]
    title: str = ""
    instructions: str = ""


def text_result(text: str, failed: bool) -> Json:
    return {"content": [{"type": "text", "text": text}], "isError": failed}


class Server:
    def __init__(self, outgoing: BinaryIO, service: Service) -> None:
        self._outgoing = outgoing
        self._service = service
        self._writing = threading.Lock()
        self._running: dict[str | int, Running] = {}
        self._cancelled: set[str | int] = set()
        self._offers_roots = False
        self._offers_forms = False
        self._numbers = itertools.count(1)
        self._awaited: dict[str, queue.Queue[Any]] = {}

    def read(self, incoming: BinaryIO) -> None:
        """Returns at the end of the input."""
        while line := incoming.readline(jsondata.MAX_BYTES + 1):
            if len(line) > jsondata.MAX_BYTES:
                while line and not line.endswith(b"\n"):
                    line = incoming.readline(jsondata.MAX_BYTES)
                self._refuse(None, INVALID_REQUEST, f"A message may hold {jsondata.MAX_BYTES:,} bytes at most.")
            elif line.strip():
                try:
                    message = jsondata.parse(line.decode("utf-8-sig"), "The message")
                except (CouncilError, UnicodeDecodeError) as error:
                    self._refuse(None, PARSE_ERROR, str(error))
                else:
                    self._receive(message)

    def close(self) -> None:
        """Stops every call, and gives each the time to end its seats and store what they cost."""
        calls, deadline = list(self._running.values()), time.monotonic() + CLOSING_SECONDS
        for call in calls:
            call.stop.set()
        for call in calls:
            if call.worker.is_alive():
                call.worker.join(deadline - time.monotonic())
        self._writing.acquire(timeout=1)  # A last reply may be on its way out.

    def _receive(self, message: Any) -> None:
        fields = message if isinstance(message, dict) else {}
        number, method, params = fields.get("id"), fields.get("method"), fields.get("params")
        if "method" not in fields and ("result" in fields or "error" in fields):
            if isinstance(number, str) and (awaited := self._awaited.get(number)):
                awaited.put(fields.get("result"))
        elif fields.get("jsonrpc") != "2.0" or not isinstance(method, str) or ("id" in fields and not _is_id(number)):
            shape = 'A request is one object with jsonrpc "2.0", a method, and a string or integer id.'
            self._refuse(number if _is_id(number) else None, INVALID_REQUEST, shape)
        elif number is None:
            if method == "notifications/cancelled" and isinstance(params, dict):
                self._cancel(params.get("requestId"))
        elif params is not None and not isinstance(params, dict):
            self._refuse(number, INVALID_PARAMS, "params must be an object.")
        else:
            self._request(number, method, params or {})

    def _request(self, number: str | int, method: str, params: Json) -> None:
        if method == "initialize":
            self._send({"id": number, "result": self._greet(params)})
        elif method == "ping":
            self._send({"id": number, "result": {}})
        elif method == "tools/list":
            self._send({"id": number, "result": {"tools": list(self._service.definitions().values())}})
        elif method == "tools/call":
            self._start(number, params)
        else:
            self._refuse(number, NO_METHOD, f'There is no method "{method[:100]}".')

    def _greet(self, params: Json) -> Json:
        capabilities, version = params.get("capabilities"), params.get("protocolVersion")
        offered = capabilities if isinstance(capabilities, dict) else {}
        self._offers_roots = "roots" in offered
        asks = offered.get("elicitation")
        self._offers_forms = isinstance(asks, dict) and ("form" in asks or "url" not in asks)
        service = self._service
        return {
            "protocolVersion": version if version in VERSIONS else VERSIONS[0],
            "capabilities": {"tools": {}, "experimental": {SANDBOX_STATE: {}}},
            "serverInfo": {"name": service.name, "title": service.title or service.name, "version": __version__},
            **({"instructions": service.instructions} if service.instructions else {}),
        }

    def _start(self, number: str | int, params: Json) -> None:
        name, known = params.get("name"), self._service.definitions()
        given = {key: value for key, value in params.items() if value is not None}
        arguments, meta = given.get("arguments", {}), given.get("_meta", {})
        if not (isinstance(name, str) and isinstance(arguments, dict) and isinstance(meta, dict)):
            self._refuse(number, INVALID_PARAMS, "A call has a tool's name, and its arguments as an object.")
        elif name not in known:
            self._refuse(number, INVALID_PARAMS, str(unknown(Message("tool"), name[:100], known)))
        elif number in self._running:
            self._refuse(number, INVALID_REQUEST, "A call with this id is still running.")
        else:
            stop = threading.Event()
            elicit = partial(self._ask, "elicitation/create", stop=stop, seconds=float("inf"))
            call = Call(name, arguments, meta, stop, partial(self._roots, stop), self._offers_forms, elicit)
            worker = threading.Thread(target=self._work, args=(number, call), daemon=True)
            self._cancelled.discard(number)
            self._running[number] = Running(worker, call.stop)
            worker.start()

    def _work(self, number: str | int, call: Call) -> None:
        try:
            reply: Json = {"result": self._service.answer(call)}
        except Exception as error:  # The client would otherwise wait for ever.
            reply = {"error": {"code": INTERNAL_ERROR, "message": str(unexpected(error))}}
        if number not in self._cancelled:
            self._send({"id": number, **reply}, finished=number)
        else:
            del self._running[number]

    def _cancel(self, number: Any) -> None:
        if _is_id(number) and (call := self._running.get(number)):
            self._cancelled.add(number)
            call.stop.set()

    def _roots(self, stop: threading.Event) -> Any:
        return self._ask("roots/list", {}, stop, ROOTS_SECONDS) if self._offers_roots else None

    def _ask(self, method: str, params: Json, stop: threading.Event, seconds: float) -> Any:
        """The client's answer. None if it gives an error or no answer, or the call is stopped first."""
        name, deadline = f"{method.partition('/')[0]}-{next(self._numbers)}", time.monotonic() + seconds
        awaited = self._awaited[name] = queue.Queue()
        try:
            self._send({"id": name, "method": method, **({"params": params} if params else {})})
            while not stop.is_set() and time.monotonic() < deadline:
                with suppress(queue.Empty):
                    return awaited.get(timeout=TICK)
            if stop.is_set():  # So that the client takes its question down.
                self._send({"method": "notifications/cancelled", "params": {"requestId": name}})
            return None
        finally:
            del self._awaited[name]

    def _refuse(self, number: str | int | None, code: int, message: str) -> None:
        self._send({"id": number, "error": {"code": code, "message": message}})

    def _send(self, message: Json, finished: str | int | None = None) -> None:
        """A `finished` call's id is free again before the client can hear of it."""
        line = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False) + "\n"
        with self._writing, suppress(OSError):  # The client has left, and the end of the input follows.
            if finished is not None:
                del self._running[finished]
            self._outgoing.write(line.encode("utf-8", "replace"))
            self._outgoing.flush()


def _is_id(value: Any) -> bool:
    return type(value) in (str, int)
