"""A function's view at any state of its controls."""

import functools
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace

from rpgrules.views import markup
from rpgrules.views.data import Data, Look, overlay
from rpgrules.views.document import Document
from rpgrules.views.explorer.controls import Panel, Positions
from rpgrules.views.explorer.problems import without_code
from rpgrules.views.explorer.state import Json, ReaderState
from rpgrules.views.layout import Scale, arrange
from rpgrules.views.results import read
from rpgrules.views.view import View, view_of

_LONGEST_LABEL = 24  # letters of a text box that a pin's label may quote


@dataclass(frozen=True)
class Page:
    """A document that the function returned, such as a playtest's verdict."""

    document: Document
    title: str
    settings: str
    remarks: list[str]

    def text(self) -> str:
        return "\n".join(filter(None, (self.settings, *self.remarks, self.document.as_text())))


@dataclass(frozen=True)
class _Result:
    content: Data | Document
    warnings: list[str]


def as_html(view: View | Page, width: int, scale: Scale) -> str:
    """A chart beside its numbers, or a page under its settings."""
    if isinstance(view, View):
        return markup.answer(view, arrange(view, width, scale))
    above = [markup.element("div", "title", view.title)]
    above += [markup.element("div", "settings", text) for text in (view.settings, *view.remarks)]
    return f'<div class="rpg-document">{"".join(above)}{view.document.as_html()}</div>'


def offers(view: View | Page) -> Json:
    """Which of the reader's tools apply to a view."""
    if isinstance(view, Page):
        return {"isChart": False, "hasTails": False, "styles": []}
    return {"isChart": True, "hasTails": view.data.has_tails, "styles": view.styles}


class Answers:
    """Calls the function, and keeps its results."""

    def __init__(self, function: Callable[..., object], panel: Panel, look: Look) -> None:
        self.function, self.panel, self.look = function, panel, look
        self.at = functools.lru_cache(maxsize=256)(self._call)

    def _call(self, positions: Positions) -> _Result:
        with warnings.catch_warnings(record=True) as caught:  # or the reader would never see them
            warnings.simplefilter("always", UserWarning)
            result = self.function(**self.panel.arguments(positions))
            content = result if isinstance(result, Document) else read(result, self.look.heat)
        return _Result(content, [str(x.message) for x in caught if x.category is UserWarning])

    def can_pin(self, positions: Positions) -> bool:
        """Whether these settings give a chart, with nothing in it refused."""
        try:
            content = self.at(positions).content
        except Exception:
            return False
        return isinstance(content, Data) and not content.left_out

    def view(self, state: ReaderState, plain: bool) -> View | Page:
        """The result beside those that are pinned. Raises what the function raises."""
        now = self.at(state.positions).content
        shared, settings, notes = self.compared(state)
        results = {label: self.at(each) for label, each in settings.items()}
        remarks = [text for result in results.values() for text in result.warnings]
        remarks = [without_code(text, self.panel) if plain else text for text in remarks]
        remarks = [*filter(None, dict.fromkeys(remarks)), *notes]
        if isinstance(now, Document):
            return Page(now, self.look.title, shared, remarks)
        data = overlay({k: r.content for k, r in results.items() if isinstance(r.content, Data)})
        if plain:
            data = replace(data, left_out=tuple(without_code(x, self.panel) for x in data.left_out))
        look = replace(self.look, showing=state.showing) if data.is_odds else self.look
        return view_of(data, look, state.style, shared, remarks)

    def compared(self, state: ReaderState) -> tuple[str, dict[str, Positions], list[str]]:
        """What the pins and the controls share, each under what sets it apart, and any notes.

        A pin that has lost its answer, as it may when the function is edited, is left out.
        """
        is_chart = isinstance(self.at(state.positions).content, Data)
        names, notes = {}, []
        for number, pin in enumerate(state.pins if is_chart else (), 1):
            if self.can_pin(pin):
                names[pin] = f"pin {number}"
            else:
                notes.append(f"Pin {number} has no answer, so it is left out.")
        names.setdefault(state.positions, "now")
        shared = set(state.positions).intersection(*names)
        boxes = {k for each in names for k, at in set(each) - shared if self._is_wordy(each, k)}
        apart: dict[str, Positions] = {}
        for each, name in names.items():
            label = self.panel.describe(p for p in each if p not in shared and p[0] not in boxes)
            if boxes or label in apart:
                label = f"{name}; {label}" if label else name
            if boxes:
                typed = self.panel.describe(p for p in each if p[0] in boxes)
                notes.append(f"{typed} ({name})")
            apart[label] = each
        return self.panel.describe(p for p in state.positions if p in shared), apart, notes

    def _is_wordy(self, positions: Positions, key: str) -> bool:
        """Whether this is a text box that is too long for a label, or names the series anyway."""
        text, data = dict(positions)[key], self.at(positions).content
        if not isinstance(text, str) or not isinstance(data, Data):
            return False
        return len(text) > _LONGEST_LABEL or any(s.label and s.label in text for s in data.series)
