"""A function's view at any state of its controls."""

import functools
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace

from rpgrules.views import markup
from rpgrules.views.data import Data, Look, overlay
from rpgrules.views.document import Document
from rpgrules.views.explorer.controls import Panel, Position, Positions
from rpgrules.views.explorer.problems import without_code
from rpgrules.views.explorer.state import Json, ReaderState
from rpgrules.views.layout import Scale, arrange
from rpgrules.views.result_to_data import read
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

    def _call(self, /, **positions: Position) -> tuple[Data | Document, list[str]]:
        """The result, and the warnings that came with it, which the reader would never see."""
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            result = self.function(**self.panel.arguments(positions))
            content = result if isinstance(result, Document) else read(result, self.look.heat)
        return content, [str(each.message) for each in caught if each.category is UserWarning]

    def can_pin(self, positions: Positions) -> bool:
        """Whether these settings give a chart, with nothing in it refused."""
        try:
            content, _ = self.at(**positions)
        except Exception:
            return False
        return isinstance(content, Data) and not content.left_out

    def view(self, state: ReaderState, plain: bool) -> View | Page:
        """The result beside those that are pinned. Raises what the function raises."""
        now, _ = self.at(**state.values)
        shared, settings, notes = self.compared(state)
        results = {label: self.at(**each) for label, each in settings.items()}
        remarks = [text for _, warned in results.values() for text in warned]
        remarks = [without_code(text, self.panel) if plain else text for text in remarks]
        remarks = [*filter(None, dict.fromkeys(remarks)), *notes]
        if isinstance(now, Document):
            return Page(now, self.look.title, shared, remarks)
        data = overlay({label: x for label, (x, _) in results.items() if isinstance(x, Data)})
        if plain:
            data = replace(data, left_out=tuple(without_code(x, self.panel) for x in data.left_out))
        look = replace(self.look, showing=state.showing) if data.is_odds else self.look
        return view_of(data, look, state.style, shared, remarks)

    def compared(self, state: ReaderState) -> tuple[str, dict[str, Positions], list[str]]:
        """What the pins and the controls share, each under what sets it apart, and any notes.

        A pin that has lost its answer, as it may when the function is edited, is left out.
        """
        now, _ = self.at(**state.values)
        named, notes = {}, []
        for number, pin in enumerate(state.pins if isinstance(now, Data) else (), 1):
            if self.can_pin(pin):
                named[f"pin {number}"] = pin
            else:
                notes.append(f"Pin {number} has no answer, so it is left out.")
        if state.values not in named.values():
            named["now"] = state.values
        differ = {key for each in named.values() for key in each if each[key] != state.values[key]}
        wordy = {key for each in named.values() for key in differ if self._is_wordy(each, key)}
        apart: dict[str, Positions] = {}
        for name, each in named.items():
            label = self.panel.describe(each, differ - wordy)
            if wordy or label in apart:
                label = f"{name}; {label}" if label else name
            if wordy:
                notes.append(f"{self.panel.describe(each, wordy)} ({name})")
            apart[label] = each
        return self.panel.describe(state.values, state.values.keys() - differ), apart, notes

    def _is_wordy(self, positions: Positions, key: str) -> bool:
        """Whether this is a text box that is too long for a label, or names the series anyway."""
        data, _ = self.at(**positions)
        if self.panel.controls[key].kind != "text" or not isinstance(data, Data):
            return False
        text = str(positions[key])
        return len(text) > _LONGEST_LABEL or any(s.label and s.label in text for s in data.series)
