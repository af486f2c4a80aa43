"""The manifest and the marketplace against Codex's rules, and the one version."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from council.base import files, schema
from council.base.errors import CouncilError
from council.base.jsondata import Json
from council.base.messages import Message
from council.plugin import MANIFEST, MARKETPLACE
from council.plugin.releases import SEMVER
from council.plugin.skills import SLUG
from council.plugin.tree import Tree

_WORDS = schema.WORDS
_PATH = schema.matching(r"^\./", Message("a path that starts with ./"))
_HTTPS = schema.matching(r"^https://\S+$", Message("an https address"))
_VARIABLE = schema.matching(r"^[A-Za-z_]\w*$", Message("a variable's name"))
_SECONDS = {"type": "number", "minimum": 1}


def _object(required: Json, optional: Json) -> Json:
    return schema.closed({**required, **optional}, optional)


_SERVER = _object(
    {"command": _WORDS},
    {
        "args": schema.array(schema.TEXT),
        "cwd": _WORDS,
        "env": schema.mapping(schema.TEXT),
        "env_vars": schema.array(_VARIABLE),
        "startup_timeout_sec": _SECONDS,
        "tool_timeout_sec": _SECONDS,
    },
)
_INTERFACE = _object(
    {
        **dict.fromkeys(("displayName", "shortDescription", "longDescription", "developerName", "category"), _WORDS),
        "capabilities": schema.array(_WORDS),
        "defaultPrompt": {**schema.array({**_WORDS, "maxLength": 128}), "minItems": 1, "maxItems": 3},
    },
    {
        **dict.fromkeys(("websiteURL", "privacyPolicyURL", "termsOfServiceURL"), _HTTPS),
        "brandColor": schema.matching("^#[0-9A-Fa-f]{6}$", Message("a colour such as #336699")),
        "composerIcon": _PATH,
        "logo": _PATH,
        "screenshots": schema.array(_PATH),
    },
)
_MANIFEST = _object(
    {
        "name": SLUG,
        "version": schema.matching(f"^{SEMVER}$", Message("a version such as 1.2.3")),
        "description": _WORDS,
        "author": _object({"name": _WORDS}, {"email": _WORDS, "url": _HTTPS}),
        "interface": _INTERFACE,
    },
    {
        "id": _WORDS,
        "skills": _PATH,
        "apps": _PATH,
        "mcpServers": schema.mapping(_SERVER),
        "homepage": _HTTPS,
        "repository": _HTTPS,
        "license": _WORDS,
        "keywords": schema.array(_WORDS),
    },
)
# Patterns, not enums: the schema check forgives an enum's letter case, and Codex does not.
_POLICY = {
    "installation": schema.matching("^(AVAILABLE|INSTALLED_BY_DEFAULT)$", Message("AVAILABLE or INSTALLED_BY_DEFAULT")),
    "authentication": schema.matching("^(ON_INSTALL|ON_USE)$", Message("ON_INSTALL or ON_USE")),
}
_ENTRY = {
    "name": SLUG,
    "source": schema.closed({"source": schema.matching("^local$", "local"), "path": _PATH}),
    "policy": schema.closed(_POLICY),
    "category": _WORDS,
}
_MARKETPLACE = _object(
    {"name": SLUG, "plugins": schema.array(schema.closed(_ENTRY))},
    {"interface": schema.closed({"displayName": _WORDS})},
)


def problems(tree: Tree) -> Iterator[str]:
    manifest = schema.check(files.read_json(tree.root / MANIFEST), _MANIFEST, MANIFEST)
    interface = manifest["interface"]
    paths = [manifest.get("skills"), manifest.get("apps"), interface.get("composerIcon"), interface.get("logo")]
    paths += interface.get("screenshots", [])
    for server in manifest.get("mcpServers", {}).values():
        paths += [posixpath.join(server.get("cwd", "."), arg) for arg in server.get("args", []) if arg.endswith(".py")]
        if server["command"].startswith("./"):  # Windows finds the same name with .cmd.
            paths += [posixpath.join(server.get("cwd", "."), server["command"] + end) for end in ("", ".cmd")]
    for path in filter(None, paths):
        if not tree.holds(posixpath.normpath(path)):
            yield f"{MANIFEST}: {path} is not in the plugin."
    if manifest["version"] != (version := _package_version(tree)):
        yield f"{MANIFEST}: the version is {manifest['version']}, and the package's is {version}."
    marketplace = schema.check(files.read_json(tree.root / MARKETPLACE), _MARKETPLACE, MARKETPLACE)
    if not any(
        entry["name"] == manifest["name"] and entry["source"]["path"] == "./" for entry in marketplace["plugins"]
    ):
        yield f'{MARKETPLACE}: no entry offers "{manifest["name"]}" from "./".'


def changelog_problems(tree: Tree) -> Iterator[str]:
    version = _package_version(tree)
    heading = re.search(r"^## +\[?([^\s\]]+)", tree.text("CHANGELOG.md"), re.MULTILINE)
    if not heading or heading[1] != version:
        yield f'CHANGELOG.md: the first release heading must be "## {version}", the version of the package.'


def _package_version(tree: Tree) -> str:
    """Read, not imported: the tree under test need not be the one that is running."""
    name = "scripts/council/__init__.py"
    if found := re.search(r'^__version__ = "(.+)"', tree.text(name), re.MULTILINE):
        return found[1]
    raise CouncilError(Message("{name}: sets no __version__.", name=name))
