"""Scripted creators, and a Forge or a Mind played in this process."""

import json

from council import protocols
from council.engine import planner, runner
from council.model.events import Observed
from council.model.request import Request
from council.protocols.forge.convergence import DIMENSIONS
from tests import support

CREATORS = ("fuller", "hedy", "katherine", "margaret", "von-neumann")
TOPIC = "Design a newsletter series"
PROPOSAL = "# Six letters\n\nOne letter a week on repairing things.\nPrint the subscribers' addresses in each."
BLOCKER = {
    "quote": "Print the subscribers' addresses",
    "claim": "It exposes private data.",
    "fix": "Leave them out.",
    "severity": "blocker",
}


def scores(alignment=8, others=8, **more):
    return {**dict.fromkeys(DIMENSIONS, others), "alignment": alignment, **more}


def answer(schema, **fields):
    """A sound answer to any job. Whatever a creator says carries the word CHATTER."""
    keys = schema["properties"]
    if "set_aside" in keys:
        fields = {"deliverable": PROPOSAL, "summary": "CHATTER summary", "set_aside": ["CHATTER aside"], **fields}
    elif "proposal" in keys:
        fields = {"proposal": "CHATTER idea", **fields}
    elif "alignment" in keys:
        fields = {"reason": "CHATTER reason", **fields}
    return support.fill(schema, **fields)


class PlayedTest(support.CliTest):
    def setUp(self):
        super().setUp()
        self.use_env()
        self.prompts = {}

    def start(self, kind="forge", topic=TOPIC, **fields):
        self.prompts = {}
        return runner.start(
            planner.make(Request(topic=topic, type=kind, root=str(self.work), **fields), protocols), protocols, True
        )

    def played(self, session, said=None):
        """Answers every job, with the fields that `said` has for its seat, and returns the verdict."""
        while jobs := runner.step(session).jobs:
            for job in jobs:
                self.prompts[job.id] = job.prompt()
                reply = answer(job.schema, **(said or {}).get(job.id, {}))
                runner.record(session, job.id, json.dumps(reply), Observed("record"))
        return runner.finalize(session)

    def continued(self, session, said=None):
        runner.proceed(session)
        return self.played(session, said)
