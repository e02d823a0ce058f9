"""A DataFrame of exact numbers that a person can read."""

from typing import Any

import pandas
import sympy

from rpgrules.common.text import decimal

_READABLE = 10_000  # the largest denominator worth showing


def _readable(cell: Any) -> Any:
    if isinstance(cell, dict):
        return ", ".join(f"{x}: {decimal(y)}" for x, y in cell.items())
    if not isinstance(cell, sympy.Rational) or cell.q == 1:
        return cell
    return f"{decimal(cell)} ({cell})" if cell.q <= _READABLE else f"~{decimal(cell)}"


class Results(pandas.DataFrame):
    """Its cells are exact. Only its display rounds them, where pandas would cut off their ends."""

    @property
    def _constructor(self) -> Any:
        return Results

    def _shown(self) -> Any:
        return pandas.DataFrame(self).map(_readable)

    def __repr__(self) -> str:
        return repr(self._shown())

    def _repr_html_(self) -> Any:
        with pandas.option_context("display.html.use_mathjax", False):  # "$5 & $6" stays text
            return self._shown()._repr_html_()
