"""A small valid plugin, with the real manifest, for tests to break."""

import shutil

from council import __version__
from tests import ROOT

SKILL = "---\nname: sample\ndescription: Shows the way.\n---\n\nSee [more](references/more.md).\n"
FILES = {
    "README.md": "# Title\n\n![Cover](assets/cover.svg) [Guide](docs/guide.md#first-steps)\n",
    "CHANGELOG.md": f"# Changelog\n\n## {__version__}\n",
    "docs/guide.md": "# Guide\n\n## First steps\n\n```sh\npython3 scripts/codex_council.py skills list\n```\n",
    "skills/sample/SKILL.md": SKILL,
    "skills/sample/references/more.md": "更多。\n",
    "scripts/council/data/messages/sample.json": '{"count": {"en": "{n} seats", "zh": "{n} 个席位"}}',
    "scripts/council/data/prompts/sample.md": "Judge {material}. Answer as {{}}.\n",
}
COPIED = (
    *(".codex-plugin", ".agents", ".gitignore", "assets", "scripts/codex_council.py", "scripts/council/__init__.py"),
    *("scripts/council/data/roles/council.json", "scripts/launch", "scripts/launch.cmd"),
)


def copy(names, root):
    """Copies files and folders of the real plugin."""
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, root / name, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True)
        else:
            shutil.copy(ROOT / name, root / name)


def make(test):
    """Builds it in a CliTest's workspace."""
    copy(COPIED, test.work)
    for name, text in FILES.items():
        test.write(name, text)
