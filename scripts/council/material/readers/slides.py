"""A PowerPoint deck: the slides in the order of the show, each with its notes and comments."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from council.material.readers.drawings import Drawings
from council.material.readers.package import Package, is_on, words
from council.material.readers.result import Reading
from council.material.readers.writer import Writer


def read(data: bytes, limit: int) -> Reading:
    package, out = Package(data, limit), Writer(limit)
    main = package.main("ppt/presentation.xml")
    templates: set[str] = set()
    for number, entry in enumerate(package.tree(main).findall("sldIdLst/sldId"), 1):
        part = package.target(main, entry.get("r:id"))
        slide = package.tree(part)
        out.landmark("slide", str(number))
        if not is_on(slide.get("show", "1")):
            out.lose("hidden", "the whole slide")
            out.end_line()
            continue
        shapes = slide.findall("cSld/spTree/*") + slide.findall("cSld/bg")
        _write(package, part, out, sorted(shapes, key=lambda shape: _role(shape) not in ("title", "ctrTitle")))
        # Words on a layout or a master show on every slide that uses it. They are given once.
        layouts = package.related(part, "slideLayout")
        for template in layouts + [master for each in layouts for master in package.related(each, "slideMaster")]:
            if template not in templates:
                templates.add(template)
                fixed = package.optional(template).findall("cSld/spTree/*")
                _write(package, template, out, [each for each in fixed if not _role(each) and words(each)], "template")
        for notes in package.related(part, "notesSlide"):
            shapes = package.optional(notes).findall("cSld/spTree/*")
            _write(
                package, notes, out, [each for each in shapes if _role(each) in ("body", "") and words(each)], "notes"
            )
        for comments in package.related(part, "comments"):
            for comment in package.optional(comments):
                out.aside(f"comment: {comment.findtext('text') or words(comment)}")
                out.end_line()
    return out.finish()


def _role(shape: Element) -> str:
    placeholder = shape.find("*/nvPr/ph")
    return "" if placeholder is None else placeholder.get("type", "body")


def _write(package: Package, part: str, out: Writer, shapes: list[Element], label: str = "") -> None:
    if shapes and label:
        out.line(f"[{label}]")
    for shape in shapes:
        Drawings(package, part, out).write(shape)
        out.end_line()
