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
