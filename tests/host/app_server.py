"""A thread whose user can answer a question, which `codex exec` has not: Codex's app server, as an editor drives it."""

import json
import os
import signal
import subprocess
import threading


def converse(codex, work, prompt, decide, policy="on-request", timeout=300):
    """Plays one turn. `decide(form)` is the user's choice. Returns each (method, params) that Codex asked."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    options = {"cwd": work, "env": codex.env, "encoding": "utf-8", "start_new_session": True}
    with subprocess.Popen([codex.binary, "app-server"], **pipes, **options) as process:
        watchdog = threading.Timer(timeout, os.killpg, (process.pid, signal.SIGKILL))
        watchdog.start()
        try:
            return _turn(process, {"cwd": str(work), "approvalPolicy": policy}, prompt, decide)
        finally:
            process.stdin.close()
            process.stdout.read()
            watchdog.cancel()


def _turn(process, thread, prompt, decide):
    def send(**message):
        print(json.dumps(message), file=process.stdin, flush=True)

    asked = []
    send(id="hello", method="initialize", params={"clientInfo": {"name": "tests", "version": "1"}})
    send(method="initialized")
    send(id="thread", method="thread/start", params=thread)
    for message in map(json.loads, process.stdout):
        assert "error" not in message, message
        if message.get("id") == "thread":
            words = [{"type": "text", "text": prompt}]
            send(id="turn", method="turn/start", params={"threadId": message["result"]["thread"]["id"], "input": words})
        elif "id" in message and "method" in message:
            asked.append((message["method"], message["params"]))
            send(id=message["id"], result={"action": "accept", "content": {"decision": decide(message["params"])}})
        elif message.get("method") == "turn/completed":
            return asked
    raise AssertionError("The turn never ended.")
