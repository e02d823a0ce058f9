"""How a sample of games went under one way to play: endings, totals and spread."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from rpgrules.common.exact import canonical
from rpgrules.common.outcomes import NEVER
from rpgrules.design.playtest.measuring.figures import Figure
from rpgrules.design.playtest.measuring.measured import STOPPED, Outcomes
from rpgrules.odds.distribution import Distribution
from rpgrules.play.dice import Floats
from rpgrules.play.intervals import mean
from rpgrules.play.learnt import Task
from rpgrules.play.sample_totals import Sample
from rpgrules.rule.words import Taken


class SampledOutcomes(Outcomes):
    """A game that was given up counts with its totals by then."""

    def __init__(self, task: Task, games: Sample) -> None:
        self._task, self.games, self.runs = task, games, len(games.lengths)

    def totals(self, name: str | Taken | None) -> Any:
        """A tally's total, or the length, in each game."""
        if name is None:
            return self.games.lengths
        return self.games.tallies.get(name, np.zeros(self.runs))

    def endings(self) -> Mapping[Any, Figure]:
        results = [STOPPED if self._task.steps else NEVER, *(x.result for x in self.games.endings)]
        counts = Counter[Any]()
        for result, count in zip(results, np.bincount(self.games.ending + 1).tolist(), strict=True):
            counts[result] += count
        return {x: Figure.chance(n / self.runs, self.runs) for x, n in counts.items() if n}

    def mean(self, name: str | Taken | None) -> Figure:
        return mean_of(self.totals(name))

    def odds(self, name: str | None) -> Distribution:
        """Each sum of floats is taken for the fraction that it stands for."""
        sums, counts = np.unique(self.totals(name).round(9), return_counts=True)
        totals = (canonical(Fraction(x).limit_denominator(10**4)) for x in sums.tolist())
        return Distribution(dict(zip(totals, counts.tolist(), strict=True)))

    def spread(self) -> float:
        return float(self._task.scores(self.games).std())

    def share(self, option: Taken, among: Sequence[Taken]) -> Figure | None:
        """A ratio of two means, whose interval is that of what each game has beyond its share."""
        own, every = self.totals(option), sum(map(self.totals, among))
        if not np.any(every):
            return chance_of(own)
        ratio, most = float(own.sum() / np.sum(every)), float(np.max(every))
        _, low, high = mean(own - ratio * every, within=(-ratio * most, (1 - ratio) * most))
        low, high = (ratio + end / float(np.mean(every)) for end in (low, high))
        return Figure(ratio, max(low, 0), min(high, 1), len(own))


def chance_of(happened: Any) -> Figure:
    """From whether something happened, in each game."""
    return Figure.chance(np.count_nonzero(happened) / len(happened), len(happened))


def mean_of(values: Floats) -> Figure:
    return Figure(*mean(values), len(values))
