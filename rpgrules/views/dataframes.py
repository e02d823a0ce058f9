"""A DataFrame read as `Data`.

A user's frame has a series in each column. The package's own frames have a row for each point, and
say so in their `attrs`.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypedDict

from rpgrules.advice.cells import AdviceCell, word
from rpgrules.common.exact import Number, canonical, is_number
from rpgrules.common.text import as_label, brief, distinct_names
from rpgrules.odds.distribution import Distribution
from rpgrules.odds.faces import Outcome
from rpgrules.views.data import Data, DataSeries, Value, curve, value

if TYPE_CHECKING:
    import pandas


class _About(TypedDict, total=False):
    """What one of the package's own frames says of its columns."""

    value: str
    label: str
    """What to call the values, if not by their column's name."""
    words: bool
    """Whether the values are choices, even if they look like numbers."""
    outcomes: str
    aside: list[str]
    """Columns that are not charted."""
    made: list[str]
    """The columns that it was made with."""
    edges: list[str]
    """The rows that stand for all that lies past the edge of an endless distribution."""
    ranked: bool
    notes: list[str]
    """Columns of remarks, which are never charted."""
    interval: list[str]
    """The columns with the low and the high end of an estimate's 95% interval."""


def read_frame(frame: pandas.DataFrame) -> Data:
    if frame.empty:
        raise ValueError("There is nothing to chart: the table is empty")
    about: _About = frame.attrs.get("rpgrules", {})
    columns = _own_columns(frame, about)
    if about.get("words") and about["value"] in columns and frame[about["value"]].isna().any():
        raise ValueError(
            "A row of the table has lost its best choice, as when map has no word for a tie. "
            "To reword options, chart plan.grid(across, down, names=...)"
        )
    frame = _with_blanks(frame.drop(columns=about.get("notes", []), errors="ignore"))
    return _read_rows(frame, columns, about) if len(columns) > 1 else _read_columns(frame)


def read_column(column: pandas.Series) -> Data:
    _refuse_repeats(column.index, "rows")
    xlabel, ylabel = (str(name or "") for name in (column.index.name, column.name))
    return Data([curve(_with_blanks(column))], xlabel, ylabel)


def _with_blanks(table: Any) -> Any:
    """The table with None for each of pandas' ways to say that a value is missing."""
    return table.astype(object).where(table.notna(), None)


def _read_columns(frame: pandas.DataFrame) -> Data:
    """A series for each column. A first column of names, before numbers, names the rows."""
    first, others = frame.iloc[:, 0], frame.iloc[:, 1:].to_numpy(object).ravel()
    has_names = all(isinstance(x, str) for x in first) and not any(frame.index.names)
    if has_names and len(others) and all(x is None or is_number(x) for x in others):
        frame = frame.set_index(frame.columns[0])
    _refuse_repeats(frame.index, "rows")
    _refuse_repeats(frame.columns, "columns")
    across, between = (str(axis.name or "") for axis in frame.axes)
    columns = (cells for _, cells in frame.items())
    return Data(list(map(curve, columns, distinct_names(frame.columns))), across, "", between)


def _refuse_repeats(labels: pandas.Index, kind: str) -> None:
    if labels.has_duplicates:
        repeated = brief(labels[labels.duplicated()].tolist()[0])
        raise ValueError(f"Several {kind} are called {repeated}: give each a name of its own")


def _own_columns(frame: pandas.DataFrame, about: _About) -> list[str]:
    """The columns to chart, with the value last, of what is left of one of our own frames."""
    made, aside = about.get("made", [about.get("value")]), about.get("aside", [])
    columns = [name for name in frame.columns if name not in aside]
    is_reshaped = any(frame.index.names) or any(frame.columns.names)
    if is_reshaped or not any(name in made for name in columns):
        return []
    if columns[-1] not in made:  # a column that the user has added or renamed
        return columns
    if about["value"] in columns:
        return [*(name for name in columns if name != about["value"]), about["value"]]
    return list(dict.fromkeys([*columns, frame.columns[-1]]))


def _read_rows(frame: pandas.DataFrame, columns: list[str], about: _About) -> Data:
    """The first column, or that of the outcomes, goes across. The others name the series."""
    if about.get("ranked"):
        frame = frame.sort_values(columns[:-1])
    is_value = about["value"] == columns[-1]
    has_odds = is_value and about.get("outcomes") in columns[:-1]
    if has_odds:
        columns = list(dict.fromkeys([about["outcomes"], *columns]))
    names = {about["value"]: about.get("label") or about["value"]}
    across, *between, label = (as_label(str(names.get(name, name))) for name in columns)
    curves: dict[str, dict[Outcome, Value]] = {}
    intervals: dict[str, dict[Outcome, tuple[Number, Number]]] = {}
    ends = [end for end in about.get("interval", ()) if is_value and end in frame.columns]
    rows = zip(frame[columns].itertuples(index=False), frame[ends].to_numpy(), strict=True)
    for (x, *settings, cell), interval in rows:
        name = ", ".join(map(str, settings))
        points = curves.setdefault(name, {})
        y = value(word(cell) if is_value and about.get("words") else cell)
        points[x] = _agreed(points[x], y, f"{across} {x}, {name}") if x in points else y
        if len(interval) == 2:
            intervals.setdefault(name, {})[canonical(x)] = interval[0], interval[1]
    if not has_odds:
        series = [
            replace(curve(points, name), intervals=intervals.get(name, {}))
            for name, points in curves.items()
        ]
        return Data(series, across, label, ", ".join(between))
    series = [_swept(name, points, about["edges"]) for name, points in curves.items()]
    ys: list[Number] = [y for each in series for y in each.points.values() if y is not None]
    chances = all(0 <= y <= 1 for y in ys)
    return Data(series, across, "Chance" if chances else label, ", ".join(between), chances)


def _agreed(one: Any, other: Any, place: str) -> Value:
    """The value of two rows that fall on one point."""
    if one == other:
        return one
    are_words = isinstance(one, AdviceCell) and isinstance(other, AdviceCell)
    shared = AdviceCell.shared([one, other]) if are_words else None
    if shared is None:
        raise ValueError(
            f"Rows disagree at {place.rstrip(', ')}. "
            "Keep the column that tells them apart, or pick rows with one value of it"
        )
    return shared


def _swept(label: str, rows: dict[Outcome, Number], edges: list[str]) -> DataSeries:
    """A distribution from its rows. Only a whole one can be shown "at least"."""
    beyond = {x: y for x, y in rows.items() if x in edges}
    within = {x: y for x, y in rows.items() if x not in beyond}
    points: dict[Outcome, Number] = curve(within).points
    whole = not beyond and None not in points.values() and sum(points.values()) == 1
    exact = not any(isinstance(y, float) for y in points.values())
    odds = (Distribution(points) if exact else Distribution._of(points.items())) if whole else None
    return DataSeries(label, points, odds, beyond)
