"""Compares this version with the latest release on GitHub."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Literal

from council import __version__
from council.base import files, jsondata, schema
from council.base.errors import CouncilError
from council.base.messages import Message
from council.base.records import NamedTuple
from council.plugin import MANIFEST, NAME
from council.plugin.tree import git

SEMVER = r"(\d{1,9})\.(\d{1,9})\.(\d{1,9})(?:-([0-9A-Za-z.-]{1,99}))?(?:\+[0-9A-Za-z.-]+)?"

_GITHUB = r"(?:(?:https?|ssh|git)://(?:[^/@\s]+@)?(?:www\.)?github\.com(?::\d+)?/|(?:git@)?github\.com[:/])"
_OWNER_AND_NAME = r"([a-z0-9][\w-]*/(?!\.+(?:git)?/?$)[\w.-]+?)(?:\.git)?/?"
_RELEASE = {"type": "object", "properties": {"tag_name": schema.TEXT}, "required": ["tag_name"]}


class Standing(NamedTuple):
    status: Literal["update_available", "up_to_date", "local_newer", "no_releases", "unknown"]
    message: str
    repository: str | None = None
    latest_version: str | None = None
    local_version: str = __version__


def github_name(address: str) -> str | None:
    """OWNER/NAME, from an address on GitHub."""
    found = re.fullmatch(_GITHUB + _OWNER_AND_NAME, address.strip(), re.IGNORECASE | re.ASCII)
    return found[1] if found else None


def own_repository(root: Path) -> str | None:
    """From the manifest, or else from the origin of the plugin's own clone."""
    manifest = files.read_json(root / MANIFEST) if (root / MANIFEST).is_file() else None
    if not isinstance(manifest, dict) or manifest.get("name") != NAME:
        return None
    return github_name(str(manifest.get("repository") or git(root, "config", "--local", "remote.origin.url") or ""))


def precedence(version: str) -> tuple[object, ...]:
    """Orders versions as Semantic Versioning does: a pre-release comes before its release."""
    found = re.fullmatch(f"[vV]?{SEMVER}", version.strip(), re.ASCII)
    if not found:
        raise CouncilError(
            Message('"{version}" is not a version.', version=version[:60]), "Write it as 1.2.3 or v1.2.3."
        )
    stages = found[4].split(".") if found[4] else []
    ranks = [(0, int(stage), "") if stage.isdecimal() else (1, 0, stage) for stage in stages]
    return (int(found[1]), int(found[2]), int(found[3]), not stages, ranks)


def compare(latest: str, repository: str | None) -> Standing:
    theirs, ours = precedence(latest), precedence(__version__)
    latest = latest.strip().lstrip("vV")
    if theirs > ours:
        message = f"Version {latest} is available; this is {__version__}. See Updating in docs/reference-running.md."
        return Standing("update_available", message, repository, latest)
    if theirs < ours:
        return Standing("local_newer", f"This is {__version__}, ahead of the release {latest}.", repository, latest)
    return Standing("up_to_date", f"This is {__version__}, the latest release.", repository, latest)


def ask_github(repository: str | None, timeout: float) -> Standing:
    if not repository:
        return Standing("unknown", "This copy names no GitHub repository. Give one with --repository OWNER/NAME.")
    try:
        tag = _latest_tag(repository, timeout)
        if tag is None:
            return Standing("no_releases", f"{repository} has no release, or is not a public repository.", repository)
        return compare(tag, repository)
    except CouncilError as error:
        return Standing("unknown", f"Cannot tell the latest release of {repository}. {error.cause}", repository)


def _latest_tag(repository: str, timeout: float) -> str | None:
    from http.client import HTTPException
    from urllib.error import HTTPError
    from urllib.request import Request, urlopen

    api = os.environ.get("GITHUB_API_URL") or "https://api.github.com"
    if not api.startswith(("https://", "http://")):
        raise CouncilError("GITHUB_API_URL must start with https:// or http://.")
    address = f"{api.rstrip('/')}/repos/{repository}/releases/latest"
    headers = {"Accept": "application/vnd.github+json", "User-Agent": f"{NAME}/{__version__}"}
    try:
        with urlopen(Request(address, headers=headers), timeout=timeout) as response:
            body = response.read(jsondata.MAX_BYTES + 1)
    except HTTPError as error:
        error.close()
        if error.code == 404:
            return None
        advice = Message(" Its rate limit may be used up: try later.") if error.code in (403, 429) else ""
        raise CouncilError(
            Message("GitHub answered with status {code}.{advice}", code=error.code, advice=advice)
        ) from None
    except (OSError, HTTPException, ValueError) as error:
        raise CouncilError(
            Message("GitHub cannot be reached: {reason}.", reason=getattr(error, "reason", error))
        ) from None
    source = "GitHub's answer"
    return str(schema.check(jsondata.parse(files.to_text(body, source), source), _RELEASE, source)["tag_name"])
