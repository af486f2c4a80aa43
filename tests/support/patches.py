"""Patches, and a repository to apply them to."""

from council.editing.safe_write import gate, patches
from tests import support

PASS, FAIL = "exit 0", "exit 1"


def adding(name, mode="100644", text="new"):
    header = f"diff --git a/{name} b/{name}\nnew file mode {mode}\n--- /dev/null\n+++ b/{name}\n"
    return f"{header}@@ -0,0 +1 @@\n+{text}\n"


def editing(name, old="one", new="two"):
    return f"diff --git a/{name} b/{name}\n--- a/{name}\n+++ b/{name}\n@@ -1,2 +1,2 @@\n-{old}\n+{new}\n end\n"


def moving(old, new, verb="rename"):
    return f"diff --git a/{old} b/{new}\nsimilarity index 100%\n{verb} from {old}\n{verb} to {new}\n"


class Repository(support.CliTest):
    def setUp(self):
        super().setUp()
        for name in ("docs/a.md", "docs/说明.md", "secrets/key.txt", "src/only.py", ".env"):
            self.write(name, "one\nend\n")
        self.git("init", "-q")
        self.git("add", ".")
        self.git("commit", "-qm", "Start")
        self.patch = self.tmp / "change.patch"
        (self.tmp / "temp").mkdir()
        self.env["TMPDIR"] = str(self.tmp / "temp")

    def tree(self):
        """Every name, mode and byte, git's own folder included."""
        found = sorted(self.work.rglob("*"))
        return {path: (path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in found}

    def arguments(self, patch, verify, *flags):
        self.patch.write_bytes(patch.encode() if isinstance(patch, str) else patch)
        scope = () if "--allowed" in flags else ("--allowed", ".")
        return ["safe-write", "--patch", self.patch, "--verify", verify, "--approval", "approve-write", *scope, *flags]

    def apply(self, patch, verify=PASS, *flags, **options):
        return self.json(*self.arguments(patch, verify, *flags), **options)

    def judge(self, patch, allowed=(".",), forbidden=(), root=""):
        self.patch.write_bytes(patch.encode() if isinstance(patch, str) else patch)
        tree = patches.find_tree(str(self.work / root))
        return gate.preview(gate.Order(tree, patches.read(self.patch), allowed, forbidden, "", 1))
