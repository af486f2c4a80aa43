import copy
import pickle
import random
import typing
import unittest

from council.base.records import NamedTuple


class Ours(NamedTuple):
    name: str
    line: int
    note: str = ""
    times: int = 1

    @property
    def place(self):
        return f"{self.name}:{self.line}"


class Standard(typing.NamedTuple):
    name: str
    line: int
    note: str = ""
    times: int = 1


def outcome(make, *values, **named):
    try:
        return make(*values, **named)._asdict()
    except (TypeError, ValueError):
        return "refused"


class Records(unittest.TestCase):
    def test_any_call_gives_what_the_standard_class_gives(self):
        draw, outcomes = random.Random(1), set()
        for _ in range(2000):
            values = range(draw.randrange(6))
            named = {key: key for key in draw.sample([*Standard._fields, "other"], draw.randrange(4))}
            self.assertEqual(outcome(Ours, *values, **named), expected := outcome(Standard, *values, **named))
            self.assertEqual(outcome(Ours("a", 1)._replace, **named), outcome(Standard("a", 1)._replace, **named))
            outcomes.add(expected == "refused")
        self.assertEqual(outcomes, {True, False})

    def test_it_has_each_method_that_mypy_takes_it_to_have(self):
        self.assertEqual({name for name in dir(Standard) if "__" not in name} - set(dir(Ours)), set())
        self.assertEqual(Ours._make("abcd"), Standard._make("abcd"))

    def test_a_missing_field_is_a_type_error_that_names_it(self):
        self.assertRaisesRegex(TypeError, "Ours needs 'line'", Ours, "a")

    def test_a_record_is_a_tuple_with_its_own_methods(self):
        record = Ours("a", 2)
        self.assertEqual((record, record.place, hash(record)), (("a", 2, "", 1), "a:2", hash(("a", 2, "", 1))))
        self.assertEqual(repr(record), "Ours(name='a', line=2, note='', times=1)")
        self.assertEqual(Ours._field_defaults, Standard._field_defaults)

    def test_a_record_cannot_be_changed(self):
        for name in ("line", "other"):
            self.assertRaises(AttributeError, setattr, Ours("a", 2), name, 3)

    def test_a_record_can_be_copied(self):
        record = Ours("a", 2, times=5)
        for copied in (copy.deepcopy(record), pickle.loads(pickle.dumps(record))):
            self.assertEqual((type(copied), copied), (Ours, record))
