"""A pool worked out face by face, by how many of its dice or cards show each. No roll is listed.

A dealer goes through the faces in order. Its state is what is still to be dealt: a tuple of counts,
which add up to the dice or cards that are left.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Protocol

from flint import fmpq, fmpq_poly

from rpgrules.common.limits import check_size, check_work
from rpgrules.common.progress import progress

Left = tuple[int, ...]
Deal = tuple[Left, int, Any]
"""What is then left, how many show the face, and the chance of that."""

# Basic operations for one deal, and for each word of a polynomial that it carries. They are counted
# several times over, so that an oversized pool is refused in a few seconds.
_DEAL, _WORD = 8_000, 100


class Dealer(Protocol):
    faces: Sequence[Any]
    start: Left

    def deals(self, place: int, left: Left, most: int) -> list[Deal]:
        """The ways for the face at `place` to come up. Past `most`, all counts are one."""


class Dice:
    """`hazards[kind][place]` is the chance of that face, for a die that shows no earlier one.

    With `merge`, kinds become one as soon as they are alike from there on, as a d12 that shows
    10 or less is a d10.
    """

    def __init__(
        self, faces: Sequence[Any], hazards: list[list[Any]], start: Left, merge: bool
    ) -> None:
        self.faces, self.start, self._hazards = faces, start, hazards
        self._becomes: list[list[int]] = []  # for each place, the kind that each kind then is
        alike: list[Any] = [0 if merge else kind for kind in range(len(start))]
        for place in reversed(range(len(faces))):
            self._becomes.append([alike.index(each) for each in alike])
            alike = [
                (row[place], kind) for row, kind in zip(hazards, self._becomes[-1], strict=True)
            ]
        self._becomes.reverse()

    def deals(self, place: int, left: Left, most: int) -> list[Deal]:
        found: dict[tuple[Left, int], Any] = {((0,) * len(left), 0): fmpq(1)}
        for count, row, kind in zip(left, self._hazards, self._becomes[place], strict=True):
            if not count:
                continue
            before, found, p = found, {}, row[place]
            shows = [count * int(p)] if p in (0, 1) else range(min(count, most) + 1)
            ways = {n: math.comb(count, n) * p**n * (1 - p) ** (count - n) for n in shows}
            ways[shows[-1]] += 1 - sum(ways.values())
            check_work("This pool", _DEAL * 30 * len(before) * len(ways), "Use fewer kinds of dice")
            for (rest, shown), chance in before.items():
                for n, way in ways.items():
                    key = (*rest[:kind], rest[kind] + count - n, *rest[kind + 1 :]), shown + n
                    found[key] = found.get(key, 0) + chance * way
        return [(rest, shown, chance) for (rest, shown), chance in found.items()]


class Cards:
    """A hand from a deck with so many `copies` of each face."""

    def __init__(self, faces: Sequence[Any], copies: Mapping[Any, int], hand: int) -> None:
        self.faces = faces
        self.start: Left = (hand,)
        self._copies = [copies[face] for face in faces]
        self._unseen = list(itertools.accumulate(reversed(self._copies)))[::-1]

    def deals(self, place: int, left: Left, most: int) -> list[Deal]:
        (hand,), copies, unseen = left, self._copies[place], self._unseen[place]
        hands = math.comb(unseen, hand)
        return [
            (
                (hand - n,),
                n,
                fmpq(math.comb(copies, n) * math.comb(unseen - copies, hand - n), hands),
            )
            for n in range(max(hand - unseen + copies, 0), min(copies, hand) + 1)
        ]


class _Effort:
    """Refuses a pool that is taking too long, from the part of it that is done."""

    def __init__(self) -> None:
        self._spent = 0.0

    def add(self, deals: int, words: float = 0) -> None:
        self._spent += deals * (_DEAL + _WORD * words)
        check_work("This pool", self._spent, "Use fewer or smaller dice")


def fold(
    dealer: Dealer, start: Any, absorb: Callable[[Any, Any, int], Any], first: int
) -> dict[Any, Any]:
    """The chance of each value of `absorb(value, face, count)`, over the `first` so many dice."""
    spare, effort = sum(dealer.start) - first, _Effort()
    now: dict[Left, dict[Any, Any]] = {dealer.start: {start: fmpq(1)}}
    done: dict[Any, Any] = now.pop(dealer.start) if not first else {}
    for place, face in enumerate(progress(dealer.faces, "Dealing")):
        before, now = now, {}
        for left, values in before.items():
            wanted = sum(left) - spare
            for rest, shown, p in dealer.deals(place, left, wanted):
                effort.add(len(values))
                target = done if shown >= wanted else now.setdefault(rest, {})
                count = min(shown, wanted)
                for value, chance in values.items():
                    value = absorb(value, face, count) if count else value
                    target[value] = target[value] + chance * p if value in target else chance * p
        check_size("This pool", len(done) + sum(map(len, now.values())))
    return done


class Climb:
    """The sum of the dice from place `low` up to `high` in a dealer's order, as polynomials.

    Every die that is still to come is at least as high as the face in hand. So each step up to the
    next face adds that step to the sum once for each kept die that is left.
    """

    def __init__(self, dealer: Dealer, low: int, high: int) -> None:
        size, self.dealer, self._effort = sum(dealer.start), dealer, _Effort()
        self._spare, self._kept = size - high, high - low
        self._deals: dict[tuple[int, Left], list[Deal]] = {}

    def kept(self, left: Left) -> int:
        return min(max(sum(left) - self._spare, 0), self._kept)

    def over(self, now: dict[Left, Any], steps: Iterator[tuple[int, int]]) -> dict[Left, Any]:
        """Take each (place, step up to the next face). What has no kept die left is under ()."""
        for place, step in steps:
            before, now = now, {}
            for left, weights in before.items():
                if (key := (place, left)) not in self._deals:
                    most = sum(left) - self._spare
                    self._deals[key] = (
                        self.dealer.deals(place, left, most) if left else [((), 0, 1)]
                    )
                words = len(weights) * (1 + weights.denom().bit_length() / 64)
                self._effort.add(len(self._deals[key]), words)
                for rest, _, p in self._deals[key]:
                    part = (weights * p).left_shift(step * (kept := self.kept(rest)))
                    rest = rest if kept else ()
                    now[rest] = now[rest] + part if rest in now else part
        return now

    def from_the_start(self, steps: Iterator[tuple[int, int]]) -> dict[Left, Any]:
        return self.over({self.dealer.start: fmpq_poly([1])}, steps)
