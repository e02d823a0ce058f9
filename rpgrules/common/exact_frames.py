"""The package's own DataFrames: exact, easy to read, and able to say how they are charted.

This loads pandas, so it is imported only when a frame is asked for.
"""

from collections.abc import Iterable
from typing import Any

import pandas
import sympy

from rpgrules.common.text import decimal

_READABLE = 10_000  # the largest denominator worth showing


def exact_frame(
    data: Any, *, value: str, aside: Iterable[str] = (), **about: Any
) -> pandas.DataFrame:
    """A frame that charts as its `value` column against its first, and not as a series a column.

    The columns `aside` are not charted, and any others name the series. `views.dataframes`
    lists what else may be said `about` it.
    """
    frame = ExactFrame(data)
    frame.attrs["rpgrules"] = {"value": value, "aside": [*aside], "made": [*frame], **about}
    return frame


def _readable(cell: Any) -> Any:
    if isinstance(cell, dict):
        return ", ".join(f"{x}: {decimal(y)}" for x, y in cell.items())
    if not isinstance(cell, sympy.Rational) or cell.q == 1:
        return cell
    is_short = cell.q <= _READABLE and abs(cell.p) <= _READABLE**3
    return f"{decimal(cell)} ({cell})" if is_short else f"~{decimal(cell)}"


class ExactFrame(pandas.DataFrame):
    """Its cells are exact. Only its display rounds them, where pandas would cut off their ends."""

    @property
    def _constructor(self) -> Any:
        return ExactFrame

    def _shown(self) -> Any:
        return pandas.DataFrame(self).map(_readable)

    def to_string(self, *args: Any, **keywords: Any) -> Any:  # repr calls this too
        return self._shown().to_string(*args, **keywords)

    def _repr_html_(self) -> Any:
        with pandas.option_context("display.html.use_mathjax", False):  # "$5 & $6" stays text
            return self._shown()._repr_html_()
