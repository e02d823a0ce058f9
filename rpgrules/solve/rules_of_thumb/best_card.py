"""Picks the examiner that suits a game, and puts the card that the search finds into words."""

from collections.abc import Callable
from typing import NamedTuple

from rpgrules.common.exact import Number
from rpgrules.model.policy import Policy
from rpgrules.rule.words import RuleError
from rpgrules.solve.best.best_play import BestPlay
from rpgrules.solve.best.lookup_policy import Moment
from rpgrules.solve.rules_of_thumb.advice_lines import Line
from rpgrules.solve.rules_of_thumb.card_scoring import Examiner, OpenExaminer
from rpgrules.solve.rules_of_thumb.decision_cases import sentences
from rpgrules.solve.rules_of_thumb.scored_by_sample import Mistakes
from rpgrules.solve.rules_of_thumb.scored_in_play import Trials
from rpgrules.solve.rules_of_thumb.scored_with_secrets import MixedTrials
from rpgrules.solve.rules_of_thumb.search import Search
from rpgrules.solve.secrets.mixed_play import MixedPlay

_IN_FULL = 400_000  # transitions, or a tenth with many steps, up to which each card is tried out


class Found(NamedTuple):
    """A card in words, what it earns, and what gives it as a policy."""

    lines: list[str]
    value: Number
    policy: Callable[[], Policy]
    has_tests: bool
    """Whether any line has an "if"."""


def rule_of_thumb(play: BestPlay | MixedPlay, lines: int, enough: Number = 0) -> Found:
    """The best card found with at most so many conditional lines, or one within `enough`."""
    mdp = play.mdp
    is_small = mdp.model.graph.starts[mdp.count] * min(mdp.depth or 1, 10) <= _IN_FULL
    examiner: Examiner
    if isinstance(play, MixedPlay) or is_small:
        examiner = MixedTrials(play) if isinstance(play, MixedPlay) else Trials(play)
        card, value = Search(examiner).run(lines, enough)
    else:
        sample = Mistakes(play)
        card, _ = Search(sample).run(lines)
        card += tuple(Line(name, topic.last_resort) for name, topic in sample.topics.items())
        moments = (Moment(None, state) for state in range(mdp.count))
        examiner = OpenExaminer(play, (x for x, _ in play.visited(True)) if mdp.depth else moments)
        value = examiner.earned(card)
    if value is None:
        raise RuleError(
            f"Under the best lines found, {play.goal.label} goes up and down for ever, and has no "
            "total. Ask for more lines, or give best a number of steps."
        )
    shared = mdp.opposed or mdp.model.has_secrets
    said, has_tests = sentences(examiner.topics, card, shared), any(line.tests for line in card)
    return Found(said, value, lambda: examiner.policy(card), has_tests)
