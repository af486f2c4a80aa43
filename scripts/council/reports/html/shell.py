"""The frame of every page, and the one way for text to get into it."""

from __future__ import annotations

from council.base import resources
from council.base.terminal import harmless

# The second line of defence: were anything left unescaped, it could still neither run nor fetch.
POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"
# Of data/html/report.js, as a test checks. Loading hashlib would take longer than making the page.
SCRIPT_HASH = "sha256-rSu3z6nwiLFnvL1WQLxfM6HuWyJJb1j6b9fwz9EPXTw="
# Those of `html.escape`, whose module loads two thousand names. The ampersand must come first.
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#x27;"}


def escape(text: object) -> str:
    """Text for an element or a quoted attribute. Control and bidi characters are spelt out."""
    escaped = harmless(str(text))
    for sign, entity in _ENTITIES.items():
        escaped = escaped.replace(sign, entity)
    return escaped


def document(title: str, language: str, body: str, style: str = "", scripted: bool = False) -> str:
    """A whole page. `title` is plain text, `body` is markup, and `style` adds to the rules of data/html/page.css.

    A `scripted` page has our one script. The policy names it by its hash, so no other can run.
    """
    policy = POLICY
    if scripted:
        policy += f"; script-src '{SCRIPT_HASH}'"
        body += f"\n<script>{resources.text('html/report.js')}</script>"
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
