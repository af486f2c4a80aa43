import random
import re
import unittest

from council.base.errors import CouncilError
from council.editing.word import Mark, mark_up
from tests.editing.word.documents import NEW_WORDS, corrected, document, random_marks, settled
from tests.material.readers.files import package, paragraph, run, text_of, unpacked

BOLD = "<w:b/>"
RAISED = '<w:vertAlign w:val="superscript"/>'
NOTE = '<w:r><w:footnoteReference w:id="1"/></w:r>'
EARLIER = 'w:id="1" w:author="Ann"'


def read(data):
    return text_of("docx", data)


def marked(data, old, new=None, comment="", **options):
    start = read(data).index(old)
    return mark_up("draft.docx", data, [Mark((start, start + len(old)), new, comment)], **options)


def part(data, name="document"):
    return unpacked(data)[f"word/{name}.xml"].decode()


def sketch(data, name="document"):
    """The text with [-deleted], [+inserted], {commented}, *bold and ¶ at each paragraph's end."""
    signs = {"w:del": "[-", "w:ins": "[+", "/w:del": "]", "/w:ins": "]", "w:b": "*", "/w:p": "¶"}
    signs.update({"w:commentRangeStart": "{", "w:commentRangeEnd": "}", "w:hyperlink": "<", "/w:hyperlink": ">"})
    return re.sub(r"<(/?[\w:?]+)[^>]*>", lambda tag: signs.get(tag[1], ""), part(data, name))


def table(*cells):
    return f"<w:tbl><w:tr>{''.join(f'<w:tc>{cell}</w:tc>' for cell in cells)}</w:tr></w:tbl>"


def link(*runs):
    return f'<w:hyperlink w:anchor="top">{"".join(runs)}</w:hyperlink>'


def field(code, result):
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end"))
    return f"{begin}<w:r><w:instrText>{code}</w:instrText></w:r>{separate}{run(result)}{end}"


def lines(*texts):
    return "".join(paragraph(run(text)) for text in texts)


class Changes(unittest.TestCase):
    def test_only_the_words_that_differ_are_tracked_in_the_formatting_of_their_run(self):
        tab = "<w:r><w:t>a</w:t><w:tab/><w:t>b</w:t></w:r>"
        earlier = f"<w:ins {EARLIER}>{run('a b c')}</w:ins>"
        for body, old, new, expected in [
            (lines("It were a dog."), "It were a dog", "It was a cat", "It [-were][+was] a [-dog][+cat].¶"),
            (paragraph(run("a b", BOLD), run("ig c")), "a big c", "a vast c", "*a [-*b][-ig][+*vast] c¶"),
            (lines("我们以经完成"), "我们以经", "我们已经", "我们[-以][+已]经完成¶"),
            (lines("a b", "c d"), "b\nc", "x\ny", "a [-b][+x]¶[-c][+y] d¶"),
            (lines("a", "b"), "a\nb", "a b", "[-]a[+ ]¶b¶"),
            (lines("a. b"), "a. b", "a.\nb", "[+]a.[- ]¶b¶"),
            (paragraph(link(run("a b")), run(" c")), "a b c", "x b too c", "<[-a][+x] b>[+ too] c¶"),
            (paragraph(link(run("a")), run(".")), "a", "a too", "<a>[+ too].¶"),
            (table(lines("a"), lines("b")), "a | b", "x | y", "[-a][+x]¶[-b][+y]¶"),
            (paragraph(earlier), "a b", "a x", "[+a [-b]][+x][+ c]¶"),
            (paragraph(tab.replace("w:tab", "w:softHyphen")), "ab", "c", "[-ab][+c]¶"),
            (paragraph(tab), "a\tb", "a b", "a[-][+ ]b¶"),
            (paragraph(run("10"), run("6", RAISED + BOLD)), "10^6", "10^7", "10[-*6][+*7]¶"),
            (paragraph(run("m"), run("2", RAISED + BOLD), run(".")), "m^2", "m^2 each", "m*2[+ each].¶"),
            (paragraph(field("HYPERLINK x", "a b")), "a b", "a c", "HYPERLINK xa [-b][+c]¶"),
        ]:
            with self.subTest(expected):
                result = marked(document(body), old, new)
                self.assertEqual((sketch(result.data), result.tracked, result.untracked), (expected, [0], {}))

    def test_what_cannot_be_tracked_becomes_a_comment_and_is_reported(self):
        equation = "<m:oMath><m:r><m:t>x=1</m:t></m:r></m:oMath>"
        for body, old, new, obstacle in [
            (paragraph(run("a"), NOTE, run(" b")), "a[^1] b", "x b", "notation"),
            (paragraph(run("so "), equation), "so x=1", "thus x=2", "notation"),
            (paragraph(equation), "x=1", "x=2", "notation"),
            (lines("5 m2"), "m2", "m^2", "notation"),
            (table(lines("a"), lines("b")), "a | b", "a b", "notation"),
            (paragraph(run("see "), field("REF x", "Table 1")), "Table 1", "Table 2", "field"),
            (lines("a") + table(lines("b")), "a\nb", "a b", "structure"),
            (paragraph(link(run("a b"))), "a b", "a\nb", "structure"),
            (lines("a"), "a", "b\x00", "characters"),
        ]:
            with self.subTest(old=old, new=new):
                result = marked(document(body), old, new, "Why.")
                self.assertEqual((result.tracked, result.untracked), ([], {0: obstacle}))
                self.assertNotRegex(part(result.data), "<w:(ins|del) ")
                self.assertIn(f"“{old}” → “{new[:1]}".replace("\n", "¶"), sketch(result.data, "comments"))

    def test_of_two_replacements_that_overlap_the_later_becomes_a_comment(self):
        result = mark_up("a.docx", document(lines("a b c")), [Mark((2, 5), "y"), Mark((0, 3), "x b")])
        self.assertEqual((sketch(result.data), result.untracked), ("[-a][+x] {b c}¶", {0: "overlap"}))

    def test_a_footnote_takes_changes_and_comments(self):
        data = document(paragraph(run("a"), NOTE), footnotes=f'<w:footnote w:id="1">{lines(" b c")}</w:footnote>')
        result = marked(data, "b c", "b d", "Why.").data
        self.assertEqual((sketch(result, "footnotes"), part(result)), (" {b [-c][+d]}¶", part(data)))
        self.assertIn(b'Target="comments.xml"', unpacked(result)["word/_rels/footnotes.xml.rels"])
        self.assertEqual(sketch(marked(data, "a[^1]\n[^1]: b", comment="Why.").data), "{a}¶")


class Comments(unittest.TestCase):
    def test_a_comment_lies_on_its_passage_or_as_near_as_word_allows(self):
        box = f"<w:r><w:pict><w:txbxContent>{lines('boxed')}</w:txbxContent></w:pict></w:r>"
        for body, old, expected, text in [
            (lines("a b", "c d"), "b\nc", "a {b¶c} d¶", "Why.¶"),
            (table(lines("a"), lines("b")), "a | b", "{a¶b}¶", "Why.¶"),
            (paragraph(f"<w:ins {EARLIER}>{run('a b c')}</w:ins>"), "b", "[+a ]{[+b]}[+ c]¶", "Why.¶"),
            (paragraph(run("ab"), NOTE), "[^1]", "a{b}¶", "“[^1]”¶Why.¶"),
            (paragraph(run("a"), box), "boxed", "a{boxed¶}¶", "“boxed”¶Why.¶"),
        ]:
            with self.subTest(expected):
                result = marked(document(body), old, comment="Why.").data
                self.assertEqual((sketch(result), sketch(result, "comments").strip()), (expected, text))

    def test_a_comment_with_no_passage_or_on_a_header_is_at_the_start(self):
        data = document("<w:p/>" + lines("a"), [("h", "header", "header1.xml")], header1=lines("Top"))
        self.assertEqual(sketch(mark_up("a.docx", data, [Mark(None, comment="Why.")]).data), "{}¶a¶")
        result = marked(data, "Top", "Head", "Why.").data
        self.assertEqual((sketch(result), sketch(result, "header1")), ("{}¶a¶", "[-Top][+Head]¶"))

    def test_a_second_round_keeps_the_first_and_registers_the_part_once(self):
        first = marked(document(lines("a b")), "a", "x", "One.", author="Ed").data
        second = marked(first, "b", comment="</w:t> & \x1b\ud800", author="Ed").data
        self.assertIn(r'on "x": One.] [comment by Ed on "b": </w:t> & \x1b\ud800]', read(second))
        for name in ("[Content_Types].xml", "word/_rels/document.xml.rels"):
            self.assertEqual(unpacked(second)[name].count(b"comments.xml"), 1)


class Files(unittest.TestCase):
    def test_whatever_is_not_touched_keeps_its_bytes(self):
        parts = unpacked(document("<w:p  w:x='1' ><!-- c --></w:p>\r\n" + lines("a") + "<w:sectPr />"))
        parts["word/document.xml"] = parts["word/document.xml"].replace(b" xmlns:r", b' mc:Ignorable="v" xmlns:r')
        parts["word/media/a.png"] = bytes(range(256))
        result = unpacked(marked(package(parts), "a", "b").data)
        before, after = parts.pop("word/document.xml").split(run("a").encode())
        written = result.pop("word/document.xml")
        self.assertEqual((written[: len(before)], written[-len(after) :], result), (before, after, parts))

    def test_other_encodings_and_prefixes_give_the_same_text(self):
        parts = unpacked(document(lines("é b c")))
        xml = parts["word/document.xml"].decode()
        for markup in [
            xml.encode("utf-8-sig"),
            f'<?xml version="1.0" encoding="UTF-16"?>{xml}'.encode("utf-16"),
            f'<?xml version="1.0" encoding="ISO-8859-1"?>{xml}'.encode("latin-1"),
            xml.replace("xmlns:w=", "xmlns=").replace("<w:", "<").replace("</w:", "</").encode(),
        ]:
            result = marked(package({**parts, "word/document.xml": markup}), "b", "改\nx", "Why.", author="Ed")
            self.assertRegex(read(result.data), r"^é 改\nx c \[comment .*Why")

    def test_a_damaged_file_gets_a_clear_error(self):
        parts = unpacked(document(lines("a")))
        for data in [
            b"",
            package(parts)[:-30],
            package({**parts, "word/document.xml": "<a"}),
            package({**parts, "[Content_Types].xml": "<a"}),
            package({**parts, "a.png": "picture"}, 0).replace(b"picture", b"pictura"),
        ]:
            with self.assertRaisesRegex(CouncilError, "draft.docx is damaged.*save it again"):
                mark_up("draft.docx", data, [Mark(None, comment="Why.")])

    def test_accepting_gives_the_corrected_text_and_rejecting_the_original(self):
        tracked = 0
        for seed in range(150):
            chance = random.Random(seed)
            data = random_document(chance)
            text = read(data)
            marks = random_marks(chance, text, 6, [*NEW_WORDS, "a\tb"] + ["a\nb"] * (" | " not in text))
            result = mark_up("a.docx", data, marks)
            tracked += len(result.tracked)
            with self.subTest(seed):
                expected = corrected(text, marks, result.tracked)
                self.assertEqual(read(settled(result.data, accept=True)).split(), expected.split())
                if " | " not in text:  # The reader drops some spaces at the edges of cells.
                    self.assertEqual(read(settled(result.data, accept=True)), expected)
                self.assertEqual(read(settled(result.data)), text)
                keys = re.findall(r'<w:(?:ins|del|rPrChange|commentReference) w:id="(\d+)"', part(result.data))
                self.assertEqual(len(keys), len(set(keys)))
        self.assertGreater(tracked, 400)


def random_document(chance):
    keys = iter(range(1, 1000))

    def signed(tag, content):
        return f'<w:{tag} w:id="{next(keys)}" w:author="Ann">{content}</w:{tag}>'

    def piece():
        text = "".join(chance.choices(["rent ", "rose ", "a", "房租", ", ", "&amp; ", "😀 "], k=chance.randint(1, 5)))
        plain = run(text, chance.choice(["", BOLD, signed("rPrChange", "<w:rPr/>")]))
        broken = f"<w:r><w:t>{text}</w:t><w:lastRenderedPageBreak/><w:tab/><w:t>{text}</w:t></w:r>"
        others = [link(plain), signed("ins", plain), link(signed("ins", plain)), signed("del", run("gone")) + plain]
        return chance.choice([plain, plain, broken, field("PAGE", "3"), *others])

    def block():
        return paragraph(*(piece() for _ in range(chance.randint(1, 4))))

    return document("".join(table(block(), block()) if chance.random() < 0.1 else block() for _ in range(4)))
