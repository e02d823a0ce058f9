"""Looks in a sampled game that has no `sees` for something that a choice does not show.

A solved game is refused if best play depends on such a thing. Sampling cannot prove that it does
not, so here it is enough that the thing changes what the choice leads to. Each turn of some games
is played again with one roll or pick changed, to see whether a later choice still looks the same.
"""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import Any, NamedTuple

from rpgrules.common.outcomes import key_of
from rpgrules.common.text import brief
from rpgrules.design.playtest.measuring.measured import MeasuredGame
from rpgrules.game import Game
from rpgrules.play.dice import edges
from rpgrules.rule.counters import TURN, bare, count_of, counts, tracked_like
from rpgrules.rule.requests import Reader, describe, listed
from rpgrules.rule.shown import Showing, look_of
from rpgrules.rule.words import End, Option, RuleError, State, Table

_TURNS = 1_000  # that are looked at, in random play and again in learnt play
_CHANGES = 3  # to each turn
_UNPROVED = "The rule is too large to solve, so it cannot be proved that this makes no difference."


def possible_secret(measured: MeasuredGame) -> RuleError | None:
    """The refusal for the first case that is found, if any is."""
    game, against, reader, dice = measured.game, measured.goal.against, Reader(), Random(0)
    if game.sees is not None or not measured.menus:
        return None
    turns = []
    with game.model.guard.running():
        for state in _states(measured, reader, dice):
            turn = _Turn(game, state, against, reader, defaultdict(dice.random))
            turns.append(turn)
            earlier = [draw for draw in turn.draws if draw[0] < len(turn.asked)]
            for draw in dice.choices(earlier, k=_CHANGES) if earlier else ():
                other = _Turn(game, state, against, reader, turn.draws | {draw: dice.random()})
                turns.append(other)
                refusal = _hidden_in_the_turn(measured, turn, other, since=draw[0])
                if refusal:
                    return refusal
    return _hidden_in_the_state(turns) if against else None


def _states(measured: MeasuredGame, reader: Reader, dice: Random) -> Iterator[State]:
    """Where the turns of some games begin."""
    game, start = measured.game, measured.game.model.states[0]
    longest = game.model.depth(measured.steps) or _TURNS // 2
    for played in game, game.following(measured.plan, measured.steps):
        now, length = played.model.states[0], 0
        for _ in range(_TURNS):
            yield tracked_like(start, bare(now), dict(counts(now)))
            now, length = _Turn(played, now, (), reader, defaultdict(dice.random)).after, length + 1
            if type(now) is End or length == longest:
                now, length = played.model.states[0], 0


def _hidden_in_the_turn(
    measured: MeasuredGame, one: "_Turn", other: "_Turn", since: int
) -> RuleError | None:
    """A choice that looks the same in two turns, which go on differently from the same draws."""

    def outcome(turn: _Turn, asked: _Asked) -> object:
        counted = (
            turn.tallies if measured.goal.at_least is not None else turn.tallies[asked.tallies :]
        )
        sums = [sum(n for name, n in counted if name == x) for x, _ in measured.goal.weights]
        return key_of(turn.after), sums

    for first, second in zip(one.asked[since:], other.asked[since:], strict=False):
        if first.known == second.known and outcome(one, first) != outcome(other, second):
            return RuleError(
                f"Best play may depend on something that the choice {first.look.name!r} does not "
                f"show. In state {brief(one.state)}, it looks the same after {one.told(first)} as "
                f"after {other.told(second)}, but leads to something else. {_UNPROVED} If that is "
                "known by then, show it as a keyword of table.choose, or make the Game with "
                'sees="all". If it is a roll that comes later, roll it after the choice. If it is '
                'a secret, or both sides choose at once, use sees="state" on a smaller rule.'
            )
    return None


def _hidden_in_the_state(turns: Sequence["_Turn"]) -> RuleError | None:
    """A choice that shows a part of the state, as with a hidden card, and not all of it."""
    met = [(turn.state, asked) for turn in turns for asked in turn.asked]
    values: dict[tuple[str, str], dict[State, set[object]]] = defaultdict(lambda: defaultdict(set))
    for state, asked in met:
        for word, value in asked.look.seen:
            values[asked.look.name, word][state].add(value)
    telling = {
        name
        for (name, _), by_state in values.items()
        if all(len(each) == 1 for each in by_state.values())
        and len(set().union(*by_state.values())) > 1
    }
    firsts: dict[object, State] = {}
    for state, asked in met:
        first = firsts.setdefault((count_of(state, TURN), asked.known), state)
        if asked.look.name in telling and bare(first) != bare(state):
            return RuleError(
                f"Best play may depend on more of the state than the choice {asked.look.name!r} "
                f"shows. It shows only {brief(dict(asked.look.seen))}, in state {brief(first)} as "
                f"in state {brief(state)}. {_UNPROVED} If both sides know the whole state, make "
                'the Game with sees="all". If the rest is a secret, such as a hidden card, use '
                'sees="shown" on a smaller rule.'
            )
    return None


class _Asked(NamedTuple):
    """A choice of two or more options."""

    look: Showing
    known: tuple[object, ...]
    """All that its side has been shown in the turn, and has picked."""
    answers: int
    tallies: int
    """How many of each the turn had by then."""


class _Turn(Table):
    """One turn, played at random from some `draws`.

    They go by the choices so far and the draws since the last, so that two turns which come to a
    choice in different ways go on with the same ones.
    """

    def __init__(
        self,
        game: Game,
        state: State,
        against: Sequence[str],
        reader: Reader,
        draws: dict[tuple[int, int], float],
    ) -> None:
        self.state, self.draws, self._against, self._reader = state, draws, against, reader
        self.asked: list[_Asked] = []
        self.tallies: list[tuple[str, Any]] = []
        self._answers: list[tuple[str, Any, Any]] = []
        self._known: tuple[list[object], list[object]] = [], []  # by the player, and the opponent
        self._drawn = itertools.count()
        self.after = game.round.turn(state, self)

    def told(self, asked: _Asked) -> str:
        """How it came to a choice, in words."""
        answers = itertools.starmap(describe, self._answers[: asked.answers])
        return f"({', '.join(answers)})"

    def _draw(self) -> float:
        return self.draws[len(self.asked), next(self._drawn)]

    def _throw(self, kind: str, request: Any) -> Any:
        fork = self._reader.fork(kind, request)
        answer = fork.answers[bisect.bisect(edges(fork), self._draw())]
        self._answers.append((kind, request, answer))
        return answer

    def roll(self, dice: Any) -> Any:
        return self._throw("roll", dice)

    def check(self, dice: Any, target: Any) -> Any:
        return self._throw("check", (dice, target))

    def chance(self, p: Any) -> Any:
        return self._throw("chance", p)

    def choose(self, name: str, options: Iterable[Option], **seen: Any) -> Option:
        offered = sorted(listed(self.state, name, options), key=repr)  # their order shows nothing
        known, look = self._known[name in self._against], look_of(name, offered, seen.items())
        known.append(look)
        if len(offered) == 1:
            return offered[0]
        self.asked.append(_Asked(look, tuple(known), len(self._answers), len(self.tallies)))
        self._drawn = itertools.count()
        option = offered[int(self._draw() * len(offered))]
        known.append(key_of(option))
        self._answers.append(("choose", (name,), option))
        return option

    def tally(self, name: str, amount: Any = 1) -> None:
        self.tallies.append((name, amount))
