"""A DataFrame read as `Data`.

A frame is wide, with a series in each column, or long: a row for each point, with its value last.
The package's own frames are long, and say so in their `attrs`.
"""

from dataclasses import replace
from typing import TypedDict

import pandas

from rpgrules.common import slips
from rpgrules.common.exact import Number, canonical, is_number
from rpgrules.odds.distribution import Distribution
from rpgrules.odds.faces import Outcome
from rpgrules.views import plans
from rpgrules.views.data import Data, Series
from rpgrules.views.reading import curve, read, value, words
from rpgrules.views.verdicts import Verdict


class _About(TypedDict, total=False):
    """What one of the package's own frames says of its columns."""

    value: str
    label: str
    """What to call the values, if not by their column's name."""
    outcomes: str
    aside: list[str]
    """Columns that are not charted."""
    edges: list[str]
    """The rows that stand for all that lies past the edge of an endless distribution."""
    ranked: bool


def read_frame(frame: pandas.DataFrame) -> Data:
    frame = plans.unshared(frame)
    if (rows := plans.as_long(frame)) is not None:
        return _doubting(_read_long(rows, {}))
    data = _read_plain(frame)
    return _doubting(data) if plans.is_advice(frame, data.has_words) else data


def read_column(column: pandas.Series) -> Data:
    xlabel, ylabel = (str(name or "") for name in (column.index.name, column.name))
    data = replace(read(plans.unshared(column).to_dict()), xlabel=xlabel, ylabel=ylabel)
    return _doubting(data) if plans.is_advice(column, data.has_words) else data


def _doubting(advice: Data) -> Data:
    """Advice, with a word of warning if any of it has lost its ties."""
    is_traced = all(isinstance(y, Verdict) for y in advice.ys)
    return advice if is_traced else replace(advice, doubts=(plans.UNKNOWN,))


def _read_plain(frame: pandas.DataFrame) -> Data:
    about: _About = frame.attrs.get("rpgrules", {})
    is_ours = about.get("value") in frame.columns and not any(frame.index.names)
    if frame.shape[1] > 1 and (is_ours or _is_long(frame)):
        return _read_long(frame, about if is_ours else {})
    across, between = (str(axis.name or "") for axis in frame.axes)
    return replace(read(frame.to_dict()), xlabel=across, legend=between)


def _is_long(frame: pandas.DataFrame) -> bool:
    """Whether a user's frame has only row numbers for an index, and settings before its value."""

    def is_setting(cell: object) -> bool:
        typed = isinstance(cell, float) and cell == cell and not slips.is_rounded(cell)
        return typed or not is_number(cell) or (cell == cell and type(canonical(cell)) is int)

    if frame.index.name or list(frame.index) != list(range(len(frame))):
        return False
    if not isinstance(frame.index, pandas.RangeIndex):
        return False
    cells = frame.iloc[:, :-1].to_numpy(object).ravel()
    if not all(map(is_setting, cells)):
        return False
    if all(map(is_number, frame.to_numpy(object).ravel())):
        first, last = frame.columns[0], frame.columns[-1]
        slips.warn(
            f"This table is charted as its last column, {last!r}, against its first, {first!r}. "
            f"For a line for each column, give it an index: frame.set_index({first!r}), or "
            'frame.rename_axis("x") to go by the row numbers.'
        )
    return True


def _read_long(frame: pandas.DataFrame, about: _About) -> Data:
    """The first column, or that of the outcomes, goes across. The others name the series."""
    columns = [name for name in frame.columns if name not in about.get("aside", ())]
    if about.get("ranked"):
        frame = frame.sort_values(columns[:-1])
    if has_odds := about.get("outcomes") in columns[:-1] and about["value"] == columns[-1]:
        columns = list(dict.fromkeys([about["outcomes"], *columns]))
    names = {about.get("value"): about.get("label") or about.get("value")}
    across, *between, label = (words(str(names.get(name, name))) for name in columns)
    curves: dict[str, dict[Outcome, Number]] = {}
    for x, *settings, y in frame[columns].itertuples(index=False):
        name = ", ".join(map(str, settings))
        before = curves.setdefault(name, {}).setdefault(x, y)
        if before is y:
            continue
        curves[name][x] = plans.joined(before, y)
        if before != y and (isinstance(y, str) or value(before) != value(y)):
            raise ValueError(
                f"Rows disagree at {across} {x}, {name}".rstrip(", ")
                + ". Keep the column that tells them apart, or pick rows with one value of it"
            )
    if not has_odds:
        return Data(read(curves).series, across, label, ", ".join(between))
    series = [_swept(name, rows, about["edges"]) for name, rows in curves.items()]
    ys: list[Number] = [y for each in series for y in each.points.values() if y is not None]
    chances = all(0 <= y <= 1 for y in ys)
    return Data(series, across, "Chance" if chances else label, ", ".join(between), chances)


def _swept(label: str, rows: dict[Outcome, Number], edges: list[str]) -> Series:
    """A distribution from its rows. Only a whole one can be shown "at least"."""
    beyond = {x: y for x, y in rows.items() if x in edges}
    within = {x: y for x, y in rows.items() if x not in beyond}
    points: dict[Outcome, Number] = curve(within).points
    whole = not beyond and None not in points.values() and sum(points.values()) == 1
    exact = not any(isinstance(y, float) for y in points.values())
    odds = (Distribution(points) if exact else Distribution._of(points.items())) if whole else None
    return Series(label, points, odds, beyond)
