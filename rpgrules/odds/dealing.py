"""A pool worked out face by face, by how many of its dice or cards show each. No roll is listed.

A dealer goes through the faces in order. Its state is what is still to be dealt: a tuple of counts,
which add up to the dice or cards that are left.
"""

from __future__ import annotations

import functools
import itertools
import math
import operator
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Generic, NamedTuple, Protocol, TypeVar

from flint import fmpq

from rpgrules.common.limits import check_size, check_work
from rpgrules.common.progress import progress
from rpgrules.odds.arithmetic import FaceWeights
from rpgrules.odds.faces import Outcome, ordered

T = TypeVar("T")
Left = tuple[int, ...]
Deal = tuple[Left, int, fmpq]
"""What is then left, how many show the face, and the chance of that."""

# Basic operations for one deal, and for each word of a polynomial that it carries. They are counted
# several times over, so that an oversized pool is refused in a few seconds.
_DEAL, _WORD = 8_000, 100
_STATES_AT_A_GUESS = 30
"""One state's deals are counted as if so many states had them, before any total is known."""


class Dealer(Protocol):
    faces: Sequence[Outcome]
    start: Left

    def reversed(self) -> Dealer:
        """The same dice or cards, dealt from the other end."""

    def deals(self, place: int, left: Left, most: int) -> list[Deal]:
        """The ways for the face at `place` to come up. Past `most`, all counts are one."""


class DiceDealer:
    """So many of each of some dice. Unless `faces` are given, it deals from the lowest.

    With `merge`, kinds become one as soon as they are alike from there on, as a d12 that shows
    10 or less is a d10.
    """

    def __init__(
        self,
        dice: Sequence[tuple[FaceWeights, int]],
        faces: Sequence[Outcome] = (),
        merge: bool = True,
    ) -> None:
        self.dice, self._merge = dice, merge
        self.faces = faces or ordered({face: None for die, _ in dice for face in die})
        self.start: Left = tuple(count for _, count in dice)

    def reversed(self) -> DiceDealer:
        return DiceDealer(self.dice, self.faces[::-1])

    @functools.cached_property
    def _hazards(self) -> list[list[fmpq]]:
        """For each kind and place, the chance of that face if the die shows no earlier one."""
        rows = []
        for die, _ in self.dice:
            weights = [die.get(face, 0) for face in self.faces]
            lefts = itertools.accumulate(weights, operator.sub, initial=sum(die.values()))
            rows.append([fmpq(w, left or 1) for w, left in zip(weights, lefts, strict=False)])
        return rows

    @functools.cached_property
    def _becomes(self) -> list[list[int]]:
        """For each place, the kind that each kind then is."""
        found = []
        alike: list[object] = [0 if self._merge else kind for kind in range(len(self.start))]
        for place in reversed(range(len(self.faces))):
            becomes = [alike.index(each) for each in alike]
            alike = [(row[place], kind) for row, kind in zip(self._hazards, becomes, strict=True)]
            found.append(becomes)
        return found[::-1]

    def deals(self, place: int, left: Left, most: int) -> list[Deal]:
        # Whole weights over one total, since they are quicker than fractions.
        found, total = {((0,) * len(left), 0): 1}, 1
        for count, row, kind in zip(left, self._hazards, self._becomes[place], strict=True):
            if not count:
                continue
            hits, sides = int(row[place].p), int(row[place].q)
            ways = _showing(count, hits, sides, most)
            work = _DEAL * _STATES_AT_A_GUESS * len(found) * len(ways)
            check_work("This pool", work, "Use fewer kinds of dice")
            before, found, total = found, {}, total * sides**count
            for (rest, shown), weight in before.items():
                for n, way in ways.items():
                    key = (*rest[:kind], rest[kind] + count - n, *rest[kind + 1 :]), shown + n
                    found[key] = found.get(key, 0) + weight * way
        return [(rest, shown, fmpq(weight, total)) for (rest, shown), weight in found.items()]


def _showing(count: int, hits: int, sides: int, most: int) -> dict[int, int]:
    """In how many rolls each number of dice hits. More than `most` count as `most`."""
    if hits in (0, sides):
        return {count if hits else 0: sides**count}
    most = min(count, most)
    ways = {n: math.comb(count, n) * hits**n * (sides - hits) ** (count - n) for n in range(most)}
    return ways | {most: sides**count - sum(ways.values())}


class CardDealer:
    """A hand from a deck with so many `copies` of each face, dealt in that order."""

    def __init__(self, copies: Mapping[Outcome, int], hand: int) -> None:
        self.faces: Sequence[Outcome] = list(copies)
        self.start: Left = (hand,)
        self._copies = list(copies.values())
        self._unseen = list(itertools.accumulate(reversed(self._copies)))[::-1]

    def reversed(self) -> CardDealer:
        return CardDealer(dict(zip(self.faces[::-1], self._copies[::-1], strict=True)), *self.start)

    def deals(self, place: int, left: Left, most: int) -> list[Deal]:
        (hand,), copies, unseen = left, self._copies[place], self._unseen[place]
        hands, others = math.comb(unseen, hand), unseen - copies
        fewest = max(hand - others, 0)
        most = max(min(copies, hand, most), fewest)
        ways = {n: math.comb(copies, n) * math.comb(others, hand - n) for n in range(fewest, most)}
        ways[most] = hands - sum(ways.values())
        return [((hand - n,), n, fmpq(way, hands)) for n, way in ways.items()]


class DealCount:
    """Refuses a pool that is taking too long, from the part of it that is done."""

    def __init__(self) -> None:
        self._spent = 0.0

    def add(self, deals: int, words: float = 0) -> None:
        self._spent += deals * (_DEAL + _WORD * words)
        check_work("This pool", self._spent, "Use fewer or smaller dice")


class _Values(NamedTuple, Generic[T]):
    """Each value has the chance `unit` times its weight. Whole weights add up quickly.

    So many of the `face` are `dealt` to each value when it is gathered with others.
    """

    unit: fmpq
    weights: dict[T, int]
    face: Outcome = None
    dealt: int = 0


def fold(
    dealer: Dealer, start: T, absorb: Callable[[T, Outcome, int], T], first: int | None = None
) -> dict[T, int]:
    """The weight of each value of `absorb(value, face, count)`, over all or the `first` dice."""
    size = sum(dealer.start)
    spare, effort = 0 if first is None else size - first, DealCount()
    if spare == size:
        return {start: 1}
    now = {dealer.start: _Values(fmpq(1), {start: 1})}
    done: list[_Values[T]] = []
    for place, face in enumerate(progress(dealer.faces, "Dealing")):
        arrivals: dict[Left, list[_Values[T]]] = defaultdict(list)
        for left, (unit, weights, _, _) in now.items():
            wanted = sum(left) - spare
            deals = dealer.deals(place, left, wanted)
            effort.add(len(weights) * len(deals))
            for rest, shown, p in deals:
                target = done if shown >= wanted else arrivals[rest]
                target.append(_Values(unit * p, weights, face, min(shown, wanted)))
        now = {rest: _gathered(each, absorb) for rest, each in arrivals.items()}
        check_size("This pool", sum(len(values.weights) for values in now.values()))
    return _gathered(done, absorb).weights


def _gathered(arrivals: list[_Values[T]], absorb: Callable[[T, Outcome, int], T]) -> _Values[T]:
    """The values that all the arrivals lead to, in the largest unit that keeps weights whole."""
    unit = functools.reduce(fmpq.gcd, (each.unit for each in arrivals))
    weights: dict[T, int] = {}
    for each in arrivals:
        factor, face, count = int((each.unit / unit).p), each.face, each.dealt
        for value, weight in each.weights.items():
            value = absorb(value, face, count) if count else value
            weights[value] = weights.get(value, 0) + weight * factor
        check_size("This pool", len(weights))
    return _Values(unit, weights)


def sorted_rolls(dealer: Dealer) -> dict[tuple[Outcome, ...], int]:
    """The weight of each tuple of faces, in the dealer's order."""
    for die, count in dealer.dice if isinstance(dealer, DiceDealer) else ():
        check_size("This pool", math.comb(len(die) + count - 1, count))
    none: tuple[Outcome, ...] = ()
    return fold(dealer, none, lambda shown, face, count: shown + (face,) * count)
