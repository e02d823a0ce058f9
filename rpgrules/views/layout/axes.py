"""A chart's axes: their ticks, and the spans that stay put while a reader moves a control."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from rpgrules.common.text import natural
from rpgrules.views.layout.lettering import text_width

RIGHT = 14
"""The margin that the last label of the x axis can reach into."""


class Axis(NamedTuple):
    """From `low`, at the left or the bottom, to `high`. A number line has a `unit`: "" or "%"."""

    label: str
    low: float
    high: float
    ticks: dict[float, str]
    unit: str | None = None


def margin(y: Axis) -> float:
    """The width of the labels beside a y axis."""
    return 10 + max([RIGHT, *map(text_width, y.ticks.values())])


def write_tick(at: float, unit: str) -> str:
    at = at * 100 if unit == "%" else at
    return (f"{at:,.10g}" if 1e4 <= abs(at) < 1e7 else f"{at + 0:.6g}") + unit


def number_line(
    label: str, low: float, high: float, most: int, unit: str, whole: bool = False
) -> Axis:
    """An axis with ticks at round numbers, `most` of them or fewer, and maybe only `whole` ones."""
    rough = max((high - low) / max(most - 1, 1), 1 if whole else 1e-300)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * times for times in (1, 2, 5, 10) if power * times >= rough * 0.999)
    places = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return Axis(label, low, high, {n * step: write_tick(n * step, unit) for n in places}, unit)


def across(
    label: str, low: float, high: float, width: float, unit: str = "", whole: bool = False
) -> Axis:
    """A number line along the bottom, with as many ticks as there is room for."""
    for most in range(14, 1, -1):
        axis = number_line(label, low, high, most, unit, whole)
        places = [((at - low) / (high - low) * width, text) for at, text in axis.ticks.items()]
        apart = all(
            b - a > (text_width(first) + text_width(second)) / 2 + 10
            for (a, first), (b, second) in itertools.pairwise(places)
        )
        if apart:
            break
    inside = {
        at: text
        for (at, text), (x, _) in zip(axis.ticks.items(), places, strict=True)
        if text_width(text) / 2 <= min(x + 10, width - x) + RIGHT
    }
    return axis._replace(ticks=inside)


@dataclass
class Scale:
    """What stays put from one chart of an explorer to the next: its axes, and each word's colour.

    `room` is the share that is left spare on an axis, so that small moves stay within it.
    """

    room: float = 0.0
    _spans: dict[str, tuple[float, float]] = field(default_factory=dict)
    _words: dict[str, int] = field(default_factory=dict)

    @classmethod
    def roomy(cls) -> "Scale":
        """The scale of a chart that has controls."""
        return cls(room=0.2)

    def hold(
        self, axis: str, needed: tuple[float, float], roomy: tuple[float, float]
    ) -> tuple[float, float]:
        """The span of an axis: as it was, or else widened, while what is `needed` fills half."""
        low, high = needed
        was_low, was_high = self._spans.get(axis, roomy)
        wider = was_low if low >= was_low else roomy[0], was_high if high <= was_high else roomy[1]
        self._spans[axis] = wider if 2 * (high - low) >= wider[1] - wider[0] else roomy
        return self._spans[axis]

    def values(self, axis: str, ys: Iterable[float], chances: bool) -> tuple[float, float]:
        """The span of an axis of values, which always holds 0."""
        ys = [0.0, *ys]
        low, high = min(ys), max(ys) if any(ys) else 1.0
        top = high * (1 + self.room)
        top = 1.0 if chances and top > 0.75 and high <= 1 else top
        return self.hold(axis, (low, high), (low * (1 + self.room), top))

    def numbered(self, words: Iterable[str]) -> dict[str, int]:
        """These words, each with the number that it was first given."""
        ordered = sorted(words, key=natural)
        return {word: self._words.setdefault(word, len(self._words)) for word in ordered}
