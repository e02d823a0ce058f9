"""An explorer as a widget, and what a saved notebook keeps of it: a picture, as last seen.

A saved widget is an error message when the notebook is reopened, and JupyterLab prefers that to any
picture in the same output. So the widget, a note and the picture are three outputs. The note's
style hides a dead widget above it, and a live widget's script hides the two below it.
"""

import base64
import collections
import os
import threading
import weakref
from collections.abc import Iterable, Iterator

import anywidget
import traitlets
from IPython.core.getipython import get_ipython
from IPython.display import display, update_display

from rpgrules.views import markup
from rpgrules.views.explorer import background
from rpgrules.views.explorer.answers import Answers, Page
from rpgrules.views.explorer.core import Explorer
from rpgrules.views.explorer.state import Json
from rpgrules.views.picture import Picture

_WIDGET = "application/vnd.jupyter.widget-view+json"
_WORDS = "A saved picture. To get the controls, choose Run > Run All Cells."
_NOTE = {
    "text/plain": _WORDS,
    "text/html": (
        "<style>.jp-OutputArea-child:not(:has(.rpg-explorer)):has(+ * .rpg-saved) "
        f'{{display: none}}</style><i class="rpg-saved">{_WORDS.replace(">", "&gt;")}</i>'
    ),
}
_SETTLE = 0.3  # seconds without a move, before the picture is drawn again

_explorers: "weakref.WeakSet[NotebookExplorer]" = weakref.WeakSet()
_titles: collections.Counter[str] = collections.Counter()
_lock = threading.RLock()  # requests may arrive on another thread than the cells'
_in_cell = threading.Event()


def _before_cell(_: object = None) -> None:
    """A cell may change what any function does."""
    _in_cell.set()
    background.stop()
    for explorer in list(_explorers):
        explorer.forget()


_shell = get_ipython()
if _shell:
    _shell.events.register("pre_run_cell", _before_cell)
    _shell.events.register("post_run_cell", lambda _=None: _in_cell.clear())


class NotebookExplorer(Explorer, anywidget.AnyWidget):
    """Carries the messages of `Explorer` over a widget's channel."""

    _esm = markup.asset("explorer/explorer.js", "explorer/notebook.js")
    _css = markup.asset("markup.css", "explorer/explorer.css")
    first = traitlets.Dict().tag(sync=True)
    """What a new view draws, without waiting for a kernel that may be busy."""

    def __init__(self, answers: Answers) -> None:
        anywidget.AnyWidget.__init__(self)
        self._display_id: str | None = None
        self._timer: threading.Timer | None = None
        self._has_previews = False
        self._name = [answers.look.title, _titles[answers.look.title]]
        _titles[answers.look.title] += 1
        Explorer.__init__(self, answers, plain="VOILA_REQUEST_URL" in os.environ)
        _explorers.add(self)
        self.on_msg(lambda _widget, request, _buffers: self._receive(request))

    def opening(self) -> Json:
        """In the app, the browser remembers each explorer by its title and its turn at that."""
        return super().opening() | ({"name": self._name} if self.plain else {})

    def save(self, path: str | os.PathLike[str], fixed: Iterable[str] = ()) -> None:
        background.stop()
        with _lock:
            super().save(path, fixed)

    def forget(self) -> None:
        super().forget()
        if self._has_previews:
            self._has_previews = False
            self.send({"preview": None})

    def _follow_controls(self) -> None:
        background.stop()
        with _lock:
            super()._follow_controls()
            self.first = self.opening()
        self.send(self.first["reply"])
        self._settle_later()

    def _receive(self, request: Json) -> None:
        """A request with no state only says which control the reader is `near`."""
        if "state" in request:
            self.send({"id": request["id"], "progress": []})
            background.stop(lambda: self._previewing == request["state"].get("values"))
            with _lock:
                self.send(self.answer(request, self.send))
            self._settle_later()
        if not _in_cell.is_set():
            background.start(self._send_previews(request.get("near")))

    def _send_previews(self, near: str | None) -> Iterator[None]:
        for message in self.previews(near):
            if message:
                self._has_previews = True
                self.send(message)
            yield

    def _settle_later(self) -> None:
        """Bring the picture up to date, once the controls are at rest and in no move's way."""
        if self._timer:
            self._timer.cancel()
        if self._display_id:
            self._timer = threading.Timer(_SETTLE, self._settle)
            self._timer.daemon = True
            self._timer.start()

    def _settle(self) -> None:
        bundle = self._picture()
        with _lock:
            if threading.current_thread() is self._timer:
                self.first = self.opening()
                update_display(bundle, raw=True, display_id=self._display_id)

    def _picture(self) -> Json:
        """The settings, the chart and its numbers, as a notebook stores them."""
        with _lock:
            view, bundle = self.view, {"text/plain": repr(self)}
            if view is None:
                return bundle
            if isinstance(view, Page):
                return bundle | {"text/html": f"<style>{self._css}</style>{self._html}"}
            chart = self._chart(view)
        png = Picture(view, chart, table=True).png()
        return bundle | {"image/png": base64.b64encode(png).decode()}

    def _widget(self) -> Json:
        return {_WIDGET: {"version_major": 2, "version_minor": 0, "model_id": self.model_id}}

    def _repr_mimebundle_(self, **_: object) -> Json:  # type: ignore[override]
        return self._widget() | self._picture()

    def _ipython_display_(self, **_: object) -> None:
        display(self._widget() | {"text/plain": ""}, raw=True)
        if not self.plain:
            display(_NOTE, raw=True)
            shown = display(self._picture(), raw=True, display_id=self._display_id or True)
            self._display_id = shown.display_id
