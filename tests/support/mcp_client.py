"""A bare MCP client, which can also send what no real client would."""

import json
import queue
import subprocess
import threading

from tests import ROOT

MODEL = {"model": "gpt-6.2-sol", "reasoning_effort": "high"}


class Client:
    """Starts the server as Codex does, in the plugin's folder. Without a `workspace` it sends no metadata."""

    def __init__(self, test, workspace=None, capabilities=None):
        pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
        self.process = subprocess.Popen(test.command("mcp"), cwd=ROOT, env=test.env, **pipes)
        self.meta = workspace and {
            "threadId": "thread-1",
            "x-codex-turn-metadata": MODEL,
            "codex/sandbox-state-meta": {"sandboxCwd": workspace.as_uri()},
        }
        self.number = 0
        self.lines = queue.Queue()
        self.reader = threading.Thread(target=self._read, daemon=True)
        self.reader.start()
        test.addCleanup(self.close)
        hello = {"protocolVersion": "2025-06-18", "capabilities": capabilities or {}}
        self.greeting = self.request("initialize", hello)["result"]

    def _read(self):
        for line in self.process.stdout:
            self.lines.put(line)

    def close(self):
        self.process.stdin.close()
        code = self.process.wait(60)
        self.reader.join()
        self.process.stdout.close()
        return code

    def write(self, line):
        self.process.stdin.write((line if isinstance(line, bytes) else json.dumps(line).encode()) + b"\n")
        self.process.stdin.flush()

    def receive(self):
        return json.loads(self.lines.get(timeout=120))

    def send(self, method, params=None):
        self.number += 1
        self.write({"jsonrpc": "2.0", "id": self.number, "method": method, "params": params})
        return self.number

    def request(self, method, params=None):
        number, reply = self.send(method, params), self.receive()
        assert reply["id"] == number, reply
        return reply

    def begin(self, tool, /, **arguments):
        return self.send("tools/call", {"name": tool, "arguments": arguments, "_meta": self.meta})

    def answer(self, decision=None, action="accept"):
        """Answers the question that comes next, and returns it."""
        asked = self.receive()
        assert asked.get("method") == "elicitation/create", asked
        self.write(
            {"jsonrpc": "2.0", "id": asked["id"], "result": {"action": action, "content": {"decision": decision}}}
        )
        return asked["params"]

    def finish(self, number, failed=False):
        reply = self.receive()
        assert reply["id"] == number and reply.get("result", {}).get("isError") is failed, reply
        (content,) = reply["result"]["content"]
        return json.loads(content["text"])

    def call(self, tool, /, **arguments):
        return self.finish(self.begin(tool, **arguments))

    def refused(self, tool, /, **arguments):
        """Returns the error and its hint."""
        return "{error} {hint}".format(**self.finish(self.begin(tool, **arguments), failed=True))
