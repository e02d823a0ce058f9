"""The package's public surface as data: each name, with its arguments, members or fields."""

import dataclasses
import importlib
import inspect

SYSTEMS = ["bash_fatigue", "comparison", "fate_marks", "fatigue_4e", "recharge", "tactical_points"]


def arguments(function):
    """Each argument as "name", "name=default", and so on; "*" and "/" stand as in a `def`."""

    def default(value):
        if dataclasses.is_dataclass(value):
            return f"{type(value).__name__}()"
        return "<unset>" if type(value) is object else repr(value)

    listed = []
    for each in inspect.signature(function).parameters.values():
        mark = {
            each.POSITIONAL_ONLY: "/",
            each.KEYWORD_ONLY: "*,",
            each.VAR_POSITIONAL: "*",
            each.VAR_KEYWORD: "**",
        }.get(each.kind, "")
        listed.append(mark + each.name + f"={default(each.default)}" * (each.default != each.empty))
    return listed


def members(name, thing):
    """The entries for a value's public members. Those that other libraries give it are left out."""
    kind = thing if inspect.isclass(thing) else type(thing)
    ours = [base for base in kind.__mro__ if base.__module__.startswith("rpgrules")]
    names = {member for base in ours for member in vars(base)}
    names |= set(getattr(kind, "__dataclass_fields__", ()))
    if not inspect.isclass(thing):
        names |= set(getattr(thing, "__dict__", ()))
    for member in sorted(member for member in names if not member.startswith("_")):
        value = inspect.getattr_static(thing, member, None)
        yield f"{name}.{member}", arguments(value)[1:] if inspect.isfunction(value) else None


def samples():
    """Objects that calls return, whose classes have no public name."""
    from rpgrules import End, Game, dice, explore
    from rpgrules.systems import comparison, fate_marks, recharge

    game = Game(lambda _, table: table.tally("x") or End(), 0)
    return {
        "a game": game,
        "a plan": game.best("x"),
        "a story": game.play(1),
        "a length": fate_marks.lifespan(10, 0),
        "a wait": recharge.downtime(6),
        "exploding dice": dice("d6!"),
        "an explorer": explore(lambda n: n, n=range(2)),
        "measures": comparison.measure(game, 1, "x", "x"),
        "an aftermath": fate_marks.instant_death(10),
    }


def surface():
    """Each public name, with its arguments if it can be called."""
    found = {}
    for path in ["rpgrules", "rpgrules.systems", *(f"rpgrules.systems.{s}" for s in SYSTEMS)]:
        module = importlib.import_module(path)
        for name in module.__all__:
            thing, full = getattr(module, name), f"{path}.{name}"
            raised = inspect.isclass(thing) and issubclass(thing, Exception)
            found[full] = arguments(thing) if callable(thing) and not raised else None
            if not inspect.ismodule(thing) and not inspect.isroutine(thing):
                found.update(members(full, thing))
    for name, thing in samples().items():
        found.update(members(name, thing))
    return found
