"""The words that a rule is written in, and the checks on a state."""

import dataclasses
import enum
import types
from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeAlias

Rule: TypeAlias = Callable[[Any, Any], Any]
"""A step function: `step(state, table)` returns the next state or an `End`."""


class RuleError(Exception):
    """A rule, or a question about it, is at fault. The message gives the cause and the remedy."""


@dataclasses.dataclass(frozen=True, slots=True, repr=False)
class End:
    """What a step returns when play is over."""

    result: Any = "end"

    def __repr__(self) -> str:
        return f"End({self.result!r})"


@dataclasses.dataclass(frozen=True, slots=True)
class Decision:
    """What a policy is asked. It answers with one of the `options`."""

    name: str
    options: tuple[Any, ...]
    state: Any
    seen: Mapping[str, Any]


def fault(state: Any, cause: str, remedy: str) -> RuleError:
    """The error for something that went wrong in the step from `state`."""
    return RuleError(f"In state {state!r}, {cause}. {remedy}.")


_PLAIN = {int, bool, str, float, type(None)}
_BY_IDENTITY: Any = object.__hash__
_CONSTANTS = (enum.Enum, type, types.FunctionType, types.BuiltinFunctionType)


def _mutable_part(value: Any) -> Any:
    """The first thing in `value` that can change, or None."""
    kind = type(value)
    if isinstance(value, tuple | frozenset):
        parts: Any = value
    elif kind in _PLAIN or kind is object or isinstance(value, _CONSTANTS):
        return None
    elif not isinstance(value, Hashable) or kind.__hash__ is _BY_IDENTITY:
        return value
    elif dataclasses.is_dataclass(value):
        if not kind.__dataclass_params__.frozen:
            return value
        parts = [getattr(value, field.name) for field in dataclasses.fields(value) if field.compare]
    else:
        return None
    for part in parts:
        if type(part) not in _PLAIN and (found := _mutable_part(part)) is not None:
            return found
    return None


def check_state(value: Any, source: str) -> None:
    """Refuse what cannot be a state. `source` says where it came from."""
    if value is None or value is End:
        raise RuleError(
            f"{source} {'None' if value is None else 'End with no brackets'}. Every way through a "
            "step must return the next state or End(result). A rule with no memory can use 0."
        )
    if (part := _mutable_part(value)) is not None:
        raise RuleError(
            f"{source} {value!r}. A {type(part).__name__} is mutable or unhashable, so it cannot "
            "be in a state. Use numbers, text, tuples, frozensets, NamedTuples or frozen "
            "dataclasses."
        )


def check_result(state: Any, result: Any) -> None:
    """Refuse what the step from `state` returned, if it cannot be a state."""
    if result is None or result is End or _mutable_part(result) is not None:
        check_state(result, f"In state {state!r}, the step returned")
