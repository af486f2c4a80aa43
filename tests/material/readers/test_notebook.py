import unittest

from council.material import readers
from tests.material.readers.files import notebook

OUTPUTS = [
    {"output_type": "stream", "text": ["\x1b[31m40\x1b[0m\n"]},
    {"data": {"image/png": "iVBORw0KGgo" * 500, "text/plain": ["<Figure>"]}},
    {"data": {"text/html": "<table><tr><td>a<td>1</table>", "text/plain": "a 1"}},
    {"ename": "KeyError", "evalue": "'x'", "traceback": []},
]
SAMPLE = notebook(
    {"cell_type": "markdown", "source": ['The "north"\n', f"![](data:image/png;base64,{'Ab1' * 20})"]},
    {"cell_type": "code", "source": "plot()", "outputs": OUTPUTS},
)


class NotebookTest(unittest.TestCase):
    def test_a_notebook_is_its_cells_and_what_they_printed(self):
        reading = readers.read("a.ipynb", SAMPLE)
        self.assertEqual(
            reading.text,
            '[cell 1 (markdown)]\nThe "north"\n![]([picture left out])\n[cell 2 (code)]\nplot()\n[output]\n40\n'
            "[output]\n[picture: <Figure>]\n[output]\na | 1\n[output]\nKeyError: 'x'\n",
        )
        self.assertEqual(reading.losses, {"picture": 2})
        self.assertEqual([mark[1:] for mark in reading.landmarks], [("cell", "1"), ("cell", "2")])
