"""What a rule itself calls a state that has no named fields: its step's argument, or the parts."""

import dis
import functools
import inspect
import itertools
from collections.abc import Mapping

from rpgrules.rule.words import Rule


def in_own_words(rule: Rule, facts: Mapping[str, object]) -> dict[str, object]:
    """Facts, with that named "state" under the name or names that the rule gives it.

    >>> def step(hero, table):
    ...     hp, gold = hero
    >>> in_own_words(step, {"state": 3}), in_own_words(step, {"state": (3, 10), "roll": 2})
    ({'hero': 3}, {'hp': 3, 'gold': 10, 'roll': 2})
    """
    if "state" not in facts:
        return dict(facts)
    (whole, parts), state = _names(rule), facts["state"]
    named = {whole: state}
    if type(state) is tuple and len(state) == len(parts):
        named = dict(zip(parts, state, strict=True))
    if not named.keys().isdisjoint(facts):
        named = {"the state": state}
    pairs = (named.items() if name == "state" else [(name, x)] for name, x in facts.items())
    return dict(itertools.chain.from_iterable(pairs))


@functools.lru_cache(maxsize=16)
def _of_function(function: Rule, place: int) -> tuple[str, tuple[str, ...]]:
    code = function.__code__
    whole = code.co_varnames[place] if place < code.co_argcount else "state"
    steps = list(dis.get_instructions(code))
    parts: list[str] = []
    for n, (load, unpack) in enumerate(itertools.pairwise(steps)):
        if unpack.opname == "UNPACK_SEQUENCE" and load.argval == whole and not parts:
            for store in itertools.takewhile(lambda x: "STORE" in x.opname, steps[n + 2 :]):
                parts += [store.argval] if isinstance(store.argval, str) else store.argval
            del parts[unpack.argval :]
    vague = whole == "state" or len(whole.strip("_")) < 2
    return "the state" if vague else whole, tuple(parts) if len({*parts}) == len(parts) else ()


def _names(rule: Rule) -> tuple[str, tuple[str, ...]]:
    """The name of a step's state, and the names that it is unpacked into, if it is."""
    rule, place = inspect.unwrap(rule), 0
    while hasattr(rule, "func"):  # a partial, or a round of turns
        rule, place = inspect.unwrap(rule.func), place + len(getattr(rule, "args", ()))
    if inspect.ismethod(rule):
        rule, place = rule.__func__, place + 1
    return _of_function(rule, place) if inspect.isfunction(rule) else ("the state", ())
