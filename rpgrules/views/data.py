"""Whatever a function returns, read as labelled series of exact points."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas
import sympy

from rpgrules.odds import checks
from rpgrules.odds.base import Odds
from rpgrules.odds.distribution import Distribution
from rpgrules.odds.exact import Number, canonical, is_formula, is_number

SHOWINGS = ("exactly", "at least", "at most")
_MOST_POINTS = 20_000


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

    def __post_init__(self) -> None:
        checks.settle(self, showing=checks.word("showing", self.showing, SHOWINGS))


@dataclass(frozen=True)
class Series:
    """One distribution, curve or set of bars."""

    label: str
    points: dict[Any, Any]
    odds: Odds | None = None
    beyond: dict[str, Number] = field(default_factory=dict)
    """The chance past each edge of an endless distribution."""
    kin: tuple[int, int] | None = None
    """Where sets of series are overlaid: its place in its set, and how many sets follow."""

    def cumulated(self, showing: str, xs: list[Any]) -> "Series":
        """A distribution's chance of exactly, at least or at most each of `xs`."""
        odds = self.odds
        if odds is None:
            return self
        if not isinstance(odds, Distribution):
            ask = dict(zip(SHOWINGS, (odds.chance, odds.at_least, odds.at_most), strict=True))
            xs = [x for x in xs if x in self.points]
            return replace(self, points={x: ask[showing](x) for x in xs})
        points, running = {}, sympy.S.Zero
        for x in reversed(xs) if showing == "at least" else xs:
            chance = self.points.get(x, sympy.S.Zero)
            points[x] = running = chance if showing == "exactly" else running + chance
        return replace(self, points={x: points[x] for x in xs})


@dataclass(frozen=True)
class Data:
    """The series of one chart, and the names that came with them."""

    series: list[Series]
    xlabel: str = ""
    ylabel: str = ""
    legend: str = ""

    @property
    def xs(self) -> list[Any]:
        xs = list(dict.fromkeys(x for series in self.series for x in series.points))
        return sorted(xs) if self.numeric else xs

    @property
    def ys(self) -> list[Any]:
        return [y for series in self.series for y in series.points.values() if y is not None]

    @property
    def numeric(self) -> bool:
        """Whether the x values lie on a number line."""
        xs = (x for series in self.series for x in series.points)
        return all(is_number(x) and not isinstance(x, bool) for x in xs)

    @property
    def is_odds(self) -> bool:
        return all(series.odds is not None for series in self.series)

    @property
    def has_words(self) -> bool:
        """Whether the values are words, such as the advice in a chart of best play."""
        return any(isinstance(y, str) for y in self.ys)

    def shown(self, showing: str) -> "Data":
        """The data with its distributions read as `showing` asks."""
        if showing != "exactly" and not self.is_odds:
            raise ValueError(f"Showing {showing!r} needs distributions, or a dict of them")
        xs, showing = self.xs, showing if self.numeric else "exactly"
        return replace(self, series=[series.cumulated(showing, xs) for series in self.series])


def words(name: str) -> str:
    """A Python name as a label."""
    text = name.replace("_", " ").strip()
    return text[:1].upper() + text[1:]


def read(result: Any) -> Data:
    """The data in a distribution, number, curve or DataFrame, or in a labelled set of them."""
    if result is None:
        raise TypeError("There is nothing to chart. Does the function end with a return?")
    if isinstance(result, str):
        raise TypeError(f"Cannot chart the text {result!r}. If it is a roll, give dice({result!r})")
    if isinstance(result, list | tuple) and all(isinstance(each, Odds) for each in result):
        result = {f"{n}: {each._label()}": each for n, each in enumerate(result, 1)}
    if isinstance(result, pandas.DataFrame):
        return _read_frame(result)
    if isinstance(result, pandas.Series):
        names = (str(name or "") for name in (result.index.name, result.name))
        return Data(read(result.to_dict()).series, *names)
    if isinstance(result, Mapping) and not isinstance(result, Odds):
        if any(map(_is_series, result.values())):
            for label in (label for label, part in result.items() if not _is_series(part)):
                raise TypeError(f"{label!r} is a single value among curves: make them all alike")
            return overlay({str(label): read(part) for label, part in result.items()})
    elif not _is_series(result):
        result = {"": result}
    return Data([_series(result)])


def overlay(parts: Mapping[str, Data]) -> Data:
    """Several results in one chart, each under its label."""
    if all(part.xs == [""] for part in parts.values()):  # single numbers become named bars
        return Data([Series("", {k: part.series[0].points[""] for k, part in parts.items()})])
    series = [
        replace(
            each,
            label=", ".join(filter(None, (each.label, label))),
            kin=(i, len(parts) - 1 - n) if len(parts) > 1 and each.label else each.kin,
        )
        for n, (label, part) in enumerate(parts.items())
        for i, each in enumerate(part.series)
    ]
    return replace(next(iter(parts.values())), series=series)


def _is_series(result: Any) -> bool:
    return isinstance(result, Iterable | Odds) and not isinstance(result, str)


def _series(result: Any) -> Series:
    if isinstance(result, Distribution) and len(result) > _MOST_POINTS:
        raise ValueError(f"A chart holds {_MOST_POINTS:,} outcomes at most: group them with map")
    if isinstance(result, Odds):
        listed, beyond = result._listing()
        return Series("", {x: _value(y) for x, y in listed.items()}, result, beyond)
    pairs = result.items() if hasattr(result, "items") else enumerate(result)
    points = {canonical(x): _value(y) for x, y in pairs}
    if not points:
        raise ValueError("There is nothing to chart: the result is empty")
    return Series("", points)


def _value(y: Any) -> Any:
    if y is None or y != y:
        return None
    if isinstance(y, bool):
        return "yes" if y else "no"
    if isinstance(y, float | str):
        return y
    if is_formula(y):
        raise TypeError(f"A chart needs numbers, and {y} is a formula: give its symbols values")
    if not is_number(y):
        raise TypeError(
            f"Cannot chart a {type(y).__name__}. Give a distribution, a number, a curve "
            "(a dict of x to number), or a dict of label to one of those"
        )
    return sympy.sympify(canonical(y))


def _read_frame(frame: pandas.DataFrame) -> Data:
    """A table with an index of its own is x by series. In any other, the last column is the
    value, "outcome" or else the first is x, and the others name the series."""
    if frame.index.name or not isinstance(frame.index, pandas.RangeIndex) or frame.shape[1] < 2:
        names = str(frame.index.name or ""), "", str(frame.columns.name or "")
        return Data(read(frame.to_dict()).series, *names)
    if list(frame.columns[-2:]) == ["value", "miss"]:  # from tune
        frame = frame.iloc[:, :-1].sort_values(list(frame.columns[:-2]))
    if has_odds := "outcome" in frame.columns[:-1]:
        frame = frame[list(dict.fromkeys(["outcome", *frame.columns]))]
    across, *between, value = (words(str(frame.attrs.get(name, name))) for name in frame.columns)
    curves: dict[str, dict[Any, Any]] = {}
    for x, *settings, y in frame.itertuples(index=False):
        label = ", ".join(map(str, settings))
        if _value(curves.setdefault(label, {}).setdefault(x, y)) != _value(y):
            raise ValueError(
                f"Rows disagree at {across} {x}, {label}".rstrip(", ")
                + ". Keep the column that tells them apart, or pick rows with one value of it"
            )
    series = [_swept(*each) for each in curves.items()] if has_odds else read(curves).series
    return Data(series, across, "Chance" if has_odds else value, ", ".join(between))


def _swept(label: str, rows: dict[Any, Any]) -> Series:
    """A distribution from its rows in a sweep. Only a whole one can be shown "at least"."""
    beyond = {x: y for x, y in rows.items() if re.fullmatch(r"(over|under) -?\d+", str(x))}
    points = _series({x: y for x, y in rows.items() if x not in beyond}).points
    whole = not beyond and None not in points.values() and sum(points.values()) == 1
    return Series(label, points, Distribution(points) if whole else None, beyond)
