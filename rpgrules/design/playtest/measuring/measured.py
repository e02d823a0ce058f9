"""What is known of a game, whether it was solved or sampled, and what counts as a difference.

A figure is worked out when it is first asked for. It is None where play has no final total, as
it can swing the goal for ever.
"""

import functools
import itertools
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from enum import Enum
from fractions import Fraction
from typing import Any, NamedTuple, Self

from rpgrules.advice import AdviceRow
from rpgrules.common.exact import Number, canonical
from rpgrules.design.playtest.arguments import Question
from rpgrules.design.playtest.measuring.figures import Figure
from rpgrules.design.playtest.measuring.ways_to_play import BEST, MenusByDecision, WayToPlay
from rpgrules.game import Game
from rpgrules.odds.base import Odds
from rpgrules.odds.distribution import Distribution
from rpgrules.plan_advice import rows_of
from rpgrules.rule.words import End, Taken
from rpgrules.solve.best.best_play import BestPlay
from rpgrules.solve.secrets.mixed_advice import mixing
from rpgrules.solve.secrets.mixed_play import MixedPlay

_HALF_A_POINT = canonical(Fraction(1, 200))
_OF_THE_SPREAD = 0.01
_WANTED = canonical(Fraction(5, 100)), canonical(Fraction(95, 100))
_ADVICE = 1_500  # decisions that are listed


class Unfinished(Enum):
    STOPPED = "still going"


STOPPED = Unfinished.STOPPED
"""The result of play that has run out of steps."""


class ListedAdvice(NamedTuple):
    """The first of the decisions that best play meets, and whether those are all."""

    rows: list[AdviceRow]
    complete: bool


class Outcomes(ABC):
    """How games go under one way to play. Where a `name` is None, it asks about the length."""

    runs = 0

    @abstractmethod
    def endings(self) -> Mapping[Any, Figure]:
        """By result, with `NEVER` for play that does not end, and `STOPPED` past `steps`."""

    @abstractmethod
    def mean(self, name: str | Taken | None) -> Figure | None:
        """Of a tally, or of the times that an option is taken, forced turns included."""

    @abstractmethod
    def odds(self, name: str | None) -> Odds | None:
        """The distribution of a tally's total, or None where it cannot be had."""

    @abstractmethod
    def share(self, option: Taken, among: Sequence[Taken]) -> Figure | None:
        """How much of its decision an option has, where `among` are all of that one's options."""

    @abstractmethod
    def spread(self) -> float:
        """The standard deviation of a game's score, by the goal's weights."""

    def commonest(self, name: str | None) -> tuple[Number, Figure] | None:
        """A tally's likeliest total, and its chance; None if its totals cannot be listed."""
        odds = self.odds(name)
        if not isinstance(odds, Distribution):
            return None
        total, chance = max(odds.items(), key=lambda pair: pair[1])
        return total, Figure.chance(chance, self.runs)


class MeasuredGame(ABC):
    """One game and a question about it. `SolvedGame` and `SampledGame` supply the figures."""

    method: str
    """One of "exact", "floats" and "sampled"."""
    why = ""
    """Sentences on why it is not exact."""
    runs = 0
    """The games behind each figure, if it is sampled."""
    has_best = True
    """False where play can go on for ever and has no best value. `BEST` then plays at random."""
    solution: BestPlay | MixedPlay | None = None
    """Best play, if it was solved for."""
    plan: Any = None
    """Best play, solved or learnt, as `Game.following` takes it."""
    menus: MenusByDecision
    """By decision, each set of options that it can offer, as `key_of` has them. Those of one option
    are there too, unless the decision never has more."""
    tally_names: Sequence[str]
    """The goal's first; then those that are declared, or named within the steps played."""
    possible_endings: Sequence[End]
    """Those that some play comes to."""
    rolls_dice: bool

    def __init__(self, game: Game, question: Question) -> None:
        self.game, self.goal, self.steps = game, question.goal, steps_of(game, question)
        self.question, self.has_goal = question._replace(steps=self.steps), bool(self.goal.weights)
        if self.steps == 0:
            raise ValueError("steps must be 1 or more, for there to be anything to playtest")

    @property
    def is_exact(self) -> bool:
        return self.method == "exact"

    @property
    def is_sampled(self) -> bool:
        return self.method == "sampled"

    # What each method supplies

    @abstractmethod
    def figure(self, play: WayToPlay = BEST) -> Figure | None:
        """The goal's value."""

    @abstractmethod
    def gap(self, play: WayToPlay, other: WayToPlay = BEST) -> Figure | None:
        """The figure of `play` less that of `other`, on the same dice."""

    @abstractmethod
    def gain_over(self, other: Self) -> Figure | None:
        """The same for best play here, and in another version of the rule."""

    @abstractmethod
    def outcomes(self, play: WayToPlay = BEST) -> Outcomes: ...

    @abstractmethod
    def again(self, game: Game, **changes: Any) -> Self:
        """By the same method, with `changes` to the question. Names are taken on trust."""

    @abstractmethod
    def following(self, plan: Any) -> Figure | None:
        """What another version's plan gets here; None if it lacks advice. An opponent adapts."""

    @abstractmethod
    def utmost(self, subject: str | End | None) -> Figure | None:
        """The highest chance, under any play, of an ending, or that a tally moves at all.

        For None, that of the goal's `at_least`. It is asked only where best play makes that rare.
        """

    @abstractmethod
    def stops(self, option: Taken) -> End | None:
        """The ending that an option always brings at once, adding to none of the goal's tallies."""

    @abstractmethod
    def prices(self, option: Taken) -> Sequence[str]:
        """The tallies that an option always adds to, and nothing else does."""

    # What counts as a difference

    @functools.cached_property
    def within(self) -> Number:
        """The largest difference in the goal that counts as none."""
        if self.question.within is not None:
            return self._like_figures(self.question.within)
        if self.goal.is_chance:
            return self._like_figures(_HALF_A_POINT)
        return _OF_THE_SPREAD * self.outcomes().spread() if self.has_best else 0

    @property
    def rare(self) -> Number:
        """The largest chance that counts as none."""
        asked = self.goal.is_chance or self.question.within == 0
        return self.within if asked else self._like_figures(_HALF_A_POINT)

    @property
    def want(self) -> tuple[Number | None, Number | None]:
        """The least and the most that best play should get."""
        low, high = self.question.want or (_WANTED if self.goal.is_chance else (None, None))
        return self._like_figures(low), self._like_figures(high)

    def _like_figures(self, number: Number | None) -> Number | None:
        """So that a float which is on the line counts as on it."""
        return number if number is None or self.is_exact else float(number)

    def free(self, loss: Figure | None) -> bool:
        """Whether a loss is settled to be none. An estimate may be neither free nor costly."""
        return loss is not None and loss.at_most(self.within)

    def costly(self, loss: Figure | None) -> bool:
        """Whether a loss is settled to count. Play that is left with no final total has lost."""
        return loss is None or loss.beyond(self.within)

    def certain(self, chance: Figure) -> bool:
        return bool(chance.low >= 1 - self.rare)

    # What a way to play loses

    def loss(self, play: WayToPlay, other: WayToPlay = BEST) -> Figure | None:
        """What the side that is restricted loses by `play`, against `other`."""
        gap = self.gap(play, other)
        return gap and gap.times(-self._side(play))

    def _side(self, play: WayToPlay) -> int:
        """1 if the side that is restricted wants a high score, or else -1."""
        theirs = any(key.decision in self.goal.against for key in play.barred | play.always)
        return -self.goal.sign if theirs else self.goal.sign

    # The options, and how often best play takes them

    @property
    def own_decisions(self) -> list[str]:
        """Those that the player makes."""
        return [name for name in self.menus if name not in self.goal.against]

    def options(self, decision: str | None = None) -> list[Taken]:
        """Those of one decision, or of all."""
        menus = ((name, menu) for name, each in self.menus.items() for menu in each)
        keys = dict.fromkeys(Taken(name, option) for name, menu in menus for option in menu)
        return [key for key in keys if decision in (None, key.decision)]

    def own_options(self) -> list[Taken]:
        return [key for key in self.options() if key.decision not in self.goal.against]

    def taken(self, option: Taken) -> Figure | None:
        """An option's share of the times that best play comes to its decision."""
        among = self.options(option.decision)
        return self.outcomes().share(option, among) if self.has_best else None

    def used(self, decision: str) -> dict[Taken, Figure]:
        """The same for each option that best play takes at all, the most taken first."""
        shares = {key: self.taken(key) for key in self.options(decision)}
        used = [(key, share) for key, share in shares.items() if share and share.value]
        return dict(sorted(used, key=lambda pair: -pair[1].value))

    # What only a solution tells

    @functools.cached_property
    def mixes(self) -> Collection[str]:
        """The decisions at which best play sometimes picks at random, so as not to be read."""
        return mixing(self.solution) if isinstance(self.solution, MixedPlay) else ()

    @functools.cached_property
    def advice(self) -> ListedAdvice:
        if self.solution is None or not self.menus:
            return ListedAdvice([], complete=False)
        rows = rows_of(self.solution, everywhere=False, finely=True)
        first = list(itertools.islice(rows, _ADVICE))
        return ListedAdvice(first, complete=next(rows, None) is None)

    @property
    def has_ties(self) -> bool:
        return any(len(row.advice.best) > 1 for row in self.advice.rows)


def steps_of(game: Game, question: Question) -> int | None:
    """The steps that are asked about, or else those of the game's own clock."""
    return game.model.horizon if question.steps is None else game.checked_steps(question.steps)
