import unittest

from council.material import readers
from tests.material.readers.samples.notebook import SAMPLE


class NotebookTest(unittest.TestCase):
    def test_a_notebook_is_its_cells_and_what_they_printed(self):
        reading = readers.read("a.ipynb", SAMPLE)
        self.assertEqual(
            reading.text,
            '[cell 1 (markdown)]\nThe "north"\n![]([picture 9a733e left out])\n[cell 2 (code)]\nplot()\n[output]\n40\n'
            "[output]\n[picture: <Figure>]\n[output]\na | 1\n[output]\nKeyError: 'x'\n",
        )
        self.assertEqual(reading.losses, {"picture": 2})
        self.assertEqual([mark[1:] for mark in reading.landmarks], [("cell", "1"), ("cell", "2")])
