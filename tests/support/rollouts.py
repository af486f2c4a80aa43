"""Writes logs in the shape that Codex 0.177.4 gives them."""

import json
import time


def stamp(days_ago=0):
    return time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(time.time() - days_ago * 86400))


def line(kind, payload, days_ago=0):
    return json.dumps({"timestamp": stamp(days_ago), "type": kind, "payload": payload}, separators=(",", ":"))


def event(kind, days_ago=0, **payload):
    return line("event_msg", {"type": kind, **payload}, days_ago)


def meta(thread_id, **fields):
    return line("session_meta", {"id": thread_id, "timestamp": stamp(), **fields})


def context(model="gpt-5.6-sol", effort="high"):
    return line("turn_context", {"model": model, "effort": effort})


def count(last, total, days_ago=0):
    info = {"total_token_usage": {"input_tokens": total}, "last_token_usage": {"input_tokens": last}}
    return event("token_count", days_ago, info=info)


def asked(text):
    return line("response_item", {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]})


def item(kind, /, **fields):
    return event("item_completed", item={"type": kind, **fields})


def ran(command, status="completed"):
    return item("CommandExecution", command=["/bin/bash", "-lc", command], status=status)


def answered(answer):
    return event("task_complete", last_agent_message=json.dumps(answer) if isinstance(answer, dict) else answer)


def write(home, thread_id, *lines, folder="sessions/2027/01/02", **fields):
    path = home / folder / f"rollout-2027-01-02T10-00-00-{thread_id}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(f"{one}\n" for one in (meta(thread_id, **fields), *lines)).encode())
    return path
