"""How many simulated games went: their lengths, endings, tallies and options."""

import dataclasses
from collections import Counter, defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rpgrules.batch import forms
from rpgrules.batch.traces import Ints
from rpgrules.common.outcomes import key_of, same
from rpgrules.play.dice import Floats
from rpgrules.rule.words import End, Option, Taken


@dataclasses.dataclass(frozen=True)
class Sample:
    """How some games went. An array has a row for each game."""

    lengths: Ints
    endings: list[End]
    ending: Ints
    """A place in `endings`, or -1 for a game that had not ended."""
    tallies: dict[Any, Floats]
    """By name; and if options were counted, by a `Taken` for each."""
    taken: Counter[tuple[str, Option]]
    """How often each option of each decision was taken. One that is unhashable goes by its repr."""
    work: int
    """What it took, in basic operations."""

    def ended_in(self, end: End) -> NDArray[np.bool_]:
        """Which games had this ending."""
        return np.isin(self.ending, [n for n, each in enumerate(self.endings) if same(each, end)])


class Scores:
    """Is filled in as the games are played. `counting` tallies each game's options too."""

    def __init__(self, runs: int, steps: int | None, counting: bool) -> None:
        self.tallies: dict[str, Floats] = defaultdict(lambda: np.zeros(runs))
        self._lengths, self._ending = np.full(runs, steps or 0), np.full(runs, -1)
        self._endings: dict[tuple[Any, ...], int] = {}
        self._taken: Counter[tuple[str, Option]] = Counter()
        self._counting = counting
        self._counts: dict[Taken, Floats] = defaultdict(lambda: np.zeros(runs))

    def take(self, name: str, option: Option, games: Ints | int, count: int) -> None:
        """Note that so many games took an option."""
        self._taken[name, key_of(option)] += count
        if self._counting:
            self._counts[Taken(name, key_of(option))][games] += 1

    def end(self, games: Ints | int, length: int, ending: tuple[Any, ...]) -> None:
        """Note that some games are over. The `ending` is an End's form, and then its numbers."""
        self._lengths[games] = length
        self._ending[games] = self._endings.setdefault(ending, len(self._endings))

    def in_order(self, work: int) -> Sample:
        """The results, in an order that does not depend on how the games were played."""
        met = [forms.build(form, iter(numbers)) for form, *numbers in self._endings]
        codes, firsts = np.unique(self._ending, return_index=True)
        order = [code for code in codes[firsts.argsort()].tolist() if code >= 0]
        places = np.full(len(met) + 1, -1)
        places[order] = range(len(order))
        tallies: dict[Any, Floats] = {x: self.tallies[x] for x in sorted(self.tallies, key=str)}
        tallies |= {option: self._counts[option] for option in sorted(self._counts, key=repr)}
        taken = Counter({key: self._taken[key] for key in sorted(self._taken, key=repr)})
        endings = [met[n] for n in order]
        return Sample(self._lengths, endings, places[self._ending], tallies, taken, work)
