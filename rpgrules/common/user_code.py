"""Tells a user's own code from a library's, and looks inside functions."""

import functools
import sys
import types
from collections.abc import Iterator
from typing import Any

UNSET = "a variable that has no value yet"
RANDOM = ("random", "secrets", "uuid", "numpy.random")
"""The modules that draw random numbers."""


@functools.cache
def is_library(home: str) -> bool:
    """Whether a module is Python's own, this package, or some other installed one."""
    package = home.partition(".")[0]
    if package == "__main__":  # a notebook's cells, whichever program runs them
        return False
    path = getattr(sys.modules.get(package), "__file__", None) or ""
    return package in ("rpgrules", *sys.stdlib_module_names) or "site-packages" in path


def is_random(home: str) -> bool:
    return any(home == name or home.startswith(f"{name}.") for name in RANDOM)


def home_of(value: Any) -> str:
    """The name of the module that a value, or else its class, comes from."""
    if isinstance(value, types.ModuleType):
        return value.__name__
    if isinstance(value, types.FunctionType):
        return str(value.__globals__.get("__name__"))
    return str((value if isinstance(value, type) else type(value)).__module__)


def is_cache(value: object) -> bool:
    """Whether this is a function under `functools.cache` or `lru_cache`."""
    return hasattr(type(value), "cache_info")


def codes_in(code: types.CodeType) -> Iterator[types.CodeType]:
    """Some code, and that of every function and comprehension inside it."""
    yield code
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            yield from codes_in(inner)


def contents(cell: types.CellType) -> object:
    """The value of a captured variable."""
    try:
        return cell.cell_contents
    except ValueError:
        return UNSET
