"""The explorer: controls, a chart and its numbers, for any function."""

import base64
import contextlib
import functools
import textwrap
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from html import escape
from importlib import resources
from typing import Any

import ipywidgets

from rpgrules.odds.text import html_table, text_table
from rpgrules.views import exports, tables
from rpgrules.views.charts import draw
from rpgrules.views.controls import Panel, Positions
from rpgrules.views.data import SHOWINGS, Data, Look, overlay, read, words
from rpgrules.views.picture import Picture
from rpgrules.views.scale import Scale
from rpgrules.views.source import as_code
from rpgrules.views.still import still

_CSS = resources.files(__package__).joinpath("explorer.css").read_text(encoding="utf-8")
# JupyterLab would take an arrow key pressed on a selector or table, and move to another cell.
_KEEP_ARROWS = (
    "this.closest('.rpg-explorer').onkeydown = e => {"
    " if (e.key.startsWith('Arrow')) e.stopPropagation() }"
)
_STYLE = f'<style onload="{_KEEP_ARROWS}">{_CSS}</style>'
_SCOUTING_SECONDS = 0.4
_MOST_PINS = 5


def explore(
    function: Callable[..., Any],
    /,
    *,
    title: str = "",
    xlabel: str = "",
    ylabel: str = "",
    legend: str = "",
    showing: str = "exactly",
    percent: bool | None = None,
    heat: bool = False,
    initial: Mapping[str, Any] | None = None,
    labels: Mapping[str, str] | None = None,
    **controls: Any,
) -> "Explorer":
    """Put controls on a function's arguments, and chart what it returns as `plot` would.

    A range gives a slider, a list or dict a selector, a bool a checkbox, text a text box, and a
    dataclass one control per field. Any other value is passed as it is. `initial` says where
    controls start and `labels` what they are called, each by argument name.
    """
    name = getattr(function, "__name__", "")
    title = title or (words(name) if name.isidentifier() else "")
    look = Look(title, xlabel, ylabel, legend, showing, percent, heat)
    return Explorer(function, Panel(function, controls, initial or {}, labels or {}), look)


def _button(text: str, tooltip: str, action: Callable[[], None]) -> Any:
    button = ipywidgets.Button(description=text, tooltip=tooltip)
    button.on_click(lambda _: action())
    return button


class Explorer(ipywidgets.VBox):
    """What `explore` returns. `controls` maps each setting's name to its widget."""

    def __init__(self, function: Callable[..., Any], panel: Panel, look: Look) -> None:
        self._function, self._panel, self._look = function, panel, look
        self._answer = functools.lru_cache(maxsize=256)(self._ask)
        self._lock = threading.RLock()  # callbacks may arrive on another thread
        self._picture, self._scale = Picture(), Scale()
        self._axes = self._picture.new_axes()
        self._view: tuple[Data, Look] | None = None
        self._pins: list[Positions] = []
        self._resetting = False
        self.controls = {key: control.widget for key, control in panel.controls.items()}
        self.error: BaseException | None = None
        """What the function raised at the current settings, if anything."""

        self._showing = ipywidgets.Dropdown(
            options=SHOWINGS, value=look.showing, tooltip="Chance of"
        )
        self._format = ipywidgets.Dropdown(options=list(tables.FORMATS), tooltip="Show numbers as")
        self._pin = _button("Pin", "Keep this result, to compare the next ones with", self._add_pin)
        self._unpin = _button("Unpin", "Drop the pinned results", self._drop_pins)
        self._export = ipywidgets.ToggleButton(description="Export", tooltip="Downloads and code")
        self._reset = _button("Reset", "Back to the start", self._start_over)
        self._status, self._files = ipywidgets.HTML(), ipywidgets.HTML()
        self._image = ipywidgets.Image(format="png").add_class("rpg-chart")
        self._numbers = ipywidgets.HTML().add_class("rpg-numbers")
        tools = [self._showing, self._format, self._pin, self._unpin, self._export, self._reset]
        super().__init__(
            [
                ipywidgets.HTML(_STYLE, layout={"display": "none"}),
                panel.widget(),
                ipywidgets.Box([*tools, self._status]).add_class("rpg-row").add_class("rpg-tools"),
                self._files,
                ipywidgets.Box([self._image, self._numbers]).add_class("rpg-row"),
            ]
        )
        self.add_class("rpg-explorer")
        self._scout()
        self._refresh()
        if self._view and not self._view[1].percent:
            self._format.options = [("decimal", "percent"), ("exact fraction", "exact fraction")]
        for widget in [*self.controls.values(), self._showing, self._format, self._export]:
            widget.observe(self._refresh, "value")

    def _ask(self, positions: Positions) -> Data:
        return read(self._function(**self._panel.arguments(positions)))

    def _scout(self) -> None:
        """Size the axes for the controls' extremes, as far as a moment allows."""
        deadline = time.monotonic() + _SCOUTING_SECONDS
        for positions in [self._panel.positions(), *self._panel.corners()]:
            began = time.monotonic()
            with contextlib.suppress(Exception):  # shown if the user goes to that setting
                self._scale.cover(self._answer(positions))
            if 3 * time.monotonic() - 2 * began > deadline:
                break

    def _add_pin(self) -> None:
        self._pins = list(dict.fromkeys([*self._pins, self._panel.positions()]))[-_MOST_PINS:]
        self._refresh()

    def _drop_pins(self) -> None:
        self._pins = []
        self._refresh()

    def _start_over(self) -> None:
        with self._lock:
            self._resetting = True
            for control in self._panel.controls.values():
                control.widget.value = control.start
            self._showing.value, self._format.index, self._export.value = (
                self._look.showing,
                0,
                False,
            )
            self._resetting = False
            self._drop_pins()

    def _refresh(self, _: object = None) -> None:
        with self._lock:
            if self._resetting:
                return
            self._status.value = '<div class="rpg-busy" role="status">Working…</div>'
            try:
                self._show(self._panel.compare([*self._pins, self._panel.positions()]))
            except (Exception, KeyboardInterrupt) as error:
                self.error, self._view, self._files.value = error, None, ""
                self._numbers.value = (
                    '<div class="rpg-error tex2jax_ignore mathjax_ignore" role="alert">'
                    f"{escape(self._problem())}</div>"
                )
                if isinstance(error, KeyboardInterrupt):
                    raise
            finally:
                self._pin.disabled = self._view is None
                for part, on in [
                    (self._image, self._view),
                    (self._unpin, self._pins),
                    (self._files, self._files.value),
                ]:
                    part.layout.display = None if on else "none"
                self._status.value = ""

    def _problem(self) -> str:
        notes = "".join(f" {note}" for note in getattr(self.error, "__notes__", ()))
        return f"No answer at these settings. {type(self.error).__name__}: {self.error}{notes}"

    def _show(self, settings: dict[str, Positions]) -> None:
        data = overlay({label: self._answer(positions) for label, positions in settings.items()})
        self._scale.cover(data)
        showing = self._showing.value if data.is_odds else self._look.showing
        look = self._scale.settle(replace(self._look, showing=showing), data)
        data = data.shown(showing)
        self.error, self._view = None, (data, look)
        draw(self._axes, data, look, self._scale)
        self._image.value = self._picture.png()
        has_glance = data.is_odds and data.numeric
        self._showing.layout.display = None if has_glance else "none"
        self._format.layout.display = "none" if data.has_words else None
        self._numbers.value = (
            f'<div class="{"rpg-glance" * (has_glance and not look.heat)}" tabindex="0">'
            f"{html_table(self._rows(tables.LIVE))}</div>"
        )
        files = ""
        if self._export.value:
            calls = {label: self._panel.arguments(each) for label, each in settings.items()}
            code = as_code(self._function, calls, replace(self._look, showing=look.showing))
            files = exports.pane(data, look, self._format.value, self._picture, code)
        self._files.value = files

    def _rows(self, most: int | None) -> tables.Rows:
        assert self._view is not None
        data, look = self._view
        heading, *rows = tables.table(data, look, self._format.value, most)
        return [heading, *tables.glance(data, look, self._format.value), *rows]

    def __repr__(self) -> str:
        body = text_table(self._rows(tables.SAVED)) if self._view else self._problem()
        settings = self._panel.describe(self._panel.positions())
        return "\n".join(filter(None, (self._look.title, settings, body)))

    _ipython_display_ = None  # ipywidgets 7 would show the widget alone

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        """The live widget, with a picture and the numbers for readers who have no kernel."""
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        bundle = {"application/vnd.jupyter.widget-view+json": view, "text/plain": repr(self)}
        if self._view:
            settings = textwrap.wrap(self._panel.describe(self._panel.positions()), 90)
            picture = still(*self._view, settings, self._rows(tables.SAVED))
            bundle["image/png"] = base64.b64encode(picture).decode()
        return bundle
