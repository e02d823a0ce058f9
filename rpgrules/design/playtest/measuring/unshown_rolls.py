"""Looks in a sampled game that has no `sees` for something that a choice does not show.

A solved game is refused if best play depends on such a thing. Sampling cannot prove that it does
not, so here it is enough that the thing changes what the choice leads to. Each turn of some games
is played again with one roll or pick changed, to see whether a later choice still looks the same.
"""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from random import Random
from typing import Any, NamedTuple

from rpgrules.common.outcomes import key_of
from rpgrules.common.text import brief
from rpgrules.design.playtest.measuring.measured import MeasuredGame
from rpgrules.game import Game
from rpgrules.play.dice import edges
from rpgrules.rule.counters import TURN, bare, count_of, counts, tracked_like
from rpgrules.rule.observations import Showing, look_of
from rpgrules.rule.requests import AskingTable, Reader, describe, listed
from rpgrules.rule.words import End, Option, RuleError, State
from rpgrules.solve.best.goals import Goal

_TURNS = 1_000  # that are looked at
_CHANGES = 2  # to each turn
_UNPROVED = "The rule must be sampled, which cannot prove that this makes no difference."

_Draws = dict[tuple[int, int], float]


def possible_secret(measured: MeasuredGame) -> RuleError | None:
    """The refusal for the first case that is found: in learnt play, or until then, random play."""
    dice, turns = Random(0), []
    for turn in _turns(measured):
        turns.append(turn)
        earlier = [draw for draw in turn.draws if draw[0] < len(turn.asked)]
        for draw in dice.choices(earlier, k=_CHANGES) if earlier else ():
            turns.append(turn.again({draw: dice.random()}))
            refusal = _hidden_in_the_turn(measured.goal, turn, turns[-1], since=draw[0])
            if refusal:
                return refusal
    return _hidden_in_the_state(turns) if measured.goal.against else None


def needs_memory(measured: MeasuredGame) -> bool:
    """Whether a side makes a choice after an earlier one of the turn has shown it something."""
    known = (asked.known for turn in _turns(measured) for asked in turn.asked)
    return any(type(x) is Showing and x.seen for each in known for x in each[:-1])


def _turns(measured: MeasuredGame) -> list["_Turn"]:
    """A turn at random from each state of some games, which follow the plan if there is one."""
    game, dice, reader, found = measured.game, Random(1), Reader(), list[_Turn]()
    played = game.following(measured.plan) if measured.plan else game
    longest = game.model.depth(measured.steps) or _TURNS // 2
    while len(found) < _TURNS:
        now = played.model.states[0]
        for _ in range(longest)[:_TURNS]:
            state = tracked_like(game.model.states[0], bare(now), dict(counts(now)))
            found.append(_Turn(game, measured.goal, reader, state, defaultdict(dice.random)))
            if played is game:
                now = found[-1].after
            else:
                now = _Turn(played, measured.goal, reader, now, defaultdict(dice.random)).after
            if type(now) is End:
                break
    return found


def _hidden_in_the_turn(goal: Goal, one: "_Turn", other: "_Turn", since: int) -> RuleError | None:
    """A choice that looks the same in two turns, which go on differently from the same draws."""

    def outcome(turn: _Turn, asked: _Asked) -> object:
        """What was tallied before the choice counts only towards a target."""
        added = turn.tallies[asked.tallies :] if goal.at_least is None else turn.tallies
        return key_of(turn.after), *(sum(n for x, n in added if x == y) for y, _ in goal.weights)

    for first, second in zip(one.asked[since:], other.asked[since:], strict=False):
        # As sets, since dice refuse to be compared with a number.
        if first.known in {second.known} and outcome(one, first) not in {outcome(other, second)}:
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


class _Turn(AskingTable):
    """One turn, played at random from some `draws`.

    They go by the choices so far and the draws since the last, so that two turns which come to a
    choice in different ways go on with the same ones.
    """

    def __init__(self, game: Game, goal: Goal, reader: Reader, state: State, draws: _Draws) -> None:
        self._game, self._goal, self._reader = game, goal, reader
        self.state, self.draws = state, draws
        self.asked: list[_Asked] = []
        self.tallies: list[tuple[str, Any]] = []
        self._answers: list[tuple[str, Any, Any]] = []
        self._known: tuple[list[object], list[object]] = [], []  # by the player, and the opponent
        self._drawn = itertools.count()
        self.after = game.round.turn(state, self)

    def again(self, changed: _Draws) -> "_Turn":
        return _Turn(self._game, self._goal, self._reader, self.state, self.draws | changed)

    def told(self, asked: _Asked) -> str:
        """How it came to a choice, in words."""
        answers = itertools.starmap(describe, self._answers[: asked.answers])
        return f"({', '.join(answers)})"

    def _draw(self) -> float:
        return self.draws[len(self.asked), next(self._drawn)]

    def _ask(self, kind: str, request: Any) -> Any:
        fork = self._reader.fork(kind, request)
        answer = fork.answers[bisect.bisect(edges(fork), self._draw())]
        self._answers.append((kind, request, answer))
        return answer

    def choose(self, name: str, options: Iterable[Option], **seen: Any) -> Option:
        offered = sorted(listed(self.state, name, options), key=repr)  # their order shows nothing
        known, look = self._known[name in self._goal.against], look_of(name, offered, seen.items())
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
