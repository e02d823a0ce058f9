"""The notebooks as a web app with no code in it: `python -m rpgrules.app`, in their folder.

Voila runs and serves them. This adds JupyterLab's checks on who comes in, the start page as the
front door, links between the pages, and an end to kernels that nobody is using.
"""

import re
import signal
import threading
import webbrowser
from datetime import UTC, datetime, timedelta
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

import nbformat
from jupyter_server.auth.decorator import allow_unauthenticated
from jupyter_server.base.handlers import JupyterHandler
from tornado.ioloop import PeriodicCallback
from tornado.web import authenticated
from traitlets.config import Config
from voila.app import Voila
from voila.static_file_handler import AllowListFileHandler
from voila.tornado.handler import TornadoVoilaHandler

from rpgrules.app_pages import needs_code, pages_in, title_of
from rpgrules.cli import START_PAGE

_LEFT_OPEN = timedelta(minutes=30)
_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_OUTSIDE_STYLE = re.compile(r'<link rel="stylesheet" href="https://[^>]*>')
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


class _FrontDoor(JupyterHandler):
    """Trades the token in the address for a cookie, and goes on to the start page."""

    @authenticated
    def get(self) -> None:
        self.redirect(f"{self.base_url}voila/render/{START_PAGE}")


class _NoEntry(JupyterHandler):
    """Stands in for Jupyter's login page, whose advice does not hold for the app."""

    @allow_unauthenticated
    def get(self) -> None:
        self.set_status(403)
        self.finish(
            '<!doctype html><html lang="en"><title>rpgrules</title><p>This app lets in only '
            "whoever started it. Open the address that it printed then, with its token.</p></html>"
        )


class _Files(JupyterHandler, AllowListFileHandler):
    """The pictures in the notebooks' folder. Voila would give them to anyone."""

    @authenticated
    def get(self, path: str, include_body: bool = True) -> Any:
        return super().get(path, include_body)


class _Page(TornadoVoilaHandler):
    """A notebook, without the icon font that Voila's template takes from another host."""

    async def get(self, path: str | None = None) -> None:
        self.xsrf_token  # noqa: B018 (this sets the cookie with which a page ends its kernel)
        await super().get(path)

    def write(self, chunk: Any) -> None:
        super().write(_OUTSIDE_STYLE.sub("", chunk) if isinstance(chunk, str) else chunk)


class App(Voila):
    def initialize(self, argv: Any = None) -> None:
        # A page that is closed, or left while it loads, no longer has a connection to its kernel.
        closed = {"cull_idle_timeout": 20, "cull_interval": 5}
        private = {"ip": _LOOPBACK[0], "auto_token": True}
        self.update_config(Config(MappingKernelManager=closed, Voila=private))
        super().initialize(argv)
        # A process started in the background by a script inherits an ignored Ctrl-C.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        self.voila_configuration.prelaunch_hook = self._dress

    def init_settings(self) -> dict[str, Any]:
        """On loopback, refuse a request that names another host, as a hostile web page's would."""
        return {**super().init_settings(), "allow_remote_access": self.ip not in _LOOPBACK}

    def init_handlers(self) -> list[Any]:
        PeriodicCallback(self._end_forgotten_kernels, 60_000).start()
        ours = {AllowListFileHandler: _Files, TornadoVoilaHandler: _Page}
        routes = [
            (url, ours.get(kind, kind), *rest) for url, kind, *rest in super().init_handlers()
        ]
        front = f"{self.server_url}(?:voila/tree.*)?"
        return [(front, _FrontDoor), (f"{self.server_url}login", _NoEntry), *routes]

    def launch_browser(self) -> None:
        """Pass the token through a private file, since other users can read a command line."""
        address = escape(f"{self.connection_url}?token={quote(self.identity_provider.token)}")
        door = Path(self.connection_dir, "open.html")
        door.write_text(f'<meta http-equiv="refresh" content="0;url={address}">', encoding="utf-8")
        try:
            browser = webbrowser.get(self.browser or None)
        except webbrowser.Error:
            self.log.warning("No web browser was found. Open the address above in one.")
        else:
            threading.Thread(target=browser.open, args=[door.as_uri()], daemon=True).start()

    async def _end_forgotten_kernels(self) -> None:
        """A page that is left open keeps its settings in the browser, so a reload restores it."""
        kernels = self.kernel_manager
        for name in kernels.list_kernel_ids():
            now = datetime.now(UTC)
            if now - getattr(kernels.get_kernel(name), "last_activity", now) > _LEFT_OPEN:
                await kernels.shutdown_kernel(name)

    def _dress(self, handler: Any, notebook: Any, cwd: str) -> None:
        """Give a page its title and its links, and take out what is about code."""
        title = title_of(notebook)
        links = "".join(
            f'<a href="{self.base_url}voila/render/{quote(name)}"'
            + (' aria-current="page"' if page == title else "")
            + f">{escape(page)}</a>"
            for name, page in pages_in(Path(self.root_dir)).items()
        )
        bar = f'<nav class="rpg-pages" aria-label="Pages"><b>rpgrules</b>{links}</nav>'
        cells = [nbformat.v4.new_markdown_cell(f"{_STYLE}\n\n{bar}")]
        if notebook.cells and needs_code(notebook.cells[0]):
            words = "This page teaches by its code, so it is only in the notebooks."
            cells.append(nbformat.v4.new_markdown_cell(f"# {title}\n\n{words}"))
        else:
            cells += [cell for cell in notebook.cells if not needs_code(cell)]
        notebook.cells = cells
        notebook.metadata.title = escape(" - ".join(filter(None, (title, "rpgrules"))))


if __name__ == "__main__":
    App.launch_instance()
