"""Whatever a function returns, read as `Data`."""

import operator
import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace

import sympy

from rpgrules.advice import AdviceGrid
from rpgrules.common.exact import is_number
from rpgrules.common.limits import TooLarge
from rpgrules.common.text import as_label, distinct_names
from rpgrules.odds.base import Odds
from rpgrules.odds.distribution import Distribution, adopted
from rpgrules.odds.pools import Pool
from rpgrules.views.data import Data, DataSeries, curve, overlay, value
from rpgrules.views.dataframes import read_column, read_frame

_MOST_POINTS = 20_000


class _TooManyPoints(ValueError):
    """Its message is for any reader, and its note for whoever wrote the function."""

    def __init__(self, count: int, what: str) -> None:
        super().__init__(f"There are {count:,} {what}, and a chart holds {_MOST_POINTS:,} at most.")
        self.add_note("Group them first, as in odds.map(lambda x: x // 100).")


def read(result: object, heat: bool = False) -> Data:
    """The data in a distribution, number, curve or DataFrame, or in a labelled set of them.

    For a `heat` map, a distribution of pairs is spread over rows and columns.
    """
    result = adopted(result)
    if result is None:
        raise TypeError("There is nothing to chart. Does the function end with a return?")
    if isinstance(result, str):
        raise TypeError(f"Cannot chart the text {result!r}. If it is a roll, give dice({result!r})")
    if isinstance(result, Pool):
        raise TypeError("A pool is no result yet: ask for its highest(), sum() or count(faces)")
    pandas = sys.modules.get("pandas")  # a result can only be its own if it has been imported
    if pandas and isinstance(result, pandas.DataFrame):
        return read_frame(result)
    if pandas and isinstance(result, pandas.Series):
        return read_column(result)
    if isinstance(result, AdviceGrid):
        return _read_advice(result)
    if isinstance(result, list | tuple) and result:
        rolls = list(map(adopted, result))
        if all(isinstance(roll, Odds) for roll in rolls):
            result = {f"{n}: {roll._label()}": roll for n, roll in enumerate(rolls, 1)}
    if isinstance(result, Odds):
        if heat and isinstance(result, Distribution) and all(map(_is_pair, result)):
            return _read_pairs(result)
        return Data([_listed(result)], chances=True)
    if isinstance(result, Mapping):
        return _read_labelled(result, heat)
    return Data([curve(result if isinstance(result, Iterable) else {"": result})])


def _read_labelled(result: Mapping[object, object], heat: bool) -> Data:
    """A curve, or several results. One that is an error, or too large, does not stop the others."""
    errors = {x: part for x, part in result.items() if isinstance(part, Exception)}
    good = {x: part for x, part in result.items() if x not in errors}
    is_curve = not any(map(_is_series, good.values()))
    parts = {}
    for label, part in () if is_curve else zip(distinct_names(good), good.values(), strict=True):
        if not _is_series(part):
            raise TypeError(f"{label!r} is a single value among curves: make them all alike")
        try:
            parts[label] = read(part, heat)
        except (TooLarge, _TooManyPoints) as error:
            errors[label] = error
    causes = [str(y) if str(x) in str(y) else f"{x}: {y}" for x, y in errors.items()]
    if errors and not (good if is_curve else parts):
        first, *others = errors.values()
        raise ValueError("\n".join(causes)) if others else first
    data = Data([curve(good)]) if is_curve else overlay(parts)
    return replace(data, left_out=(*data.left_out, *causes))


def _is_series(result: object) -> bool:
    return isinstance(result, Iterable | Odds | AdviceGrid) and not isinstance(result, str)


def _is_pair(outcome: object) -> bool:
    return isinstance(outcome, tuple) and len(outcome) == 2


def _listed(odds: Odds) -> DataSeries:
    if isinstance(odds, Distribution) and len(odds) > _MOST_POINTS:
        raise _TooManyPoints(len(odds), "outcomes")
    listed, beyond = odds._listing()
    return DataSeries("", {x: value(y) for x, y in listed.items()}, odds, beyond)


def _read_pairs(odds: Distribution) -> Data:
    """The first of a pair goes across, and the second down."""
    chances = _listed(odds).points
    across, down = (list(odds.map(operator.itemgetter(i))) for i in (0, 1))
    if len(across) * len(down) > _MOST_POINTS:
        raise _TooManyPoints(len(across) * len(down), "cells")
    rows = [
        DataSeries(name, {x: chances.get((x, y), sympy.S.Zero) for x in across})
        for y, name in zip(down, distinct_names(down), strict=True)
    ]
    xlabel, legend = map(as_label, getattr(next(iter(odds)), "_fields", ("first", "second")))
    return Data(rows, xlabel, "Chance", legend, chances=True)


def _read_advice(grid: AdviceGrid) -> Data:
    rows = list(map(curve, grid.rows.values(), distinct_names(grid.rows)))
    xs = list(rows[0].points)
    in_order = all(map(is_number, xs)) and xs != sorted(xs)
    return Data(rows, as_label(grid.across), "Best choice", as_label(grid.down), in_order=in_order)
