"""A Jupyter notebook as its cells, each with what it printed."""

from __future__ import annotations

import json
import re
from typing import Any

from council.base.messages import Message
from council.material.readers import web
from council.material.readers.result import Reading, Refusal
from council.material.readers.writer import Writer

_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


def read(data: bytes, limit: int) -> Reading:
    if data.count(b",") > limit:  # Each value becomes an object in memory.
        raise Refusal("oversized", Message("{limit:,} values", limit=limit))
    out = Writer(limit)
    try:
        notebook = json.loads(data)
        # Notebooks from before 2015 keep their cells in worksheets.
        cells = [cell for sheet in notebook.get("worksheets") or [notebook] for cell in sheet["cells"]]
        for number, cell in enumerate(cells, 1):
            out.landmark("cell", str(number), f"({cell['cell_type']})")
            out.line(_text(cell.get("source") or cell.get("input", "")))
            for name in cell.get("attachments") or ():
                out.lose("picture", name)
                out.end_line()
            for output in cell.get("outputs", ()):
                out.line("[output]")
                _output(output, out)
                out.end_line()
    except (ValueError, KeyError, TypeError, AttributeError):
        raise Refusal("damaged", Message("it is not the JSON of a notebook")) from None
    return out.finish()


def _text(lines: str | list[str]) -> str:
    return _COLOURS.sub("", "".join(lines))


def _output(output: dict[str, Any], out: Writer) -> None:
    forms = output.get("data", output)
    plain = _text(forms.get("text/plain") or forms.get("text", ""))
    if "ename" in output:
        out.write(_text("\n".join(output.get("traceback", ()))) or f"{output['ename']}: {output.get('evalue', '')}")
    elif any(kind.startswith("image/") or kind in ("png", "jpeg", "svg", "application/pdf") for kind in forms):
        out.lose("picture", plain[:100])
    elif any(kind.startswith("application/vnd.") for kind in forms) and "<table" not in _text(
        forms.get("text/html", "")
    ):
        out.lose("object", plain[:100])
    elif "text/html" in forms:
        start = out.length
        web.write(_text(forms["text/html"]), out)
        if out.length == start:  # A script would have drawn it.
            out.lose("object", plain[:100])
    elif text := _text(forms.get("text/markdown") or forms.get("text/latex", "")) or plain:
        out.write(text)
    elif "data" in output:
        out.lose("object")
