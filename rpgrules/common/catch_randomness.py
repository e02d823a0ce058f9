"""Catches a user's function that draws random numbers."""

import contextlib
import pickle
import random
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any

from rpgrules.common.user_code import RANDOM, codes_in, home_of, is_library, is_random


@contextlib.contextmanager
def without_draws(objects: list[Any], refusal: Callable[[], Exception]) -> Iterator[None]:
    """Raise `refusal()` if a random number is drawn meanwhile, even if that caused an error.

    `objects` are all that the user's function can reach.
    """
    generators = [x for x in objects if is_random(home_of(x))]
    functions = [x for x in objects if isinstance(x, types.FunctionType)]
    codes = [each for x in functions if not is_library(home_of(x)) for each in codes_in(x.__code__)]
    names = {part for code in codes for name in code.co_names for part in name.split(".")}
    suspect = bool(generators) or not names.isdisjoint(RANDOM)
    if "numpy.random" in sys.modules or (suspect and "numpy" in sys.modules):
        generators.append(sys.modules["numpy"].random)
    generators.append(random)  # a library may draw from these two on the function's behalf
    before, calls, profiler = list(map(_position, generators)), [], sys.getprofile()

    def listen(frame: types.FrameType, event: str, _: object) -> None:
        """A generator that is made on the spot, or the system's own, has no position."""
        if event == "call" and frame.f_globals.get("__name__") in RANDOM and frame.f_back:
            calls.append(not is_library(str(frame.f_back.f_globals.get("__name__"))))

    if suspect:
        sys.setprofile(listen)
    try:
        yield
    finally:
        if suspect:  # cProfile's own profiler is no function, and cannot be put back
            sys.setprofile(profiler if callable(profiler) else None)
        if any(calls) or before != list(map(_position, generators)):
            raise refusal() from None


def _position(generator: Any) -> object:
    """Where a generator stands in its sequence; None for anything that does not say."""
    if generator is random or type(generator) is random.Random:
        return generator.getstate()
    if isinstance(generator, type):
        return None
    if hasattr(generator, "get_state"):
        return pickle.dumps(generator.get_state(legacy=False))
    return pickle.dumps(getattr(getattr(generator, "bit_generator", None), "state", None))
