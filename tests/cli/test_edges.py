"""Where text crosses an edge: JSON coming in, schemas going out, and pages for people."""

import json
import random
import re
import unittest

from council.base import jsondata, schema
from council.base.errors import CouncilError
from council.base.terminal import harmless, width
from council.model.events import Observed, Stored, Usage
from council.reports import pages
from council.reports.pages import Block


def random_value(rng, depth=0):
    kind = rng.randrange(7 if depth < 4 else 5)
    if kind == 5:
        return [random_value(rng, depth + 1) for _ in range(rng.randrange(4))]
    if kind == 6:
        return {f"k{number}": random_value(rng, depth + 1) for number in range(rng.randrange(4))}
    return [
        None,
        rng.random() < 0.5,
        rng.randint(-9, 9),
        rng.random(),
        "".join(rng.choices('a"\\中\u2028\x9b\u202e', k=3)),
    ][kind]


class JsonEdge(unittest.TestCase):
    def test_what_is_written_reads_back_the_same_even_after_a_terminal_filter(self):
        rng = random.Random(1)
        for _ in range(500):
            value = random_value(rng)
            self.assertEqual(jsondata.parse(harmless(jsondata.dumps(value)), "x"), value)

    def test_what_json_loads_lets_through_is_refused_with_its_place(self):
        for text, cause in (
            ('{"a": 1, "a": 2}', "twice"),
            ('{"a": [0, {"b": NaN}]}', "a.1.b"),
            ("[1e999]", "finite"),
            ("[" * 66 + "]" * 66, "64 levels"),
            ("[" * 100_000, "64 levels"),
        ):
            with self.assertRaisesRegex(CouncilError, cause):
                jsondata.parse(text, "x")

    def test_a_record_survives_storage_and_an_older_one_takes_defaults(self):
        event = Stored("answer", "ada", {"a": [1]}, Observed("exec", usage=Usage(3, 2, 1), tools=("shell",)))
        self.assertEqual(jsondata.decode(Stored, json.loads(jsondata.dumps(event))), event)
        self.assertEqual(jsondata.decode(Stored, {"kind": "skip"}), Stored("skip"))

    def test_any_value_either_fits_a_schema_or_gets_an_error(self):
        rng = random.Random(2)
        shape = schema.closed({"k0": schema.array(schema.SCORE), "k1": schema.nullable(schema.one_of("a"))}, ["k1"])
        fitted = 0
        for _ in range(3000):
            try:
                value = schema.check(random_value(rng, 2), shape, "x")
            except CouncilError:
                continue
            fitted += 1
            self.assertTrue(all(type(score) is int and 1 <= score <= 10 for score in value["k0"]), value)
        self.assertGreater(fitted, 0)


class Pages(unittest.TestCase):
    PIECES = ("`", "``", "\\", "<b>", "[a](b)", "![a](b)", "\n# ", "\n", "*", " ", "&lt;", "\x1b[2J", "中", "x", "---")

    def texts(self):
        rng = random.Random(3)
        return ("x" + "".join(rng.choices(self.PIECES, k=rng.randrange(12))) for _ in range(2000))

    def test_no_text_becomes_markup_in_markdown(self):
        code_span = r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)"
        for text in self.texts():
            for block in (Block("text", text), Block("item", text), Block("quote", text, "Quote:")):
                (line,) = pages.markdown([block]).splitlines()
                self.assertNotRegex(re.sub(rf"\\.|{code_span}", "", line), r"[<\[*`&\x1b]", repr(text))
            fence, *body, closing = pages.markdown([Block("code", text)]).splitlines()
            self.assertEqual(fence, f"{closing}text")
            self.assertNotIn(closing, "\n".join(body))

    def test_on_a_terminal_only_our_headings_reach_the_margin(self):
        for text in self.texts():
            lines = pages.plain([Block("text", text), Block("code", text)], 40).split("\n")
            self.assertEqual([line for line in lines if line[:1].strip()], [])

    def test_chinese_wraps_at_its_true_width_and_no_line_opens_with_a_closing_mark(self):
        text = "访客从每周五百人增加到六百人，涨幅是两成（20%），而不是四成。" * 4
        lines = pages.plain([Block("text", text)], 31).splitlines()
        self.assertEqual("".join(map(str.strip, lines)), text)
        self.assertTrue(all(width(line) <= 31 and line.strip()[0] not in "，。）" for line in lines), lines)
