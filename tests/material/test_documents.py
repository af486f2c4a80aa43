"""Material as people have it, from the command line to the prompt and the verdict."""

import base64
import json
import random
import shutil
from pathlib import Path

from council.backends.seat_tools import tools
from council.backends.seat_tools.scope import Scope
from council.backends.seat_tools.workspace import Workspace
from council.base.errors import CouncilError
from council.editing import write_back
from tests import ROOT
from tests.material.readers import files
from tests.support import fill, require
from tests.support.councils import ARTICLE, blocker
from tests.support.documents import FLATS, PIXEL, PLACES, TOKEN, letter, table
from tests.support.material import MaterialTest
from tests.support.mcp_client import Client

FIXTURES = ROOT / "tests" / "fixtures" / "material"
NOISE = random.Random(1).randbytes(30_000)
PICTURE, WRAPPED = base64.b64encode(NOISE).decode(), base64.encodebytes(NOISE).decode()
PLOT = {"output_type": "display_data", "data": {"image/png": PICTURE}}
ENCRYPTED = b"\xd0\xcf\x11\xe0" + bytes(600) + "EncryptedPackage".encode("utf-16-le")


class DocumentTest(MaterialTest):
    def prompt(self, *args):
        """What the first member is sent."""
        self.session = self.init(*args)
        return Path(self.json("next", "--session", self.session)["jobs"][0]["prompt_file"]).read_text("utf-8")

    def judged(self, findings, *args):
        """The findings by their claims, once one member has raised them."""
        self.session = self.init(*args)
        self.play(self.session, lambda job, schema: job["seat"] == "ada" and fill(schema, findings=findings))
        result = self.json("finalize", "--session", self.session)
        return {item["claim"]: item for item in result["findings"]}

    def omissions(self, *args):
        return {one["path"]: one["reason"] for one in self.json("estimate", *args)["omissions"]}

    def put(self, contents):
        for name, content in contents.items():
            self.write(name, content)
        return list(contents)


class Files(DocumentTest):
    def test_seats_get_what_a_reader_sees(self):
        expected = {
            "superscript.docx": "The tank holds 10^6 litres. It opened in 2019^3.",
            "equation.docx": "is 1/2 and the side is √9=3 and 2(3+4)=14.",
            "symbol.docx": "50 μg, at p ≤ 0.05.\nParking | ✓\nLift | ✗",
            "strike.docx": "We will ~~not~~ renew.",
            "hidden.docx": "We accept the offer.[hidden text left out]\n</",
            "dropcap.docx": "When the mill closed",
            "merged.docx": "Sum | [merged left] | [merged left] | 30",
            "numbered.docx": "1. Pay the deposit.\n2. Collect the keys.",
            "link.docx": "https://example.org/rents-2026",
            "page.html": "The library’s visits rose by 40% in a year",
            "offer.eml": "总价是三万元，周五前付款。",
            "offer-qp.eml": "the fitting and the delivery, is £3,000.",
        }
        made = {
            "a.odt": (files.odt("<text:p>Open text</text:p>"), "\nOpen text\n"),
            "comment.docx": (
                files.docx(
                    files.paragraph(files.run("Fine."), '<w:r><w:commentReference w:id="1"/></w:r>'),
                    comments=f'<w:comment w:id="1" w:author="Ed">{files.paragraph(files.run("Source?"))}</w:comment>',
                ),
                "Fine. [comment by Ed: Source?]",
            ),
        }
        names = self.put({name: (FIXTURES / name).read_bytes() for name in expected})
        names += self.put({name: content for name, (content, _) in made.items()})
        prompt = self.prompt(*names)
        for words in (*expected.values(), *(words for _, words in made.values()), "Our notation is no fault"):
            self.assertIn(words, prompt)
        self.assertNotIn("Tr4mp0line9", prompt)

    def test_what_is_lost_is_listed_in_the_estimate_and_the_verdict(self):
        self.write("a.docx", (FIXTURES / "hidden.docx").read_bytes())
        for language, words in (
            ("en", "Not carried over from a.docx: 1 hidden"),
            ("zh", "a.docx 中未能带入：1 处隐藏"),
        ):
            self.assertIn(words, self.cli("estimate", "a.docx", "--language", language).stdout)
            self.judged([], "a.docx", "--language", language)
            self.assertIn(words, self.cli("report", "--session", self.session).stdout)

    def test_base64_reaches_no_prompt_by_any_route(self):
        contents = {
            "inline.md": f"Before\n![](data:image/png;base64,{PICTURE})\nAfter\n",
            "wrapped.txt": f"Before\n{WRAPPED}After\n",
            "plot.ipynb": files.notebook({"cell_type": "code", "source": "plot()", "outputs": [PLOT]}),
            "page.html": f'<p>Before<img src="data:image/png;base64,{PICTURE}">',
        }
        self.commit({"old.txt": WRAPPED})
        names = self.put(contents)
        self.write("old.txt", "Gone\n")
        prompts = [self.prompt(*names), self.prompt("."), self.prompt("--diff")]
        self.git("add", "-A")
        self.write("all.patch", self.git("diff", "--cached"))
        for prompt in (*prompts, self.prompt("all.patch"), self.prompt("--diff", "--exclude", "all.patch")):
            self.assertNotRegex(prompt, r"[A-Za-z0-9+/]{70}")
            self.assertIn("plot()", prompt)
            self.assertIn("Not carried over from inline.md: 1 picture", prompt)

    def test_an_edit_keeps_an_embedded_picture_byte_for_byte(self):
        saved = f"Teh start\n![](data:image/png;base64,{WRAPPED})\nEnd\n".replace("\n", "\r\n")
        self.assertEqual(write_back.changed(saved, lambda text: text.replaced("Teh", "The")), "The" + saved[3:])
        with self.assertRaisesRegex(CouncilError, "embedded picture"):
            write_back.changed(saved, lambda text: text.replaced("left out", ""))

    def test_html_is_source_in_code_and_a_page_elsewhere(self):
        self.put({"site/a.html": "<p>Staff &amp; <b>readers</b></p>", "site/z.md": "Notes", "app/a.html": "<b>Hi</b>"})
        self.write("app/b.js", "let a;")
        self.assertEqual(
            list(self.gather("site")[0].items()), [("site/a.html", "Staff & readers\n"), ("site/z.md", "Notes")]
        )
        self.assertIn("<b>readers</b>", self.prompt("site/a.html", "--domain", "coding"))
        self.assertIn("<b>Hi</b>", self.prompt("app"))
        self.commit({})
        self.write("site/a.html", "<i>New</i>")
        self.assertIn("+<i>New</i>", self.prompt("--diff"))

    def test_a_bad_file_in_a_folder_is_listed_and_the_rest_are_read(self):
        bad = {"a.docx": ENCRYPTED, "b.xlsx": b"PK", "c.png": b"no", "d.xls": b"\0", "e.html": b"caf\xe9"}
        self.put({**bad, "good.pptx": FLATS["deck.pptx"]})
        self.assertEqual(
            self.omissions("."), dict(zip(bad, ("encrypted", "damaged", "damaged", "convert", "encoding")))
        )
        self.assertIn("Parking is free", self.prompt("."))
        self.assertIn("without a password", self.refused("estimate", "a.docx"))


class Places(DocumentTest):
    def test_a_place_is_one_that_the_user_can_find_even_after_masking(self):
        require(shutil.which("pdftotext"), "pdftotext")
        raised = [blocker(quote, name, path=name) for name, (quote, _) in PLACES.items()]
        found = self.judged(raised, *self.put(FLATS))
        shown = self.cli("report", "--session", self.session).stdout
        page = self.cli("report", "--session", self.session, "--format", "html").stdout
        for name, (_, place) in PLACES.items():
            self.assertEqual(found[name].get("place", {"text": found[name]["path"]})["text"], place)
            self.assertIs(found[name]["grounded"], None if name == "shot.png" else True)
            self.assertIn(place, shown)
            self.assertIn(place, page)
        self.assertEqual(found["flats.xlsx"]["place"]["cell"], "C2")

    def test_a_place_is_worded_in_chinese_and_gives_no_secret_away(self):
        self.write("a.docx", letter(f"#Key {TOKEN}", "租金每月九百元。"))
        found = self.judged([blocker("每月九百元", "x")], "a.docx", "--language", "zh")
        self.assertRegex(found["x"]["place"]["text"], r"^a.docx（标题“Key \[masked\]”下.以“租金每月九百元。”开头）$")
        self.assertNotIn(TOKEN, (self.session / "plan.json").read_text("utf-8"))


class Images(DocumentTest):
    def test_members_see_an_image_and_the_estimate_counts_it(self):
        self.put({"draft.md": "The chart shows a rise.", "chart.png": PIXEL})
        without, with_it = (self.json("estimate", *args) for args in (["draft.md"], ["draft.md", "chart.png"]))
        self.assertGreater(with_it["estimated_input_tokens"], without["estimated_input_tokens"] + 6 * 1500)
        for args in (["draft.md", "chart.png"], ["chart.png", "--type", "compare", "--topic", "Which?"], ["."]):
            self.assertIn("chart.png (", self.prompt(*args))
            for job in self.json("next", "--session", self.session)["jobs"]:
                self.assertEqual([Path(path).read_bytes() for path in job["images"]], [PIXEL])

    def test_a_folder_of_code_or_of_many_images_brings_none(self):
        self.put({"app/a.py": "a = 1", "app/logo.png": PIXEL, "album/a.md": "Text"})
        names = self.put({f"album/{number}.png": PIXEL for number in range(11)})
        self.assertEqual(self.omissions("app"), {"app/logo.png": "image"})
        self.assertEqual(self.omissions("album"), dict.fromkeys(names, "image"))


class Encodings(DocumentTest):
    def test_a_byte_order_mark_names_the_encoding_whatever_the_flag_says(self):
        for encoding in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"):
            self.write("a.txt", "\ufeffA short note.\r\n中文\r\n".encode(encoding))
            for flags in ([], ["--encoding", "gbk"]):
                self.assertIn("a.txt>\nA short note.\n中文\n</", self.prompt("a.txt", *flags))

    def test_each_hint_leads_to_the_flag_that_works(self):
        contents = {"question.md": "这份预算合理吗？", "in/budget.csv": "房租,900".encode("gbk")}
        names = self.put(contents)
        self.assertIn("--encoding in/budget.csv=NAME", self.refused("estimate", *names))
        self.assertIn("--encoding FILE=gbk", self.refused("estimate", *names, "--encoding", "gbk"))
        self.assertIn("not in the material", self.refused("estimate", names[0], "--encoding", "budgte.csv=gbk"))
        names += self.put({"a=b.html": "<p>Café".encode("cp1252")})
        for file in ("in/budget.csv", "./in/budget.csv", "budget.csv", "*.csv", self.work / "in" / "budget.csv"):
            prompt = self.prompt(*names, "--encoding", f"{file}=gbk", "--encoding", "a=b.html=cp1252")
            for words in ("这份预算合理吗？", "房租,900", "\nCafé\n"):
                self.assertIn(words, prompt)

    def test_a_patch_is_read_with_one_odd_byte_or_with_a_file_in_its_own_encoding(self):
        self.write("a.diff", b"--- a/a.py\n+++ b/a.py\n@@ -1 +1,2 @@\n # caf\xe9\n+x = 2\n")
        self.assertIn("# caf\ufffd\n+x = 2", self.prompt("a.diff"))
        self.assertIn("# café\n+x = 2", self.prompt("a.diff", "--encoding", "a.py=latin-1"))


class Changes(DocumentTest):
    def test_a_tracked_document_or_utf16_file_is_compared_as_text(self):
        require(shutil.which("pdftotext"), "pdftotext")

        def version(words):
            note = f"Same\r\n{words}\r\n".encode("utf-16")
            return {"a.docx": letter("Same", words), "b.pdf": files.pdf([(72, 700, 12, words)]), "c.txt": note}

        self.commit(version("Rent is 900"))
        self.put(version("Rent is 950"))
        uncommitted = self.prompt("--diff")
        self.commit({})
        for prompt in (uncommitted, self.prompt("--diff", "HEAD~1..HEAD")):
            self.assertEqual(prompt.count("\n-Rent is 900\n+Rent is 950\n"), 3)

    def test_a_document_that_is_added_removed_or_renamed_is_shown(self):
        self.commit({"gone.docx": letter("Old words"), "from.docx": letter("Kept"), "mended.docx": b"PK\0"})
        self.git("rm", "-q", "gone.docx")
        self.git("mv", "from.docx", "to.docx")
        self.put({"new.xlsx": table(["Fresh"]), "mended.docx": letter("Whole")})
        texts, omitted = self.gather(diff="")
        self.assertEqual(omitted, {"mended.docx": "earlier"})
        expected = {
            "gone.docx": "-Old words",
            "to.docx": "rename from",
            "new.xlsx": "+A1: Fresh",
            "mended.docx": "+Whole",
        }
        for name, words in expected.items():
            self.assertIn(words, texts[name])

    def test_a_document_whose_change_cannot_be_shown_is_never_excused(self):
        self.commit({"a.docx": letter("Text"), "b.docx": letter("Text"), "c.doc": b"\xd0\0\0\0"})
        self.put({"a.docx": ENCRYPTED, "b.docx": files.docx(files.paragraph(files.run("Text", "<w:b/>")))})
        self.put({"c.doc": b"\xd0\0\0\1", "d.py": "a = 1"})
        self.assertEqual(self.omissions("--diff"), {"a.docx": "encrypted", "b.docx": "invisible", "c.doc": "convert"})
        self.judged([], "--diff")
        self.assertIn("unread", self.json("finalize", "--session", self.session)["objections"])

    def test_a_finding_in_a_changed_document_has_its_place(self):
        filler = [f"Clause {number}" for number in range(30)]
        self.commit({"a.docx": letter("#Old", *filler, "Pets are allowed."), "b.xlsx": table(["Rent", "900 pounds"])})
        self.put({"a.docx": letter("#Old", *filler), "b.xlsx": table(["Rent", "950 pounds"])})
        found = self.judged([blocker("Pets are allowed", "a"), blocker("950 pounds", "b")], "--diff")
        self.assertIn("a.docx (under “Old”, starting “Pets are allowed.”)", found["a"]["place"]["text"])
        self.assertEqual(found["b"]["place"]["text"], "b.xlsx (sheet Costs, cell B1)")

    def test_a_lone_carriage_return_ends_no_line_of_an_untracked_file(self):
        self.commit({"other.py": "a"})
        self.write("a.py", "a\nb\rc\nneedle = 1\n")
        self.assertEqual(self.judged([blocker("needle = 1", "x")], "--diff")["x"]["line"], 3)


class OtherDoors(DocumentTest):
    def test_a_thread_takes_the_same_material_and_hears_its_own_name_for_the_flag(self):
        contents = {name: FLATS[name] for name in ("flats.xlsx", "shot.png")}
        names = self.put({**contents, "a.docx": (FIXTURES / "hidden.docx").read_bytes(), "b.csv": "房租".encode("gbk")})
        client = Client(self, self.work)
        self.assertRegex(client.refused("estimate", files=names), r"Add `?encoding`? b.csv=NAME")
        estimate = str(client.call("estimate", files=names, encoding="b.csv=gbk", language="en"))
        self.assertIn("Not carried over from a.docx", estimate)
        self.assertIn("shot.png", estimate)

    def test_a_correction_is_saved_in_its_own_file_s_encoding_around_a_picture(self):
        saved = {
            "a.md": (f"![](data:image/png;base64,{PICTURE})\r\n房租每月九白元。\r\n", "gbk"),
            "b.md": ("押金一千圆整。", "utf-8"),
        }
        names = self.put({name: text.encode(encoding) for name, (text, encoding) in saved.items()})
        edits = {"每月九白元": "每月九百元", "一千圆整": "一千元整"}
        found = self.judged(
            [blocker(old, old, replacement=new) for old, new in edits.items()], *names, "--encoding", "a.md=gbk"
        )
        self.cli("apply", "--session", self.session, "--only", ",".join(one["id"] for one in found.values()), "--write")
        for (name, (text, encoding)), edit in zip(saved.items(), edits.items()):
            self.assertEqual((self.work / name).read_bytes(), text.replace(*edit).encode(encoding))

    def test_a_seat_reads_and_searches_a_document_in_the_repository(self):
        self.put({"a.xlsx": FLATS["flats.xlsx"], "b.csv": "房租".encode("gbk"), "c.html": "<b>Hi</b>"})
        workspace = Workspace(Scope(str(self.work), encoding="b.csv=gbk"))
        self.assertIn("B2: [masked] | C2: 900 a month", tools.read(workspace, {"path": "a.xlsx"}).text)
        self.assertIn("a.xlsx:3:", tools.search(workspace, {"text": "no lift"}).text)
        self.assertEqual((workspace.text("b.csv"), workspace.text("c.html")), ("房租", "<b>Hi</b>"))


class ReReview(DocumentTest):
    def carried(self):
        session = self.init("--delta-from", self.session)
        self.play(session)
        return next(item for item in self.json("finalize", "--session", session)["findings"] if item["claim"] == "x")

    def test_a_carried_finding_follows_its_cell(self):
        rows = [(f"Flat {number}", "small") for number in range(20)]
        self.write("a.xlsx", table(*rows, ("Rent", "900 pounds")))
        self.write("b.docx", (FIXTURES / "hidden.docx").read_bytes())
        self.judged([blocker("900 pounds", "x")], "a.xlsx", "b.docx")
        self.write("a.xlsx", table(*rows, ("Fees", "none"), ("Rent", "900 pounds")))
        self.assertEqual(self.carried()["place"]["text"], "a.xlsx (sheet Costs, cell B22)")

    def test_a_blocker_about_an_image_stays_open_while_the_image_is_not_shown(self):
        found = self.judged(
            [blocker("Ground floor", "x", path="shot.png")], *self.put({"a.md": ARTICLE, "shot.png": PIXEL})
        )
        self.write("a.md", f"{ARTICLE}Thanks.\n")
        session = self.init("a.md", "--delta-from", self.session)
        self.assertEqual(json.loads((session / "plan.json").read_bytes())["details"]["unseen"], [found["x"]["id"]])

    def test_a_carried_finding_of_a_series_has_its_line_after_the_last_commit(self):
        start = "diff --git a/a.txt b/a.txt\n--- a/a.txt\n+++ b/a.txt\n"
        series = f"{start}@@ -9 +9,2 @@\n nine\n+limit = 30\n{start}@@ -1 +1,3 @@\n+top a\n+top b\n one\n"
        self.write("a.patch", series)
        self.assertEqual(self.judged([blocker("limit = 30", "x")], "a.patch")["x"]["line"], 12)
        self.write("a.patch", f"{series}{start}@@ -1 +1,2 @@\n+first\n top a\n")
        self.assertEqual(self.carried()["line"], 13)
