"""The choices that a card of lines has to make, by number, and what it earns by making them."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

import sympy

from rpgrules.common.exact import Number, fraction
from rpgrules.common.limits import check_memory
from rpgrules.model.policy import ByName, Policy
from rpgrules.model.transforms import under
from rpgrules.rule.words import RuleError
from rpgrules.solve.best.backup import Picks
from rpgrules.solve.best.best_play import BestPlay, best_play, best_value
from rpgrules.solve.best.lookup_policy import Moment, Tabled
from rpgrules.solve.best.mdp import Mdp
from rpgrules.solve.rules_of_thumb.lines import Card, topics_of

_BITS = 8 * 800  # that one case takes, with its facts


class Earnings(NamedTuple):
    """A card, valued as the plan was."""

    merit: Fraction | float
    """More is better."""
    value: Number
    """In the goal's terms. None if play goes up and down for ever."""


class Cases:
    """Each choice in each of some moments is a numbered case."""

    def __init__(self, play: BestPlay, moments: Iterable[Moment]) -> None:
        self.play = play
        self.firsts: dict[tuple[int | None, int], int] = {}
        """The number of each moment's first case."""
        self.best: list[int] = []
        for moment in moments:
            self.firsts[moment] = len(self.best)
            self.best += play.picks(moment)
        check_memory(len(self.best), _BITS, "Keep less in the state")
        self.topics = topics_of(play, self.firsts)
        self.work = 0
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

    def at(self, picks: list[int], left: int | None, state: int) -> Picks:
        """Those of the picks that belong to one moment."""
        first = self.firsts[left, state]
        return tuple(picks[first : first + len(self.play.model.steps.choices_of(state))])

    def _following(self, card: Card) -> tuple[Policy, Mdp]:
        """The card as a policy, and the game that it leaves: the opponent's, if there is one."""
        mdp, picks = self.play.mdp, self.picks(card)

        def table(left: int | None, state: int) -> Picks | None:
            return self.at(picks, left, state) if (left, state) in self.firsts else None

        policy = ByName(dict.fromkeys(self.topics, Tabled(mdp, table)))
        return policy, mdp.over(under(mdp.model, policy, mdp.steps))

    def earnings(self, card: Card) -> Earnings:
        value = best_value(self._following(card)[1], not self.play.rounded)
        if value is None or value in (sympy.oo, -sympy.oo):
            return Earnings(-math.inf, value)
        merit = value if self.play.rounded else fraction(value)
        return Earnings(merit * self.play.goal.sign, value)

    def policy(self, card: Card) -> Policy:
        """Play by the card, and an opponent's best reply to that."""
        policy, rest = self._following(card)
        if not rest.opposed:
            return policy
        try:
            reply = best_play(rest, not self.play.rounded)
        except RuleError:  # the opponent can win without limit, so no reply is the best
            return policy
        return ByName(dict.fromkeys(self.topics, policy) | dict.fromkeys(rest.decisions, reply))
