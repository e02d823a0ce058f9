"""The dice of BASH!: 2d6 that explode on doubles, and the chances of a single roll."""

import collections
import functools
import itertools

from rpgrules import Distribution, Number, Odds, Table, checks, dice
from rpgrules.odds.series import Series

DOUBLES = {f"double {face}s": face for face in range(1, 7)}
TWO_DICE = Distribution(
    collections.Counter(
        f"double {a}s" if a == b else a + b for a, b in itertools.product(range(1, 7), repeat=2)
    )
)
"""The first two dice: their total, or a name such as "double 3s"."""


@functools.cache
def _exploded(face: int) -> Odds:
    """The final total when doubles of `face` explode."""
    total: Odds = Series.exploding(6, on=face) + 2 * face
    return total


@functools.cache
def roll() -> Odds:
    """The total of 2d6 that explode on doubles, with no cut-off.

    >>> roll().mean()
    77/10
    """
    return Series.mixture(
        (chance.p * 36 // chance.q, _exploded(DOUBLES[first]) if first in DOUBLES else first)
        for first, chance in TWO_DICE.items()
    )


@functools.lru_cache(maxsize=4096)
def _bands(face: int, low: int, high: int) -> tuple[Distribution, dict[str, int]]:
    """The chance of each band of an exploded total, and a total that stands for the band."""
    reach_low, reach_high = map(_exploded(face).at_least, (low, high))
    between = f"{low} to {high - 1}" if high - low > 1 else f"exactly {low}"
    names = f"under {low}", between, f"{high} or more"
    chances = 1 - reach_low, reach_low - reach_high, reach_high
    totals = low - 1, low, high
    return (
        Distribution(dict(zip(names, chances, strict=True))),
        dict(zip(names, totals, strict=True)),
    )


def explode(table: Table, face: int, threshold: int, needed: int) -> int:
    """Explode doubles. The answer is on the same side of both targets as the final total.

    There is no highest total, but only the two targets matter. So the roll is over three bands,
    such as "under 8", "8 to 9" and "10 or more", each with the exact chance of all its totals.
    """
    bands, totals = _bands(face, threshold, max(threshold, needed))
    return totals[table.roll(bands)]


def needed_roll(multiplier: int, difficulty: int) -> int:
    """The lowest total that reaches `difficulty` once it is multiplied."""
    return -(-difficulty // multiplier)


def check_chance(multiplier: int, difficulty: int, dice_bonus: int = 0) -> Number:
    """The chance of a plain BASH! check, with no fatigue. A penalty is a negative `dice_bonus`."""
    multiplier = checks.whole("multiplier", multiplier, 1)
    needed = needed_roll(multiplier, checks.whole("difficulty", difficulty, 0))
    return roll().at_least(needed - checks.whole("dice_bonus", dice_bonus))


def pass_chance(threshold: int, doubles: str = "keep") -> Number:
    """The chance to pass a fatigue check.

    On doubles the player may "keep" (a sure pass), always "explode", or "ignore" them (plain 2d6).

    >>> pass_chance(5)
    8/9
    """
    threshold = checks.whole("threshold", threshold)
    doubles = checks.word("doubles", doubles, ("keep", "explode", "ignore"))
    if doubles == "keep":
        return TWO_DICE.map(lambda first: first in DOUBLES or first >= threshold).chance(True)
    return (roll() if doubles == "explode" else dice("2d6")).at_least(threshold)
