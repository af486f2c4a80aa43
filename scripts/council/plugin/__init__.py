"""The product as a Codex plugin: its bundled skills, its releases, and the checks of its own tree."""

from pathlib import Path

NAME = "codex-council"
MANIFEST = ".codex-plugin/plugin.json"
MARKETPLACE = ".agents/plugins/marketplace.json"
PACKAGE = Path(__file__).resolve().parent.parent
ROOT = PACKAGE.parent.parent  # The checkout. Above an installed wheel there is no manifest.
