"""Tells when a sub-rule that is made anew on every run of a step is the same sub-rule."""

import enum
import functools
import types
from collections.abc import Hashable

from rpgrules.common.outcomes import PLAIN, named_parts
from rpgrules.common.user_code import contents, is_cache

_CONSTANTS = (enum.Enum, type, types.ModuleType, types.BuiltinFunctionType)


def fingerprint(rule: object) -> Hashable:
    """Equal for two sub-rules that are bound to act alike. None if that cannot be told."""
    try:
        return _fingerprint(rule)
    except TypeError:
        return None


def _fingerprint(value: object, within: tuple[object, ...] = ()) -> Hashable:
    """What stands for a value as it is now: equal for two that are bound to act alike.

    A function is its code and all that it has captured. `within` holds what is being looked into,
    since a function may capture itself. Raises TypeError for what cannot be looked into.
    """
    kind = type(value)
    if kind in PLAIN or isinstance(value, _CONSTANTS):
        return kind, value
    if isinstance(value, types.FunctionType) and not (
        value.__closure__ or value.__defaults__ or value.__kwdefaults__
    ):
        return value.__code__, id(value.__globals__)
    if (parts := _parts(value)) is None:
        if kind.__hash__ is object.__hash__:  # its contents can change, and equality ignores them
            raise TypeError(kind)
        return kind, value, hash(value), *(named_parts(value).values() if kind is tuple else ())
    for depth, outer in enumerate(within):
        if outer is value:
            return depth
    within += (value,)
    return kind, *[_fingerprint(part, within) for part in parts]


def _parts(value: object) -> list[object] | None:
    if isinstance(value, types.FunctionType):
        cells = [contents(cell) for cell in value.__closure__ or ()]
        code = value.__code__, id(value.__globals__)
        return [code, value.__defaults__, value.__kwdefaults__, *cells]
    if isinstance(value, types.MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, functools.partial):
        return [value.func, *value.args, value.keywords]
    if isinstance(value, dict):
        return [*value, *value.values()]
    if isinstance(value, list | set):
        return [*value]
    return [value.__wrapped__] if is_cache(value) else None  # type: ignore[attr-defined]
