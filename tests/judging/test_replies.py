import json
import random
import unittest

from council.base import schema
from council.base.errors import CouncilError
from council.judging import replies

FINDINGS = schema.array(schema.closed({"quote": schema.TEXT, "claim": schema.TEXT}))
SHAPE = schema.closed({"findings": FINDINGS, "summary": schema.TEXT, "stance": schema.one_of("approve", "reject")})


def answer(stance="reject", summary="Not LGTM yet.", quote='if (a) { "x', claim="The brace never closes."):
    return json.dumps({"findings": [{"quote": quote, "claim": claim}], "summary": summary, "stance": stance})


def read(text):
    return replies.read(text, SHAPE, "The reply")


class ReplyTest(unittest.TestCase):
    def test_the_last_object_is_found_among_prose(self):
        forms = [
            "\ufeff@",
            "Here it is:\n```json\n@\n```\nHope that helps.",
            'I saw {braces} and a lone " mark. @ Use {name} there.',
            '@\nThe config {"debug": true} is the cause.',
            answer("approve") + "\nOn reflection:\n@",
            '```json\n{"findings": [{"quo\n```\nAgain:\n```json\n@\n```',
        ]
        for form in forms:
            self.assertEqual(read(form.replace("@", answer())), json.loads(answer()), form)

    def test_each_failure_has_its_cause(self):
        draft = answer("approve") + "\nCorrection: "
        cases = [
            (" \n", "empty"),
            ("Looks fine to me.", "prose"),
            (f"[{answer()}]", "a list"),
            (f"Here:\n```json\n[{answer()},\n{answer('approve')}]\n```", "a list"),
            (draft + answer()[:-5], "cut short"),
            (draft + '{"verdict": "reject"} is final.', "unknown key"),
            (draft + "{stance: reject}", "not valid JSON"),
            (answer(stance="approve|reject"), "cannot be"),
            (answer(summary="...", claim="…"), "placeholders"),
            (answer(summary="string", claim="<claim>"), "placeholders"),
            (answer(quote="quote", summary="Summary", claim="claim"), "placeholders"),
        ]
        for text, cause in cases:
            with self.subTest(text), self.assertRaisesRegex(CouncilError, cause):
                read(text)

    def test_an_honest_quote_may_look_like_a_placeholder(self):
        for quote in ("...", "<div>", "string", "TODO"):
            self.assertEqual(read(answer(quote=quote))["findings"][0]["quote"], quote)

    def test_an_approval_never_stands_in_for_a_cut_rejection(self):
        for length in range(1, len(answer())):
            with self.assertRaises(CouncilError):
                read(f"{answer('approve')}\n{answer()[:length]}")

    def test_any_text_is_read_or_refused(self):
        chance = random.Random(4)
        parts = ["{", "}", '"', "\\", "[", "\n```", ":", " so ", '{"a":', answer()]
        for _ in range(1000):
            try:
                found = read("".join(chance.choices(parts, k=chance.randint(1, 8))))
            except CouncilError:
                continue
            self.assertEqual(found, json.loads(answer()))
