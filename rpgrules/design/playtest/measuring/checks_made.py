"""Counts the checks that best play makes, by their dice and targets."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from rpgrules.common.exact import Number
from rpgrules.design.playtest.measuring.measured import MeasuredGame
from rpgrules.model.policy import ByName
from rpgrules.model.rule_model import RuleModel
from rpgrules.model.rule_under_policy import Guided
from rpgrules.odds_questions import OddsQuestions
from rpgrules.rule.requests import Reader, dice_name
from rpgrules.rule.words import Option, State, Table, Taken
from rpgrules.solve.subrules import MergingWalker


class CheckMade(NamedTuple):
    decision: str
    """The one that comes just before, or ""."""
    dice: str
    target: Any
    passes: bool | None
    """None if it can go either way."""


def checks_made(
    measured: MeasuredGame,
) -> tuple[Mapping[CheckMade, Number], Mapping[CheckMade, State]]:
    """How often best play makes each check, and where first. Merged sub-rules are not looked in."""
    played, steps, reader = measured.plan.game, measured.steps, Reader()
    firsts: dict[CheckMade, State] = {}

    def turn(state: State, table: Table) -> State:
        return played.round.turn(state, _Counting(table, state, reader, firsts))

    model = RuleModel(MergingWalker(turn), played.model.states[0], played.model.guard)
    model.turns = played.model.turns
    model.reach(model.depth(steps))
    questions = OddsQuestions(model, measured.is_exact)
    return {x: questions.expected(Taken("", x), steps) for x in list(firsts)}, firsts


class _Counting(Guided):
    """Passes everything on, and counts each check in a hidden tally."""

    __slots__ = ("_decision", "_firsts", "_reader")

    def __init__(
        self, table: Table, state: State, reader: Reader, firsts: dict[CheckMade, State]
    ) -> None:
        super().__init__(table, state, ByName({}))
        self._reader, self._firsts, self._decision = reader, firsts, ""

    def _decided(self, name: str, option: Option) -> None:
        self._decision = name
        super()._decided(name, option)

    def check(self, dice: Any, target: Any) -> Any:
        answers = self._reader.fork("check", (dice, target)).answers
        passes = None if answers[1:] else answers[0]
        check = CheckMade(self._decision, dice_name(dice), target, passes)
        self._firsts.setdefault(check, self._state)
        self.tally(Taken("", check), 1)  # type: ignore[arg-type]
        return super().check(dice, target)
