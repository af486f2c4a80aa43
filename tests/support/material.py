"""Gathers material in a test's own workspace."""

import os

from council.base import resources
from council.base.errors import CouncilError
from council.material import gathering
from council.model.request import Request
from tests.support import CliTest


class MaterialTest(CliTest):
    def setUp(self):
        super().setUp()
        self.env.update(GIT_CONFIG_GLOBAL=str(self.tmp / "gitconfig"), GIT_CONFIG_NOSYSTEM="1")
        self.use_env()
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.work)

    def gather(self, *files, **fields):
        """Returns {path: text} and {path: reason for its omission}, having checked that each reason has its words."""
        found = gathering.gather(Request(files=tuple(map(str, files)), **fields))
        for path, reason, times in found.omissions:
            for language in resources.LANGUAGES:
                self.assertIn(path, resources.say(language, f"material.{reason}", path=path, times=times))
        texts = {source.path: source.text for source in found.sources}
        self.assertEqual(len(texts), len(found.sources))
        return texts, {omission.path: omission.reason for omission in found.omissions}

    def refusal(self, *files, **fields):
        with self.assertRaises(CouncilError) as raised:
            self.gather(*files, **fields)
        self.assertTrue(raised.exception.hint)
        return str(raised.exception)

    def commit(self, files):
        if not (self.work / ".git").exists():
            self.git("init", "-q", "-b", "main")
        for name, content in files.items():
            self.write(name, content)
        self.git("add", "-A")
        self.git("commit", "-qm", "Change")
