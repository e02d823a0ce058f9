"""What a user's function can reach besides its arguments, and whether that has changed."""

import builtins
import dis
import functools
import types
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from rpgrules.common.catch_randomness import without_draws
from rpgrules.common.snapshots import Snapshot, read
from rpgrules.common.user_code import UNSET, codes_in, contents, home_of, is_cache, is_library

_BUILT_IN = frozenset(vars(builtins))


class Variable(NamedTuple):
    """A global, a captured variable, or an attribute of a user's module or class."""

    name: str
    place: tuple[int, str]
    """The same for one variable, whichever function it was reached from."""
    read: Callable[[], object]
    captured: bool = True

    def snapshot(self) -> Snapshot:
        return read(self.read())[0]


class Surroundings:
    """All that some functions can reach, as it stands when this is made."""

    def __init__(self, *functions: object) -> None:
        self.variables: dict[Variable, Snapshot] = {}
        self.objects: list[Any] = []
        """The functions, classes, modules and other objects that were met."""
        queue = [Variable("one of its settings", (id(self), ""), lambda: functions)]
        places: set[object] = set()
        for variable in queue:
            self.variables[variable], met = read(variable.read())
            for value in met:
                if id(value) not in places:
                    places.add(id(value))
                    self.objects.append(value)
                    new = [each for each in _variables_of(value) if each.place not in places]
                    places.update(each.place for each in new)
                    queue += new
        self._unset = [each for each in self.variables if each.read() is UNSET]

    def changed(self) -> list[Variable]:
        """The variables that now act differently, of those that had a value."""
        watched = (pair for pair in self.variables.items() if pair[0] not in self._unset)
        return [variable for variable, before in watched if variable.snapshot() != before]

    def settings(self) -> list[Variable]:
        """The globals and attributes that hold data, and not code."""
        code = types.FunctionType | types.ModuleType | type
        return [
            each
            for each in self.variables
            if not each.captured and not isinstance(each.read(), code)
        ]

    def filled_in(self) -> bool:
        """Whether a variable that had no value has been given one."""
        return any(each.read() is not UNSET for each in self._unset)

    def has_iterators(self) -> bool:
        """Whether something here can move on with no variable changing."""
        return any(isinstance(value, Iterator) for value in self.objects)

    def clear_stale_caches(self) -> None:
        """Empty each cached function that reads something which has changed since it was last met.

        Otherwise a game made after a change of setting would get the answers from before it.
        """
        for cache in filter(is_cache, self.objects):
            if not is_library(home_of(cache.__wrapped__)):
                around = vars(cache).get("_surroundings")
                if around is None or around.changed() or around.filled_in():
                    if around is not None:
                        cache.cache_clear()
                    cache._surroundings = Surroundings(cache.__wrapped__)


def _variables_of(holder: Any) -> Iterator[Variable]:
    """Those that a function reads, or that a module or a class has. A library keeps its own."""
    space: Mapping[str, object] = {}
    names: tuple[str, ...] = ()
    prefix = ""
    if isinstance(holder, types.FunctionType):
        for name, cell in zip(holder.__code__.co_freevars, holder.__closure__ or (), strict=True):
            yield Variable(name, (id(cell), ""), functools.partial(contents, cell))
        if not is_library(home_of(holder)):
            space = holder.__globals__
            names = tuple(
                x for x in _globals_read(holder.__code__) if x in space or x not in _BUILT_IN
            )
    elif isinstance(holder, type | types.ModuleType) and not is_library(home_of(holder)):
        space, prefix = vars(holder), f"{holder.__name__}."
        names = tuple(name for name in space if not _is_special(name, space[name]))
    for name in names:
        place = id(holder if isinstance(holder, type) else space), name
        yield Variable(prefix + name, place, functools.partial(space.get, name, UNSET), False)


def _is_special(name: str, value: object) -> bool:
    """Whether an attribute is Python's own, as __doc__ or an enum's _member_map_ are."""
    is_marked = name.startswith("_abc") or (name.startswith("_") and name.endswith("_"))
    return is_marked and not isinstance(value, types.FunctionType)


@functools.lru_cache(maxsize=1024)
def _globals_read(code: types.CodeType) -> tuple[str, ...]:
    steps = (step for each in codes_in(code) for step in dis.get_instructions(each))
    return tuple(dict.fromkeys(step.argval for step in steps if step.opname == "LOAD_GLOBAL"))


def applied(
    function: Callable[[Any], Any], outcomes: Iterable[Any], given: object = None
) -> list[Any]:
    """A function of each outcome. It, or the one `given` that it calls, may not use `random`."""
    given = given or function
    if home_of(given).startswith(("rpgrules.", "builtins")) and not hasattr(given, "__self__"):
        return list(map(function, outcomes))
    refusal = ValueError(
        "This function draws random numbers, so its odds would be those of one throw. Return dice "
        "from then(f) instead, or roll them in a step with table.roll"
    )
    with without_draws(Surroundings(given).objects, lambda: refusal):
        return list(map(function, outcomes))
