"""A way to play: from what a player sees at a choice, to weights on the options."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from rpgrules.common.exact import Number
from rpgrules.common.outcomes import same
from rpgrules.model.guard import Guard
from rpgrules.model.model import History, Model
from rpgrules.model.secret_events import events_before
from rpgrules.odds.distribution import Distribution
from rpgrules.rule.counters import LEFT, Counter, Tracked, bare, count_of
from rpgrules.rule.observations import Event
from rpgrules.rule.words import Decision, Option, State, fault

Pick = int | tuple[Number, ...] | None
"""The place of one option, or a chance for each, or None to leave the choice open."""


class Sight(NamedTuple):
    """What there is to go by at a choice."""

    state: State
    """As the turn began, with its counts."""
    name: str
    options: tuple[Option, ...]
    seen: Mapping[str, Any]
    history: Callable[[], History]
    events: Callable[[], list[Event]] = list
    """The turn's choices so far, in a game with secrets."""

    def decision(self) -> Decision:
        """As much of it as a user's own policy is shown."""
        left = count_of(self.state, LEFT)
        return Decision(self.name, self.options, bare(self.state), self.seen, left)


class Policy(ABC):
    """`transforms.under` plays a model by one, and `rule_under_policy.guided` a rule."""

    counters: tuple[Counter, ...] = ()
    """What it needs counted beside the state."""
    guards: tuple[Guard, ...] = ()
    """Those of the games that it was made for."""
    functions: tuple[object, ...] = ()
    """The user's own code that it runs."""

    @abstractmethod
    def pick(self, sight: Sight) -> Pick: ...

    def in_step(self, model: Model, number: int, steps_left: int | None) -> tuple[Pick, ...]:
        """Its pick at each choice of a model's state, in the order of `Step.choices`."""

        def at(place: int, name: str, options: tuple[Option, ...]) -> Pick:
            def history() -> History:
                return next(way for way, (n, _) in model.trails(number).items() if n == place)

            sight = Sight(state, name, options, seen[place], history, lambda: events()[place])
            return self.pick(sight)

        events = functools.cache(lambda: events_before(model, number))
        state, seen = model.states[number], model.seen(number)
        state = state if steps_left is None else Tracked(state, LEFT, steps_left)
        menus = (choice.menu for choice in model.graph.choices_of(number))
        return tuple(at(place, menu.name, menu.options) for place, menu in enumerate(menus))


class ByFunction(Policy):
    """A user's function of a `Decision`, which returns an option or a `Distribution` of them."""

    def __init__(self, function: Callable[[Decision], Option]) -> None:
        self._function, self.functions = function, (function,)

    def pick(self, sight: Sight) -> Pick:
        decision = sight.decision()
        answer = self._function(decision)
        if not isinstance(answer, Distribution) or any(
            isinstance(option, Distribution) and option == answer for option in sight.options
        ):
            return place_of(answer, decision, "the policy")
        chances = [0] * len(sight.options)
        for option, chance in answer.items():
            chances[place_of(option, decision, "the policy")] += chance
        return tuple(chances)


class AtRandom(Policy):
    """Every option as often as any other."""

    def pick(self, sight: Sight) -> Pick:
        return _evenly(len(sight.options))

    def in_step(self, model: Model, number: int, steps_left: int | None) -> tuple[Pick, ...]:
        return tuple(_evenly(len(choice.branches)) for choice in model.graph.choices_of(number))


def _evenly(options: int) -> Pick:
    return (Fraction(1, options),) * options


class ByName(Policy):
    """A policy for each of some decisions. The others stay open."""

    def __init__(self, policies: Mapping[str, Policy]) -> None:
        self._policies = policies
        self._distinct = each = list(dict.fromkeys(policies.values()))
        self.counters = tuple(dict.fromkeys(x for policy in each for x in policy.counters))
        self.guards = tuple(x for policy in each for x in policy.guards)
        self.functions = tuple(x for policy in each for x in policy.functions)

    def pick(self, sight: Sight) -> Pick:
        return self._policies[sight.name].pick(sight) if sight.name in self._policies else None

    def in_step(self, model: Model, number: int, steps_left: int | None) -> tuple[Pick, ...]:
        if self.functions:  # a user's function is asked only about its own decisions
            return super().in_step(model, number, steps_left)
        picks = {policy: policy.in_step(model, number, steps_left) for policy in self._distinct}
        names = (choice.menu.name for choice in model.graph.choices_of(number))
        return tuple(
            picks[self._policies[name]][place] if name in self._policies else None
            for place, name in enumerate(names)
        )


def place_of(pick: Any, decision: Decision, chooser: str) -> int:
    """Where `pick` stands among the options. An option's printed name will do, in any case."""
    for place, option in enumerate(decision.options):
        if type(pick) is type(option) and same(pick, option):
            return place
    for place, option in enumerate(decision.options):
        if isinstance(pick, Distribution) == isinstance(option, Distribution) and same(
            pick, option
        ):
            return place
    names = [str(option).casefold() for option in decision.options]
    if isinstance(pick, str) and names.count(pick.strip().casefold()) == 1:
        return names.index(pick.strip().casefold())
    raise fault(
        decision.state,
        f"{chooser} answers {decision.name!r} with {pick!r}, which is not on offer",
        f"Answer with one of {list(decision.options)}",
    )
