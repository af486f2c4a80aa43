"""The guards around a script that need no real sandbox."""

import os
import unittest
from pathlib import Path
from unittest import mock

from council.backends import proofs
from council.backends.proofs import toolchain
from council.backends.proofs.copies import Copier
from council.backends.seat_tools.scope import Scope
from council.base.errors import CouncilError
from council.model.proofs import Run, Trial, Versions
from tests.support import CliTest
from tests.support.proofs import commit_and_break

PASSES_THROUGH = '#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done; shift; exec "$@"\n'
FAILS = "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n"


@unittest.skipIf(os.name == "nt", "scripts do not run on Windows")
class Guards(CliTest):
    def setUp(self):
        super().setUp()
        self.use_env()
        self.versions, self.scope = Versions(str(self.work), "HEAD"), Scope(str(self.work))

    def test_a_script_never_starts_in_a_sandbox_that_fails_or_confines_nothing(self):
        commit_and_break(self)
        program = Path(self.env["CODEX_COUNCIL_CODEX"])
        for stand_in, why in ((PASSES_THROUGH, "outside it"), (FAILS, "uid map")):
            program.write_text(stand_in)
            program.chmod(0o700)
            with self.assertRaisesRegex(CouncilError, f"does not work here.*{why}"):
                proofs.attempt(self.versions, self.scope, f"touch {self.tmp}/ran")
        self.assertFalse((self.tmp / "ran").exists())

    def test_a_failure_that_does_not_repeat_is_inconclusive(self):
        broke, sound = Trial(Run("passed", 0), Run("failed", 1)), Trial(Run("passed", 0), Run("passed", 0))
        for second, proof in ((broke, "reproduced"), (sound, "inconclusive")):
            with mock.patch.object(proofs, "attempt", side_effect=[broke, second]):
                self.assertEqual(proofs.prove(self.versions, self.scope, "true", bool).proof, proof)

    def test_a_copy_has_the_build_products_and_no_other_ignored_or_secret_file(self):
        self.write(".gitignore", "_version.py\n*.so\nnotes.txt\n")
        for name in ("_version.py", "fast.abi3.so", "stats.abi3.so", "notes.txt", ".env", ".aws/config", "gone.py"):
            self.write(name, "x")
        self.write("数据/run me.sh", "x").chmod(0o755)
        commit_and_break(self)
        (self.work / "gone.py").unlink()
        self.write("new.py", "x")
        both = {".gitignore", "_version.py", "fast.abi3.so", "stats.py", "数据"}
        for commit, own in (("HEAD", "gone.py"), ("", "new.py")):
            Copier(str(self.work), self.scope).copy(commit, self.tmp / own)
            self.assertEqual(set(os.listdir(self.tmp / own)), {*both, own})
            self.assertTrue(os.access(self.tmp / own / "数据" / "run me.sh", os.X_OK))

    def test_a_copy_has_a_bundle_of_certificates_and_no_private_key(self):
        certificate = "# Issuer: Example\n-----BEGIN CERTIFICATE-----\nQUJD\n-----END CERTIFICATE-----\n"
        self.write("cacert.pem", certificate * 2)
        self.write("server.pem", certificate + certificate.replace("CERTIFICATE", "PRIVATE KEY"))
        self.write("token.pem", "made-up")
        commit_and_break(self)
        for commit in ("HEAD", ""):
            copy = self.tmp / f"copy{commit}"
            Copier(str(self.work), self.scope).copy(commit, copy)
            self.assertEqual([path.name for path in copy.glob("*.pem")], ["cacert.pem"])

    def test_a_toolchain_is_readable_and_what_lies_beside_it_is_not(self):
        home = self.tmp / "home"
        programs = (home / ".cargo/bin/cargo", home / "bin/make", self.work / "bin/node")
        for path in (*programs, home / ".cargo/credentials.toml", home / ".cargo/src/a", home / "lib/diary"):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(0o700)
        os.environ.update(HOME=str(home), PATH=":".join(str(path.parent) for path in programs))
        readable = {path for path in toolchain.find(self.work, (), ()).readable if self.tmp in path.parents}
        self.assertEqual(readable, {*programs[:2], home / ".cargo/bin"})
