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
