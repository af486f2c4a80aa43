"""Calls one of the tools that a job's seat would be given, so that a model outside Codex can sit in that seat.

python3 -m tests.bench.seat SESSION JOB TOOL 'JSON'

TOOL is list, search, read, try or batch. With - in place of JSON it comes from standard input. Calls are counted as a
seat's are, in the session's folder desks/. Store the model's answer with `record`.
"""

import argparse
import json
import sys
import threading

from council import protocols
from council.backends.codex import overhead
from council.backends.seat_tools import desk, scope, server
from council.base.mcp_calls import Call
from council.engine import sessions


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("session", "job", "tool", "json"):
        parser.add_argument(name)
    args = parser.parse_args()
    session = sessions.load(sessions.find(args.session), protocols)
    jobs = {job.id: job for job in session.waiting() if job.seat.reads}
    if args.job not in jobs:
        parser.error(f"the waiting jobs that have tools are: {', '.join(jobs) or 'none'}")
    folder = session.path / "desks" / args.job
    job = jobs[args.job]
    desk.lay_out(folder, scope.scope_of(session.plan, job.seat, overhead.first_request(job, job.prompt())))
    meter = server.Meter(folder)
    if args.tool not in meter.definitions():
        parser.error(f"its tools are: {', '.join(meter.definitions())}")
    arguments = json.loads(sys.stdin.read() if args.json == "-" else args.json)
    over = threading.Event()
    over.set()  # Past its allowance a call waits for its process to be ended, and nothing would end this one.
    result = meter.answer(Call(args.tool, arguments, {}, over, dict))
    print(result["content"][0]["text"])
    return int(result["isError"])


if __name__ == "__main__":
    sys.exit(main())
