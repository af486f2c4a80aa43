"""One small file of each kind that a person comparing flats might have, and a quote from each with its place."""

import base64

from tests.material.readers import files
from tests.material.readers.files import paragraph, run, shape, slide

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
TOKEN = "ghp_" + "a1B2c3" * 6


def heading(text):
    return paragraph(run(text), properties='<w:outlineLvl w:val="0"/>')


def letter(*lines):
    """A line that begins with # is a heading."""
    return files.docx("".join(heading(line[1:]) if line[0] == "#" else paragraph(run(line)) for line in lines))


def table(*rows):
    cells = ("".join(f'<c t="inlineStr"><is><t>{text}</t></is></c>' for text in row) for row in rows)
    return files.xlsx({"Costs": f"<sheetData>{''.join(f'<row>{row}</row>' for row in cells)}</sheetData>"})


FLATS = {
    "flats.xlsx": table(("Flat", "Agent", "Rent"), ("Mill Lane", TOKEN, "900 a month", "no lift")),
    "lease.pdf": files.pdf([(72, 700, 12, "Lease of Quay Street")], [(72, 700, 12, "The deposit is not returned.")]),
    "offer.eml": bytes(files.mail("Hello,\n\nWe’ve agreed that bills are extra.\n", cte="base64")),
    "shot.png": PIXEL,
    "notes.docx": letter("#Travel", f"Key: {TOKEN}", "#Costs", "Pay the deposit by the first of May."),
    "deck.pptx": files.pptx({"a": slide(shape("Flats", "title")), "b": slide(shape("Parking is free"))}),
}
PLACES = {
    "flats.xlsx": ("900 a month", "flats.xlsx (sheet Costs, cell C2)"),
    "lease.pdf": ("is not returned", "lease.pdf (page 2, starting “The deposit is not returned.”)"),
    "offer.eml": ("bills are extra", "offer.eml (starting “We’ve agreed that bills are extra.”)"),
    "shot.png": ("Ground floor", "shot.png"),
    "notes.docx": ("first of May", "notes.docx (under “Costs”, starting “Pay the deposit by the first”)"),
    "deck.pptx": ("Parking is free", "deck.pptx (slide 2, starting “Parking is free”)"),
}
