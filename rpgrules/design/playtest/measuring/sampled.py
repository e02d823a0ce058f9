"""A game's figures by sampling. Every way to play gets the same dice, on which none was learnt."""

import dataclasses
import functools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Self

import numpy as np

from rpgrules.batch.traces import Ints
from rpgrules.common.progress import progress
from rpgrules.design.playtest.arguments import Question
from rpgrules.design.playtest.measuring.figures import Figure
from rpgrules.design.playtest.measuring.measured import MeasuredGame
from rpgrules.design.playtest.measuring.sampled_outcomes import SampledOutcomes, chance_of, mean_of
from rpgrules.design.playtest.measuring.unshown_rolls import needs_memory
from rpgrules.design.playtest.measuring.ways_to_play import (
    BEST,
    RANDOM,
    DistinctWays,
    WayToPlay,
    restrictions,
)
from rpgrules.game import Game
from rpgrules.model.name_checks import Met
from rpgrules.play.dice import Floats, seed_key
from rpgrules.play.intervals import mean
from rpgrules.play.learning import Learner
from rpgrules.play.learnt import LearntPlay, Task, keys_of
from rpgrules.play.open_choices import Chooser, Situations, at_random
from rpgrules.play.sample_totals import Sample
from rpgrules.rule.words import End, Option, Taken
from rpgrules.solve.best.goals import Goal

_PILOT = 2_000  # games
_PILOT_TURNS = 100_000
_FEWEST, _MOST = 2_000, 100_000  # games behind a figure, unless `runs` is given
_WORK = 12e9  # basic operations, for all the figures of a page
_CHOICE = 1_000  # what asking the network costs
_CONTEST = 8  # one game in so many is played to see whether a restricted play does better

# Learnt play falls short of the best. A gap between two plays is widened for that, by these parts
# of what skill is worth and, for each side, of the gap itself.
_SHORT_OF_SKILL, _SHORT_OF_GAP = 0.005, 0.05


class SampledGame(MeasuredGame):
    """`check_unshown` is called before play is learnt, and again once it is.

    Without `checking`, it takes names on trust, and keeps the first play that it learns.
    """

    method = "sampled"

    def __init__(
        self,
        game: Game,
        question: Question,
        check_unshown: Callable[[MeasuredGame], None] = lambda _: None,
        checking: bool = True,
    ) -> None:
        super().__init__(game, question)
        model, self._seed, self._check_unshown = game.model, question.seed, check_unshown
        self._task = Task(game.round.turn, model, self.goal, self.steps)
        self._choosers: dict[WayToPlay, LearntPlay] = {}
        self._scores: dict[WayToPlay, Floats] = {}
        self._figures: dict[WayToPlay, Figure] = {}
        self._outcomes: dict[WayToPlay, SampledOutcomes] = {}
        self._menus: dict[str, dict[tuple[Option, ...], None]] = {}
        named = [x for x, _ in self.goal.weights if not isinstance(x, End)]
        self.tally_names, self.possible_endings = [*named, *model.declared], []
        self._tallied, self._decisions = list(model.declared), list[str]()
        self._short = 0.0  # how far learnt play was seen to fall short of a restricted one
        small = not model.rolls_dice() and model.try_to_reach(model.depth(self.steps), 0.1)
        self.rolls_dice = not small or model.rolls_dice()
        self._pilot(at_random)
        question.check_goal_for(self.menus)
        if self.menus:
            self._learn()
        self.runs = question.runs or self._affordable()
        if checking and self.menus:
            self._contest()
        if checking:
            self.outcomes()
            met = Met(self.runs, self._tallied, self.possible_endings, self._decisions)
            game.check_names(self.goal, met)

    # Getting to know the rule, and learning to play it

    def _fresh(self, use: str) -> str:
        """A seed for games that are apart from all others."""
        return f"{seed_key(self._seed)}, {use}"

    def _pilot(self, chooser: Chooser) -> None:
        """Play a few games, to see what the rule has in it and what a game costs."""
        task, asked = self._task, list[tuple[Situations, Ints]]()

        def noting(at: Situations) -> Ints:
            asked.append((at, chooser(at)))
            return asked[-1][1]

        task.wait_for(chooser, self._fresh("scouts"))
        turns = task.play(20, self._fresh("scouts"), chooser).lengths.mean() * task.model.turns
        runs = int(np.clip(_PILOT_TURNS / turns, 20, _PILOT))
        games = self._play(runs, self._fresh("pilot"), noting, counting=True)
        self._length = games.lengths.mean()
        self._cost = (games.work + _CHOICE * sum(len(picks) for _, picks in asked)) / runs
        if chooser is at_random:
            self._asked, self._at_random = asked, SampledOutcomes(task, games)
        for (name, option), times in games.taken.items():
            picked = sum(np.count_nonzero(took) for _, took in _offers(asked, Taken(name, option)))
            if name in self._menus and times > picked:  # the rest had no other option
                self._menus[name][option,] = None
        self.menus = {name: list(menus) for name, menus in self._menus.items()}
        self._ways = DistinctWays(self.menus, self.goal.against)

    def _play(self, runs: int, seed: Any, chooser: Chooser, counting: bool = False) -> Sample:
        """Sample, and take stock of whatever is new."""

        def noting(at: Situations) -> Ints:
            self._menus.setdefault(at.name, {})[tuple(key.option for key in keys_of(at))] = None
            return chooser(at)

        games = self._task.play(runs, seed, noting, counting=counting)
        tallied = [name for name in games.tallies if not isinstance(name, Taken)]
        self._tallied = list(dict.fromkeys([*self._tallied, *tallied]))
        self.tally_names = list(dict.fromkeys([*self.tally_names, *tallied]))
        self.possible_endings = list(dict.fromkeys([*self.possible_endings, *games.endings]))
        self._decisions = list(dict.fromkeys([*self._decisions, *(x for x, _ in games.taken)]))
        return games

    def _learn(self) -> None:
        self._check_unshown(self)
        # With no `sees`, what was not shown makes no difference, so to see all is only to remember.
        if self.game.sees == "all" or needs_memory(self):
            self._task = dataclasses.replace(self._task, sees_all=True)
        self._learner = Learner(self._task, self._seed)
        self.plan = self._learner.play
        self._pilot(self.plan)
        self._check_unshown(self)

    def _affordable(self) -> int:
        """A round number of games."""
        runs = min(max(_WORK / self._cost / (2 + len(self._restrictions)), _FEWEST), _MOST)
        return int(round(runs, -int(math.log10(runs))))

    @functools.cached_property
    def _restrictions(self) -> list[WayToPlay]:
        """The distinct plays that bar one option, or always take one."""
        plays = restrictions(self.options())
        return [x for x in dict.fromkeys(map(self._ways.first_like, plays)) if x != BEST]

    def _chooser(self, play: WayToPlay) -> Chooser:
        if play == BEST:
            return self.plan or at_random
        if play not in self._choosers:
            fixed = at_random if play.random else None
            self._choosers[play] = self._learner.under(play.allowed, fixed)
        return self._choosers[play]

    def _contest(self) -> None:
        """No restriction should help its side. If one does, learning has missed something."""

        def scores(chooser: Chooser, play: WayToPlay = BEST) -> Floats:
            runs = self._runs_for(play, chooser, max(self.runs // _CONTEST, 100))
            return self._task.scores(self._play(runs, self._fresh("contest"), chooser))

        def lead(play: WayToPlay) -> float:
            gap = _paired(rivals[play], best, 0.99).times(self._side(play))
            return float(np.nan_to_num(gap.low))

        best, plays = scores(self.plan), self._restrictions
        rivals = {x: scores(self._chooser(x), x) for x in progress(plays, "Weighing options")}
        winner = max(plays, key=lead, default=None)
        if winner and lead(winner) > 0:
            restricted = self._choosers[winner]
            freed = self._learner.freed(restricted)
            better = self._side(winner) * _paired(scores(freed), rivals[winner]).value > 0
            self._learner.play = self.plan = freed if better else restricted
            best = scores(self.plan)
        self._short = max([0.0, *map(lead, plays)])

    def _runs_for(self, play: WayToPlay, chooser: Chooser, runs: int) -> int:
        """Fewer games for a play that drags them out."""
        if play == BEST:
            return runs
        length = self._task.play(20, self._fresh("scouts"), chooser).lengths.mean()
        return min(runs, max(int(round(runs * 4 * self._length / length, -2)), 100))

    # The figures

    def _sample(self, play: WayToPlay, chooser: Chooser, counting: bool = False) -> Sample:
        return self._play(self._runs_for(play, chooser, self.runs), self._seed, chooser, counting)

    def outcomes(self, play: WayToPlay = BEST) -> SampledOutcomes:
        play = self._ways.first_like(play)
        if play not in self._outcomes:
            games = self._sample(play, self._chooser(play), counting=True)
            self._outcomes[play] = SampledOutcomes(self._task, games)
        return self._outcomes[play]

    def scores(self, play: WayToPlay = BEST) -> Floats:
        """What each game got of the goal. Of a restricted play, nothing more is kept."""
        play = self._ways.first_like(play)
        if play not in self._scores:
            if play in (BEST, RANDOM):
                games = self.outcomes(play).games
            else:
                games = self._sample(play, self._chooser(play))
            self._scores[play] = self._task.scores(games)
        return self._scores[play]

    def _estimate(self, scores: Floats) -> Figure:
        return chance_of(scores) if self.goal.is_chance else mean_of(scores)

    def figure(self, play: WayToPlay = BEST) -> Figure:
        if play not in self._figures:
            self._figures[play] = self._estimate(self.scores(play))
        return self._figures[play]

    def _allowance(self, gap: float) -> float:
        """For what may not have been learnt."""
        if not self.menus:
            return 0
        skill = abs(self.scores().mean() - self.scores(RANDOM).mean())
        sides = 2 if self.goal.against else 1
        return float(self._short + _SHORT_OF_SKILL * skill + sides * _SHORT_OF_GAP * abs(gap))

    def gap(self, play: WayToPlay, other: WayToPlay = BEST) -> Figure:
        """The intervals of all the options' gaps hold together, 95 times in 100."""
        if self._ways.first_like(play) == self._ways.first_like(other):
            return Figure(0, 0, 0, self.runs)
        level = 1 - 0.05 / (1 + len(self._restrictions))
        value, low, high, runs = _paired(self.scores(play), self.scores(other), level)
        gap = Figure(value, low - self._allowance(value), high + self._allowance(value), runs)
        if other != BEST:
            return gap
        # A restriction cannot truly help its side, though the sample may say so.
        gain = gap.times(self._side(play))
        value, low, high = (min(x - max(gain.value, 0), 0) for x in gain[:3])
        return Figure(value, low, high, runs).times(self._side(play))

    def again(self, game: Game, **changes: Any) -> Self:
        question = self.question._replace(runs=self.runs, **changes)
        if changes:  # it is the same rule, for another goal
            return type(self)(game, question, checking=False)
        return type(self)(game, question, self._check_unshown, checking=False)

    def gain_over(self, other: Self) -> Figure:
        value, low, high, runs = _paired(self.scores(), other.scores())
        return Figure(value, low - other._allowance(0), high + self._allowance(0), runs)

    def following(self, plan: Any) -> Figure:
        games = self._sample(RANDOM, self._learner.under(BEST.allowed, plan))
        return self._estimate(self._task.scores(games))

    def utmost(self, subject: str | End | None) -> Figure:
        """The most under the plays that were sampled, or one that is learnt for just this."""

        def chance(outcomes: SampledOutcomes) -> Figure:
            if subject is None:
                return chance_of(self._task.scores(outcomes.games))
            if isinstance(subject, End):
                return chance_of(outcomes.games.ended_in(subject))
            return chance_of(outcomes.totals(subject))

        found = [chance(self.outcomes(play)) for play in (BEST, RANDOM)]
        if self.menus and max(each.value for each in found) < 0.01:
            goal = self.goal if subject is None else Goal.of(subject)
            falls = isinstance(subject, str) and self.outcomes(RANDOM).totals(subject).sum() < 0
            goal = dataclasses.replace(goal, sign=-1 if falls else 1, against=())
            found.append(chance(self.again(self.game, goal=goal).outcomes()))
        return max(found, key=lambda each: each.value)

    def stops(self, option: Taken) -> End | None:
        games, task, found = self._at_random.games, self._task, set[int]()
        gains = task.tallied(games.tallies, len(games.lengths))
        for at, took in _offers(self._asked, option):
            pays = gains[at.games] != task.tallied(at.tallies, len(took))
            at_once = (games.lengths[at.games] == at.step + 1) & ~pays
            found.update(np.where(at_once, games.ending[at.games], -1)[took].tolist())
        return games.endings[found.pop()] if len(found) == 1 and -1 not in found else None

    def prices(self, option: Taken) -> Sequence[str]:
        totals = self._at_random.totals
        return [x for x in self.tally_names if np.array_equal(totals(x) != 0, totals(option) != 0)]

    def caveats(self) -> Iterable[str]:
        """What a reader should know of how the games were played."""
        if self.plan:
            yield "Play was learnt from other games, so better play may exist."
        if not self.steps and self.outcomes().games.ending.min() < 0:
            yield (
                f"A game was given up after {self._task.patience:,} steps, and counts with its "
                "totals by then."
            )


def _offers(
    asked: Iterable[tuple[Situations, Ints]], option: Taken
) -> Iterator[tuple[Situations, Any]]:
    """Each time that an option was on offer, with which of the games took it."""
    for at, picks in asked:
        places = [place for place, key in enumerate(keys_of(at)) if key in {option}]
        if places:
            yield at, np.isin(picks, places)


def _paired(ours: Floats, theirs: Floats, level: float = 0.95) -> Figure:
    """The mean difference, game by game. One more game might differ by all that the scores span."""
    runs = min(len(ours), len(theirs))
    span = float(max(ours.max() - theirs.min(), theirs.max() - ours.min()))
    if {*np.unique(ours), *np.unique(theirs)} <= {0, 1}:
        span = 1
    within = (-span, span) if span else None
    return Figure(*mean(ours[:runs] - theirs[:runs], level, within), runs)
