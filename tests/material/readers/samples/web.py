PAGES = [
    ("<ol reversed><li>Bronze<li>Silver<li>Gold</ol>", "3. Bronze\n2. Silver\n1. Gold"),
    (
        "<p>The library&rsquo;s visits <b>rose\n by</b> 40%<p>Staff &amp; R&D",
        "The library’s visits rose by 40%\nStaff & R&D",
    ),
    ("<script>x='<p>'</script><style>p{}</style><!-- c --><![if x]>Seen", "Seen"),
    (
        '<a href="https://a.example">Report</a>, <a href="#top">top</a>',
        'Report, top [link "Report": https://a.example]',
    ),
    ("10<sup>6</sup> <s>£9 </s>£6", "10^6 ~~£9~~ £6"),
    ('<style>.was{text-decoration:line-through}</style><i class="a was">£9</i>', "~~£9~~"),
    ('<p>A<span style="DISPLAY: none">B</span><input type=password value=C>', "A[hidden text left out]"),
    ("<h2>Costs</h2><ol start=3><li><p>A<li>B<ul><li>C</ul></ol>", "## Costs\n3. A\n4. B\n  - C"),
    ("<pre>a\n  b</pre>", "a\n  b"),
    ("<table><tr><td rowspan=2>A<td colspan=2>B<tr><td>C<td>D</table>", "A | B | [merged left]\n[merged up] | C | D"),
    ("<table><tr><td><p>A<p>B</table>", "A\nB"),
    ('<img alt="A map" src="data:image/png;base64,AAAA"><video></video>', "[picture: A map][object: video]"),
    ("<math><msqrt><mn>9</mn></msqrt></math>", "√9"),
    ('<math><mfrac linethickness="0"><mi>n</mi><mi>k</mi></mfrac></math>', "n choose k"),
    ("<font>" * 400 + "Deep", "Deep"),
    ("A<!-- B", "A[unreadable: the rest of the page, after a tag that never ends]"),
]
SAMPLE = "".join(page for page, _ in PAGES[:-2]).encode()
