"""Fields for a system's frozen dataclasses. Each is checked, and labelled for `explore`."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any, TypeVar

from rpgrules.odds import checks

T = TypeVar("T")


def _field(default: Any, label: str, check: Any, options: Any = None) -> Any:
    metadata = {"label": label, "check": check, "options": options}
    return dataclasses.field(default=default, metadata=metadata)


def whole(
    default: int,
    label: str,
    low: int | None = 0,
    high: int | None = None,
    slider: range | None = None,
) -> Any:
    """A whole number from `low` to `high`. `slider` is the part of that worth exploring."""
    if slider is None and low is not None:
        slider = range(low, (max(2 * default, 5) if high is None else high) + 1)
    return _field(default, label, functools.partial(checks.whole, low=low, high=high), slider)


def switch(default: bool, label: str) -> Any:
    """True or False."""
    return _field(default, label, checks.flag)


def word(default: str, label: str, options: Sequence[str]) -> Any:
    """One of some words, typed in any letter case."""
    return _field(default, label, functools.partial(checks.word, options=options), tuple(options))


def instance(name: str, value: Any, kind: type[T]) -> T:
    """`value`, if it is of this class of a system. Another system's `Rules` will not do."""
    if not isinstance(value, kind):
        system = kind.__module__.split(".")[2]
        raise TypeError(f"{name} must be a {system}.{kind.__name__}(...), not {value!r}")
    return value


class Checked:
    """A base for frozen dataclasses: the fields above are checked and cleaned on construction."""

    def __post_init__(self: Any) -> None:
        for field in dataclasses.fields(self):
            if check := field.metadata.get("check"):
                checks.settle(self, **{field.name: check(field.name, getattr(self, field.name))})
