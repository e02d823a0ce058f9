"""What the search asks of a game: how good a card is, and where it might gain."""

import math
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

import sympy

from rpgrules.common.exact import Number, fraction
from rpgrules.common.lazy_list import Numbered
from rpgrules.common.limits import check_memory
from rpgrules.model.policy import ByName, Policy
from rpgrules.model.transforms import under
from rpgrules.rule.words import RuleError
from rpgrules.solve.best.backup import Picks
from rpgrules.solve.best.best_play import BestPlay, best_open_play, best_value
from rpgrules.solve.best.lookup_policy import Moment, Tabled
from rpgrules.solve.best.mdp import Mdp
from rpgrules.solve.rules_of_thumb.advice_lines import Card
from rpgrules.solve.rules_of_thumb.decision_cases import OwnChoice, Topic, topics_of
from rpgrules.solve.secrets.mixed_play import MixedPlay

_BITS = 8 * 800  # that one case takes, with its facts

Amounts = dict[int, float]
"""By case, or by state."""


class Guide(NamedTuple):
    """How often each case comes up, and what each pick is worth there."""

    visits: Amounts
    worths: Mapping[int, Numbered[float]]


class Examiner:
    """Each time that a decision can be met is a numbered case. `best` has best play's picks."""

    play: BestPlay | MixedPlay
    topics: dict[str, Topic]
    best: list[int]
    ideal: Guide
    """As best play goes."""
    tried = 6
    """How many of the changes that one guide suggests are worth trying."""
    work = 0
    """Counts what has been done, in units of about a tenth of a microsecond."""

    def picks(self, card: Card | None) -> list[int]:
        """The picks of a card, or else of best play. The opponent's are those of best play."""
        picks = self.best.copy()
        if card is not None:
            bases = [topic.options[topic.last_resort] for topic in self.topics.values()]
            for branches in bases + [self.topics[x.decision].decided(x) for x in reversed(card)]:
                self.work += len(branches) // 2
                for case, branch in branches.items():
                    picks[case] = branch
        return picks

    def guides(self, card: Card) -> Iterator[Guide]:
        """What suggests changes to a card."""
        yield self.ideal

    def refitted(self, card: Card) -> Card:
        """A card that has gained a line, with any chances on it brought up to date."""
        return card

    def variants(self, card: Card) -> Iterable[Card]:
        """Changes to a card that no guide would suggest."""
        return ()

    def value(self, card: Card | None) -> float:
        """Roughly how good a card is, or else best play. More is better."""
        raise NotImplementedError

    def earned(self, card: Card) -> Number | None:
        """Its value as the plan's was found. None if the goal goes up and down for ever."""
        raise NotImplementedError

    def merit(self, card: Card, earned: Number | None) -> Fraction | float:
        """What it has `earned`, such that more is better."""
        if earned is None or earned in (sympy.oo, -sympy.oo):
            return -math.inf
        merit: Fraction | float = earned if self.play.rounded else fraction(earned)
        return merit * self.play.goal.sign

    def policy(self, card: Card) -> Policy:
        """Play by the card, and an opponent's best reply to that."""
        raise NotImplementedError


class OpenExaminer(Examiner):
    """With no secrets, each choice in each of some moments is a case, and a pick is a branch."""

    play: BestPlay

    def __init__(self, play: BestPlay, moments: Iterable[Moment]) -> None:
        self.play, self.best = play, []
        self.firsts: dict[tuple[int | None, int], int] = {}
        """The number of each moment's first case."""
        for moment in moments:
            self.firsts[moment] = len(self.best)
            self.best += play.picks(moment)
        check_memory(len(self.best), _BITS, "Keep less in the state")
        self.topics = topics_of(play, self.firsts, self._own_choices)

    def _own_choices(self, state: int) -> Iterator[OwnChoice]:
        for place, choice, seen in self.play.points(state):
            if choice.menu.name not in self.play.goal.against:
                yield OwnChoice(place, choice.menu, choice.branches, seen)

    def at(self, picks: list[int], left: int | None, state: int) -> Picks:
        """Those of the picks that belong to one moment."""
        first = self.firsts[left, state]
        return tuple(picks[first : first + len(self.play.model.graph.choices_of(state))])

    def _following(self, card: Card) -> tuple[Policy, Mdp]:
        """The card as a policy, and the game that it leaves: the opponent's, if there is one."""
        mdp, picks = self.play.mdp, self.picks(card)

        def table(left: int | None, state: int) -> Picks | None:
            return self.at(picks, left, state) if (left, state) in self.firsts else None

        policy = ByName(dict.fromkeys(self.topics, Tabled(mdp, table)))
        return policy, mdp.over(under(mdp.model, policy, mdp.steps))

    def earned(self, card: Card) -> Number | None:
        return best_value(self._following(card)[1], not self.play.rounded)

    def policy(self, card: Card) -> Policy:
        policy, rest = self._following(card)
        if not rest.opposed:
            return policy
        try:
            reply = best_open_play(rest, not self.play.rounded)
        except RuleError:  # the opponent can win without limit, so no reply is the best
            return policy
        return ByName(dict.fromkeys(self.topics, policy) | dict.fromkeys(rest.decisions, reply))
