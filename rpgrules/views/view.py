"""One result as it is being read. The screen, the saved picture and every export come from this."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import sympy

from rpgrules.advice import AdviceCell
from rpgrules.common.exact import Number
from rpgrules.common.limits import TooLarge
from rpgrules.common.text import decimal, digits, percent, short, text_table
from rpgrules.odds.base import Odds
from rpgrules.odds.faces import Outcome
from rpgrules.views.data import Data, DataSeries, Look, Value, size

TextRows = list[list[str]]
ValueRows = list[tuple[Outcome, list[Value]]]
"""Each row's name, and its value in each column: None where it has none."""
LIVE, SAVED = 600, 32
"""The most rows shown in a running notebook, and in a saved one."""


def _one_in(chance: Number) -> str:
    return "never" if chance == 0 else f"1 in {decimal(1 / chance, 3)}"


_STYLES: dict[str, Callable[[Number], str]] = {
    "percent": percent,
    "decimal": decimal,
    "exact fraction": short,
    "whole fraction": digits,  # an exact fraction in a file, where it is never shortened
    "1 in N": _one_in,
}


def write(y: Value, style: str) -> str:
    """One value of a table."""
    if y is None or isinstance(y, str):
        return y or ""
    if isinstance(y, AdviceCell):
        return repr(y)
    if isinstance(y, _Root):
        return decimal(y, 3)
    if not math.isfinite(size(y)) and not isinstance(y, sympy.Rational):
        return decimal(y)
    return _STYLES[style](y)


def write_point(series: DataSeries, x: Outcome, style: str) -> str:
    """One value of a series, with its interval if it is an estimate."""
    ends = " to ".join(write(end, style) for end in series.interval(x) or ())
    return write(series.points.get(x), style) + (ends and f" ({ends})")


def _styles(data: Data, look: Look) -> list[str]:
    """A plain number is not guessed to be a chance, but the reader may say that it is."""
    if data.has_words:
        return []
    if data.chances or data.is_odds or look.percent:
        return ["percent", "exact fraction", "1 in N"]
    plain = ["decimal", "exact fraction"]
    return [*plain, "percent"] if look.percent is None else plain


def view_of(
    data: Data, look: Look, style: str = "", settings: str = "", remarks: Sequence[str] = ()
) -> "View":
    """Decide all that `look` leaves open."""
    if look.showing != "exactly" and not data.is_odds:
        raise ValueError(f"Showing {look.showing!r} needs distributions, or a dict of them")
    showing = look.showing if data.has_tails else "exactly"
    styles = _styles(data, look)
    ylabel = look.ylabel or data.ylabel or ("Chance" if styles[:1] == ["percent"] else "Value")
    settled = replace(
        look,
        xlabel=look.xlabel or data.xlabel or ("Outcome" if data.is_odds else ""),
        ylabel=f"{ylabel} of {showing} this" if data.has_tails else ylabel,
        legend=look.legend or data.legend,
        showing=showing,
        heat=look.heat or data.has_words,
    )
    remarks = (*data.left_out, *remarks)
    return View(data.shown(showing), settled, styles, settings, remarks, style)


@dataclass(frozen=True)
class View:
    """Data, with nothing about its presentation left open."""

    data: Data
    look: Look
    styles: list[str]
    """The ways that its values can be written, the usual one first."""
    settings: str
    """The settings that all its series share, in words."""
    remarks: tuple[str, ...]
    """Warnings that came up in working it out."""
    wanted_style: str

    @cached_property
    def style(self) -> str:
        """How its values are written: as the reader wants, if that fits them."""
        if self.wanted_style in self.styles:
            return self.wanted_style
        return self.styles[0] if self.styles else "decimal"

    @cached_property
    def in_percent(self) -> bool:
        """Whether its chart is in percent, which that of chances is in any style."""
        return "percent" in [*self.styles[:1], self.style]

    @property
    def unit(self) -> str:
        return "%" if self.in_percent else ""

    @property
    def title(self) -> str:
        look = self.look
        return look.title or " by ".join(filter(None, (look.ylabel, look.xlabel.lower())))

    def caption(self, y: Value) -> str:
        """A value in as few characters as will do, for a bar or a cell."""
        if y is None or isinstance(y, AdviceCell):
            return str(y or "")
        if self.in_percent and math.isfinite(size(y)):
            return f"{size(y):.0%}" if 0.01 <= abs(size(y)) <= 0.99 else percent(y)
        return decimal(y, 3)

    def tip(self, x: Outcome, series: list[DataSeries]) -> str:
        """What hovering shows: the values at one x."""
        style = "percent" if self.in_percent else "decimal"
        lines = [
            f"{each.label or self.look.ylabel}: {write_point(each, x, style)}"
            for each in series
            if each.points.get(x) is not None
        ]
        return "\n".join([f"{self.look.xlabel} {self.data.x_names[x]}".strip(), *lines]).strip()

    @cached_property
    def readings(self) -> list[str]:
        """How the notation of each roll was read, in words."""
        labels: dict[tuple[str, str], list[str]] = {}
        for each in self.data.series:
            if each.odds is not None and each.odds.reading:
                labels.setdefault((each.odds._label(), each.odds.reading), []).append(each.label)
        return [
            f"{label if label and not others else roll}: {words}"
            for (roll, words), (label, *others) in labels.items()
        ]

    @cached_property
    def notes(self) -> list[str]:
        """What a reader must know that the marks of a chart cannot show."""
        series, notes = self.data.series, [*_advice_notes(self.data.ys), *self.remarks]
        edges = [
            f"{each.label} {edge}: {percent(chance)}".strip()
            for each in series
            for edge, chance in each.beyond.items()
        ]
        if edges:
            notes.append(f"Off the chart, {'; '.join(edges)}")
        if any(math.isinf(size(y)) for y in self.data.ys):
            notes.append("Values that are endless, or too large to draw, are only in the table.")
        if any(each.intervals for each in series):
            notes.append("These are estimates. Each thin line or bracket is a 95% interval.")
        if any(each.odds is not None and each.odds._rounded() for each in series):
            notes.append("The chances are floats, not exact.")
        return notes

    @cached_property
    def values(self) -> tuple[list[str], ValueRows]:
        """The table's heading and its exact cells. A grid's lie as its chart does."""
        data, look = self.data, self.look
        unnamed = look.showing if data.has_tails and not look.compact else look.ylabel
        names = [each.label or unnamed for each in data.series]
        rows = [(x, [each.points.get(x) for each in data.series]) for x in data.xs]
        for edge in dict.fromkeys(edge for each in data.series for edge in each.beyond):
            rows.append((edge, [each.beyond.get(edge) for each in data.series]))
        if not look.heat:
            return [look.xlabel, *names], rows
        corner = " / ".join(filter(None, (look.legend, look.xlabel)))
        grid = [(each.label, [ys[i] for _, ys in rows]) for i, each in enumerate(data.series)]
        return [corner, *(data.x_names.get(x, str(x)) for x, _ in rows)], grid

    @cached_property
    def summary(self) -> ValueRows:
        """Mean, median and spread (the standard deviation) of each distribution of numbers."""
        if self.look.heat or not self.data.has_tails:
            return []
        all_odds = [each.odds for each in self.data.series if each.odds is not None]
        return [
            ("mean", [odds.mean() for odds in all_odds]),
            ("median", list(map(_median, all_odds))),
            ("spread", [_spread(odds.variance()) for odds in all_odds]),
        ]

    def table(self, most: int | None = None, whole: bool = False, summary: bool = True) -> TextRows:
        """The table as text. Past `most` rows, the middle ones are left out and counted.

        A long fraction is shortened, unless it is wanted `whole`.
        """
        heading, rows = self.values
        if most and len(rows) > most + 1:
            half = most // 2
            blanks: list[Value] = [None] * len(heading[1:])
            gap = f"({len(rows) - 2 * half:,} more)", blanks
            rows = [*rows[:half], gap, *rows[-half:]]
        is_exact = self.style == "exact fraction"
        style = "whole fraction" if is_exact and whole else self.style
        table = [heading]
        for name, ys in self.summary if summary else ():
            table.append([name, *(write(y, style if is_exact else "decimal") for y in ys)])
        for x, ys in rows:
            if self.look.heat or x not in self.data.x_names:
                table.append([x, *(write(y, style) for y in ys)])
            else:
                cells = (write_point(each, x, style) for each in self.data.series)
                table.append([self.data.x_names[x], *cells])
        return table

    @property
    def quantity(self) -> str:
        """What the numbers are, where the table's heading does not say."""
        named = self.look.heat or any(each.label for each in self.data.series)
        return self.look.ylabel if named and self.look.ylabel != "Value" else ""

    @property
    def preamble(self) -> list[str]:
        """What a reader needs before the table."""
        return [line for line in [self.settings, *self.readings, self.quantity] if line]

    def text(self, summary: bool = True) -> str:
        """The settings and the numbers, for readers with no picture and for nbval."""
        table = text_table(self.table(SAVED, summary=summary))
        return "\n".join([*self.preamble, table, *self.remarks])


def _advice_notes(values: list[Value]) -> list[str]:
    """How to read the cells of a chart of advice."""
    cells = [cell for cell in values if isinstance(cell, AdviceCell)]
    aims = {cell.aim for cell in cells if cell.gains}
    notes = []
    if any(cell.is_tie for cell in cells):
        notes.append("In a tie, the options named are equally good: take any of them.")
    if any(cell.chances for cell in cells):
        notes.append("In a mix, pick at random, and take each option as often as it says.")
    if aims:
        aim = (len(aims) == 1 and aims.pop()) or "what the plan plays for"
        notes.append(f"A gain is the lead over the next best option, in {aim}.")
    return notes


class _Root(float):
    """A square root: seldom a fraction, so it is rounded in every style."""


def _spread(variance: Number) -> Number:
    return variance if variance is sympy.oo else _Root(size(variance) ** 0.5)


def _median(odds: Odds) -> Value:
    try:
        return sympy.sympify(odds.quantile(0.5))
    except TooLarge:
        return "too far off"
