"""What nbval cannot see: how the notebooks are saved, and their controls away from the start."""

import ast
import importlib
import re

import charts
import nbformat
import pytest
from charts import NOTEBOOKS

from rpgrules.app_pages import needs_code
from rpgrules.cli import copy_notebooks

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


@each_notebook
def test_no_widget_state_is_saved(path):
    assert "application/vnd.jupyter.widget" not in path.read_text(encoding="utf-8")
    assert "widgets" not in nbformat.read(path, 4).metadata


@each_notebook
def test_explorers_are_saved_as_a_picture_and_numbers(path):
    for cell in nbformat.read(path, 4).cells:
        assert all(output.get("name") != "stderr" for output in cell.get("outputs", ()))
        if cell.cell_type == "code" and re.search(r"^explore\(", cell.source, re.MULTILINE):
            kinds = set(cell.outputs[-1].data)
            assert "text/plain" in kinds and kinds & {"image/png", "text/html"}


@each_notebook
def test_only_public_names_are_imported(path):
    """Users copy the notebooks, so whatever those import has to keep working."""
    cells = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    for node in ast.walk(ast.parse("\n".join(cells))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("rpgrules"):
            public = getattr(importlib.import_module(node.module), "__all__", ())
            assert {alias.name for alias in node.names} <= set(public), node.module


@each_notebook
def test_links_lead_somewhere_in_a_users_copy(path, tmp_path):
    """A wheel carries only the notebooks, and JupyterLab opens nothing above their folder."""
    copy_notebooks(tmp_path)
    folder = tmp_path / path.parent.relative_to(charts.FOLDER)
    for cell in nbformat.read(path, 4).cells:
        for target in re.findall(r"\]\(([\w./-]+)[#)]", cell.source * (cell.cell_type != "code")):
            found = (folder / target).resolve()
            assert found.is_file() and found.is_relative_to(tmp_path.resolve()), target


@each_notebook
def test_what_the_app_shows_holds_no_python(path):
    cells = nbformat.read(path, 4).cells
    if path.parent != charts.FOLDER or needs_code(cells[0]):
        return
    for cell in (cell for cell in cells if not needs_code(cell)):
        outputs = [output.get("data", output) for output in cell.get("outputs", ())]
        texts = [output.get("text/plain", output.get("text", "")) for output in outputs]
        prose = cell.source if cell.cell_type == "markdown" else ""
        assert not re.findall(r"```python|\w\(\w+=|\w\.\w+\(", "\n".join([prose, *texts]))


@each_notebook
def test_no_two_notebooks_share_a_name(path):
    assert [each.name for each in NOTEBOOKS].count(path.name) == 1


@pytest.mark.slow
@each_notebook
def test_every_chart_shows_its_table_and_every_control_works_at_its_ends(path, monkeypatch):
    explorers, plots = charts.run(path, monkeypatch)
    assert explorers or path.parent.name == "solutions"
    for view in [*plots, *(explorer.view for explorer in explorers)]:
        charts.check(view)
    for explorer in explorers:
        movable = {key: each for key, each in explorer.controls.items() if each.places}
        movable.pop("tabletop", None)  # each has its own notation, and refuses the others'
        for control in movable.values():
            for position in [control.places[0], control.places[-1], control.value]:
                control.value = position
                assert explorer.error is None, repr(explorer)
        for end in (0, -1):  # and all of them at once
            charts.send(explorer, {key: each.places[end] for key, each in movable.items()})
            assert explorer.error is None, repr(explorer)
            charts.check(explorer.view)
