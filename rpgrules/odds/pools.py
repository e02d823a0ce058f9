"""Pools of dice, and hands of cards."""

from __future__ import annotations

import functools
import itertools
import operator
import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping

from rpgrules.common import checks
from rpgrules.common.exact import canonical, is_number
from rpgrules.common.limits import check_size
from rpgrules.common.reachable_variables import applied
from rpgrules.common.text import brief
from rpgrules.odds import dealing, uniform
from rpgrules.odds.base import Handful, Odds
from rpgrules.odds.distribution import (
    Distribution,
    exact_weights,
    finite,
    from_bare,
    repeated,
    series_of,
    split,
)
from rpgrules.odds.faces import Outcome, as_test, ordered
from rpgrules.odds.keeping import kept_dealt, kept_sum
from rpgrules.odds.outcome_errors import check_alike, check_faces

SortedFaces = tuple[Outcome, ...]
"""The faces of one roll of a pool, lowest first."""
_EVERY_FACE = "Looking at every face of an exploding die"


class Pool(Handful):
    """Several dice or cards, looked at together. Each question gives a distribution."""

    _size: int

    @abstractmethod
    def _dealer(self) -> dealing.Dealer:
        """What deals its faces, from the lowest."""

    @abstractmethod
    def _key(self) -> Hashable: ...

    @abstractmethod
    def count(self, faces: object) -> Distribution:
        """How many show these faces, given as a list or a test.

        Raises ValueError for a misspelt face, such as "5+".

        >>> from rpgrules import pool
        >>> pool("3d6").count([5, 6]).at_least(1)
        19/27
        """

    def __eq__(self, other: object) -> bool:
        if is_number(other):
            raise TypeError(
                f"A pool is every roll at once, so it cannot equal {other}. Ask "
                f"sum().chance({other}) for the odds. Inside a step, use table.roll(pool)"
            )
        return isinstance(other, Pool) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __len__(self) -> int:
        return self._size

    def highest(self, n: int = 1) -> Odds:
        """The sum of the highest `n`, or of all if there are no more.

        >>> from rpgrules import pool
        >>> pool("2d20").highest().mean()
        553/40
        """
        return self._between(max(self._size - checks.whole("n", n, 0), 0), self._size)

    def lowest(self, n: int = 1) -> Odds:
        """The sum of the lowest `n`, or of all if there are no more."""
        return self._between(0, min(checks.whole("n", n, 0), self._size))

    def middle(self, n: int = 1) -> Odds:
        """The sum of the `n` in the middle, with as many above them as below."""
        spare, odd = divmod(max(self._size - checks.whole("n", n, 0), 0), 2)
        if odd:
            raise ValueError(f"A pool of {self._size} has no middle {n}: ask for {n + 1}")
        return self._between(spare, self._size - spare)

    def sum(self) -> Odds:
        """The sum of them all."""
        return self._between(0, self._size)

    def sets(self) -> Distribution:
        """The sizes of the groups of two or more alike, largest first.

        >>> from rpgrules import pool
        >>> pool("5d6").sets().chance((3, 2))
        25/648
        """
        sizes = self._sets()
        sizes._sorted = True
        return sizes

    def _sets(self) -> Distribution:
        @functools.cache
        def add(sizes: tuple[int, ...], count: int) -> tuple[int, ...]:
            return tuple(sorted((*sizes, count), reverse=True)) if count > 1 else sizes

        none: tuple[int, ...] = ()
        weights = dealing.fold(self._dealer(), none, lambda sizes, _, n: add(sizes, n))
        return Distribution._of(weights.items())

    def map(self, f: Callable[[SortedFaces], Outcome]) -> Distribution:
        """`f` of the sorted tuple of faces, lowest first.

        Raises TypeError for exploding dice, which must be capped first.

        >>> from rpgrules import pool
        >>> pool("3d6").map(lambda faces: faces[-1] - faces[0]).chance(0)
        1/36
        """
        rolls = dealing.sorted_rolls(self._dealer())
        results = applied(f, rolls)
        odds = Distribution._of(zip(results, rolls.values(), strict=True))
        odds._sorted = all(map(operator.is_, results, rolls))
        return odds

    def _between(self, low: int, high: int) -> Odds:
        """The sum of the sorted faces from place `low` up to `high`."""
        if low == high:
            return Distribution({0: 1})
        dealer = self._dealer()
        faces = dealer.faces
        if all(map(is_number, faces)):
            return from_bare(kept_dealt(dealer, low, high))
        if high - low > 1 and any(isinstance(face, str | tuple) for face in faces):
            raise TypeError(f"Faces such as {brief(faces[-1])} cannot be added up: use map(f)")
        if high - low < self._size:
            raise TypeError(
                f"Faces such as {brief(faces[-1])} have no highest or lowest: use map(f)"
            )
        return self.map(lambda shown: functools.reduce(operator.add, shown))


class DicePool(Pool):
    """So many of each of some dice."""

    def __init__(self, dice: Iterable[tuple[Odds, int]]) -> None:
        counts: Counter[Odds] = Counter()
        for die, count in dice:
            counts[die] += count
        self._dice: dict[Odds, int] = {die: count for die, count in counts.items() if count}
        self._size = counts.total()
        check_size("This pool", self._size, self._size)

    def _key(self) -> Hashable:
        return frozenset(self._dice.items())

    def __repr__(self) -> str:
        return f"pool({', '.join(f'{n}, {die._label()!r}' for die, n in self._dice.items())})"

    def __str__(self) -> str:
        labels = ((n, die._label()) for die, n in self._dice.items())
        return " and ".join(
            f"{n}{x}" if re.fullmatch(r"d\d+", x) else f"{n} of {x}" for n, x in labels
        )

    def _dealer(self) -> dealing.Dealer:
        dice = self._dice.items()
        return dealing.DiceDealer([(exact_weights(die, _EVERY_FACE), n) for die, n in dice])

    def count(self, faces: object) -> Distribution:
        test, total = as_test(faces), Distribution({0: 1})
        for die, n in self._dice.items():
            p = split(die, test).chance
            total += repeated(n, Distribution({1: p, 0: 1 - p}))
        # An endless die's faces are whole numbers, for which any one can stand.
        listed = (die if isinstance(die, Distribution) else [0] for die in self._dice)
        check_faces(faces, {face: None for die in listed for face in die})
        return total

    def _sets(self) -> Distribution:
        if len(self._dice) == 1:
            die = finite(next(iter(self._dice)), _EVERY_FACE)
            if type(die._total) is int and die._total == len(die):  # all faces are equally likely
                return Distribution._of(uniform.sets(self._size, len(die)).items())
        return super()._sets()

    def _between(self, low: int, high: int) -> Odds:
        if 0 < high - low == self._size:
            first, *others = (repeated(n, die) for die, n in self._dice.items())
            return sum(others, first)
        if low == high or all(isinstance(die, Distribution) for die in self._dice):
            return super()._between(low, high)
        dice = [(series_of(die), n) for die, n in self._dice.items()]
        return from_bare(kept_sum(dice, low, high))


class Deck:
    """Cards, from a list or a mapping of card to copies. It never changes, so it can be a state.

    >>> Deck({"ace": 4, "other": 48}).draw(2).count(["ace"]).at_least(2)
    1/221
    """

    __slots__ = ("_copies", "_hash")

    def __init__(self, cards: Iterable[Outcome] | Mapping[Outcome, int]) -> None:
        if isinstance(cards, str) or not isinstance(cards, Iterable):
            raise TypeError(f"cards must be a list, or a mapping of card to copies, not {cards!r}")
        copies: Counter[Outcome] = Counter()
        firsts: dict[Outcome, Outcome] = {}
        for card, n in cards.items() if isinstance(cards, Mapping) else ((x, 1) for x in cards):
            card = canonical(card)
            check_alike(card, firsts)
            copies[card] += checks.whole(f"the copies of {brief(card)}", n, 0)
            check_size("This deck", len(copies))
        self._hold({card: copies[card] for card in ordered(copies)})

    def _hold(self, copies: dict[Outcome, int]) -> Deck:
        self._copies = {card: n for card, n in copies.items() if n}
        self._hash = hash(frozenset(self._copies.items()))
        return self

    def __len__(self) -> int:
        return sum(self._copies.values())

    def __iter__(self) -> Iterator[Outcome]:
        return Counter(self._copies).elements()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Deck) and self._copies == other._copies

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        return f"Deck({self._copies})"

    def draw(self, n: int = 1) -> Pool:
        """A hand of `n` cards, as a pool. Raises ValueError if the deck has fewer."""
        n = checks.whole("n", n, 0)
        if n > len(self):
            raise ValueError(
                f"Cannot draw {n} from a deck of {len(self)}: shuffle cards back first"
            )
        return _Hand(self, n)

    def _without(self, hand: SortedFaces) -> Deck:
        return Deck.__new__(Deck)._hold({x: n - hand.count(x) for x, n in self._copies.items()})


class _Hand(Pool):
    def __init__(self, deck: Deck, size: int) -> None:
        check_size("This hand", size, size)
        self._deck, self._size = deck, size

    def _key(self) -> Hashable:
        return self._deck, self._size

    def __repr__(self) -> str:
        return f"draw of {self._size}"

    def _dealer(self) -> dealing.Dealer:
        return dealing.CardDealer(self._deck._copies, self._size)

    def count(self, faces: object) -> Distribution:
        test, deck = as_test(faces), self._deck
        check_faces(faces, deck._copies, complete=False)
        hits = sum(itertools.compress(deck._copies.values(), applied(test, deck._copies)))
        cards = dealing.CardDealer({0: len(deck) - hits, 1: hits}, self._size)
        return Distribution._of(dealing.fold(cards, 0, lambda seen, hit, n: seen + hit * n).items())
