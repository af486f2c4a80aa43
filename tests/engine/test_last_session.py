"""`last` is this workspace's latest session, through either door."""

from tests.support import CliTest
from tests.support.mcp_client import Client


class Last(CliTest):
    def setUp(self):
        super().setUp()
        self.first, self.second, self.empty = self.work, self.tmp / "second", self.work / "inner"
        self.ids = {}
        for folder in (self.first, self.second):
            self.work = folder
            self.write("draft.md", f"The draft of {folder.name}.\n")
            self.ids[folder] = self.init("draft.md", "--mode", "fast").name
        self.empty.mkdir()
        self.work = self.first

    def test_a_later_session_of_another_project_is_passed_over(self):
        self.play("last")
        for command in ("finalize", "report", "status", "stats"):
            printed = self.cli(command, "--session", "LAST", "--json").stdout
            self.assertIn(self.ids[self.first], printed, command)
            self.assertNotIn(self.ids[self.second], printed, command)

    def test_with_none_here_the_error_names_the_latest_elsewhere(self):
        self.work = self.empty
        for command in ("report", "run", "next", "cancel", "stats", "doctor", "validate-session", "cells show"):
            error = self.refused(*command.split(), "--session", "last")
            self.assertIn(f"{self.ids[self.second]}, in {self.second}", error, command)
        self.assertIn(self.ids[self.second], self.refused("estimate", "--delta-from", "last"))
        self.assertIn(
            self.ids[self.second], self.json("status", "--session", self.ids[self.second], code=None)["session"]
        )

    def test_a_lost_summary_does_not_make_an_older_session_the_last(self):
        newer = self.init("draft.md")
        (newer / "session.json").write_text("{")
        self.assertEqual(self.json("status", code=None)["session"], str(newer))

    def test_the_tools_go_by_the_threads_folder(self):
        here, elsewhere = Client(self, self.first), Client(self, self.empty)
        for tool in ("status", "report"):
            self.assertIn(self.ids[self.first], here.call(tool)["session"])
            self.assertIn(self.ids[self.second], elsewhere.refused(tool))
        self.assertIn(self.ids[self.second], elsewhere.refused("run", session="last"))

    def test_the_demo_is_last_where_it_was_run(self):
        self.work = self.empty
        self.assertEqual(self.json("demo")["session"], self.json("report", "--session", "last")["session"])
