"""Labelled series of exact points, and the choices in how they are presented."""

import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeAlias

import sympy

from rpgrules.advice import Advice, AdviceCell
from rpgrules.advice.cells import word
from rpgrules.common import checks
from rpgrules.common.exact import Number, canonical, is_formula, is_number
from rpgrules.common.text import distinct_names
from rpgrules.odds.base import Odds
from rpgrules.odds.distribution import Distribution
from rpgrules.odds.faces import Outcome

Value: TypeAlias = Number | AdviceCell | None
"""What is charted at one x: an exact number, a float, words, or nothing."""
SHOWINGS = ("exactly", "at least", "at most")
_LONGEST_CURVE = 200_000  # points
_MOST_FILLED = 200  # whole numbers that a chart lists one by one, to cross a gap in the outcomes


@dataclass(frozen=True)
class Look:
    """How a result is presented. `plot` documents the fields."""

    title: str = ""
    xlabel: str = ""
    ylabel: str = ""
    legend: str = ""
    showing: str = "exactly"
    percent: bool | None = None
    heat: bool = False
    compact: bool = False
    """For a page: a low chart, in which named bars lie down under their figures."""

    def __post_init__(self) -> None:
        checks.settle(self, showing=checks.word("showing", self.showing, SHOWINGS))


@dataclass(frozen=True)
class DataSeries:
    """One distribution, curve or set of bars."""

    label: str
    points: dict[Outcome, Value]
    odds: Odds | None = None
    beyond: dict[str, Number] = field(default_factory=dict)
    """The chance past each edge of an endless distribution."""
    dash: int = 0
    """Which of several overlaid sets of series it is from, counting back from the last."""
    intervals: Mapping[Outcome, tuple[Number, Number]] = field(default_factory=dict)
    """The 95% interval of each point that is an estimate."""

    def interval(self, x: Outcome) -> tuple[float, float] | None:
        """The 95% interval at `x`, if the value there is an estimate and one is known."""
        low, high = map(size, self.intervals.get(x, (None, None)))
        return (low, high) if math.isfinite(low + high) else None

    def cumulated(self, showing: str, xs: list[Outcome]) -> "DataSeries":
        """A distribution's chance of exactly, at least or at most each of `xs`."""
        odds = self.odds
        if odds is None:
            return self
        if not isinstance(odds, Distribution):
            first, last = min(self.points), max(self.points)
            if showing == "exactly":  # what lies past an edge is counted in that edge's own row
                low = first if odds.at_most(first - 1) else -math.inf
                listed = (x for x in xs if is_number(x) and low <= x <= last)
                return replace(self, points={x: self.points.get(x, sympy.S.Zero) for x in listed})
            ask = odds.at_least if showing == "at least" else odds.at_most
            return replace(self, points={x: ask(x) for x in xs if x <= last})
        order = xs[::-1] if showing == "at least" else xs
        chances: list[Number] = [self.points.get(x, sympy.S.Zero) for x in order]
        if showing != "exactly":
            chances = list(itertools.accumulate(chances))
        points = dict(zip(order, chances, strict=True))
        return replace(self, points={x: points[x] for x in xs})


@dataclass(frozen=True)
class Data:
    """The series of one chart, and what came with them."""

    series: list[DataSeries]
    xlabel: str = ""
    ylabel: str = ""
    legend: str = ""
    chances: bool = False
    """Whether the result itself says that its values are chances."""
    in_order: bool = False
    """Whether its x values keep their order, even if they are numbers."""
    left_out: tuple[str, ...] = ()
    """Why each part of the result that is not charted is missing."""

    @cached_property
    def xs(self) -> list[Outcome]:
        xs = list(dict.fromkeys(x for series in self.series for x in series.points))
        return sorted(xs) if self.numeric and not self.in_order else xs

    @cached_property
    def x_names(self) -> dict[Outcome, str]:
        return dict(zip(self.xs, distinct_names(self.xs), strict=True))

    @cached_property
    def ys(self) -> list[Value]:
        return [y for series in self.series for y in series.points.values() if y is not None]

    @cached_property
    def numeric(self) -> bool:
        """Whether the x values lie on a number line."""
        xs = (x for series in self.series for x in series.points)
        return all(is_number(x) and not isinstance(x, bool) and math.isfinite(size(x)) for x in xs)

    @property
    def is_odds(self) -> bool:
        return all(series.odds is not None for series in self.series)

    @property
    def has_tails(self) -> bool:
        """Whether it can be read "at least" and "at most"."""
        return self.is_odds and self.numeric

    @cached_property
    def has_words(self) -> bool:
        """Whether the values are words, such as the advice in a chart of best play."""
        return any(isinstance(y, AdviceCell) for y in self.ys)

    def shown(self, showing: str) -> "Data":
        """The data with its distributions read as `showing` asks."""
        xs = self.xs
        whole = all(isinstance(x, int) for x in xs)
        if showing != "exactly" and whole and xs[-1] - xs[0] < _MOST_FILLED:
            xs = list(range(xs[0], xs[-1] + 1))
        return replace(self, series=[series.cumulated(showing, xs) for series in self.series])


def curve(result: Iterable[object], label: str = "") -> DataSeries:
    """A mapping of x to value, or values that are numbered from 0."""
    pairs = result.items() if hasattr(result, "items") else enumerate(result)
    points = {canonical(x): value(y) for x, y in itertools.islice(pairs, _LONGEST_CURVE + 1)}
    if not points:
        raise ValueError("There is nothing to chart: the result is empty")
    if len(points) > _LONGEST_CURVE:
        raise ValueError(f"A curve holds {_LONGEST_CURVE:,} points at most")
    return DataSeries(label, points)


def value(y: object) -> Value:
    """One value of a series: an exact number, a float, a cell of words or None."""
    if isinstance(y, sympy.Rational | AdviceCell):
        return y
    if isinstance(y, Advice):
        return AdviceCell.of(y)
    if isinstance(y, str | bool):
        return AdviceCell.from_words(word(y)) if y != "" else None
    if y is None or y != y:
        return None
    if isinstance(y, float):
        return y
    if is_formula(y):
        raise TypeError(f"A chart needs numbers, and {y} is a formula: give its symbols values")
    if not is_number(y):
        raise TypeError(
            f"Cannot chart a {type(y).__name__}. Give a distribution, a number, a curve "
            "(a dict of x to number), or a dict of label to one of those"
        )
    return sympy.sympify(canonical(y))


def size(value: Value) -> float:
    """A number as a float, to draw with. What cannot be drawn is not finite."""
    if value is None or isinstance(value, AdviceCell | str):
        return math.nan
    try:
        return float(value.p / value.q if isinstance(value, sympy.Rational) else value)
    except OverflowError:
        return math.inf


def overlay(parts: Mapping[str, Data]) -> Data:
    """Several results in one chart, each under its label.

    A named series that is the same in all of them, such as a baseline, is there once.
    """
    first, *others = parts.values()
    left_out = tuple(dict.fromkeys(why for part in parts.values() for why in part.left_out))
    if all(part.xs == [""] and len(part.series) == 1 for part in parts.values()):
        points = {label: part.series[0].points[""] for label, part in parts.items()}
        return Data([DataSeries("", points)], left_out=left_out)  # single numbers become named bars
    is_grid = first.has_words  # whose rows are found by their place, so all of them stay
    shared = [
        each
        for each in first.series
        if others and each.label and not is_grid and all(each in part.series for part in others)
    ]
    shared = shared if any(len(part.series) > len(shared) for part in parts.values()) else []
    series = [
        replace(
            each,
            label=", ".join(filter(None, (each.label, label))),
            dash=len(others) - n if each.label and others else each.dash,
        )
        for n, (label, part) in enumerate(parts.items())
        for each in part.series
        if each not in shared
    ]
    chances = all(part.chances for part in parts.values())
    return replace(first, series=shared + series, chances=chances, left_out=left_out)
