from tests.material.readers.files import relations, xlsx, xml

FORMATS = [
    ("0.30000000000000004", "General", "0.3"),
    ("0.125", "0.0%", "12.5%"),
    ("2.675", "0.00", "2.68"),
    ("1234567.5", '"£"#,##0', "£1,234,568"),
    ("-1200", "$#,##0.00", "-$1,200.00"),
    ("-1200", "#,##0.00_);[Red]\\(#,##0.00\\)", "(1,200.00)"),
    ("0", '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"??_);_(@_)', "$-"),
    ("12.5", "#,##0.00\\ [$€-407]", "12.50 €"),
    ("12.5", "0.00 USD", "12.50 USD"),
    ("2500000", '0.0,,"M"', "2.5M"),
    ("12345", "0.00E+00", "1.23E+04"),
    ("0.00012", "##0.0E+0", "120.0E-6"),
    ("2.5", "# ?/?", "2 1/2"),
    ("501", "00000", "00501"),
    ("5551234567", "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
    ("-0.001", "0.00", "0.00"),
    ("45000", "d mmm yyyy", "15 Mar 2023"),
    ("45000", "[$-F800]dddd\\,\\ mmmm\\ dd", "Wednesday, March 15"),
    ("45000", 'yyyy"年"m"月"d"日"', "2023年3月15日"),
    ("45000.75", "m/d/yy h:mm AM/PM", "3/15/23 6:00 PM"),
    ("1.5", "[h]:mm:ss", "36:00:00"),
    ("1", "yyyy-mm-dd", "1900-01-01"),
    ("1e300", "yyyy", "1e300"),
    ("7", "@", "7"),
]
SAMPLE = xlsx(
    {
        "Flats": '<cols><col min="5" max="5" hidden="1"/></cols><sheetData>'
        '<row r="1"><c r="A1" t="s"><v>0</v></c><c t="s"><v>1</v></c><c r="D1" t="b"><v>1</v></c></row>'
        '<row r="2"><c r="B2" s="1"><v>900</v></c><c r="E2"><v>666</v></c></row>'
        '<row r="3"><c r="B3"><f t="shared" si="0">B2*$A$1+LOG10(A$1)&amp;"B2"+\'Q1 x\'!B:B</f><v>1</v></c></row>'
        '<row r="4"><c r="C4"><f t="shared" si="0"/><v>2</v></c><c r="D4"><f>1+1</f></c></row>'
        '<row r="5" hidden="1"><c r="A5"><v>666</v></c></row></sheetData>'
        '<mergeCells><mergeCell ref="B1:C1"/></mergeCells>',
        ".Private": "<sheetData><row><c><v>666</v></c></row></sheetData>",
        "Dates": '<sheetData><row><c s="2"><v>0</v></c><c t="e"><v>#N/A</v></c></row></sheetData>',
    },
    [
        "<t>Rent_x000D_\ndue</t><rPh><t>x</t></rPh>",
        '<r><t>m</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>2</t></r>',
    ],
    ["£#,##0.00", "yyyy-mm-dd"],
    '<workbookPr date1904="1"/>',
    {
        "xl/_rels/sheet0.xml.rels": relations(("c", "comments", "comments.xml")),
        "xl/comments.xml": xml("comments", '<comment ref="B2"><text><t>Ask</t></text></comment>'),
    },
)
