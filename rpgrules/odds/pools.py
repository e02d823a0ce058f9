"""Pools of dice, and hands of cards."""

from __future__ import annotations

import functools
import itertools
import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from flint import fmpq

from rpgrules.common import checks, slips
from rpgrules.common.exact import canonical, is_number, ratio
from rpgrules.common.limits import check_size
from rpgrules.common.outcomes import clash, named_parts
from rpgrules.common.text import brief
from rpgrules.odds import dealing
from rpgrules.odds.composing import chance_of, finite, repeated, split
from rpgrules.odds.distribution import Distribution
from rpgrules.odds.endless_pools import kept_sum
from rpgrules.odds.faces import as_test, ordered
from rpgrules.odds.series import Series


def _distribution(chances: Iterable[tuple[Any, Any]]) -> Distribution:
    pairs = list(chances)
    common = math.lcm(*{int(chance.q) for _, chance in pairs})
    return Distribution._of((x, int((chance * common).p)) for x, chance in pairs)


class Pool(ABC):
    """Several dice or cards, looked at together. Each question gives a distribution."""

    _size: int

    @abstractmethod
    def _faces(self) -> list[Any]:
        """The faces that can show, lowest first."""

    @abstractmethod
    def _dealer(self, faces: Sequence[Any]) -> dealing.Dealer:
        """What deals the faces in this order."""

    @abstractmethod
    def _key(self) -> Any: ...

    @abstractmethod
    def count(self, faces: Any) -> Distribution:
        """How many show these faces, given as a list or a test."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pool) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __len__(self) -> int:
        return self._size

    def highest(self, n: int = 1) -> Any:
        """The sum of the highest `n`, or of all if there are no more."""
        return self._between(max(self._size - checks.whole("n", n, 0), 0), self._size)

    def lowest(self, n: int = 1) -> Any:
        """The sum of the lowest `n`, or of all if there are no more."""
        return self._between(0, min(checks.whole("n", n, 0), self._size))

    def middle(self, n: int = 1) -> Any:
        """The sum of the `n` in the middle, with as many above them as below."""
        spare, odd = divmod(max(self._size - checks.whole("n", n, 0), 0), 2)
        if odd:
            raise ValueError(f"A pool of {self._size} has no middle {n}: ask for {n + 1}")
        return self._between(spare, self._size - spare)

    def sum(self) -> Any:
        """The sum of them all."""
        return self._between(0, self._size)

    def sets(self) -> Distribution:
        """The sizes of the groups of two or more alike, largest first."""

        @functools.cache
        def add(sizes: tuple[int, ...], count: int) -> tuple[int, ...]:
            return tuple(sorted((*sizes, count), reverse=True)) if count > 1 else sizes

        return _distribution(self._fold((), lambda sizes, _, count: add(sizes, count)).items())

    def map(self, f: Callable[[tuple[Any, ...]], Any]) -> Distribution:
        """`f` of the sorted tuple of faces, lowest first."""
        self._check_listing()
        rolls = self._fold((), lambda shown, face, count: shown + (face,) * count)
        return _distribution(zip(slips.applied(f, rolls), rolls.values(), strict=True))

    def _check_listing(self) -> None:  # noqa: B027 (only dice can tell in advance)
        """Refuse at once to list far too many tuples."""

    def _fold(
        self, start: Any, absorb: Any, first: int | None = None, down: bool = False
    ) -> dict[Any, Any]:
        """As `dealing.fold`, from the lowest face, or `down` from the highest."""
        dealer = self._dealer(self._faces()[:: -1 if down else 1])
        return dealing.fold(dealer, start, absorb, self._size if first is None else first)

    def _between(self, low: int, high: int) -> Any:
        """The sum of the sorted faces from place `low` up to `high`."""
        if low == high:
            return Distribution({0: 1})
        faces, size = self._faces(), self._size
        if not all(map(is_number, faces)):
            return self._add_up(low, high, faces)
        # Dealing stops with the last kept die, so it starts from the nearer end.
        sign, (low, high) = (
            (-1, (size - high, size - low)) if size - low < high else (1, (low, high))
        )
        faces = faces[::sign]
        gaps = [sign * (b - a) for a, b in itertools.pairwise(faces)]
        unit = ratio(
            math.gcd(*(x.numerator for x in gaps)) or 1, math.lcm(*(x.denominator for x in gaps))
        )
        steps = [int(gap / unit) for gap in gaps]
        check_size("This pool", (high - low) * sum(steps) + 1, size * len(faces).bit_length())
        climb = dealing.Climb(self._dealer(faces), low, high)
        weights = climb.from_the_start(enumerate([*steps, 0]))[()].numer().coeffs()
        base, step = canonical(faces[0] * (high - low)), canonical(sign * unit)
        return Distribution._of((base + n * step, int(w)) for n, w in enumerate(weights))

    def _add_up(self, low: int, high: int, faces: list[Any]) -> Distribution:
        """The same for faces that are no numbers: all of them added up."""
        if high - low > 1 and any(isinstance(face, str | tuple) for face in faces):
            raise TypeError(f"Faces such as {brief(faces[-1])} cannot be added up: use map(f)")
        if high - low < self._size:
            raise TypeError(
                f"Faces such as {brief(faces[-1])} have no highest or lowest: use map(f)"
            )
        return self.map(lambda shown: sum(shown[1:], shown[0]))


class DicePool(Pool):
    """So many of each of some dice."""

    def __init__(self, dice: Iterable[tuple[Any, int]]) -> None:
        counts: Counter[Any] = Counter()
        for die, count in dice:
            counts[die] += count
        self._dice: dict[Any, int] = {die: count for die, count in counts.items() if count}
        self._size = counts.total()
        check_size("This pool", self._size, self._size)

    def _key(self) -> Any:
        return frozenset(self._dice.items())

    def __repr__(self) -> str:
        return f"pool({', '.join(f'{n}, {die._label()!r}' for die, n in self._dice.items())})"

    def _faces(self) -> list[Any]:
        what = "Looking at every face of an exploding die"
        return ordered({face: None for die in self._dice for face in finite(die, what)})

    def _dealer(self, faces: Sequence[Any]) -> dealing.Dealer:
        hazards = []
        for die in self._dice:
            chances = [chance_of(die, face) for face in faces]
            lefts = list(itertools.accumulate(reversed(chances)))[::-1]
            hazards.append([p and p / left for p, left in zip(chances, lefts, strict=True)])
        return dealing.Dice(faces, hazards, tuple(self._dice.values()), merge=True)

    def _check_listing(self) -> None:
        self._faces()
        check_size(
            "This pool",
            max((math.comb(len(x) + n - 1, n) for x, n in self._dice.items()), default=1),
        )

    def count(self, faces: Any) -> Distribution:
        chances = ((split(die, as_test(faces))[0], n) for die, n in self._dice.items())
        return sum(
            (repeated(n, Distribution({1: p, 0: 1 - p})) for p, n in chances), Distribution({0: 1})
        )

    def _between(self, low: int, high: int) -> Any:
        if 0 < high - low == self._size:
            first, *others = (repeated(n, die) for die, n in self._dice.items())
            return sum(others, first)
        if low == high or all(isinstance(die, Distribution) for die in self._dice):
            return super()._between(low, high)
        dice = list(map(Series.needed, self._dice))
        return kept_sum(dice, tuple(self._dice.values()), low, high).settled()


class Deck:
    """Cards, from a list or a mapping of card to copies. It never changes, so it can be a state.

    >>> Deck({"ace": 4, "other": 48}).draw(2).count(["ace"]).at_least(2)
    1/221
    """

    __slots__ = ("_copies", "_hash")

    def __init__(self, cards: Iterable[Any] | Mapping[Any, int]) -> None:
        if isinstance(cards, str) or not isinstance(cards, Iterable):
            raise TypeError(f"cards must be a list, or a mapping of card to copies, not {cards!r}")
        copies: Counter[Any] = Counter()
        firsts: dict[Any, Any] = {}
        for card, n in cards.items() if isinstance(cards, Mapping) else ((x, 1) for x in cards):
            first = firsts.setdefault(card := canonical(card), card)
            if first is not card and (cause := clash(named_parts(first), named_parts(card))):
                raise ValueError(cause)
            copies[card] += checks.whole(f"the copies of {brief(card)}", n, 0)
            check_size("This deck", len(copies))
        self._hold({card: copies[card] for card in ordered(copies)})

    def _hold(self, copies: dict[Any, int]) -> Deck:
        self._copies = {card: n for card, n in copies.items() if n}
        self._hash = hash(frozenset(self._copies.items()))
        return self

    def __len__(self) -> int:
        return sum(self._copies.values())

    def __iter__(self) -> Iterator[Any]:
        return Counter(self._copies).elements()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Deck) and self._copies == other._copies

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        return f"Deck({self._copies})"

    def draw(self, n: int = 1) -> Pool:
        """A hand of `n` cards, as a pool."""
        if (n := checks.whole("n", n, 0)) > len(self):
            raise ValueError(
                f"Cannot draw {n} from a deck of {len(self)}: shuffle cards back first"
            )
        return _Hand(self, n)

    def _without(self, hand: tuple[Any, ...]) -> Deck:
        return Deck.__new__(Deck)._hold({x: n - hand.count(x) for x, n in self._copies.items()})


class _Hand(Pool):
    def __init__(self, deck: Deck, size: int) -> None:
        check_size("This hand", size, size)
        self._deck, self._size = deck, size

    def _key(self) -> Any:
        return self._deck, self._size

    def __repr__(self) -> str:
        return f"draw of {self._size}"

    def _faces(self) -> list[Any]:
        return list(self._deck._copies)

    def _dealer(self, faces: Sequence[Any]) -> dealing.Dealer:
        return dealing.Cards(faces, self._deck._copies, self._size)

    def count(self, faces: Any) -> Distribution:
        test, deck = as_test(faces), self._deck
        hits = sum(n for card, n in deck._copies.items() if test(card))
        cards = dealing.Cards([1, 0], {1: hits, 0: len(deck) - hits}, self._size)
        return _distribution((n, fmpq(p)) for _, n, p in cards.deals(0, cards.start, self._size))
