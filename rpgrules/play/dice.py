"""Dice that depend only on the seed, the game, the turn and how many came before in the turn.

So games can be played in any order, one at a time or together, and two rules on the same dice.
"""

import bisect
import hashlib
import itertools
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rpgrules.common.exact import canonical
from rpgrules.common.limits import limits
from rpgrules.common.outcomes import PLAIN
from rpgrules.rule.requests import AskingTable, Fork, Reader, amount_of, listed
from rpgrules.rule.words import Decision, Option, State

Floats: TypeAlias = NDArray[np.float64]
Keys: TypeAlias = Any
"""A 64-bit int, or an array of them."""

_MASK = 2**64 - 1
_KEPT = 5_000  # dice; a rule can make new ones on every run


def seed_key(seed: Any) -> int:
    """The key for a seed, which is a number or text."""
    return int.from_bytes(hashlib.blake2b(repr(canonical(seed)).encode(), digest_size=8).digest())


def subkey(key: Keys, number: Keys) -> Keys:
    """A key's descendant of this number, by SplitMix64."""
    key = (key + ((number + 1) * 0x9E3779B97F4A7C15 & _MASK)) & _MASK
    key = (key ^ key >> 30) * 0xBF58476D1CE4E5B9 & _MASK
    key = (key ^ key >> 27) * 0x94D049BB133111EB & _MASK
    return key ^ key >> 31


def draw(key: Keys, number: Keys) -> Any:
    """A turn's draw of this number, from 0 up to 1."""
    return (subkey(key, number) >> 11) * 2.0**-53


def edges(fork: Fork) -> list[float]:
    """A draw gets the answer whose place is the number of these that it reaches."""
    return [reached / fork.total for reached in itertools.accumulate(fork.weights[:-1])]


class Undecided(BaseException):
    """A turn has come to an open choice, and will be played again once that is made."""


class Thrower(AskingTable):
    """The table for one turn after another, played plainly."""

    def __init__(self) -> None:
        self._reader = Reader()
        self._dice: dict[Any, tuple[list[float], tuple[Any, ...], Fork]] = {}
        self.begin(None, 0, [], ())

    def begin(self, state: State, key: int, draws: list[float], picks: Sequence[int]) -> None:
        """Get ready for a turn. `draws` are its first, last first, and `picks` its first places."""
        self._reader.state, self._key, self._draws, self._picks = state, key, draws, picks
        self.drawn, self._picked = len(draws), 0
        self.tallies: list[tuple[str, Any]] = []
        self.taken: list[tuple[str, Option]] = []
        self.waiting: Decision | None = None

    def _draw_more(self) -> float:
        self._check_depth(self.drawn)
        self.drawn += 1
        return float(draw(self._key, self.drawn - 1))

    def _check_depth(self, asked: int) -> None:
        if asked >= limits.depth:
            raise self._reader.too_deep()

    def _ask(self, kind: str, request: Any, key: Any = None) -> Any:
        """`key` stands for the request, if it is quicker to look up than to read."""
        die = self._dice.get(key)
        if die is None:
            fork = self._reader.fork(kind, request)
            key = key or id(fork)
            die = self._dice.get(key) or self._keep(key, fork)
        thrown = self._draws.pop() if self._draws else self._draw_more()
        return die[1][bisect.bisect(die[0], thrown)]

    def _keep(self, key: Any, fork: Fork) -> tuple[list[float], tuple[Any, ...], Fork]:
        self._reader.check_throwable(fork)
        if len(self._dice) > _KEPT:
            self._dice.clear()
        self._dice[key] = edges(fork), fork.answers, fork
        return self._dice[key]

    def roll(self, dice: Any) -> Any:
        if type(dice) is str:
            if self._draws and dice in self._dice:  # most of all that a simulation does
                die = self._dice[dice]
                return die[1][bisect.bisect(die[0], self._draws.pop())]
            return self._ask("roll", dice, dice)
        if type(dice) is dict:
            parts = (*dice, *dice.values())
            kinds = tuple(map(type, parts))
            return self._ask("roll", dice, (parts, kinds) if PLAIN.issuperset(kinds) else None)
        return self._ask("roll", dice)

    def choose(self, name: str, options: Iterable[Option], **seen: Any) -> Option:
        self._check_depth(len(self.taken))
        options, place = listed(self._reader.state, name, options), 0
        if len(options) > 1:
            if self._picked == len(self._picks):
                self.waiting = self.waiting or Decision(name, options, self._reader.state, seen)
                raise Undecided
            place = self._picks[self._picked]
            self._picked += 1
        self.taken.append((name, options[place]))
        return options[place]

    def tally(self, name: str, amount: Any = 1) -> None:
        if type(amount) is not int:
            amount = amount_of(self._reader.state, name, amount, exact=False)
        self.tallies.append((name, amount))
