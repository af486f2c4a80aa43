from tests.material.readers.files import odt, xml

STYLES = (
    '<style:style style:name="up"><style:text-properties style:text-position="super 58%"/></style:style>'
    '<style:style style:name="x"><style:text-properties style:text-line-through-style="solid"/></style:style>'
    '<style:style style:name="no"><style:text-properties text:display="none"/></style:style>'
    '<text:list-style style:name="L"><text:list-level-style-number text:level="1" style:num-format="I" '
    'style:num-suffix="."/></text:list-style>'
)
ITEM = "<text:list-item><text:p>Item</text:p></text:list-item>"
BLOCKS = [
    ('<text:h text:outline-level="2">Costs</text:h>', "## Costs"),
    ('<text:p>10<text:span text:style-name="up">6</text:span><text:s text:c="2"/>litres</text:p>', "10^6  litres"),
    (
        '<text:p text:style-name="x">not</text:p><text:p text:style-name="no">b</text:p>',
        "~~not~~\n[hidden text left out]",
    ),
    ("<text:tracked-changes><text:p>Old</text:p></text:tracked-changes><text:p>New</text:p>", "New"),
    ('<text:p><text:a xlink:href="https://a.example">A</text:a>.</text:p>', 'A. [link "A": https://a.example]'),
    (
        f'<text:list text:style-name="L">{ITEM}</text:list>'
        f'<text:list text:style-name="L" text:continue-numbering="true">{ITEM}</text:list>',
        "I. Item\nII. Item",
    ),
    (
        '<table:table><table:table-row><table:table-cell table:number-columns-spanned="2"><text:p>Sum</text:p>'
        '</table:table-cell><table:covered-table-cell/><table:table-cell table:number-columns-repeated="2">'
        "<text:p>3</text:p></table:table-cell></table:table-row></table:table>",
        "Sum | [merged left] | 3 | 3",
    ),
    (
        "<text:p>A<office:annotation><dc:creator>Ed</dc:creator><text:p>Why?</text:p></office:annotation>B"
        "<text:note><text:note-body><text:p>Census</text:p></text:note-body></text:note></text:p>",
        "AB[^1] [comment by Ed: Why?]\n[^1]: Census",
    ),
    (
        '<text:p><draw:frame><draw:object xlink:href="./Object 1"/><draw:image/></draw:frame> '
        "<draw:frame><draw:image/><svg:desc>A map</svg:desc></draw:frame></text:p>",
        "1/2 [picture: A map]",
    ),
]
PARTS = {"Object 1/content.xml": xml("math", "<mfrac><mn>1</mn><mn>2</mn></mfrac>")}
SAMPLE = odt("".join(body for body, _ in BLOCKS), STYLES, PARTS)
