"""The notebooks as a web app with no code in it: `python -m rpgrules.app`, in their folder.

Voila runs and serves them. This adds the start page as the front door, links between the pages,
and an end to kernels that nobody is using.
"""

import re
import signal
from datetime import UTC, datetime, timedelta
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

import nbformat
from tornado.ioloop import PeriodicCallback
from tornado.web import RedirectHandler
from traitlets.config import Config
from voila.app import Voila

from rpgrules.cli import START_PAGE

NEEDS_CODE = "needs-code"
"""The tag of a cell that means nothing without code. On a first cell, it marks the whole page."""
_LEFT_OPEN = timedelta(minutes=30)
_STYLE = """<style>
.rpg-pages { display: flex; flex-wrap: wrap; gap: 2px 16px; align-items: baseline }
.rpg-pages a { padding: 4px 0 }
.rpg-pages [aria-current] { font-weight: bold }
a:focus-visible { outline: 2px solid var(--jp-brand-color1) !important }
#rendered_cells { max-width: 1100px; margin: 0 auto }
#rendered_cells :is(.jp-InputPrompt, .jp-OutputPrompt, .jp-Collapser, .anchor-link) {
  display: none }
#rendered_cells :is(.jp-RenderedMarkdown, .jp-RenderedHTML) { overflow-x: auto; padding-right: 0 }
@media (max-width: 600px) { body.jp-Notebook { padding: 4px !important } }
</style>"""


def _needs_code(cell: Any) -> bool:
    return NEEDS_CODE in cell.metadata.get("tags", ())


def _title(notebook: Any) -> str:
    """A notebook's first heading."""
    text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    return heading[1].strip() if (heading := re.search(r"^# (.+)", text, re.MULTILINE)) else ""


def _pages(folder: Path) -> dict[str, str]:
    """The title of each page of the app, by its file's name."""
    pages = {}
    for path in sorted(folder.glob("*.ipynb")):
        try:
            notebook = nbformat.read(path, as_version=4)
        except (OSError, ValueError):  # one broken file must not take the other pages down
            continue
        if notebook.cells and not _needs_code(notebook.cells[0]):
            pages[path.name] = _title(notebook) or path.stem
    return pages


class App(Voila):
    def initialize(self, argv: Any = None) -> None:
        # A page that is closed, or left while it loads, no longer has a connection to its kernel.
        closed = {"cull_idle_timeout": 20, "cull_interval": 5}
        self.update_config(Config(MappingKernelManager=closed, Voila={"ip": "127.0.0.1"}))
        super().initialize(argv)
        # A process started in the background by a script inherits an ignored Ctrl-C.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        self.voila_configuration.prelaunch_hook = self._dress

    def init_handlers(self) -> list[Any]:
        PeriodicCallback(self._end_forgotten_kernels, 60_000).start()
        start = {"url": f"{self.base_url}voila/render/{START_PAGE}", "permanent": False}
        front = f"{self.server_url}(?:voila/tree.*)?"
        return [(front, RedirectHandler, start), *super().init_handlers()]

    async def _end_forgotten_kernels(self) -> None:
        """A page that is left open keeps its settings in the browser, so a reload restores it."""
        kernels = self.kernel_manager
        for name in kernels.list_kernel_ids():
            now = datetime.now(UTC)
            if now - getattr(kernels.get_kernel(name), "last_activity", now) > _LEFT_OPEN:
                await kernels.shutdown_kernel(name)

    def _dress(self, handler: Any, notebook: Any, cwd: str) -> None:
        """Give a page its title and its links, and take out what is about code."""
        title = _title(notebook)
        links = "".join(
            f'<a href="{self.base_url}voila/render/{quote(name)}"'
            + (' aria-current="page"' if page == title else "")
            + f">{escape(page)}</a>"
            for name, page in _pages(Path(self.root_dir)).items()
        )
        bar = f'<nav class="rpg-pages" aria-label="Pages"><b>rpgrules</b>{links}</nav>'
        cells = [nbformat.v4.new_markdown_cell(f"{_STYLE}\n\n{bar}")]
        if notebook.cells and _needs_code(notebook.cells[0]):
            words = "This page teaches by its code, so it is only in the notebooks."
            cells.append(nbformat.v4.new_markdown_cell(f"# {title}\n\n{words}"))
        else:
            cells += [cell for cell in notebook.cells if not _needs_code(cell)]
        notebook.cells = cells
        notebook.metadata.title = escape(" - ".join(filter(None, (title, "rpgrules"))))


if __name__ == "__main__":
    App.launch_instance()
