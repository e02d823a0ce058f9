"""The facts of a situation, by the names that a table's columns and a rule of thumb give them."""

from collections.abc import Mapping
from typing import Any

from rpgrules.common.exact import canonical
from rpgrules.rule.counters import LEFT, TURN, fields
from rpgrules.solve.best.lookup_policy import Moment, Timed


def facts_at(play: Timed, moment: Moment) -> dict[str, object]:
    """The time and the state."""
    left, model = play.steps_left(moment), play.model
    row: dict[str, object] = {} if left is None else {LEFT: left}
    if model.turns > 1:
        row[TURN] = model.turn(moment.state) + 1
    row |= fields(model.states[moment.state])
    if play.goal.at_least is not None:
        row[f"{play.goal.tally} so far"] = canonical(play.mdp.so_far(moment.state))
    return row


def with_choice(facts: dict[str, object], name: str, seen: Mapping[str, Any]) -> dict[str, object]:
    """Those facts, a decision's name and what it shows."""
    row = facts | {"decision": name}
    return row | {f"{word} (seen)" if word in row else word: x for word, x in seen.items()}
