"""A chart worked out for one width: all that a renderer draws, in the units of its axes."""

import colorsys
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from rpgrules.views.layout.axes import RIGHT, Axis, margin
from rpgrules.views.layout.lettering import LINE

WIDTH = 560
"""The width that a chart is laid out for, where the screen is not narrower."""

# The first seven are Okabe and Ito's, which stay distinct with every common colour blindness.
_COLOURS = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#C9BC1F"),
    *("#888888", "#8E5BD0", "#A0622D", "#E0337A", "#7FB83A"),
)
_DASHES = (), (7, 4), (2, 3), (9, 3, 2, 3), (13, 4), (5, 2, 1, 2, 1, 2)


class Pen(NamedTuple):
    """How a series is drawn. A bar has neither a dash nor a marker."""

    colour: str
    dash: int | None = None
    marker: int | None = None

    @property
    def dashes(self) -> tuple[int, ...]:
        """The pixels that a line draws and skips in turn. A solid one has none."""
        return _DASHES[(self.dash or 0) % len(_DASHES)]


class Box(NamedTuple):
    """A bar, a cell of a grid, or with no colour, just a place to hover over."""

    x: float
    y: float
    width: float
    height: float
    colour: str
    tip: str


class Polyline(NamedTuple):
    """A y that is not finite leaves a gap. `steps` is "pre" or "post" for a staircase."""

    xs: list[float]
    ys: list[float]
    pen: Pen
    steps: str = ""


class Whisker(NamedTuple):
    """A thin line that spans the interval of an estimate."""

    xs: tuple[float, float]
    ys: tuple[float, float]


class Label(NamedTuple):
    """Text whose `place` is "on", "above" or "after" its point. No colour means the theme's."""

    x: float
    y: float
    text: str
    place: str = "on"
    colour: str = ""


@dataclass
class Layout:
    """`width` is that of the whole chart, and `height` that of the area inside its axes."""

    width: int
    height: int
    x: Axis
    y: Axis
    bars: list[Box] = field(default_factory=list)
    cells: list[Box] = field(default_factory=list)
    gauges: list[Box] = field(default_factory=list)
    """Bars inside the cells of advice."""
    whiskers: list[Whisker] = field(default_factory=list)
    spots: list[Box] = field(default_factory=list)
    lines: list[Polyline] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    legend: str = ""
    keys: list[tuple[str, Pen]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @cached_property
    def left(self) -> float:
        return margin(self.y)

    @property
    def room(self) -> float:
        """The width of the area inside its axes."""
        return self.width - self.left - RIGHT

    @property
    def bottom(self) -> int:
        """The height of the labels under the x axis."""
        return 6 + LINE * max((text.count("\n") + 1 for text in self.x.ticks.values()), default=0)


def nth_colour(number: int) -> str:
    """A colour for each number, none of them twice."""
    if number < len(_COLOURS):
        return _COLOURS[number]
    parts = colorsys.hls_to_rgb(number * 0.382 % 1, (0.38, 0.62, 0.5)[number % 3], 0.6)
    return "#" + "".join(f"{round(255 * part):02X}" for part in parts)
