"""The numbers of a chart, as rows of text."""

from collections.abc import Callable
from typing import Any

import sympy

from rpgrules.odds.text import decimal, digits, percent, short
from rpgrules.views.data import Data, Look

Rows = list[list[str]]
LIVE, SAVED = 600, 32
"""The most rows shown in a running notebook, and in a saved one."""


def _one_in(chance: Any) -> str:
    return "never" if chance == 0 else f"1 in {decimal(1 / chance, 3)}"


FORMATS: dict[str, tuple[Callable[[Any], str], Callable[[Any], str]]] = {
    # How each format writes a chance, and any other number.
    "percent": (percent, decimal),
    "exact fraction": (short, short),
    "1 in N": (_one_in, decimal),
}


def values(data: Data, look: Look) -> tuple[list[str], list[tuple[Any, list[Any]]]]:
    """The heading, then each x with its value in every series (None where it has none)."""
    heading = [look.xlabel, *(series.label or look.ylabel for series in data.series)]
    if data.is_odds and data.numeric and not data.series[0].label:
        heading[1] = look.showing
    if data.is_odds and isinstance(data.ys[0], float):
        heading[0] += " (floats, not exact)"
    rows = [(x, [series.points.get(x) for series in data.series]) for x in data.xs]
    for edge in dict.fromkeys(edge for series in data.series for edge in series.beyond):
        rows.append((edge, [series.beyond.get(edge) for series in data.series]))
    if look.heat:  # turned to lie as its chart does
        corner = " / ".join(filter(None, (look.legend, heading[0])))
        grid = [(each.label, [ys[i] for _, ys in rows]) for i, each in enumerate(data.series)]
        return [corner, *(str(x) for x, _ in rows)], grid
    return heading, rows


def table(data: Data, look: Look, style: str, most: int | None = None, whole: bool = False) -> Rows:
    """The table beside a chart. Past `most` rows, the middle ones are left out and counted.

    A long fraction is shortened, unless it is wanted `whole`.
    """
    write = FORMATS[style][0 if look.percent else 1]
    write = digits if whole and write is short else write
    heading, rows = values(data, look)
    if most and len(rows) > most + 1:
        half = most // 2
        rows[half:-half] = [(f"({len(rows) - 2 * half:,} more)", [None] * len(heading[1:]))]

    def cell(y: Any) -> str:
        return y or "" if y is None or isinstance(y, str) else write(y)

    return [heading, *([str(x), *map(cell, ys)] for x, ys in rows)]


def glance(data: Data, look: Look, style: str) -> Rows:
    """Mean, median and spread (the standard deviation) of each distribution of numbers."""
    all_odds = [series.odds for series in data.series if series.odds is not None]
    if look.heat or not (data.is_odds and data.numeric):
        return []
    return [
        ["mean", *(FORMATS[style][1](odds.mean()) for odds in all_odds)],
        ["median", *(decimal(sympy.sympify(odds.quantile(0.5))) for odds in all_odds)],
        ["spread", *(_spread(odds.variance()) for odds in all_odds)],
    ]


def _spread(variance: Any) -> str:
    return decimal(variance) if variance is sympy.oo else "±" + decimal(float(variance) ** 0.5, 3)
