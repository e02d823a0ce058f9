"""Which code could tell a lane from an int, or does something besides working out its result.

Each function is read as it is about to run on lanes, so that none is missed and none runs unread.
"""

import contextlib
import dis
import enum
import gc
import operator
import sys
import types
from collections.abc import Iterator
from typing import Any

from rpgrules.batch.forms import is_generated
from rpgrules.batch.lanes import Doubt
from rpgrules.common.user_code import is_cache, is_library

_TRUSTED = {
    *("rpgrules", "abc", "bisect", "builtins", "collections", "dataclasses", "enum", "fractions"),
    *("functools", "heapq", "itertools", "math", "numbers", "operator", "types", "typing"),
}
"""Packages that treat a lane as an int. The systems are users' code like any other."""
_CALLED_BY_THEM = ("contextlib", "copy", "copyreg", "re", "weakrefset")
_TELLING = (type, id, operator.is_, operator.is_not, eval, exec, globals, locals, vars)
_ACTING = (print, input, open, setattr, breakpoint)
_BARRED = {id(each) for each in (*_TELLING, *_ACTING)}
_BARRED_NAMES = {"is_", "is_not", "__new__", "__sizeof__", "__getattribute__"}
_BARRED_STEPS = {
    "PUSH_EXC_INFO",  # a handler could catch an error that an int would not have raised
    *("STORE_GLOBAL", "DELETE_GLOBAL", "IMPORT_NAME"),
}


class Screen:
    """Remembers what it has read of one rule."""

    def __init__(self) -> None:
        self._trusted: dict[int, bool] = {}
        self._read: list[types.CodeType] = []  # kept, so that their ids are not used again
        self._caches: dict[int, Any] = {}

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        """Raise `Doubt` in place of calling any function that does not pass."""
        before, collecting = sys.gettrace(), gc.isenabled()
        gc.disable()  # or it could call code that has nothing to do with the rule
        sys.settrace(self._called)
        try:
            yield
            if sys.gettrace() != self._called:  # a doubt was raised, and something swallowed it
                raise Doubt
        finally:
            sys.settrace(before)
            if collecting:
                gc.enable()
            # A plain run comes first and fills the caches, so what is made of lanes is only ever
            # found by lanes. That fails once a cache has begun to forget.
            for cache in self._caches.values():
                if cache.cache_info().currsize == cache.cache_info().maxsize:
                    cache.cache_clear()

    def _called(self, frame: types.FrameType, event: str, argument: object) -> None:
        code = frame.f_code
        if id(code) not in self._trusted:
            trusted = _is_trusted(code, str(frame.f_globals.get("__name__")))
            if not trusted:
                self._check_code(code, {**frame.f_builtins, **frame.f_globals})
            self._read.append(code)
            self._trusted[id(code)] = trusted
        if not self._trusted[id(code)]:
            for value in frame.f_locals.values():  # its arguments, and what it has captured
                if callable(value) or type(value) is types.ModuleType:
                    self._check_value(value)

    def _check_code(self, code: types.CodeType, names: dict[str, Any]) -> None:
        if not _BARRED_NAMES.isdisjoint(code.co_names):
            raise Doubt
        latest: Any = 0  # what was last loaded; where that is unknown, it may be an int
        for step in dis.get_instructions(code):
            if step.is_jump_target:
                latest = 0
            if step.opname in _BARRED_STEPS or (step.opname == "IS_OP" and not _is_unique(latest)):
                raise Doubt
            if step.opname == "LOAD_CONST":
                latest = step.argval
            elif step.opname == "LOAD_GLOBAL":
                latest = self._check_value(names.get(step.argval, 0))
            elif step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
                known = isinstance(latest, type | types.ModuleType)
                latest = self._check_value(getattr(latest, step.argval, 0)) if known else 0
            elif step.opname != "EXTENDED_ARG":
                latest = 0

    def _check_value(self, value: Any) -> Any:
        """The value, unless it is a function or a module that no lane may be given to."""
        is_module = isinstance(value, types.ModuleType)
        if is_module or callable(value):
            home = value.__name__ if is_module else getattr(value, "__module__", None) or "builtins"
            if id(value) in _BARRED or (is_library(home) and _package(home) not in _TRUSTED):
                raise Doubt
            if is_cache(value):
                self._caches[id(value)] = value
        return value


def _package(module: str) -> str:
    return module.partition(".")[0].lstrip("_")


def _is_trusted(code: types.CodeType, module: str) -> bool:
    if is_generated(code):
        return True
    trusted = is_library(module) and _package(module) in (*_TRUSTED, *_CALLED_BY_THEM)
    return trusted and not module.startswith("rpgrules.systems")


def _is_unique(value: Any) -> bool:
    """Whether `x is value` is the same for `x` as for `x` taken apart and put together again."""
    return value is None or type(value) is object or isinstance(value, bool | enum.Enum | type)
