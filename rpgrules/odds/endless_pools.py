"""Dice that are kept from a pool in which some explode, with nothing cut off."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from flint import fmpq, fmpq_poly

from rpgrules.common.limits import check_size, check_work
from rpgrules.odds.composing import chance_of
from rpgrules.odds.dealing import Climb, Dice, Left
from rpgrules.odds.series import ONE, Series


def kept_sum(dice: Sequence[Series], counts: Left, low: int, high: int) -> Series:
    """The sum of the sorted dice from place `low` up to `high`, each die showing its own total."""
    if any(die._low is None for die in dice):
        raise ValueError("Dice that have no lowest outcome cannot be kept or dropped")
    cycles = [die.cycle() for die in dice]
    if None not in cycles:
        starts, periods = zip(*filter(None, cycles), strict=True)
        return _by_cycles(dice, counts, low, high, max(starts), math.lcm(*periods))
    if high - low == 1:
        return _one_of(dice, counts, low)
    raise ValueError(
        "Several can be kept only of dice that explode on one face. Keep one, or limit the "
        "explosions"
    )


def _hazards(die: Series, faces: range) -> list[Any]:
    chances, left, hazards = die.capped(faces.stop), fmpq(1), []
    for face in faces:
        chance = chance_of(chances, face)
        hazards.append(chance / left if left else fmpq())
        left -= chance
    return hazards


def _by_cycles(
    dice: Sequence[Series], counts: Left, low: int, high: int, start: int, period: int
) -> Series:
    """From `start` up, the dice that are left face the same chances every `period` faces.

    So what they will still add is what one period adds, and then the same again for fewer dice,
    or for the very same ones, which is a geometric series.
    """
    bottom = min(die._shift for die in dice)
    faces = range(bottom, max(start, bottom) + period)
    states = math.prod(count + 1 for count in counts)
    terms = states * period * (high - low)
    check_size("This pool", terms + len(faces) * (high - low), states * sum(counts) * 3)
    check_work("This pool", 30_000 * states**2 * period * max(states, terms / 50), "Use fewer dice")
    climb = Climb(Dice(faces, [_hazards(die, faces) for die in dice], counts, False), low, high)
    steps = [(place, 1) for place in range(len(faces))]
    now = climb.from_the_start(iter(steps[:-period]))
    below = fmpq_poly([1])  # the denominator of all the weights in `now`
    while left := max(now, key=sum):
        weights, onward = now.pop(left), climb.over({left: fmpq_poly([1])}, iter(steps[-period:]))
        loop = 1 - onward.pop(left, fmpq_poly())
        now = {rest: part * loop for rest, part in now.items()}
        for rest, part in onward.items():
            now[rest] = now.get(rest, 0) + weights * part
        below *= loop
    return Series(now[()], below, shift=bottom * (high - low))


def _one_of(dice: Sequence[Series], counts: Left, place: int) -> Series:
    """The die at one place in the order, for any exploding dice.

    Its chance of being at most n is a polynomial in theirs, so it follows a recurrence of known
    length, which its first terms then fix.
    """
    order = math.prod(
        math.comb(n + die._up.degree(), n) for die, n in zip(dice, counts, strict=True)
    )
    bottom = min(die._shift for die in dice)
    lead = max(die._shift + die._top.degree() for die in dice) - bottom + 1

    def chances(count: int) -> Iterator[Any]:
        faces = range(bottom, bottom + count)
        capped, belows, before = [die.capped(faces.stop) for die in dice], [fmpq()] * len(dice), 0
        for face in faces:
            belows = [
                below + chance_of(die, face) for below, die in zip(belows, capped, strict=True)
            ]
            under: Any = math.prod(
                fmpq_poly([1 - p, p]) ** n for p, n in zip(belows, counts, strict=True)
            )
            yield (now := sum(under.coeffs()[place + 1 :], fmpq())) - before
            before = now

    return Series.fitted(chances, order, lead).shifted(bottom)


def extra_dice(
    chains: int, faces: Sequence[tuple[Any, Any]], first: int, worth: Callable[[Any], int]
) -> Iterator[tuple[tuple[Any, ...], Series]]:
    """The dice that came up on exploding faces, where each extra die stands alone.

    So many `chains` each roll until they show none of the `faces`, given in order with their
    chances. For each way that the `first` few of those dice can be, this gives the odds of the
    `worth` of them all, times the chance of that way.
    """

    def whole(count: int, some: Sequence[tuple[Any, Any]]) -> Series:
        share = sum((p for _, p in some), fmpq())
        one = (
            Series.blend((p / share, ONE.shifted(worth(face))) for face, p in some) if some else ONE
        )
        return one.run_of(share).times(count)

    if not (faces and chains and first):
        yield (), whole(chains, faces)
        return
    (face, chance), *later = faces
    p, rest = chance / (1 - sum(p for _, p in later)), [(fmpq(1), whole(chains, faces))]
    for n in range(first):
        way = math.comb(chains + n - 1, n) * p**n * (1 - p) ** chains
        rest.append((-way, whole(chains + n, later).shifted(n * worth(face))))
        for shown, odds in extra_dice(chains + n, later, first - n, worth):
            yield (
                (*itertools.repeat(face, n), *shown),
                Series.blend([(way, odds.shifted(n * worth(face)))]),
            )
    yield (face,) * first, Series.blend(rest)
