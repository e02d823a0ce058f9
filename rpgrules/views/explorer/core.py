"""An explorer with no widgets or threads. A host carries its messages to and from `explorer.js`.

The script sends a request, and gets signs of progress and then one reply, all with the same `id`.

request    state      what the reader has set, as a dict of the fields of `ReaderState`
           width      of the chart, in pixels
           want       "pin", "unpin", "reset", or a file: "csv", "md", "svg", "png" or "html"
           fixed      the controls that a web page leaves where they are
           code       whether to send the code for this view
           released   what version 0.1 stored for the page, to use in place of `state`
progress   progress   [what is being done, how much is done, of how much]; [] is a sign of life
reply      state, html, offers (the tools that apply), code, file (its name and text), and a
           notice or a problem for the line of status
"""

import contextlib
import copy
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, replace
from pathlib import Path

from rpgrules.common.progress import reporting
from rpgrules.common.text import markdown
from rpgrules.views.explorer import exports, offline
from rpgrules.views.explorer.answers import Answers, Page, as_html, offers
from rpgrules.views.explorer.as_code import as_code
from rpgrules.views.explorer.controls import Positions
from rpgrules.views.explorer.migration import migrate
from rpgrules.views.explorer.problems import alert, explain
from rpgrules.views.explorer.state import MOST_PINS, Json, ReaderState, form, read_state
from rpgrules.views.layout import WIDTH, Layout, Scale, arrange
from rpgrules.views.view import View

_FILES = ("csv", "md", "svg", "png", "html")
_NARROWEST = 200
_REPORT_EVERY = 0.2  # seconds


class Explorer:
    """What `explore` returns. `controls` maps each setting's name to a `Control`."""

    def __init__(self, answers: Answers, plain: bool = False) -> None:
        self._answers, self._panel = answers, answers.panel
        self.controls, self.title = answers.panel.controls, answers.look.title
        self.plain = plain
        """Whether its reader sees no code, and so is told nothing about Python."""
        self.view: View | Page | None = None
        """What is shown, if there is an answer."""
        self.error: BaseException | None = None
        """What the function raised at the current settings, if anything."""
        self._start = ReaderState(self._panel.positions(), showing=answers.look.showing)
        self._state = self._start
        self._scale, self._width, self._html = Scale.roomy(), WIDTH, ""
        self._previewing: Positions | None = None
        """The settings that `previews` is working out."""
        for control in self.controls.values():
            control.on_move = self._follow_controls
        self._follow_controls()

    def save(self, path: str | os.PathLike[str], fixed: Iterable[str] = ()) -> None:
        """Write one web page whose controls work with no Python and no network.

        Every answer is worked out now. The controls named in `fixed` stay where they are.
        Raises TooLarge if the others have too many settings, and ValueError if none has an answer.
        """
        if Path(path).suffix.lower() not in (".html", ".htm"):
            raise ValueError(f"save writes a web page, so its name must end in .html, not {path!r}")
        keys = [self._panel.key(name) for name in ([fixed] if isinstance(fixed, str) else fixed)]
        page = offline.build(self._answers, self._state, keys, self.plain)
        Path(path).expanduser().write_text(page, encoding="utf-8")

    def __repr__(self) -> str:
        body = [self._panel.describe(self._state.values), self._problem()]
        return "\n".join(filter(None, [self.title, *([self.view.text()] if self.view else body)]))

    def opening(self) -> Json:
        """All that the script needs to draw the explorer as it now stands."""
        return form(self._panel, self._start) | {"plain": self.plain, "reply": self._reply()}

    def answer(self, request: Json, progress: Callable[[Json], object] | None = None) -> Json:
        """The reply to a request. To stop the work, raise KeyboardInterrupt from `progress`."""

        def report(*news: object) -> None:
            if progress:
                progress({"id": request.get("id"), "progress": list(news)})

        try:
            with reporting(report, _REPORT_EVERY):
                more = self._obey(request)
        except KeyboardInterrupt:
            more = {"problem": "The work was interrupted."}
        except Exception as error:
            more = {"problem": str(error)}
        return self._reply() | {"id": request.get("id")} | more

    def previews(self, near: str | None) -> Iterator[Json]:
        """Work out the settings a notch away, one at each step.

        Those of the control `near` give a message, so that the script can show them at once.
        """
        state, width, scale = self._state, self._width, copy.deepcopy(self._scale)
        for positions in self._panel.neighbours(state.values, near):
            self._previewing, message = positions, {}
            with contextlib.suppress(Exception):  # shown if the reader goes there
                self._answers.at(**positions)
                if near in positions and positions[near] != state.values[near]:
                    moved = replace(state, values=positions)
                    view = self._answers.view(moved, self.plain)
                    html = as_html(view, width, copy.deepcopy(scale))
                    message = {"preview": {"state": asdict(moved), "width": width, "html": html}}
            yield message

    def forget(self) -> None:
        """Drop the answers that were kept, since the function may now give others."""
        self._answers.at.cache_clear()

    def _follow_controls(self) -> None:
        """Catch up with a program that has moved a control."""
        self._show(replace(self._state, values=self._panel.positions()))
        if isinstance(self.error, KeyboardInterrupt):
            raise self.error

    def _show(self, state: ReaderState) -> None:
        self._state = state
        for key, position in state.values.items():
            self.controls[key].position = position
        try:
            view = self._answers.view(state, self.plain)
            self._html = as_html(view, self._width, self._scale)
            self.view, self.error = view, None
        except (Exception, KeyboardInterrupt) as error:
            self.view, self.error = None, error

    def _problem(self) -> str:
        return explain(self.error, self._panel, self.plain) if self.error else ""

    def _reply(self) -> Json:
        reply = {"state": asdict(self._state)}
        if self.view is None:
            return reply | {"html": alert(self._problem())}
        return reply | {"html": self._html, "offers": offers(self.view)}

    def _obey(self, request: Json) -> Json:
        """Take up a request's state and do what it wants. Returns what that adds to the reply."""
        want, written = request.get("want"), request.get("state")
        written = migrate(request.get("released", ()), self.title, self._panel) or written
        state, notice = read_state(written, self._panel, self._start)
        self._width = min(max(int(request.get("width", WIDTH)), _NARROWEST), WIDTH)
        if want in ("reset", "unpin"):
            state = replace(state, pins=[])
        if want == "reset":
            self._scale = Scale.roomy()
        self._show(state)
        more: Json = {"notice": self._pin() if want == "pin" else notice}
        if want in _FILES:
            more["file"] = self._file(want, request.get("fixed", ()))
        if request.get("code") and self.view and not self.plain:
            more["code"] = self._code(self.view)
        return more

    def _pin(self) -> str:
        now = self._state.values
        if self.view is None:
            raise ValueError("There is no result to pin.")
        if not self._answers.can_pin(now):
            raise ValueError("Only a chart with nothing missing from it can be pinned.")
        pins = list(filter(self._answers.can_pin, self._state.pins))
        if now in pins:
            return "This result is pinned. Move a control to compare with it."
        if len(pins) >= MOST_PINS:
            raise ValueError(
                f"{MOST_PINS} pins is the most that a chart holds. Unpin to start again."
            )
        self._show(replace(self._state, pins=[*pins, now]))
        return "Pinned. Move a control to compare with it."

    def _chart(self, view: View) -> Layout:
        """The layout on screen, with the same axes, at a picture's width."""
        return arrange(view, WIDTH, copy.deepcopy(self._scale))

    def _file(self, kind: str, fixed: Iterable[str]) -> Json:
        """A download. For a PNG its text is the SVG, which the script draws."""
        view = self.view
        if view is None or (isinstance(view, Page) and kind not in ("md", "html")):
            raise ValueError("There is nothing to download at these settings.")
        if kind == "html":
            text = offline.build(self._answers, self._state, [*fixed], self.plain, ticked=True)
        elif isinstance(view, Page):
            text = f"{view.document.as_markdown().rstrip()}\n\n{markdown(view.settings)}\n"
        elif kind in ("svg", "png"):
            text = exports.as_svg(view, self._chart(view))
        else:
            text = exports.as_csv(view) if kind == "csv" else exports.as_markdown(view)
        showing = self._state.showing if offers(view)["hasTails"] else ""
        name = exports.file_name(f"{view.title} {showing} {view.settings}", text, kind)
        return {"name": name, "text": text}

    def _code(self, view: View | Page) -> str:
        _, settings, _ = self._answers.compared(self._state)
        calls = {label: self._panel.arguments(each) for label, each in settings.items()}
        title = f"{view.title} ({view.settings})" if view.settings else view.title
        look = replace(self._answers.look, title=title)
        if isinstance(view, View):
            as_percent = view.style == "percent" and not view.data.chances
            look = replace(look, showing=view.look.showing, percent=as_percent or look.percent)
        return as_code(self._answers.function, calls, look)
