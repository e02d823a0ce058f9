"""A table that makes the player's choices, and passes all else on."""

from collections.abc import Callable, Iterable
from typing import Any

from rpgrules.common.outcomes import same
from rpgrules.engine.rule import Decision, fault
from rpgrules.engine.states.requests import Table, listed

History = tuple[Any, ...]
"""The answers so far in a step. A choice's answer is its place among the options."""


class Guided(Table):
    """`guide(decision, history)` gives the place of the option to take."""

    __slots__ = ("_guide", "_history", "_state", "_table")

    def __init__(self, table: Table, state: Any, guide: Callable[[Decision, History], int]) -> None:
        self._table, self._state, self._guide = table, state, guide
        self._history: History = ()

    def _heard(self, answer: Any) -> Any:
        self._history += (answer,)
        return answer

    def roll(self, dice: Any) -> Any:
        return self._heard(self._table.roll(dice))

    def check(self, dice: Any, target: Any) -> Any:
        return self._heard(self._table.check(dice, target))

    def chance(self, p: Any) -> Any:
        return self._heard(self._table.chance(p))

    def choose(self, name: str, options: Iterable[Any], **seen: Any) -> Any:
        options, place = listed(self._state, name, options), 0
        if len(options) > 1:
            place = self._guide(Decision(name, options, self._state, seen), self._history)
        return self._table.choose(name, (options[self._heard(place)],))

    def tally(self, name: str, amount: Any = 1) -> None:
        self._table.tally(name, amount)

    def note(self, text: object) -> None:
        self._table.note(text)


def place_of(pick: Any, decision: Decision, chooser: str) -> int:
    """Where `pick` stands among the options. An option's printed name will do, in any case."""
    for place, option in enumerate(decision.options):
        if same(pick, option):
            return place
    names = [str(option).casefold() for option in decision.options]
    if isinstance(pick, str) and names.count(typed := pick.strip().casefold()) == 1:
        return names.index(typed)
    raise fault(
        decision.state,
        f"{chooser} answers {decision.name!r} with {pick!r}, which is not on offer",
        f"Answer with one of {list(decision.options)}",
    )
