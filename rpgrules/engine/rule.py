"""The words that a rule is written in, and its errors."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from rpgrules.common.outcomes import End as End
from rpgrules.common.text import brief

Rule: TypeAlias = Callable[[Any, Any], Any]
"""A step function: `step(state, table)` returns the next state or an `End`."""

PURE = (
    "A step or a policy may depend only on its state and the table's answers: use no random "
    "numbers but table.roll, and keep whatever changes in the state"
)


class RuleError(Exception):
    """A rule, or a question about it, is at fault. The message gives the cause and the remedy."""


class Imprecise(Exception):
    """Floats cannot promise six digits of this answer. `Game` deals with it; users never see it."""


@dataclasses.dataclass(frozen=True, slots=True)
class Decision:
    """What a policy is asked. It answers with one of the `options`."""

    name: str
    options: tuple[Any, ...]
    state: Any
    seen: Mapping[str, Any]


def fault(state: Any, cause: str, remedy: str) -> RuleError:
    """The error for something that went wrong in the step from `state`."""
    return RuleError(f"In state {brief(state)}, {cause}. {remedy}.")
