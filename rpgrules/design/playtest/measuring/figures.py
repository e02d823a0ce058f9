"""A figure that is exact, a float or an estimate, and what can be said of it for sure."""

import math
from typing import NamedTuple

from rpgrules.common.exact import Number, canonical

_DIGITS = 2e-6  # two answers in floats, each right to six digits, may differ by this share


class Figure(NamedTuple):
    """A number and its 95% interval. Only an estimate has ends that differ from its value.

    An end is nan where the sample says nothing of it, and then nothing is settled.

    >>> gap = Figure(0.002, -0.001, 0.005, runs=10_000)
    >>> gap.at_most(0.01), gap.at_most(0.003), gap.beyond(0.003)
    (True, False, False)
    """

    value: Number
    low: Number
    high: Number
    runs: int = 0
    """The games that it was estimated from, or 0 if it was worked out."""

    @classmethod
    def known(cls, value: Number) -> "Figure":
        """One that was worked out: a fraction, a float, or endless."""
        return cls(value, value, value)

    @classmethod
    def chance(cls, share: Number, runs: int) -> "Figure":
        """What happened in this share of so many games; or with no `runs`, has this chance."""
        if not runs:
            return cls.known(share)
        from rpgrules.play import intervals  # small rules need no numpy

        return cls(*intervals.share(round(float(share) * runs), runs), runs)

    @property
    def is_nothing(self) -> bool:
        """Whether it is settled to be 0."""
        return bool(self.low == self.high == 0)

    def minus(self, number: Number) -> "Figure":
        return Figure(self.value - number, self.low - number, self.high - number, self.runs)

    def times(self, factor: Number) -> "Figure":
        ends = self.low * factor, self.high * factor
        return Figure(self.value * factor, *(ends if factor > 0 else ends[::-1]), self.runs)

    def at_most(self, limit: Number) -> bool:
        """Whether it is settled to be `limit` or less."""
        return bool(self.high <= limit)

    def beyond(self, limit: Number) -> bool:
        """Whether it is settled to be more than `limit`."""
        return bool(self.low > limit)


def difference(one: Figure | None, other: Figure | None) -> Figure | None:
    """Where either is a float, it keeps only the digits that both have.

    >>> difference(Figure.known(0.1 + 0.2), Figure.known(canonical(3) / 10)).is_nothing
    True
    """
    if one is None or other is None:
        return None
    if one.value == other.value:
        return Figure.known(canonical(0))
    gap = one.value - other.value
    if isinstance(one.value, float) or isinstance(other.value, float):
        is_none = math.isclose(one.value, other.value, rel_tol=_DIGITS)
        gap = 0.0 if is_none else float(f"{float(gap):.9g}")
    return Figure.known(gap)


def size_of(loss: Figure | None) -> float:
    """For ranking. Play that is left with no final total has lost the most."""
    return math.inf if loss is None else float(loss.value)
