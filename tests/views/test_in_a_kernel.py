"""An explorer in a real kernel. CI also runs this under the old versions that Google Colab pins."""

import nbformat
import pytest
from nbclient import NotebookClient


@pytest.mark.slow
def test_an_explorer_shows_and_follows_its_controls():
    cells = [
        "from rpgrules import d, explore\n"
        "shown = explore(lambda sides: d(sides), sides=range(4, 9), initial={'sides': 4})\nshown",
        "shown.controls['sides'].value = 8\nprint(repr(shown))",
    ]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
    first, second = NotebookClient(notebook).execute().cells
    kinds = {kind for output in first.outputs for kind in output.data}
    assert {"application/vnd.jupyter.widget-view+json", "image/png"} <= kinds
    assert "12.50%" in second.outputs[0].text
