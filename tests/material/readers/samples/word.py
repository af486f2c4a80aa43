from tests.material.readers.files import docx, paragraph, run

UP, DOWN = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'
STYLES = (
    '<w:style w:styleId="H"><w:name w:val="heading 2"/></w:style>'
    '<w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>'
    '<w:style w:styleId="Aside"><w:basedOn w:val="Secret"/></w:style>'
    '<w:style w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style>'
    '<w:style w:styleId="Clause"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
)
NUMBERING = (
    '<w:abstractNum w:abstractNumId="0">'
    + "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/><w:lvlText w:val="{label}"/></w:lvl>'
        for n, (kind, label) in enumerate([("decimal", "%1."), ("lowerLetter", "%1(%2)"), ("bullet", "\uf0b7")])
    )
    + '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num><w:num w:numId="2">'
    '<w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num>'
)


def math(tag, **parts):
    inner = (f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>" for name, text in parts.items())
    return f"<m:{tag}>{''.join(inner)}</m:{tag}>"


def equation(*terms):
    return "<m:oMath>" + "".join(t if t[0] == "<" else f"<m:r><m:t>{t}</m:t></m:r>" for t in terms) + "</m:oMath>"


def symbol(font, code):
    return f'<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>'


def field(instruction, result=""):
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{k}"/></w:r>' for k in ("begin", "separate", "end"))
    return f"{begin}<w:r><w:instrText>{instruction}</w:instrText></w:r>{separate}{result}{end}"


def item(text, level=0, key=1, more=""):
    numbering = f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{key}"/></w:numPr>'
    return paragraph(text if text[0] == "<" else run(text), properties=numbering + more)


def cell(text, properties=""):
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{paragraph(run(text))}</w:tc>"


BOX = f"<w:txbxContent>{paragraph(run('Boxed'))}</w:txbxContent>"
LINES = [
    (run("10") + run("6", UP) + run(" litres"), "10^6 litres"),
    (run("x") + run("n", UP) + run("+1 ", UP) + run("and H") + run("2", DOWN) + run("O"), "x^(n+1) and H_(2)O"),
    (run("1") + run("st", UP), "1st"),
    (run("will ") + run("not ", "<w:dstrike/>") + run("renew", '<w:strike w:val="0"/>'), "will ~~not~~ renew"),
    (run("Yes.") + run("Go ", "<w:vanish/>") + run("low", '<w:rStyle w:val="Aside"/>'), "Yes.[hidden text left out]"),
    (run("Round", '<w:rStyle w:val="Loop"/>'), "Round"),
    (run("10") + run("-3", '<w:position w:val="8"/>'), "10^(-3)"),
    (run("CO") + run("2", '<w:position w:val="-3pt"/>'), "CO_2"),
    (run("A") + run("4", '<w:position w:val="1"/>') + run(" is a size", '<w:position w:val="8"/>'), "A4 is a size"),
    (symbol("Symbol", "F06D") + symbol("Symbol", "F0A3") + symbol("Wingdings", "F0FC"), "μ≤✓"),
    (symbol("Wingdings", "F0FB") + symbol("Other", "F021") + run("m", '<w:rFonts w:ascii="Symbol"/>'), "✗[symbol]μ"),
    (equation(math("f", num="1", den="2")), "1/2"),
    (equation("2", math("f", num="1", den="a+b")), "2(1/(a+b))"),
    (equation(math("rad", e="9"), "=3"), "√9=3"),
    (equation("2", math("d", e="3+4"), "=14"), "2(3+4)=14"),
    (equation(math("sSup", e="x", sup="2"), "3", math("nary", sub="0", sup="1", e="x")), "x^2 3∫_0^1 x"),
    (
        f'<w:hyperlink r:id="h">{run("A survey")}</w:hyperlink>{run(".")}',
        'A survey. [link "A survey": https://a.example]',
    ),
    (field(' HYPERLINK "https://b.example" \\l "c"', run("See")), 'See [link "See": https://b.example#c]'),
    (field("IF " + "1", run("due ")) + field("EQ \\f(1,2)"), "due [object: EQ \\f(1,2)]"),
    (f"<w:del><w:r><w:delText>fell</w:delText></w:r></w:del><w:ins>{run('rose')}</w:ins>", "rose"),
    ('<w:r><w:drawing><a:inline><a:docPr descr="A map"/><a:pic/></a:inline></w:drawing></w:r>', "[picture: A map]"),
    ('<w:r><w:drawing><a:relIds r:dm="d"/></w:drawing></w:r>', "[chart: Plan; Build]"),
    (
        f"{run('A')}<w:r><mc:AlternateContent><mc:Choice><w:drawing>{BOX}</w:drawing></mc:Choice>"
        f"<mc:Fallback><w:pict>{BOX}</w:pict></mc:Fallback></mc:AlternateContent></w:r>{run('B')}",
        "AB\n[text box] Boxed",
    ),
    (
        f'<w:commentRangeStart w:id="1"/>{run("Half")}<w:r><w:commentReference w:id="1"/></w:r>{run(" agree.")}',
        'Half agree. [comment by Ed on "Half": Source?]',
    ),
    (run("Claim.") + '<w:r><w:footnoteReference w:id="7"/></w:r>', "Claim.[^1]\n[^1]: Census"),
]
TABLE = (
    f"<w:tbl><w:tr>{cell('Item')}{cell('Q1')}{cell('Total')}</w:tr><w:tr>"
    + cell("Sum", '<w:gridSpan w:val="2"/>')
    + f"{cell('30')}</w:tr><w:tr><w:trPr><w:del/></w:trPr>{cell('Old')}</w:tr>"
    + f'<w:sdt><w:tr><w:trPr><w:gridBefore w:val="1"/></w:trPr>{cell("7")}{cell("", "<w:vMerge/>")}</w:tr></w:sdt>'
    + "</w:tbl>"
)


def document(body, *related):
    return docx(
        body,
        [("h", "hyperlink", "https://a.example"), ("d", "diagramData", "diagram.xml"), *related],
        styles=STYLES,
        numbering=NUMBERING,
        diagram="".join(f"<a:pt><a:p><a:t>{text}</a:t></a:p></a:pt>" for text in ("Plan", "Build")),
        comments=f'<w:comment w:id="1" w:author="Ed">{paragraph(run("Source?"))}</w:comment>',
        footnotes="".join(f'<w:footnote w:id="{n}">{paragraph(run(" Census"))}</w:footnote>' for n in (0, 7)),
        hdr=paragraph(run("Draft")),
    )


SAMPLE = document("".join(paragraph(content) for content, _ in LINES) + TABLE + item("One") + item("Two", 1))
