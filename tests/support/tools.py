"""The base of the tests of the tools that need no Codex."""

from tests.host.thread_script import schema_of
from tests.support import CliTest, fill
from tests.support.mcp_client import Client

DRAFT = "Visits rose by 40%, from 500 to 600 a week.\n"


class ToolTest(CliTest):
    capabilities = None

    def setUp(self):
        super().setUp()
        self.write("draft.md", DRAFT)
        self.client = Client(self, self.work, self.capabilities)

    def accept(self, **more):
        return self.client.call("estimate", **{"files": ["draft.md"], "mode": "fast", **more})["accept"]

    def chair(self, waiting, **fields):
        (job,) = waiting["jobs"]
        answer = fill(schema_of(job), **fields)
        return self.client.call("record", session=waiting["session"], seat=job["seat"], answer=answer)

    def sessions(self):
        return list(self.state.glob("sessions/*"))
