"""The notebooks as pages for readers who see no code."""

import re
from pathlib import Path
from typing import Any

import nbformat

NEEDS_CODE = "needs-code"
"""The tag of a cell that means nothing without code. On a first cell, it marks the whole page."""


def needs_code(cell: Any) -> bool:
    return NEEDS_CODE in cell.metadata.get("tags", ())


def title_of(notebook: Any) -> str:
    """A notebook's first heading."""
    text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    heading = re.search(r"^# (.+)", text, re.MULTILINE)
    return heading[1].strip() if heading else ""


def pages_in(folder: Path) -> dict[str, str]:
    """The title of each page of the app, by its file's name."""
    pages = {}
    for path in sorted(folder.glob("*.ipynb")):
        try:
            notebook = nbformat.read(path, as_version=4)
        except (OSError, ValueError):  # one broken file must not take the other pages down
            continue
        if notebook.cells and not needs_code(notebook.cells[0]):
            pages[path.name] = title_of(notebook) or path.stem
    return pages
