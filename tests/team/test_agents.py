"""`team install`, `status` and `uninstall` never change a file that the user wrote or edited."""

from tests import support

WORKERS = ["Executor.toml", "ExpertAdvisor.toml", "Explorer.toml", "Reviewer.toml"]


class AgentFiles(support.CliTest):
    def setUp(self):
        super().setUp()
        self.folder = self.home / "agents"

    def team(self, *args, field="state"):
        return {agent["name"]: agent[field] for agent in self.json("team", *args)["agents"]}

    def contents(self):
        return {path.name: path.read_bytes() for path in sorted(self.folder.iterdir())}

    def test_status_writes_nothing_and_a_second_install_changes_nothing(self):
        self.assertEqual(set(self.team("status").values()), {"absent"})
        self.assertFalse(self.folder.exists())
        self.assertEqual(set(self.team("install", field="action").values()), {"installed"})
        self.assertEqual(list(self.contents()), WORKERS)
        self.assertNotIn(b"\nmodel", self.contents()["ExpertAdvisor.toml"])
        self.assertEqual(set(self.team("install", field="action").values()), {None})
        self.cli("team", "uninstall")
        self.assertEqual(self.contents(), {})

    def test_new_routing_outdates_a_file_and_install_updates_it(self):
        self.cli("team", "install")
        self.cli("models", "set", "--role", "team-reviewer", "--model", "gpt-5.5")
        self.assertEqual(self.team("status")["Reviewer"], "outdated")
        self.assertEqual(self.team("install", field="action")["Reviewer"], "updated")
        self.assertIn(b'model = "gpt-5.5"', self.contents()["Reviewer.toml"])

    def test_the_users_files_survive_install_and_uninstall(self):
        self.cli("team", "install")
        ours = self.contents()
        (self.folder / "Explorer.toml").write_bytes(ours["Explorer.toml"].replace(b"medium", b"high"))
        (self.folder / "Executor.toml").write_bytes(b"name = 'Executor'  # \xb5\n")
        (self.folder / "Reviewer.toml").unlink()
        (self.folder / "critic.toml").write_text('name = "Reviewer"\n')
        (self.folder / "ExpertAdvisor.toml").write_bytes(b"# Mine now.\n" + ours["ExpertAdvisor.toml"])
        (self.folder / "default.toml").write_text("")
        before = self.contents()
        for action in (("install", "--sentinel"), ("uninstall",)):
            self.assertEqual(list(self.team(*action).values()), ["edited", "yours", "yours", "edited", "yours"])
            self.assertEqual(self.contents(), before)

    def test_other_line_ends_and_a_byte_order_mark_are_not_edits(self):
        self.cli("team", "install")
        path = self.folder / "Explorer.toml"
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
        self.assertEqual(self.team("status")["Explorer"], "current")

    def test_a_link_is_the_users(self):
        self.folder.mkdir(parents=True)
        try:
            (self.folder / "Explorer.toml").symlink_to(self.work / "elsewhere.toml")
        except OSError:
            support.require(False, "symbolic links")
        self.assertEqual(self.team("install")["Explorer"], "yours")
        self.assertFalse((self.work / "elsewhere.toml").exists())

    def test_the_sentinel_comes_only_on_request_and_can_go_alone(self):
        self.cli("team", "install", "--sentinel")
        self.assertEqual(self.team("status")["default"], "current")
        self.cli("team", "uninstall", "--sentinel")
        self.assertEqual(list(self.contents()), WORKERS)

    def test_a_project_gets_its_own_files(self):
        self.cli("team", "install", "--project", ".")
        self.assertEqual(sorted(path.name for path in (self.work / ".codex" / "agents").iterdir()), WORKERS)
        for project in ("missing", ""):
            self.assertIn("not a folder", self.refused("team", "install", "--project", project))
        self.assertFalse(self.folder.exists())
