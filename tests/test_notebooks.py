"""What nbval cannot see: how the notebooks are saved, and their controls away from the start."""

import ast
import importlib
import re
from pathlib import Path

import nbformat
import pytest

import rpgrules

FOLDER = Path(__file__).parent.parent / "notebooks"
NOTEBOOKS = sorted([*FOLDER.glob("*.ipynb"), *FOLDER.glob("solutions/*.ipynb")])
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
            assert {"image/png", "text/plain"} <= set(cell.outputs[-1].data)


@each_notebook
def test_only_public_names_are_imported(path):
    """Users copy the notebooks, so whatever those import has to keep working."""
    cells = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    for node in ast.walk(ast.parse("\n".join(cells))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("rpgrules"):
            public = getattr(importlib.import_module(node.module), "__all__", ())
            assert {alias.name for alias in node.names} <= set(public), node.module


@each_notebook
def test_links_lead_somewhere(path):
    for cell in nbformat.read(path, 4).cells:
        for target in re.findall(r"\]\(([^)#]+\.(?:ipynb|md))", cell.source):
            assert (path.parent / target).is_file()


@pytest.mark.slow
@each_notebook
def test_every_control_works_at_its_extremes(path, monkeypatch):
    explorers, explore = [], rpgrules.explore

    def collect(*args, **kwargs):
        explorers.append(explore(*args, **kwargs))
        return explorers[-1]

    monkeypatch.setattr(rpgrules, "explore", collect)
    namespace = {"__name__": "__main__", "display": repr}
    for cell in nbformat.read(path, 4).cells:
        if cell.cell_type == "code":
            exec(cell.source, namespace)
    assert explorers or path.parent.name == "solutions"
    for explorer in explorers:
        controls = explorer._panel.controls.values()
        for control in controls:
            for position in [*control.extremes(), control.start]:
                control.widget.value = position
                assert explorer.error is None, repr(explorer)
        for end in (0, 1):  # and all of them at once
            for control in controls:
                control.widget.value = control.extremes()[end]
                assert explorer.error is None, repr(explorer)
