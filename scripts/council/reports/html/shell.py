"""The frame of every page, and the one way for text to get into it."""

from __future__ import annotations

import base64
import hashlib
from html import escape as _entities

from council.base import resources
from council.base.terminal import harmless

# The second line of defence: were anything left unescaped, it could still neither run nor fetch.
POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"


def escape(text: object) -> str:
    """Text for an element or a quoted attribute. Control and bidi characters are spelt out."""
    return _entities(harmless(str(text)))


def document(title: str, language: str, body: str, style: str = "", script: str = "") -> str:
    """A whole page. `title` is plain text, `body` is markup, and `style` adds to the rules of data/html/page.css.

    `script` is a fixed text of ours. The policy names it by its hash, so no other can run.
    """
    policy = POLICY
    if script:
        policy += f"; script-src 'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
        body += f"\n<script>{script}</script>"
    return f"""<!doctype html>
<html lang="{"zh-Hans" if language == "zh" else "en"}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{escape(title)}</title>
<link rel="icon" href="data:,">
<style>
{resources.text("html/page.css")}{style}</style>
</head>
<body>
{body}
</body>
</html>
"""
