"""Finds the tally or the ending that a question names, and says what was meant if there is none."""

import difflib
from collections.abc import Callable, Iterable
from typing import Any

from rpgrules.common.outcomes import NEVER, same
from rpgrules.common.spelling import likely_meant
from rpgrules.common.text import brief
from rpgrules.model.model import Model
from rpgrules.odds.base import Odds
from rpgrules.rule.words import End, RuleError


class Met:
    """The names that came up in some sampled games. It stands in for a model that is too large."""

    def __init__(self, runs: int, tallies: list[str], ends: Iterable[End], decisions: list[str]):
        self.runs, self.ends = runs, dict(enumerate(ends))
        self.tally_names, self.decisions = tallies.copy, decisions.copy

    def search(self, found: Callable[["Met"], bool]) -> bool:
        return found(self)


def check_tally(model: Model | Met, name: str) -> None:
    """Refuse the name of a tally that the game does not have."""
    if model.search(lambda each: name in each.tally_names()):
        return
    names = sorted(map(str, model.tally_names()))
    results = _results(model)
    if endings := [x for x in results if same(x, name)] or likely_meant(name, results):
        hint = (
            "That is an ending: write End({0}), or ask best(ending={0}) or endings().chance({0}). "
        )
        hint = hint.format(brief(endings[0]))
    else:
        hint = "".join(
            f"Did you mean {x!r}? " for x in difflib.get_close_matches(str(name), names, 1)
        )
    raise RuleError(
        f"{_never(model)} tallies {brief(name)}. {hint}Its tallies are {names}. Declare a rare "
        "one with Game(step, start, tallies=[name])."
    )


def check_decision(model: Model | Met, name: str) -> None:
    """Refuse the name of a decision that the game does not have."""
    if not model.search(lambda each: name in each.decisions()):
        names = _all(model, lambda each: each.decisions())
        close = likely_meant(name, names) or difflib.get_close_matches(str(name), names, 1)
        hint = f"Did you mean {close[0]!r}? " if close else ""
        raise RuleError(
            f"{_never(model)} has a decision called {brief(name)}. {hint}Its decisions, which "
            f"table.choose names, are {names}."
        )


def check_ending(model: Model | Met, end: End) -> None:
    """Refuse an ending that the game lacks, if it looks like a slip."""
    if model.search(lambda each: any(same(end, known) for known in each.ends.values())):
        return
    asked, results = end.result, _results(model)
    if asked is NEVER:
        hint = "That is no ending: give every End one result, and play against that with minimize."
    elif callable(asked):
        hint = "Give one ending, not a test. For several, give weights: {End(a): 1, End(b): 1}."
    elif any(isinstance(x, Odds) for x in results) and not isinstance(asked, Odds | str):
        hint = "It ends in dice, which nothing has rolled: return End(table.roll(dice))."
    elif meant := likely_meant(asked, results):
        hint = f"Did you mean {brief(meant[0])}?"
    elif asked in model.tally_names():
        hint = f"That is a tally: for the most of it, ask best({asked!r})."
    else:
        return  # it just cannot happen, and its chance is 0
    raise RuleError(
        f"{_never(model)} ends in {brief(asked)}. {hint} Its endings are {brief(results)}."
    )


def _all(model: Model | Met, listed: Callable[[Model | Met], Iterable[Any]]) -> list[Any]:
    """What is listed for a model, and for those that it was made from."""
    found: dict[Any, None] = {}

    def note(each: Model | Met) -> bool:
        found.update(dict.fromkeys(listed(each)))
        return False

    model.search(note)
    return list(found)


def _results(model: Model | Met) -> list[Any]:
    return _all(model, lambda each: (end.result for end in each.ends.values()))


def _never(model: Model | Met) -> str:
    if isinstance(model, Met):
        return f"Played {model.runs:,} times, the game never"
    return f"From state {brief(model.states[0])} on, the game never"
