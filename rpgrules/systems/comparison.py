"""One fight under any rule, in measures that let unlike rules be compared."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from rpgrules import Distribution, End, Game, Number, Table, checks

__all__ = ["measure"]

_MOST_ROUNDS = 12


@dataclass(frozen=True)
class Measures:
    """What `measure` returns."""

    score: Distribution
    """The whole fight's score."""
    by_round: dict[int, Number]
    """The mean score in each round, from 1."""
    pattern: Distribution
    """The fight as a word with a letter a round: "x" for the big move, and "." if idle."""

    @property
    def idle(self) -> Distribution:
        """The number of idle rounds."""
        return self.pattern.map(lambda word: word.count("."))

    @property
    def idle_after_move(self) -> Number | None:
        """The chance that a round with the big move is followed by an idle one."""
        return self._idle_after("x")

    @property
    def idle_after_idle(self) -> Number | None:
        """The chance that an idle round is followed by another; None if none is ever followed."""
        return self._idle_after(".")

    def _idle_after(self, letter: str) -> Number | None:
        idle = self.pattern.map(lambda word: [*pairwise(word)].count((letter, "."))).mean()
        either = self.pattern.map(lambda word: word[:-1].count(letter)).mean()
        return idle / either if either else None


class _Watched(Table):
    """Passes a step's requests on, and keeps its tallies back."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self.tallies: dict[str, Any] = {}

    def roll(self, dice: Any) -> Any:
        return self._table.roll(dice)

    def check(self, dice: Any, target: Any) -> bool:
        return self._table.check(dice, target)

    def chance(self, p: Any) -> bool:
        return self._table.chance(p)

    def choose(self, name: str, options: Iterable[Any], **seen: Any) -> Any:
        return self._table.choose(name, options, **seen)

    def tally(self, name: str, amount: Any = 1) -> None:
        amount = amount if type(amount) is int else checks.number(name, amount)
        self.tallies[name] = self.tallies.get(name, 0) + amount


def _short_sighted(game: Game, score: str) -> Callable[[Any, Table], Any]:
    """The game's step, with the choices that are best if this step is the only one."""

    def only_step(state: Any, table: Table) -> End:
        table.tally(score, 0)
        return End(game.step(state, table))

    played = functools.cache(lambda state: Game(only_step, state).best(score).game)
    return lambda state, table: played(state).step(state, table).result


def measure(game: Game, rounds: int, score: str, move: str, play: str = "best") -> Measures:
    """Play `rounds` steps of a game for the tally `score`.

    "best" `play` plans the whole fight, and "naive" play makes the most of each round as it comes.
    A round is idle if it adds nothing to the tally `move`, or comes after the game's end.

    >>> from rpgrules.systems import recharge
    >>> measure(recharge.monster_recharge(), 2, "uses", "uses").pattern.chance("x.")
    2/3
    """
    if not isinstance(game, Game):
        raise TypeError(f"game must be a Game, with its choices still open, not {game!r}")
    rounds = checks.whole("rounds", rounds, 1, _MOST_ROUNDS)
    plans = checks.word("play", play, ("best", "naive")) == "best"
    for name in (score, move):  # the game lists its tallies if one is misspelt
        game.best(name, steps=1)
    one_round = game.step if plans else _short_sighted(game, score)

    def step(now: tuple[int, Any], table: Table) -> Any:
        done, state = now
        watched = _Watched(table)
        if not isinstance(state, End):
            state = one_round(state, watched)
        table.tally("score", gained := watched.tallies.get(score, 0))
        table.tally(f"round {done + 1}", gained)
        # A binary digit for each round: the total then spells out which rounds had the move.
        table.tally("pattern", 2**done if watched.tallies.get(move) else 0)
        return End() if done + 1 == rounds else (done + 1, state)

    fight = Game(step, (0, game.start), game.exact)
    fight = fight.best("score").game if plans else fight
    return Measures(
        fight.total("score"),
        {n: fight.expected(f"round {n}") for n in range(1, rounds + 1)},
        fight.total("pattern").map(lambda n: "".join(".x"[n >> i & 1] for i in range(rounds))),
    )
