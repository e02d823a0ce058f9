"""What a notebook keeps of an explorer: a picture of it as last seen, and a word on its controls.

A saved widget is an error message when the notebook is reopened, and JupyterLab prefers that to any
picture in the same output. So the widget, the note and the picture are three outputs. The note's
style hides a dead widget above it, and a live widget's script hides the two below it.
"""

import base64
import threading
from collections.abc import Callable

from IPython.display import display, update_display

from rpgrules.views.layout import Layout
from rpgrules.views.view import SAVED, View

WIDGET = "application/vnd.jupyter.widget-view+json"
_WORDS = "A saved picture. To get the controls, choose Run > Run All Cells."
_NOTE = {
    "text/plain": _WORDS,
    "text/html": (
        "<style>.jp-OutputArea-child:not(:has(.rpg-explorer)):has(+ * .rpg-saved) "
        f'{{display: none}}</style><i class="rpg-saved">{_WORDS.replace(">", "&gt;")}</i>'
    ),
}
_SETTLE = 0.3  # seconds without a move, before the picture is drawn again


def picture(view: View, chart: Layout) -> str:
    """A PNG of the settings, the chart and its numbers, as a notebook stores it."""
    from rpgrules.views.picture import Picture

    drawn = Picture(chart, view.title, view.settings, view.table(SAVED))
    return base64.b64encode(drawn.png()).decode()


class Saved:
    """The outputs of one explorer. `bundle()` gives its picture and its text."""

    def __init__(self, bundle: Callable[[], dict[str, object]]) -> None:
        self._bundle = bundle
        self._id: str | None = None
        self._timer: threading.Timer | None = None

    def show(self) -> None:
        display(_NOTE, raw=True)
        self._id = display(self._bundle(), raw=True, display_id=self._id or True).display_id

    def follow(self) -> None:
        """Bring the picture up to date, once the controls are at rest and in no move's way."""
        if self._timer:
            self._timer.cancel()
        if self._id:
            self._timer = threading.Timer(_SETTLE, self._update)
            self._timer.daemon = True
            self._timer.start()

    def _update(self) -> None:
        bundle = self._bundle()
        if threading.current_thread() is self._timer:
            update_display(bundle, raw=True, display_id=self._id)
