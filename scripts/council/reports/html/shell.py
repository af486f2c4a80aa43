"""The frame of every page, and the one way for text to get into it."""

from __future__ import annotations

from html import escape as _entities

from council.base import resources
from council.base.terminal import harmless

# The second line of defence: were anything left unescaped, it could still neither run nor fetch.
POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"


def escape(text: object) -> str:
    """Text for an element or a quoted attribute. Control and bidi characters are spelt out."""
    return _entities(harmless(str(text)))


def document(title: str, language: str, body: str, style: str = "") -> str:
    """A whole page. `title` is plain text, `body` is markup, and `style` adds to the rules of data/html/page.css."""
    return f"""<!doctype html>
<html lang="{"zh-Hans" if language == "zh" else "en"}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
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
