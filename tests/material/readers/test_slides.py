import unittest

from council.material import readers
from tests.material.readers.files import pptx, relations, shape, slide, xml

TABLE = '<a:tbl><a:tr><a:tc><a:txBody><a:p><a:r><a:rPr strike="sngStrike"/><a:t>9</a:t></a:r></a:p></a:txBody></a:tc>'
TABLE += '<a:tc hMerge="1"/></a:tr></a:tbl>'
SERIES = '<c:ser><c:tx><c:v>Share</c:v></c:tx><c:cat><c:pt idx="0"><c:v>May</c:v></c:pt></c:cat>'
SERIES += '<c:val><c:formatCode>0%</c:formatCode><c:pt idx="0"><c:v>0.4</c:v></c:pt></c:val></c:ser>'
NUMBERED = '<a:pPr><a:buAutoNum type="alphaLcParenR"/></a:pPr>'
SAMPLE = pptx(
    {
        "z": slide(shape("Buy\nSell", properties=NUMBERED), shape("Plan", "title")),
        "m": slide(shape("Secret")).replace("<p:sld ", '<p:sld show="0" '),
        "a": slide(TABLE, '<c:chart r:id="c"/>', '<p:pic><p:nvPicPr><p:cNvPr descr="Logo"/></p:nvPicPr></p:pic>'),
    },
    {
        "ppt/_rels/z.xml.rels": relations(("n", "notesSlide", "notes.xml")),
        "ppt/_rels/a.xml.rels": relations(("c", "chart", "chart.xml")),
        "ppt/notes.xml": slide(shape("Pause here"), shape("1", "sldNum")),
        "ppt/chart.xml": xml("c:chartSpace", SERIES),
    },
)


class SlidesTest(unittest.TestCase):
    def test_slides_come_in_the_order_of_the_show_with_their_notes(self):
        reading = readers.read("a.pptx", SAMPLE)
        self.assertEqual(
            reading.text,
            "[slide 1]\nPlan\na) Buy\nb) Sell\n[notes]\nPause here\n"
            "[slide 2]\n[hidden text left out: the whole slide]\n"
            "[slide 3]\n~~9~~ | [merged left]\n[chart: Share (May = 40%)]\n[picture: Logo]\n",
        )
        self.assertEqual(reading.losses, {"hidden": 1, "chart": 1, "picture": 1})
        self.assertEqual(reading.landmarks[2], (reading.text.index("[slide 3]"), "slide", "3"))
