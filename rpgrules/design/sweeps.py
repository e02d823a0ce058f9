"""A function over a grid of settings: all its values, or those nearest to a target."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import pandas
import sympy

from rpgrules.common.exact import Number, canonical, exact, is_number
from rpgrules.common.exact_frames import exact_frame
from rpgrules.design.settings_grid import results
from rpgrules.odds.base import Odds
from rpgrules.odds.distribution import Endless, adopted

_UNSET: Any = object()


def _curve(result: Any) -> dict[Any, Any] | None:
    if isinstance(result, Odds):
        return result._rows()
    if isinstance(result, Mapping | pandas.Series):
        return {canonical(x): y for x, y in result.items()}
    return dict(enumerate(result)) if isinstance(result, list | tuple) else None


def _frame(
    rows: list[tuple[dict[str, Any], dict[str, Any]]], about: dict[str, Any]
) -> pandas.DataFrame:
    """Settings, then results. `about` tells `plot` what the results' columns are."""

    def column(name: str) -> str:
        """A result's column steps aside for a setting of the same name."""
        return f"{name} (result)" if rows and name in rows[0][0] else name

    records = [setting | {column(k): y for k, y in found.items()} for setting, found in rows]
    about = {"value": "value", "outcomes": "outcome", "aside": []} | about
    about |= {key: column(about[key]) for key in ("value", "outcomes")}
    about["aside"] = list(map(column, about["aside"]))
    return exact_frame(records, **about)


def _rows(result: Any, about: dict[str, Any], depth: int = 1) -> list[dict[str, Any]]:
    """A result as rows with one value in each cell. What charts must know is added to `about`."""
    result = adopted(result)
    if isinstance(result, pandas.DataFrame):
        return _rows_of_frame(result, about)
    curve = _curve(result)
    if curve is None:
        return [{"value": result}]
    if isinstance(result, Endless):
        about["edges"] |= set(result._listing()[1])
    name = "outcome" if isinstance(result, Odds) else "part" if depth == 1 else f"part {depth}"
    return [{name: x} | row for x, y in curve.items() for row in _rows(y, about, depth + 1)]


def _rows_of_frame(frame: pandas.DataFrame, about: dict[str, Any]) -> list[dict[str, Any]]:
    """Its own rows. Unless it is one of ours, and says otherwise, its first column is charted."""
    rows: list[Any] = frame.to_dict("records")
    own = frame.attrs.get("rpgrules", {})
    if own.get("value") in frame.columns and not any(frame.index.names):
        about["edges"] |= set(own.get("edges", ()))
        about |= {"label": ""} | {k: x for k, x in own.items() if k not in ("made", "edges")}
        return rows
    first, *others = frame.columns
    about |= {"value": first, "aside": others, "label": ""}
    if [first, *others[:2]] == ["estimate", "low", "high"]:  # from simulate
        about |= {"interval": others[:2], "aside": [*others, "note"]}  # only some have notes
    return [{"part": part} | row for part, row in zip(frame.index, rows, strict=True)]


def sweep(function: Callable[..., Any], /, **grid: Any) -> pandas.DataFrame:
    """Call a function at every combination of settings, and return a DataFrame of its results.

    An argument varies if it is given a range, a list, or a dict of label to value. So does a field
    of a dataclass argument, given by its own name. Each that varies has a column, and then comes
    the exact `value`. A distribution takes a row for each `outcome`, a curve or a dict one for each
    `part`, and a table, such as that of `simulate`, keeps its own rows and columns.

    Raises TypeError if the settings do not fit the function, and TooLarge if there are too many.
    An error in the function gets a note of the setting.

    >>> sweep(lambda a, b: a * b, a=[1, 2], b=10)
       a  value
    0  1     10
    1  2     20
    """
    name = getattr(function, "__name__", "")
    about: dict[str, Any] = {"edges": set(), "label": name if name.isidentifier() else ""}
    found = results(function, grid, lambda result: _rows(result, about))
    rows = [(setting, row) for setting, each in found for row in each]
    return _frame(rows, about | {"edges": sorted(about["edges"])})


def tune(function: Callable[..., Any], goal: Any = _UNSET, /, **grid: Any) -> pandas.DataFrame:
    """Every setting of the grid, nearest to `target` first, with its `value` and its `miss`.

    The grid is as for `sweep`. The target is a number or a curve, whose miss is the mean gap at
    the target's points. Give it second, with no name, if the function has a `target` of its own.

    Raises TypeError if there is no target, or the function's result is not of the target's kind.

    >>> tune(lambda die: sympy.Rational(die + 1, 2), target=4.4, die=[6, 8])
       die      value        miss
    0    8  4.5 (9/2)  0.1 (1/10)
    1    6  3.5 (7/2)  0.9 (9/10)
    """
    target = grid.pop("target", _UNSET) if goal is _UNSET else goal
    wanted = _curve(target)
    if not (is_number(target) or wanted):
        raise TypeError(
            "tune needs a target: a number, or a curve as a dict of x to number. If your function "
            "has its own target, give the goal second: tune(function, 0.5, target=range(1, 21))"
        )

    def measure(result: Any) -> dict[str, Any]:
        if wanted is None:
            return {"value": result, "miss": _gap(result, target)}
        curve = (
            {x: result.chance(x) for x in wanted} if isinstance(result, Odds) else _curve(result)
        )
        if curve is None or not curve.keys() >= wanted.keys():
            raise TypeError(f"The target is a curve, so the function must give one at {[*wanted]}")
        miss = sum(_gap(curve[x], y) for x, y in wanted.items()) / len(wanted)
        return {"value": {x: curve[x] for x in wanted}, "miss": miss}

    rows = sorted(results(function, grid, measure), key=lambda row: row[1]["miss"])
    return _frame(rows, {"aside": ["miss"], "ranked": True})


def _gap(value: Any, target: Any) -> Number:
    if not is_number(value):
        raise TypeError(
            f"tune compares numbers, and the function gave a {type(value).__name__}. "
            "Return one number, such as a distribution's mean()"
        )
    if abs(value) == math.inf:
        return sympy.oo
    gap = abs(exact(value) - exact(target, "target"))
    return float(gap) if isinstance(value, float) else gap
