"""The sum of the dice or cards that are kept from a pool, with nothing cut off if some explode.

Those that are kept are named by their places once sorted: from `low` up to, but without, `high`.
"""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from flint import fmpq, fmpq_poly

from rpgrules.common.limits import check_size, check_work
from rpgrules.odds.arithmetic import BareOdds, FaceWeights, added, as_series, settled
from rpgrules.odds.dealing import DealCount, Dealer, DiceDealer, Left
from rpgrules.odds.series import Series

# Estimates, so that an oversized pool is refused before it is started.
_BITS_PER_DIE = 3  # that each state's denominator gains: a d8's worth
_PASS = 30_000  # basic operations to carry a short polynomial from one state to another
_SHORT = 50  # terms for each state, past which a polynomial's length decides the work

_Sums = dict[Left, fmpq_poly]
"""For what is left to deal, the chance of each sum so far, as the coefficient of its power."""


class _Climb:
    """The sum of the dice from place `low` up to `high` in a dealer's order, as polynomials.

    Every die that is still to come is at least as high as the face in hand. So each step up to the
    next face adds that step to the sum once for each kept die that is left.
    """

    def __init__(self, dealer: Dealer, low: int, high: int) -> None:
        size, self.dealer, self._effort = sum(dealer.start), dealer, DealCount()
        self._spare, self._kept = size - high, high - low
        self.start: _Sums = {dealer.start: fmpq_poly([1])}
        self._known: dict[tuple[int, Left], list[tuple[Left, fmpq]]] = {}

    def _moves(self, place: int, left: Left) -> list[tuple[Left, fmpq]]:
        """What can be left after a face, with its chance. No kept die left is written ()."""
        if not left:
            return [((), fmpq(1))]
        if (place, left) not in self._known:
            wanted = sum(left) - self._spare
            deals = self.dealer.deals(place, left, wanted)
            self._known[place, left] = [(rest if n < wanted else (), p) for rest, n, p in deals]
        return self._known[place, left]

    def over(self, now: _Sums, steps: Iterable[tuple[int, int]]) -> _Sums:
        """Take each (place, step up to the next face)."""
        for place, step in steps:
            after: _Sums = {}
            for left, sums in now.items():
                moves = self._moves(place, left)
                self._effort.add(len(moves), len(sums) * (1 + sums.denom().bit_length() / 64))
                for rest, p in moves:
                    after[rest] = after[rest] + sums * p if rest in after else sums * p
            now = {
                rest: sums.left_shift(step * self._to_come(rest)) for rest, sums in after.items()
            }
        return now

    def _to_come(self, left: Left) -> int:
        """How many of the dice that are left will be kept."""
        return min(sum(left) - self._spare, self._kept) if left else 0


def kept_dealt(dealer: Dealer, low: int, high: int) -> FaceWeights:
    """The sum that is kept of what a dealer deals from the lowest face up."""
    size = sum(dealer.start)
    if size - low < high:  # dealing stops with the last kept die, so it starts from the nearer end
        dealer, low, high = dealer.reversed(), size - high, size - low
    faces = dealer.faces
    gaps = [b - a for a, b in itertools.pairwise(faces)]
    # The longest step that fits every gap a whole number of times is `unit` over `parts`.
    unit = math.gcd(*(gap.numerator for gap in gaps)) or 1
    unit *= -1 if faces[-1] < faces[0] else 1
    parts = math.lcm(*(gap.denominator for gap in gaps))
    steps = [int(gap * parts) // unit for gap in gaps]
    check_size("This pool", (high - low) * sum(steps) + 1, size * len(faces).bit_length())
    climb = _Climb(dealer, low, high)
    weights = climb.over(climb.start, enumerate([*steps, 0]))[()].numer().coeffs()
    base, step = faces[0] * (high - low), unit if parts == 1 else Fraction(unit, parts)
    return {base + n * step: int(weight) for n, weight in enumerate(weights) if weight}


def kept_sum(dice: Sequence[tuple[BareOdds, int]], low: int, high: int) -> BareOdds:
    """The sum that is kept of so many of each of some dice, each showing its own total."""
    if high - low == sum(n for _, n in dice):
        return functools.reduce(added, (die if n == 1 else as_series(die) ** n for die, n in dice))
    finite = [(die, n) for die, n in dice if not isinstance(die, Series)]
    if len(finite) == len(dice):
        return kept_dealt(DiceDealer(finite), low, high)
    return settled(_kept_endless([(as_series(die), n) for die, n in dice], low, high))


def _kept_endless(dice: Sequence[tuple[Series, int]], low: int, high: int) -> Series:
    lows = [die.low for die, _ in dice if die.low is not None]
    if len(lows) < len(dice):
        return _with_bottomless(dice, low, high)
    kinds: Counter[Series] = Counter()
    for die, n in dice:
        kinds[die] += n
    cycles = [die.cycle() for die in kinds]
    if None not in cycles:
        starts, periods = zip(*filter(None, cycles), strict=True)
        period = math.lcm(*periods)
        return _by_cycles(
            kinds, low, high, range(min(lows), max(*starts, min(lows)) + period), period
        )
    if high - low == 1:
        return _one_of(kinds, low, min(lows))
    raise ValueError(
        "Several can be kept only of dice that explode on one face. Keep one, or limit the "
        "explosions"
    )


def _with_bottomless(dice: Sequence[tuple[Series, int]], low: int, high: int) -> Series:
    """Where some dice have no lowest outcome, as in max(d6! - d6!, 0)."""
    size = sum(n for _, n in dice)
    bottomless = sum(n for die, n in dice if die.low is None)
    topless = sum(n for die, n in dice if die.high is None)
    if bottomless <= low:  # one that falls below all the other dice is dropped, however far
        floor = min(die.low for die, _ in dice if die.low is not None)
        return _kept_endless([(die.raised_to(floor), n) for die, n in dice], low, high)
    if topless <= size - high:
        mirrored = [(die.scaled(-1), n) for die, n in dice]
        return _kept_endless(mirrored, size - high, size - low).scaled(-1)
    raise ValueError(
        "Dice that have no lowest outcome can be kept only against others that have one, as in "
        "max(d6!-d6!, 0)"
    )


def _by_cycles(dice: Counter[Series], low: int, high: int, faces: range, period: int) -> Series:
    """The dice that are left face the chances of the last `period` faces again and again.

    So what they will still add is what one period adds, and then the same again for fewer dice,
    or for the very same ones, which is a geometric series.
    """
    states, kept = math.prod(count + 1 for count in dice.values()), high - low
    terms = states * period * kept
    bits = states * dice.total() * _BITS_PER_DIE
    check_size("This pool", terms + (faces.stop - faces.start) * kept, bits)
    work = _PASS * states**2 * period * max(states, terms / _SHORT)
    check_work("This pool", work, "Use fewer dice")
    capped = [(die.capped(faces.stop).weights(), n) for die, n in dice.items()]
    climb = _Climb(DiceDealer(capped, faces, merge=False), low, high)
    steps = [(place, 1) for place in range(len(faces))]
    now = climb.over(climb.start, steps[:-period])
    below = fmpq_poly([1])  # the denominator of all the weights in `now`
    while left := max(now, key=sum):
        weights, onward = now.pop(left), climb.over({left: fmpq_poly([1])}, steps[-period:])
        loop = 1 - onward.pop(left, fmpq_poly())
        now = {rest: part * loop for rest, part in now.items()}
        for rest, part in onward.items():
            now[rest] = now.get(rest, 0) + weights * part
        below *= loop
    return Series(now[()], below, shift=faces.start * kept)


def _one_of(dice: Counter[Series], place: int, lowest: int) -> Series:
    """The die at one place in the order, for any exploding dice.

    Its chance of being at most n is a polynomial in theirs, so it follows a recurrence of known
    length, which its first terms then fix.
    """
    order = math.prod(math.comb(n + die.recurrence()[0], n) for die, n in dice.items())
    lead = max(die.recurrence()[1] for die in dice) - lowest + 1

    def chances(count: int) -> Iterator[fmpq]:
        faces, before = range(lowest, lowest + count), fmpq()
        for belows in zip(*(_at_most_each(die, faces) for die in dice), strict=True):
            under: fmpq_poly = math.prod(
                fmpq_poly([1 - p, p]) ** n for p, n in zip(belows, dice.values(), strict=True)
            )
            now = sum(under.coeffs()[place + 1 :], fmpq())
            yield now - before
            before = now

    return Series.fitted(chances, order, lead).shifted(lowest)


def _at_most_each(die: Series, faces: range) -> Iterator[fmpq]:
    weights = die.capped(faces.stop).weights()
    total = sum(weights.values())
    return itertools.accumulate(fmpq(weights.get(face, 0), total) for face in faces)
