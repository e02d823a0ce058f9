"""Calls a user's function at each of the settings that they ask about."""

import dataclasses
import inspect
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

from rpgrules.common.limits import limits
from rpgrules.common.progress import progress
from rpgrules.common.text import distinct_names
from rpgrules.odds.base import Odds
from rpgrules.odds.distribution import adopted

T = TypeVar("T")


def labelled(name: str, values: Iterable[Any]) -> list[tuple[Any, Any]]:
    """An argument's values, each after what a table calls it: its key, itself, or a roll's name."""
    pairs = values.items() if isinstance(values, Mapping) else values
    items = list(itertools.islice(pairs, limits.settings + 1))
    if not items:
        raise ValueError(f"{name} must offer at least one value")
    _check_size(len(items))
    if isinstance(values, Mapping):
        return items
    rolls = {i: roll for i, roll in enumerate(map(adopted, items)) if isinstance(roll, Odds)}
    labels = dict(zip(rolls, distinct_names(rolls.values()), strict=True))
    return [(labels.get(i, item), item) for i, item in enumerate(items)]


def _check_size(settings: int) -> None:
    if settings > limits.settings:
        raise limits.refusal("settings", "The grid has too many settings", "Try fewer values")


def _caller(function: Callable[..., Any], grid: Mapping[str, Any]) -> Callable[..., Any]:
    """The function, made to take the fields of a dataclass argument as arguments of its own."""
    signature = inspect.signature(function)
    given = {name: each.default for name, each in signature.parameters.items()} | dict(grid)
    owners = {
        field.name: name
        for name, value in given.items()
        if dataclasses.is_dataclass(value) and not isinstance(value, type)
        for field in dataclasses.fields(value)
        if field.name in grid and field.name not in signature.parameters
    }
    try:
        signature.bind(**{name: grid[name] for name in grid if name not in owners})
    except TypeError as error:
        raise TypeError(f"The settings do not fit the function: {error}") from None

    def call(**arguments: Any) -> Any:
        for owner in set(owners.values()):
            fields = {name: arguments.pop(name) for name in owners if owners[name] == owner}
            arguments[owner] = dataclasses.replace(given[owner], **fields)
        return function(**arguments)

    return call


def results(
    function: Callable[..., Any], grid: Mapping[str, Any], read: Callable[[Any], T]
) -> Iterator[tuple[dict[str, Any], T]]:
    """Each setting of the arguments that vary, with `read` of the function's result there."""
    call = _caller(function, grid)
    axes = {
        name: labelled(name, spec)
        for name, spec in grid.items()
        if isinstance(spec, Iterable) and not isinstance(adopted(spec), str | Odds)
    }
    _check_size(math.prod(map(len, axes.values())))
    for point in progress(list(itertools.product(*axes.values())), "Trying settings"):
        setting = {name: label for name, (label, _) in zip(axes, point, strict=True)}
        arguments = {name: value for name, (_, value) in zip(axes, point, strict=True)}
        try:
            result = read(adopted(call(**{**grid, **arguments})))
        except Exception as error:
            where = ", ".join(f"{name}={label!r}" for name, label in setting.items())
            error.add_note(f"This happened at {where or 'the only setting'}.")
            raise
        yield setting, result
