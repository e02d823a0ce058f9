"""A rule to sample with a goal, and a way to play it that asks a network."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from rpgrules.batch.traces import Ints
from rpgrules.common.limits import limits
from rpgrules.common.outcomes import key_of
from rpgrules.model.model import Model
from rpgrules.model.policy import ByName, Pick, Policy, Sight
from rpgrules.model.rule_under_policy import Guided
from rpgrules.play.dice import Floats
from rpgrules.play.network import Network
from rpgrules.play.open_choices import Chooser, Situations, numbers_of
from rpgrules.play.sample_totals import Sample
from rpgrules.play.samples import sample, tree_for
from rpgrules.rule.counters import LEFT, TURN, Clock, Total, count_of
from rpgrules.rule.words import End, Option, Rule, State, Table, Taken
from rpgrules.solve.best.goals import Goal

Allowed = Callable[[str, Sequence[Option]], Sequence[Option]]
"""Given a decision and its options as `key_of` has them, those that may be taken."""

_EARLIER = "the turn so far"  # a keyword that no rule has
_SCOUTS = (100, 200), (20, 2_000), (2, 20_000)  # games and their steps, for as long as few end


@dataclasses.dataclass
class Task:
    """A game's turn and its model, which gives only the start, and what is played for."""

    turn: Rule
    model: Model
    goal: Goal
    steps: int | None
    """The steps that are played, which a player knows."""
    patience: int = 200
    """With no `steps`, a game is given up after so many."""
    sees_all: bool = False
    """Whether a choice also goes by the turn's earlier rolls and picks."""

    def __post_init__(self) -> None:
        if self.sees_all:
            self.turn = _with_nothing_hidden(self.turn)
        self._tree = tree_for(self.turn, self.model.states[0])

    def play(
        self, runs: int, seed: Any, chooser: Chooser, patience: int = 0, counting: bool = False
    ) -> Sample:
        """Sample some games. A `patience` stands in for the task's own."""
        self.model.guard.check()
        with self.model.guard.running():
            return sample(
                *(self.turn, self.model.states[0], runs, seed),
                self.steps or patience or self.patience,
                turns=self.model.turns,
                chooser=chooser,
                counting=counting,
                tree=self._tree,
            )

    def wait_for(self, chooser: Chooser, seed: Any) -> None:
        """Raise the `patience` far past the longest of some games that end when played this way."""
        longest = 0
        for runs, patience in () if self.steps else _SCOUTS:
            games = self.play(runs, seed, chooser, patience)
            before, longest = longest, int(games.lengths[games.ending >= 0].max(initial=longest))
            if games.ending.min() >= 0 or 0 < longest == before:
                break
        self.patience = max(self.patience, min(10 * longest, limits.steps))

    def tallied(self, tallies: Mapping[Any, Floats], rows: int) -> Floats:
        """The goal's tallies, added up by their weights."""
        parts: list[Any] = [float(n) * tallies[x] for x, n in self.goal.weights if x in tallies]
        return sum(parts, np.zeros(rows))

    def scores(self, games: Sample) -> Floats:
        """What each game got of the goal."""
        total = self.tallied(games.tallies, len(games.lengths))
        if self.goal.at_least is not None:  # a sum of floats may fall short by its rounding
            return (total >= float(self.goal.at_least) - 1e-9).astype(float)
        for subject, weight in self.goal.weights:
            if isinstance(subject, End):
                total += float(weight) * games.ended_in(subject)
        return total


def _with_nothing_hidden(turn: Rule) -> Rule:
    """The turn, in which each choice also shows every roll and pick that came before it."""

    @functools.wraps(turn)
    def open_turn(state: State, table: Table) -> State:
        return turn(state, _OpenTable(table, state, ByName({})))

    return open_turn


class _OpenTable(Guided):
    __slots__ = ()

    def choose(self, name: str, options: Iterable[Option], **seen: Any) -> Option:
        return super().choose(name, options, **seen, **{_EARLIER: self._history})


def keys_of(at: Situations | Sight) -> list[Taken]:
    """A choice's options, each with the name of the decision."""
    return [Taken(at.name, key_of(option)) for option in at.options]


@dataclasses.dataclass(eq=False, repr=False)
class LearntPlay(Policy):
    """A policy for `Game.following`, and a chooser for the sampler.

    It goes by the state, the steps left, what a choice shows and offers, and for an `at_least`,
    the total so far.
    """

    task: Task
    network: Network
    allowed: Allowed = lambda _, options: options
    fixed: Chooser | None = None
    """When sampling, it makes all the choices that are not an opponent's."""

    def __post_init__(self) -> None:
        goal, steps = self.task.goal, self.task.steps
        self._total = None if goal.at_least is None else Total(str(goal.tally))
        self.counters = tuple(filter(None, [self._total, Clock(steps) if steps else None]))

    def __repr__(self) -> str:
        return f"The best play found for the {self.task.goal.label}. Use it in game.following."

    def places(self, at: Situations | Sight) -> Ints:
        """Those of the options that may be taken."""
        keys = [key.option for key in keys_of(at)]
        allowed = set(self.allowed(at.name, keys))  # dice refuse to be compared with a number
        return np.flatnonzero([key in allowed for key in keys])

    def is_fixed(self, at: Situations) -> bool:
        return self.fixed is not None and at.name not in self.task.goal.against

    def sign(self, at: Situations | Sight) -> int:
        """1 if the side that chooses wants a high score, or else -1."""
        goal = self.task.goal
        return -goal.sign if at.name in goal.against else goal.sign

    def numbers(self, at: Situations) -> dict[str, Any]:
        """All that it goes by, with labels."""
        total = self.task.tallied(at.tallies, len(at.games)) if self._total else 0
        return self._context(at, at.turn, at.steps_left, total) | at.numbers

    def _context(self, at: Situations | Sight, turn: int, left: Any, total: Any) -> dict[str, Any]:
        counts = {f"turn {turn}": 1, "steps left": left if self.task.steps else 0, "a total": total}
        return counts | {f"offers {key!r}": 1 for key in keys_of(at)}

    def best(self, at: Situations | Sight, outputs: Floats) -> Ints:
        """For each row of the network's outputs, the place of the best option that is allowed."""
        places = self.places(at)
        gains = outputs[:, self.network.columns(keys_of(at))[places]]
        picks: Ints = places[(self.sign(at) * gains).round(9).argmax(axis=1)]
        return picks

    def __call__(self, at: Situations) -> Ints:
        if self.fixed and self.is_fixed(at):
            return self.fixed(at)
        places = self.places(at)
        if len(places) == 1:
            return places.repeat(len(at.games))
        return self.best(at, self.network(self.network.table(self.numbers(at), len(at.games))))

    def pick(self, sight: Sight) -> Pick:
        state = sight.state
        if self.task.sees_all:
            sight = sight._replace(seen={**sight.seen, _EARLIER: sight.history()})
        total = float(count_of(state, self._total.name)) if self._total else 0
        numbers = self._context(sight, count_of(state, TURN, 0), count_of(state, LEFT), total)
        row = self.network.table(numbers | numbers_of(sight.decision()), 1)
        return int(self.best(sight, self.network(row))[0])
