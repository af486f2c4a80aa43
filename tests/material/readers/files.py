"""Builds small files of each format, for the tests and the benchmark."""

import io
import json
import zipfile
from email.message import EmailMessage

from council.material import readers

RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PREFIXES = ("w", "m", "a", "c", "p", "mc", "v", "text", "table", "draw", "style", "office", "xlink", "dc", "svg")
NAMESPACES = f'xmlns:r="{RELATIONS}" ' + " ".join(f'xmlns:{prefix}="urn:{prefix}"' for prefix in PREFIXES)


def text_of(suffix, data):
    return readers.read(f"file.{suffix}", data).text


def xml(root, content):
    return f"<{root} {NAMESPACES}>{content}</{root}>"


def package(parts, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def unpacked(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def relations(*entries):
    """Each entry is an id, a kind and a target."""
    lines = (f'<Relationship Id="{key}" Type="{RELATIONS}/{kind}" Target="{target}"/>' for key, kind, target in entries)
    return xml("Relationships", "".join(lines))


def run(text, properties=""):
    return f"<w:r>{f'<w:rPr>{properties}</w:rPr>' if properties else ''}<w:t>{text}</w:t></w:r>"


def paragraph(*content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{''.join(content)}</w:p>"


def docx(body, related=(), **parts):
    files = {f"word/{name}.xml": xml(f"w:{name}", content) for name, content in parts.items()}
    files["word/document.xml"] = xml("w:document", f"<w:body>{body}</w:body>")
    return package({**files, "word/_rels/document.xml.rels": relations(*related)})


def xlsx(sheets, strings=(), formats=(), book="", parts=None):
    """`sheets` maps a name to its markup, and a name that begins with a dot is hidden. Style N has the Nth format."""
    codes = "".join(f'<numFmt numFmtId="{200 + n}" formatCode="{code}"/>' for n, code in enumerate(formats))
    styles = "<xf/>" + "".join(f'<xf numFmtId="{200 + n}"/>' for n in range(len(formats)))
    entries = "".join(
        f'<sheet name="{name}" r:id="s{n}" state="{"hidden" if name[0] == "." else "visible"}"/>'
        for n, name in enumerate(sheets)
    )
    links = [(f"s{n}", "worksheet", f"/xl/sheet{n}.xml") for n in range(len(sheets))]
    return package(
        {
            "xl/workbook.xml": xml("workbook", f"{book}<sheets>{entries}</sheets>"),
            "xl/_rels/workbook.xml.rels": relations(*links),
            "xl/styles.xml": xml("styleSheet", f"<numFmts>{codes}</numFmts><cellXfs>{styles}</cellXfs>"),
            "xl/sharedStrings.xml": xml("sst", "".join(f"<si>{each}</si>" for each in strings)),
            **{f"xl/sheet{n}.xml": xml("worksheet", content) for n, content in enumerate(sheets.values())},
            **(parts or {}),
        }
    )


def shape(text, role="body", properties=""):
    lines = "".join(f"<a:p>{properties}<a:r><a:t>{line}</a:t></a:r></a:p>" for line in text.split("\n"))
    return f'<p:sp><p:nvSpPr><p:nvPr><p:ph type="{role}"/></p:nvPr></p:nvSpPr><p:txBody>{lines}</p:txBody></p:sp>'


def slide(*shapes):
    return xml("p:sld", f"<p:cSld><p:spTree>{''.join(shapes)}</p:spTree></p:cSld>")


def pptx(slides, parts=None):
    """`slides` maps a part's name to its markup, in the order of the show."""
    entries = "".join(f'<p:sldId r:id="{name}" id="{256 + n}"/>' for n, name in enumerate(slides))
    return package(
        {
            "ppt/presentation.xml": xml("p:presentation", f"<p:sldIdLst>{entries}</p:sldIdLst>"),
            "ppt/_rels/presentation.xml.rels": relations(*((name, "slide", f"{name}.xml") for name in sorted(slides))),
            **{f"ppt/{name}.xml": content for name, content in slides.items()},
            **(parts or {}),
        }
    )


def odt(body, styles="", parts=None):
    content = f"<office:automatic-styles>{styles}</office:automatic-styles>"
    content += f"<office:body><office:text>{body}</office:text></office:body>"
    return package({"content.xml": xml("office:document-content", content), **(parts or {})})


def pdf(*pages, trailer=""):
    """Each page is a list of drawing commands and of (x, y, size, text). A letter is 0.6 of its size wide."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Courier>>",
    ]
    for page in pages:
        stream = "\n".join(
            one if isinstance(one, str) else "BT /F {2} Tf {0} {1} Td ({3}) Tj ET".format(*one) for one in page
        )
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
    file, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{content}\nendobj\n"
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(file)}\n%%EOF\n"
    return (file + table + end).encode()


def mail(body, html=None, **options):
    message = EmailMessage()
    message["From"], message["Subject"] = "Zoë <zoe@example.org>", "报价确认"
    message.set_content(body, **options)
    if html:
        message.add_alternative(html, subtype="html")
        message.set_boundary("boundary")
    return message


def notebook(*cells):
    return json.dumps({"nbformat": 4, "cells": cells}).encode()
