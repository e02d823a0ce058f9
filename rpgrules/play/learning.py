"""Learns the best play that it can from sampled games, for a rule that is too large to solve.

The method is off-policy Q(λ) on a network, with minimax values where there is an opponent. Each
lesson plays new games, mostly as well as is known so far, and trains on the latest few lessons.
"""

import copy
import zlib
from typing import Any, NamedTuple

import numpy as np

from rpgrules.batch.traces import Ints
from rpgrules.common.progress import progress
from rpgrules.play.dice import Floats, seed_key
from rpgrules.play.learnt import Allowed, LearntPlay, Task, keys_of
from rpgrules.play.network import Network
from rpgrules.play.open_choices import Chooser, Situations

_LESSONS, _REVISIONS, _REMEMBERED = 16, 2, 3
_CHOICES = 30_000  # to a lesson
_COSTLY = 2.5e8  # basic operations to a lesson, past which every other one is left out
_FEWEST, _MOST = 50, 8_000  # games to a lesson
_PASSES, _UPDATES, _BATCH, _RATE = 3, 60, 256, 0.004
_TRACE, _TRACE_OF_A_WHIM = 0.9, 0.3  # λ
_WANDERING = 0.5  # the largest share of a game's choices that go by a whim
_STEADY = 20  # one game in so many has no whims, to see whether play stalls
_LOOP = 6  # choices in the longest loop that is noticed
# Where play stalls, waiting would tie with the best option. So coming back with nothing gained
# discounts what is to come, and costs a part of the scores' spread.
_IDLE_DISCOUNT, _IDLE_COST = 0.1, 0.03


class _Met(NamedTuple):
    """Games at one choice, and what they did there."""

    at: Situations
    numbers: dict[str, Any]
    picks: Ints
    idle: Any
    """Which of them were just there, and have gained nothing since."""


class _Lesson(NamedTuple):
    met: list[_Met]
    scores: Floats
    """Nan for a game that was given up."""

    @property
    def choices(self) -> int:
        return sum(len(met.picks) for met in self.met)


class Learner:
    """Learns a task's best `play`, and quickly from that, the best `under` some restriction."""

    def __init__(self, task: Task, seed: Any) -> None:
        self._task, self._seed = task, seed
        self._runs, self._patience, self._stalls = _FEWEST, task.patience, False
        self._costly = False
        self.play = LearntPlay(task, Network(self._random(0, 0)))
        first = self._lesson(self.play, 0)
        ended = np.nan_to_num(first.scores)
        self._centre, self._scale = float(ended.mean()), float(ended.std()) or 1.0
        self._plan_next(first)
        self._learn(self.play, range(_LESSONS))

    def under(self, allowed: Allowed, fixed: Chooser | None = None) -> LearntPlay:
        """The best play of these options, or an opponent's best reply to some `fixed` play."""
        play = LearntPlay(self._task, copy.deepcopy(self.play.network), allowed, fixed)
        if fixed is None or self._task.goal.against:
            self._learn(play, range(_LESSONS - _REVISIONS * (2 if fixed else 1), _LESSONS))
        return play

    def freed(self, restricted: LearntPlay) -> LearntPlay:
        """Play of all the options, learnt anew from a restricted play that did well."""
        play = LearntPlay(self._task, copy.deepcopy(restricted.network))
        self._learn(play, range(_LESSONS // 2, _LESSONS), restricted)
        return play

    def _random(self, lesson: int, use: int) -> np.random.Generator:
        return np.random.default_rng([seed_key(self._seed), lesson, use])

    def _learn(self, play: LearntPlay, numbers: range, first: LearntPlay | None = None) -> None:
        lessons: list[_Lesson] = []
        for number in progress(numbers, "Learning to play"):
            if self._costly and number % 2 == 0:
                continue
            lesson = self._lesson(first if first and not lessons else play, number)
            if play is self.play:
                self._plan_next(lesson)
            if lesson.met:
                lessons = [*lessons, lesson][-_REMEMBERED:]
                _widen(play.network, lesson)
                self._train(play, lessons, number)

    def _plan_next(self, lesson: _Lesson) -> None:
        """Size the next lesson by how long games now take."""
        choices = _CHOICES * self._runs / max(lesson.choices, 1)
        self._runs = int(np.clip(choices, _FEWEST, _MOST))
        last = np.zeros(len(lesson.scores))
        for met in lesson.met:
            last[met.at.games] = met.at.step
        self._patience = min(self._task.patience, 20 + 4 * int(np.quantile(last, 0.75)))

    def _lesson(self, play: LearntPlay, number: int) -> _Lesson:
        """Games in which some choices go by a whim. Each keeps its whims, to see where they go."""
        random, met = self._random(number, 1), list[_Met]()
        whims = random.exponential(size=(self._runs, 16)) ** 2 + 0.1
        wandering = random.random(self._runs) * _WANDERING if number else np.ones(self._runs)
        steady, loops = min(self._runs // _STEADY, 50) if number else 0, _Loops(self._runs)

        def chooser(at: Situations) -> Ints:
            picks, places, numbers = play(at), play.places(at), play.numbers(at)
            back, idle = loops.add(at, numbers, self._task.tallied(at.tallies, len(picks)))
            if not play.is_fixed(at):
                columns = (places + zlib.crc32(repr(at.name).encode()) % 16) % 16
                edges = np.where(back[:, None], 1, whims[at.games[:, None], columns]).cumsum(axis=1)
                luck = at.luck / np.where(back, 0.75, wandering[at.games])
                whim = places[(edges[:, :-1] < (luck * edges[:, -1])[:, None]).sum(axis=1)]
                picks = np.where((luck < 1) & (at.games >= steady), whim, picks)
            met.append(_Met(at, numbers, picks, idle))
            return picks

        task, seed = self._task, f"{seed_key(self._seed)}, lesson {number}"
        games = task.play(self._runs, seed, chooser, self._patience)
        scores = np.where((games.ending < 0) & (not task.steps), np.nan, task.scores(games))
        self._costly = self._costly or (number == 0 and games.work > _COSTLY)
        self._stalls |= bool(np.any(np.isnan(scores) & (loops.idling > 2 * _LOOP)))
        return _Lesson(met, scores)

    def _train(self, play: LearntPlay, lessons: list[_Lesson], number: int) -> None:
        network, random = play.network, self._random(number, 2)
        every = [met for lesson in lessons for met in lesson.met]
        table = np.concatenate([network.table(met.numbers, len(met.picks)) for met in every])
        mix = np.concatenate([_mix(network, met) for met in every])
        starts = np.cumsum([lesson.choices for lesson in lessons])[:-1]
        for done in range(_PASSES):
            each = zip(lessons, np.split(network(table), starts), strict=True)
            targets = np.concatenate([self._targets(play, *pair) for pair in each])
            for update in range(_UPDATES):
                along = (number + (done + update / _UPDATES) / _PASSES) / _LESSONS
                rows = random.integers(len(table), size=_BATCH)
                network.train(table[rows], mix[rows], targets[rows], _RATE * (1 - along))

    def _targets(self, play: LearntPlay, lesson: _Lesson, outputs: Floats) -> Floats:
        """What each choice would have gone on to get, had the later ones been the best."""
        task, targets, span = self._task, np.empty(len(outputs)), slice(len(outputs), None)
        final, nothing = (lesson.scores - self._centre) / self._scale, -self._centre / self._scale
        for at, _, picks, idle in reversed(lesson.met):
            rows, span = np.arange(len(picks)), slice(span.start - len(picks), span.start)
            gains = outputs[span, play.network.columns(keys_of(at))]
            values = outputs[span, :1] + gains - gains.mean(axis=1, keepdims=True)
            taken = values[rows, picks]
            best = taken if play.is_fixed(at) else values[rows, play.best(at, outputs[span])]
            banked = 0 if task.goal.is_chance else task.tallied(at.tallies, len(rows)) / self._scale
            to_come = final[at.games] - banked
            targets[span] = np.where(np.isnan(to_come), taken, to_come)
            # A turn's later choices cannot see its earlier ones, so only the results judge those.
            trace = 1 if at.nth else np.where(best == taken, _TRACE, _TRACE_OF_A_WHIM)
            to_come = best + trace * (targets[span] - taken)
            if self._stalls:
                to_come -= idle * (
                    _IDLE_DISCOUNT * (to_come - nothing) + _IDLE_COST * play.sign(at)
                )
            final[at.games] = banked + to_come
        return targets


class _Loops:
    """Each game's latest few choices, to tell when it is going round in a loop."""

    def __init__(self, runs: int) -> None:
        self._marks, self._gains = np.full((2, runs, _LOOP), np.nan)
        self._count, self.idling = np.zeros((2, runs), int)

    def add(self, at: Situations, numbers: dict[str, Any], gain: Floats) -> tuple[Any, Any]:
        """Which games are back at one of those, and which of them have gained nothing since."""
        parts = (x * zlib.crc32(label.encode()) for label, x in numbers.items())
        mark, slot = sum(parts, np.full(len(gain), at.nth, float)), self._count[at.games] % _LOOP
        back = self._marks[at.games] == mark[:, None]
        idle = back & (self._gains[at.games] == gain[:, None])
        self._marks[at.games, slot], self._gains[at.games, slot] = mark, gain
        self._count[at.games] += 1
        self.idling[at.games] = (self.idling[at.games] + 1) * idle.any(axis=1)
        return back.any(axis=1), idle.any(axis=1)


def _widen(network: Network, lesson: _Lesson) -> None:
    labels = sorted({label for met in lesson.met for label in met.numbers})

    def column(label: str) -> Floats:
        parts = (np.full(len(met.picks), met.numbers.get(label, 0), float) for met in lesson.met)
        return np.concatenate(list(parts))

    options = (key for met in lesson.met for key in keys_of(met.at))
    network.widen(((label, column(label)) for label in labels), options)


def _mix(network: Network, met: _Met) -> Any:
    """An option's value is the situation's, and what it adds beyond the mean of the options."""
    columns = network.columns(keys_of(met.at))
    mix = np.zeros((len(met.picks), network.outputs), np.float32)
    mix[:] = -np.bincount(columns, minlength=network.outputs) / len(columns)
    mix[:, 0] = 1
    mix[np.arange(len(mix)), columns[met.picks]] += 1
    return mix
