"""Plain BASH!, with no fatigue: its dice as they are rolled, and their chances."""

import functools
from typing import NamedTuple

from rpgrules import Distribution, End, Number, Odds, Table, checks, d, pool

DICE = pool("2d6")  # Clause 1


def needed_roll(multiplier: int, difficulty: int) -> int:
    """Clause 1: the lowest total that reaches `difficulty` once it is multiplied."""
    return -(-difficulty // multiplier)


def doubled(faces: tuple[int, ...]) -> int:
    """Clause 2: the face that two of the dice show, or 0 if they all differ."""
    return next((face for face in faces if faces.count(face) >= 2), 0)


def call(faces: tuple[int, ...]) -> int | str:
    """What a player calls the first dice: their total, or a name such as "double 3s"."""
    total, face = sum(faces), doubled(faces)
    name = f"double {face}s" if total == 2 * face else f"double {face}s, making {total}"
    return name if face else total


THROWS = {call(faces): (sum(faces), doubled(faces)) for faces in DICE.map(tuple)}


def throw(_: object, table: Table) -> End:
    return End(call(table.roll(DICE)))


class Explosion(NamedTuple):
    """Doubles of `face`, their `total` so far, and the two targets that it faces."""

    face: int
    total: int
    low: int
    high: int

    def band(self, total: int) -> str:
        """All that matters of a final total, such as "under 8", "8 to 9" or "10 or more"."""
        low, high = self.low, self.high
        between = f"{low} to {high - 1}" if high - low > 1 else f"exactly {low}"
        return f"under {low}" if total < low else between if total < high else f"{high} or more"


def explosion(now: Explosion, table: Table) -> Explosion | End:
    """Clause 2, die by die. Totals from `high` up all do the same, so the count stops there."""
    die = table.roll("d6")
    total = min(now.total + die, now.high)
    return now._replace(total=total) if die == now.face else End(now.band(total))


@functools.lru_cache(maxsize=4096)
def bands(start: Explosion) -> Distribution:
    """The chances of how an `explosion` ends, from the closed form: several times quicker."""
    face, total, low, high = start
    reach_low, reach_high = map(exploded(total, face).at_least, (low, high))
    chances = {low - 1: 1 - reach_low, low: reach_low - reach_high} | {high: reach_high}
    return Distribution(chances).map(start.band)


@functools.cache
def exploded(total: int, face: int) -> Odds:
    """Clause 2, in closed form: the final total, once doubles of `face` have exploded."""
    return d(6).explode([face]) + total


@functools.cache
def roll() -> Odds:
    """The total of 2d6 that explode on doubles, with no cut-off.

    >>> roll().mean()
    77/10
    """
    return DICE.map(tuple).then(
        lambda faces: exploded(sum(faces), face) if (face := doubled(faces)) else sum(faces)
    )


def check_chance(multiplier: int, difficulty: int, dice_bonus: int = 0) -> Number:
    """Clause 1: the chance of a plain check. A penalty is a negative `dice_bonus`."""
    multiplier = checks.whole("multiplier", multiplier, 1)
    needed = needed_roll(multiplier, checks.whole("difficulty", difficulty, 0))
    return roll().at_least(needed - checks.whole("dice_bonus", dice_bonus))
