"""The questions that every distribution answers, with or without a last outcome."""

from __future__ import annotations

import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, NoReturn

from flint import fmpq

from rpgrules.common import checks
from rpgrules.common.exact import Number, canonical, is_formula, is_number
from rpgrules.common.text import brief, decimal, html_table, percent, short, text_table
from rpgrules.odds.faces import Icons, Outcome, Test
from rpgrules.odds.series import Series

if TYPE_CHECKING:
    import pandas

_ROWS_SHOWN = 60  # as many as pandas prints before it leaves out the middle
_LABEL_WIDTH = 40  # letters, which fit a selector or a legend on a phone


class Listing(NamedTuple):
    """The rows of a table or chart."""

    listed: dict[Outcome, Number]
    beyond: dict[str, Number]
    """The chance past each edge of an endless distribution, by its label."""


class Handful(ABC):
    """Dice or cards that are rolled together, and show the sorted tuple of their faces."""

    @abstractmethod
    def map(self, f: Callable[[tuple[Outcome, ...]], Outcome]) -> Odds: ...


class Odds(ABC):
    """What `Distribution` and the endless distributions have in common."""

    _notation = ""
    """What `dice` or `d` made it from, if one of them did."""
    _tabletop: str | None = None
    _reading = ""

    @property
    def reading(self) -> str:
        """How `dice` read its notation, in words; "" for odds that were made some other way."""
        return self._reading

    @abstractmethod
    def then(self, f: Callable[[Outcome], Outcome]) -> Odds:
        """As `map`, but dice that `f` returns are rolled.

        >>> from rpgrules import d
        >>> d(20).then(lambda attack: d(8) if attack >= 11 else 0).mean()
        9/4
        """

    @abstractmethod
    def reroll(self, faces: object, times: int | None = 1) -> Odds:
        """The roll, made again on these faces so many `times`, or with None until it is another.

        `faces` is one face, a list or a test. Raises ValueError for a misspelt face, such as "1".

        >>> from rpgrules import d
        >>> d(6).reroll([1, 2]).mean()
        25/6
        """

    @abstractmethod
    def explode(self, faces: object = None, times: int | None = None) -> Odds:
        """The total, rolling again on these faces, or else on the top one.

        It explodes so many `times` at most, or with None, without end. `faces` is as for `reroll`.

        >>> from rpgrules import d
        >>> d(6).explode().at_least(8)
        5/36
        """

    def chance(self, outcome: Outcome) -> Number:
        """The chance of exactly this outcome, which is 0 if it cannot happen.

        Raises ValueError if it is missing only because of how it is written: "Won" for "won".

        >>> from rpgrules import dice
        >>> dice("2d6").chance(7), dice("2d6").chance(13)
        (1/6, 0)
        """
        if isinstance(outcome, list | set):
            raise TypeError(
                f"chance takes one outcome, not a {type(outcome).__name__}. For any of several, "
                "ask map(lambda x: x in these).chance(True). For a roll of a pool, give a tuple"
            )
        outcome = canonical(outcome)
        chance = self._chance(outcome)
        if chance is not None:
            return chance
        if callable(outcome) and not is_formula(outcome):
            raise TypeError(
                "chance takes one outcome, not a test. Ask at_least(n) or at_most(n), or "
                "map(test).chance(True), with capped(n) first if there is no last outcome"
            )
        return self._missing(outcome)

    @abstractmethod
    def _chance(self, outcome: Outcome) -> Number | None:
        """The chance of an outcome, or None if it is not one of the outcomes."""

    @abstractmethod
    def _missing(self, outcome: Outcome) -> Number:
        """Zero, or an error if the outcome is missing only because of how it was written."""

    @abstractmethod
    def at_least(self, n: Number) -> Number:
        """The chance of `n` or more.

        >>> from rpgrules import d
        >>> (d(20) + 5).at_least(15)
        11/20
        """

    @abstractmethod
    def at_most(self, n: Number) -> Number:
        """The chance of `n` or less."""

    @abstractmethod
    def mean(self) -> Number:
        """The average outcome."""

    @abstractmethod
    def variance(self) -> Number:
        """The average squared distance from the mean."""

    @abstractmethod
    def _quantile(self, q: Number) -> Number: ...

    @abstractmethod
    def map(self, f: Callable[[Outcome], Outcome]) -> Odds:
        """The `Distribution` of `f(outcome)`.

        Raises ValueError if `f` draws random numbers, and TypeError if there is no last outcome.

        >>> from rpgrules import d
        >>> d(20).map(lambda roll: "hit" if roll >= 9 else "miss").chance("hit")
        3/5
        """

    @abstractmethod
    def given(self, test: Test) -> Odds:
        """The `Distribution` when the outcome is known to pass `test`.

        Raises ValueError if no outcome passes.

        >>> from rpgrules import d
        >>> d(6).given(lambda roll: roll > 2).mean()
        9/2
        """

    @abstractmethod
    def capped(self, high: int) -> Odds:
        """The `Distribution` with every outcome above `high` counted as `high`."""

    @abstractmethod
    def __add__(self, other: object) -> Odds: ...

    @abstractmethod
    def __mul__(self, other: object) -> Odds: ...

    @abstractmethod
    def __sub__(self, other: object) -> Odds: ...

    @abstractmethod
    def __floordiv__(self, other: object) -> Odds: ...

    @abstractmethod
    def __matmul__(self, roll: object) -> Odds: ...

    @abstractmethod
    def __rmatmul__(self, count: object) -> Odds: ...

    @abstractmethod
    def __neg__(self) -> Odds: ...

    @abstractmethod
    def __abs__(self) -> Odds: ...

    @abstractmethod
    def _listing(self) -> Listing: ...

    @abstractmethod
    def _numeric(self) -> bool:
        """Whether the outcomes are numbers."""

    @abstractmethod
    def _rounded(self) -> bool:
        """Whether the chances are floats, as `exact=False` asks."""

    def _series(self) -> Series | None:
        """The same odds in closed form, if they are of whole numbers with exact chances."""
        return None

    def _can_show(self, outcome: Outcome) -> bool:
        return bool(self._chance(canonical(outcome)))

    def quantile(self, q: Number) -> Number:
        """The lowest outcome `n` with `at_most(n) >= q`; 0.5 gives the median.

        >>> from rpgrules import d
        >>> d(20).quantile(0.9)
        18
        """
        return self._quantile(checks.number("q", q, 0, 1))

    def _check_equality(self, other: object) -> None:
        """Refuse an `==` that takes these dice for one roll of them."""
        if is_number(other) or (isinstance(other, str | tuple | Icons) and self._can_show(other)):
            raise TypeError(
                f"Dice are every roll at once, so they cannot equal {brief(other)}. Ask "
                f"chance({brief(other)}) for the odds. Inside a step, compare table.roll(dice)"
            )

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "Dice are every roll at once, so they are neither true nor false. Ask chance(1) or "
            "at_least(n) for the odds. Inside a step, test table.roll(dice)"
        )

    def __lt__(self, other: object) -> NoReturn:
        raise TypeError(
            "A distribution is every roll at once, so it cannot be compared. Ask at_least(n) or "
            "at_most(n) for a chance. Inside a step, table.roll(dice) gives a plain number"
        )

    __le__ = __gt__ = __ge__ = __lt__

    def _label(self) -> str:
        """A few words that tell it from others, in a selector or a legend."""
        if self._notation or self._numeric():
            return self._notation or f"mean {decimal(self.mean())}"
        rows = (f"{brief(x, str)} {percent(p)}" for x, p in self._rows().items())
        return textwrap.shorten(", ".join(rows), _LABEL_WIDTH)

    def _rows(self) -> dict[Outcome, Number]:
        listed, beyond = self._listing()
        return listed | beyond

    def to_frame(self) -> pandas.DataFrame:
        """A table of `outcome`, its exact `chance`, and that as a rounded `percent`.

        An endless distribution closes with a row for all that lies past the table's edge.
        """
        import pandas

        listed, beyond = self._listing()
        rows = [(outcome, chance, percent(chance)) for outcome, chance in (listed | beyond).items()]
        frame = pandas.DataFrame(rows, columns=["outcome", "chance", "percent"])
        about = {"value": "chance", "outcomes": "outcome", "aside": ["percent"]}
        frame.attrs["rpgrules"] = about | {"edges": list(beyond)}  # for `plot`
        return frame

    def _cells(self) -> list[list[str]]:
        rows = list(self._rows().items())
        half = _ROWS_SHOWN // 2
        hidden = rows[half:-half] if len(rows) > _ROWS_SHOWN + 1 else []
        if hidden:
            rest = 1 - sum(chance for _, chance in rows[:half] + rows[-half:])
            rows[half:-half] = [(f"({len(hidden):,} more)", rest)]
        cells = [[brief(x, str), percent(chance), short(chance)] for x, chance in rows]
        if self._numeric():
            cells.append(["mean", decimal(self.mean()), short(self.mean())])
        cells.insert(0, ["outcome", "chance", "exact"])
        if any(isinstance(chance, float) for _, chance in rows):
            cells[0][2] = "float, not exact"
        if all(row[1] == row[2] for row in cells[1:]):  # formulas have no percentage
            return [row[:2] for row in cells]
        return cells

    def __repr__(self) -> str:
        return text_table(self._cells())

    def _repr_html_(self) -> str:
        return html_table(self._cells())


def chance_of(odds: Odds, outcome: Outcome) -> fmpq:
    """A chance as flint's fraction, for arithmetic that has to be quick."""
    chance = odds._chance(outcome) or 0
    if odds._rounded() or is_formula(chance):
        raise TypeError("This needs dice whose chances are exact numbers, not formulas or floats")
    return fmpq(chance.numerator, chance.denominator)
