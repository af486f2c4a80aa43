import random
import unittest

from council.base import toml

KEY = ("model_providers", "mine", "env_key")


class Values(unittest.TestCase):
    def test_every_spelling_of_a_key_gives_the_same_value(self):
        for text in (
            '[model_providers.mine]\nenv_key = "K"',
            "[ model_providers . 'mine' ] # a note\r\n\r\n\t\"env_key\"='K'\r\n",
            '[model_providers]\nmine.env_key = """K"""',
            '[model_providers]\nmine = { name = "a, b", headers = { x = "}" }, env_key = "K" }',
            'notify = [\n  "a]", # ]\n  ["b"],\n]\nmodel_providers.mine.env_key = "K"',
            '[[hooks]]\nsize = 1.5\n[model_providers.mine]\nenv_key = "K" # env_key = "other"',
        ):
            self.assertEqual(toml.values(text).get(KEY), "K", text)

    def test_text_inside_a_string_or_another_table_is_no_top_level_key(self):
        for text in ('a = """\nmodel = "x"\n"""', "a = '''\nmodel = 'x'\n'''", '[t]\nmodel = "x"', '# model = "x"'):
            self.assertNotIn(("model",), toml.values(text), text)

    def test_keys_are_found_after_any_whole_lines_and_no_text_raises(self):
        chance = random.Random(1)
        lines = ('a = "[x] \\" #"', "b = [1, [2], { c = 3 }]", "# '", "", "d = { e = { f = true } }", "g = 1979-05-27")
        for _ in range(300):
            text = "\n".join((*chance.choices(lines, k=5), 'model = "m"'))
            self.assertEqual(toml.values(text)["model",], "m", text)
            self.assertIsInstance(toml.values("".join(chance.choices("[]{}=,.\"'\\#a \n", k=40))), dict)
