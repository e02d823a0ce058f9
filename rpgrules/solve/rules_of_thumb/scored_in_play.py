"""Tries a card of lines out in the whole game, roughly, to guide the search."""

import functools
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from rpgrules.solve.algebra.components import components
from rpgrules.solve.algebra.rough_solve import rough_solution
from rpgrules.solve.best.backup import Moves, Picks, back_up, improved, taken
from rpgrules.solve.best.best_play import BestPlay
from rpgrules.solve.rules_of_thumb.advice_lines import Card
from rpgrules.solve.rules_of_thumb.card_scoring import Amounts, Guide, OpenExaminer

_GOES_ON = 1 - 1e-9  # rough play in a loop may be cut short, so that stalling has a value too
_TOLL = 1e-6  # share of each reward that it gives up, so that endless ups and downs lose
_REPLIES = 20  # rounds in which an opponent improves; rounding could keep them going

ByTime = dict[int | None, Amounts]
"""By the steps left."""


class Outing(NamedTuple):
    """One way to play, in floats."""

    picks: list[int]
    """The branch taken in each case."""
    values: ByTime


def _tolled(step: Moves) -> Moves:
    return step.with_leaves([(b, to, x - _TOLL * abs(x), p) for b, to, x, p in step.leaves])


class Trials(OpenExaminer):
    """The cases of all the moments that any play can come to."""

    def __init__(self, play: BestPlay) -> None:
        super().__init__(play, (moment for moment, _ in play.visited(everywhere=True)))
        self._rough = [step.in_floats() for step in play.mdp.moves]
        self._opposed = play.mdp.opposed
        self._parts = [(left, [at], False) for left, at in reversed(self.firsts)]
        """The steps left, states, and whether they are a loop. The last played is first."""
        if play.mdp.steps is None:
            targets = [step.targets for step in self._rough]
            parts = components(targets)
            self._parts = [(None, p, len(p) > 1 or p[0] in targets[p[0]]) for p in parts]
            if not self._opposed:
                self._rough = [_tolled(step) for step in self._rough]
        self._row = functools.cache(self._ways_on)
        self._perfect = self.trial(None)
        visits = self.visits(self._perfect)
        self.ideal = Guide(visits, self.worths(self._perfect, visits))

    def guides(self, card: Card) -> Iterator[Guide]:
        """What a change gains if the card is followed afterwards, and if best play is."""
        trial, ideal = self.trial(card), self.ideal.visits
        visits = self.visits(trial)
        yield Guide(visits, self.worths(trial, visits))
        both = ideal | {case: times + ideal.get(case, 0) for case, times in visits.items()}
        yield Guide(both, self.worths(self._perfect, both))

    def _ways_on(self, state: int, picks: Picks) -> tuple[float, Amounts]:
        """A step's mean reward, and the chance of each next state."""
        step, chances = self._rough[state], defaultdict[int, float](float)
        branches, mean = taken(step.choices, picks), 0.0
        for branch, target, reward, chance in step.leaves:
            if branch in branches:
                mean += chance * reward
                chances[target] += chance
        return mean, chances

    def trial(self, card: Card | None) -> Outing:
        """The value of every moment, against the opponent's best reply."""
        picks = self.picks(card)
        trial = Outing(picks, defaultdict(lambda: defaultdict(float)))
        for left, part, loops in self._parts:
            now, later = trial.values[left], trial.values[left and left - 1]
            for _ in range(_REPLIES):
                rows, sums = {}, {}
                for at in part:
                    now[at] = 0.0
                for at in part:
                    mean, rows[at] = self._row(at, self.at(picks, left, at))
                    for target, chance in rows[at].items():
                        mean += chance * later[target]
                    sums[at] = mean
                    self.work += 20 + len(rows[at])
                now.update(self._settled(rows, sums) if loops else sums)
                if not self._opposed or not sum(self._reply(trial, left, at) for at in part):
                    break
        return trial

    def value(self, card: Card | None) -> float:
        """The start's value. With no opponent, only the moments that play comes to are needed."""
        if self._opposed:
            return self.trial(card).values[self.play.start.left][0]
        steps = self._steps(self.picks(card))
        return sum(times * self._row(at, picks)[0] for _, at, picks, times in steps)

    def _settled(self, rows: dict[int, Amounts], sums: Amounts) -> Amounts:
        """Solves x = sums + rows x within a loop."""
        rows = {i: {j: p * _GOES_ON for j, p in rows[i].items() if j in sums} for i in rows}
        found, work = rough_solution(rows, sums)
        self.work += work
        return found

    def _later(self, trial: Outing, left: int | None, state: int) -> Amounts:
        """The values after a move, which is about to be backed up."""
        step = self._rough[state]
        self.work += 20 + len(step.leaves) + 3 * len(step.choices)
        return trial.values[left and left - 1]

    def _reply(self, trial: Outing, left: int | None, state: int) -> bool:
        """Improve the opponent's picks in one move, and say whether any changed."""
        before, first = self.at(trial.picks, left, state), self.firsts[left, state]
        later = self._later(trial, left, state)
        after = improved(self._rough[state], later, before, opposed=True, slack=1e-12)
        trial.picks[first : first + len(after)] = after
        return after != before

    def worths(self, trial: Outing, cases: Amounts) -> dict[int, list[float]]:
        """For each of these cases, what its step's branches are worth if play goes on as tried."""
        found: dict[int, list[float]] = {}
        for (left, state), first in self.firsts.items():
            choices = self._rough[state].choices
            numbers = range(first, first + len(choices))
            if not cases.keys().isdisjoint(numbers):
                later, kept = self._later(trial, left, state), self.at(trial.picks, left, state)
                found |= dict.fromkeys(numbers, back_up(self._rough[state], later, kept=kept)[0])
        return found

    def _steps(self, picks: list[int]) -> Iterator[tuple[int | None, int, Picks, float]]:
        """The steps left, the state and the picks of each step played, and how often it is."""
        flows: ByTime = defaultdict(lambda: defaultdict(float))
        flows[self.play.start.left][0] = 1.0
        self.work += 2 * len(self._parts)
        for left, part, loops in reversed(self._parts):
            if flows[left].keys().isdisjoint(part):
                continue
            later, played = flows[left and left - 1], {at: flows[left][at] for at in part}
            chosen = {at: self.at(picks, left, at) for at in part}
            rows = {at: self._row(at, chosen[at])[1] for at in part}
            if loops:
                sources: dict[int, Amounts] = {at: {} for at in part}
                for at in part:
                    for target, chance in rows[at].items():
                        sources.get(target, {})[at] = chance
                played = self._settled(sources, played)
            for at, times in played.items():
                self.work += 40 + len(rows[at])
                if times:
                    yield left, at, chosen[at], times
                    for target, chance in rows[at].items():
                        later[target] += times * chance

    def visits(self, trial: Outing) -> Amounts:
        """For each case that play comes to, how often its step is played."""
        found = {}
        for left, at, picks, times in self._steps(trial.picks):
            choices = self._rough[at].choices
            branches = taken(choices, picks)
            for case, choice in enumerate(choices, self.firsts[left, at]):
                if choice.parent in branches:
                    found[case] = times
            self.work += 3 * len(choices)
        return found
