"""Plays a council in this process, through the same gate as every other way of answering."""

import json

from council import protocols
from council.engine import planner, runner
from council.model.events import Observed
from council.model.request import Request
from tests.support import CliTest, fill

ARTICLE = """\
# Why our library should open late

Visits rose by 40% when Northgate tried it, from 500 to 600 a week.
The trial ran for twelve weeks in spring.

Opening late costs nothing, because volunteers will staff the desk.
We ask the board to vote on it in March.
"""
RISE = "Visits rose by 40%"
MEMBERS = ("ada", "grace", "hypatia", "florence", "turing", "seymour")
REVIEWERS = ("domain-reviewer", "coverage-integrator")


def blocker(quote=RISE, claim="From 500 to 600 is 20%.", **more):
    return {"quote": quote, "claim": claim, "fix": "Correct it.", "severity": "blocker", **more}


def improvement(quote, claim):
    return {**blocker(quote, claim), "severity": "improvement"}


def ruled(ruling, key="checks", reason="I checked it.", fields=(), **more):
    """A seat that gives every blocker this ruling."""

    def answer(job):
        entries = job.schema["properties"][key]["properties"]
        return {key: {id: fill(entries[id], reason=reason, ruling=ruling, **more) for id in entries}, **dict(fields)}

    return answer


def chaired(ruling, **options):
    return ruled(ruling, "rulings", **options)


class CouncilTest(CliTest):
    def setUp(self):
        super().setUp()
        self.use_env()
        self.jobs = {}

    def start(self, text=ARTICLE, name="draft.md", **request):
        files = (str(self.write(name, text)),) if text else ()
        return runner.start(
            planner.make(Request(files=files, root=str(self.work), **request), protocols), protocols, consented=True
        )

    def answer(self, session, script=(), until=None, observed=()):
        """`script` maps a seat or a kind to the fields of its answer, or to a function from the job to them."""
        script, observed = dict(script), dict(observed)
        while (jobs := runner.advance(session).jobs) and jobs[0].seat.kind != until:
            for job in jobs:
                self.jobs[job.id] = job
                fields = script.get(job.id, script.get(job.seat.kind, {}))
                reply = fill(job.schema, **(fields(job) if callable(fields) else fields))
                runner.record(session, job.id, json.dumps(reply), observed.get(job.id, Observed()))
        return session

    def judge(self, script=(), observed=(), **request):
        self.session = self.answer(self.start(**request), script, observed=observed)
        return runner.finalize(self.session)

    def blockers(self, verdict):
        return [item for item in verdict.findings if item.severity == "blocker"]
