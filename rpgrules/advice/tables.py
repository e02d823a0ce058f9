"""Advice as a DataFrame, with a row for each decision."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from rpgrules.advice.cells import AdviceCell
from rpgrules.advice.decisions import Advice, AdviceRow
from rpgrules.common.text import brief

if TYPE_CHECKING:
    import pandas

_BEST, _TIED, _MARGIN = "best choice", "tied", "margin"


def table(rows: Iterable[AdviceRow], values: bool = False) -> pandas.DataFrame:
    """A column for each fact, then "best choice".

    The best choice is the option itself, or words for a tie or a mix of options. `values` adds a
    column for each option, "margin" and "tied".
    """
    import pandas

    from rpgrules.common.exact_frames import exact_frame

    rows = list(rows)
    advice = [row.advice for row in rows]
    ours = {_BEST, _TIED, _MARGIN} if values else {_BEST}
    names = dict.fromkeys(name for row in rows for name in row.facts) or ["state", "decision"]
    columns: dict[str, list[object]] = {
        f"{name} (seen)" if name in ours else name: [row.facts.get(name, "") for row in rows]
        for name in names
    }
    columns[_BEST] = list(map(_best_choice, advice))
    aside = _values(advice, {*columns, *ours}) if values else {}
    frame = exact_frame(columns | aside, value=_BEST, aside=aside, words=True)
    if values:
        return frame
    plain = pandas.DataFrame(frame)  # it has no long fractions to shorten
    plain.attrs = frame.attrs
    return plain


def _best_choice(advice: Advice) -> object:
    if len(advice.best) > 1 or advice.chances:
        return str(AdviceCell.of(advice))
    return advice.best[0]


def _values(advice: list[Advice], taken: set[str]) -> dict[str, list[object]]:
    """A column for each option, blank where it is not on offer, the margin, and whether it ties."""
    columns: dict[str, list[object]] = {}
    for option in dict.fromkeys(option for each in advice for option in each.values):
        name = option if isinstance(option, str) else brief(option, str)
        while name in taken or name in columns:
            name += " (value)"
        columns[name] = [each.values.get(option, "") for each in advice]
    columns[_MARGIN] = [each.margin for each in advice]
    columns[_TIED] = [len(each.best) > 1 and not each.chances for each in advice]
    return columns
