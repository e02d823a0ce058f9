"""Any value as it is now, so that a later change in it can be found."""

import functools
import io
import pickle
import types
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from rpgrules.common.outcomes import PLAIN
from rpgrules.common.user_code import codes_in, home_of, is_cache, is_library, is_random

_DATA = ("array", "builtins", "collections", "decimal", "fractions", "numpy")
"""The libraries whose objects are compared by what they hold. Others are compared with ==."""
_MOST_PIECES = 5_000  # a longer table or log is one entry, since taking it apart would be slow

Path = tuple[object, ...]
"""The keys and attributes that lead into a value."""


class Snapshot(NamedTuple):
    """A value as it is now. Two are equal if the value acts the same."""

    data: bytes
    objects: tuple[object, ...]

    def __hash__(self) -> int:
        return hash((self.data, *(x for x in self.objects if type(x) in PLAIN)))


def read(value: object) -> tuple[Snapshot, list[Any]]:
    """A value's snapshot, and the functions, classes and other objects inside it."""
    if type(value) in PLAIN and value == value:  # the usual case, quickly
        return Snapshot(b"", (type(value), value)), []
    out = io.BytesIO()
    reader = _Reader(out)
    try:
        reader.dump(value)
    except RecursionError:
        return Snapshot(b"", (id(value),)), reader.met
    return Snapshot(out.getvalue(), tuple(reader.marks)), reader.met


class _Reader(pickle.Pickler):
    """Writes data out as pickle does, and sets aside whatever else it meets in `met`."""

    def __init__(self, out: io.BytesIO) -> None:
        super().__init__(out)
        self.met: list[Any] = []
        self.marks: list[object] = []
        self._opened: set[int] = set()

    def reducer_override(self, value: Any) -> Any:
        if value is tuple:
            return NotImplemented
        home = home_of(value)
        parts = [] if id(value) in self._opened else _parts(value, home)  # it may hold itself
        if parts is None:
            return NotImplemented
        self._opened.add(id(value))
        self.met.append(value)
        self.marks += _marks(value, home)
        return tuple, (parts,)


def _parts(value: Any, home: str) -> list[object] | None:
    """The data inside an object, or None if pickle knows it."""
    if isinstance(value, types.FunctionType):
        return [] if is_library(home) else [value.__defaults__, value.__kwdefaults__]
    if isinstance(value, type):
        return [] if is_library(home) else [value.__bases__, getattr(value, "_field_defaults", 0)]
    if isinstance(value, types.MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, types.BuiltinMethodType | types.MethodWrapperType):
        return [value.__self__]
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, property | classmethod | staticmethod | functools.cached_property):
        return [getattr(value, name, None) for name in ("fget", "__func__", "func")]
    if isinstance(value, types.ModuleType | Iterator) or is_random(home):
        return []
    if is_cache(value):  # what a cache holds is no input
        return [value.__wrapped__]
    if home.startswith("pandas") and hasattr(value, "to_dict"):
        return [value.to_numpy(object).tolist(), *map(list, value.axes)]
    is_record = isinstance(value, tuple | types.SimpleNamespace) or home == "rpgrules.rule.turns"
    if is_library(home) and not is_record:
        holds_data = home.partition(".")[0] in _DATA and isinstance(value, Iterable)
        return None if holds_data and not type(value).__name__.startswith(("dict_", "map")) else []
    kind, held = type(value), getattr(value, "__dict__", {})
    slots = [name for base in kind.__mro__ for name in getattr(base, "__slots__", ())]
    cached = [x for x in held if isinstance(getattr(kind, x, None), functools.cached_property)]
    return [
        kind,
        {name: part for name, part in held.items() if name not in cached},
        [getattr(value, name, None) for name in slots],
        list(value.items()) if isinstance(value, dict) else None,
        list(value) if isinstance(value, tuple | list | set) else None,
    ]


def _marks(value: Any, home: str) -> list[object]:
    """What must stay equal about an object, besides its `_parts`.

    Running a cell again makes its functions and named tuples anew, which changes nothing.
    """
    if isinstance(value, types.FunctionType):
        return [_meaning(value.__code__), tuple(map(id, value.__closure__ or ()))]
    if isinstance(value, type) and hasattr(value, "_fields"):
        methods = (x for x in vars(value).values() if isinstance(x, types.FunctionType))
        return [value.__qualname__, value._fields, *(_meaning(x.__code__) for x in methods)]
    remade = tuple, types.MethodType, types.SimpleNamespace, functools.partial
    if isinstance(value, remade) or is_cache(value) or home.startswith("pandas"):
        return []
    if is_library(home) or isinstance(value, type | types.ModuleType):
        return [type(value), value]
    return []


@functools.lru_cache(maxsize=1024)
def _meaning(code: types.CodeType) -> object:
    """What some code does, whichever lines it stands on."""
    return tuple(
        (x.co_code, x.co_names, repr([c for c in x.co_consts if type(c) is not types.CodeType]))
        for x in codes_in(code)
    )


class Entry(NamedTuple):
    """One piece of a value, as it is now."""

    content: object
    holder: object
    """The innermost object that it is part of, and that can be changed in place."""
    within: Path
    """The way to it from there."""


def entries(whole: object, variable: object) -> dict[Path, Entry]:
    """A variable's value taken apart, so that a log in it can be told from a setting."""
    found: dict[Path, Entry] = {}
    opened: dict[int, Path] = {}
    queue: list[tuple[Any, Path, object, Path]] = [(whole, (), variable, ())]
    for value, path, holder, within in queue:
        content, pieces = (opened[id(value)], {}) if id(value) in opened else _pieces(value)
        if _is_object(value):
            holder, within = value, ()
            if pieces:
                opened[id(value)] = path
        found[path] = Entry(content, holder, within)
        queue += [(piece, (*path, key), holder, (*within, key)) for key, piece in pieces.items()]
    return found


def _is_object(value: object) -> bool:
    return type(value) not in PLAIN and not isinstance(value, tuple)


def _pieces(value: Any) -> tuple[object, Mapping[Any, object]]:
    """What there is to a value besides its pieces, and those by key."""
    if isinstance(value, tuple | list | dict) and len(value) > _MOST_PIECES:
        return read(value)[0], {}
    if type(value) is tuple:
        return len(value), dict(enumerate(value))
    if type(value) is list and value and _is_object(value[0]):
        return list(map(id, value)), {id(each): each for each in value}
    parts = None if type(value) in PLAIN else _parts(value, home_of(value))
    if not parts:
        return (list(value), value) if isinstance(value, dict) else (read(value)[0], {})
    pieces: dict[object, object] = {}
    for place, part in enumerate(parts):
        listed = enumerate(part if isinstance(part, list) else [part])
        for key, piece in part.items() if isinstance(part, dict) else listed:
            pieces[place, key] = piece
    return (_marks(value, home_of(value)), list(pieces)), pieces
