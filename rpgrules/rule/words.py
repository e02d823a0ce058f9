"""The words that a rule is written in, and its errors."""

from __future__ import annotations

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from rpgrules.common.exact import canonical, is_number
from rpgrules.common.limits import limits
from rpgrules.common.outcomes import End as End
from rpgrules.common.outcomes import key_of
from rpgrules.common.text import brief
from rpgrules.odds.pools import Deck

State: TypeAlias = Any
"""Whatever a rule remembers from one step to the next."""
Option: TypeAlias = Any
"""Whatever a rule offers at a choice."""
Rule: TypeAlias = Callable[[State, "Table"], State]
"""A step function: `step(state, table)` returns the next state or an `End`."""

PURE = (
    "A step or a policy may depend only on its state and the table's answers: use no random "
    "numbers but table.roll, and keep whatever changes in the state"
)


class RuleError(Exception):
    """A rule, or a question about it, is at fault. The message gives the cause and the remedy."""


@dataclasses.dataclass(frozen=True, slots=True)
class Decision:
    """What a policy is asked. It answers with one of the `options`."""

    name: str
    options: tuple[Option, ...]
    state: State
    seen: Mapping[str, Any]
    steps_left: int | None = None
    """This step included; None unless the game is played for a number of steps."""


class Taken(NamedTuple):
    """One option of one decision.

    It also names a hidden tally: how often the option was taken with no choice left open.
    """

    decision: str
    option: Option


Added: TypeAlias = Mapping[str | Taken, Fraction | int]
"""What one way through a step adds to each tally."""


class Resolved(NamedTuple):
    """How a sub-rule came out, and what it added to each tally on the way."""

    result: Any
    tallies: tuple[tuple[Any, Fraction | int], ...]


class Table(ABC):
    """What a step gets as its second argument. All chance and all choice go through it."""

    __slots__ = ()

    @abstractmethod
    def roll(self, dice: Any) -> Any:
        """One outcome of notation, a `Distribution` or a mapping of outcome to weight.

        A pool gives the sorted tuple of its faces.
        """

    def draw(self, deck: Deck, n: int = 1) -> tuple[tuple[Any, ...], Deck]:
        """The sorted tuple of `n` cards, and the deck that is left."""
        if not isinstance(deck, Deck):
            raise TypeError(f"draw takes a Deck(cards), not {brief(deck)}")
        hand = self.roll(deck.draw(n))
        return hand, deck._without(hand)

    def band(self, roll: Any, targets: Iterable[Any]) -> int:
        """How many of the targets one roll reaches. It takes exploding dice."""
        targets = [targets] if is_number(targets) else targets
        reached: int = self.roll(Bands(roll, tuple(sorted(targets))))
        return reached

    @abstractmethod
    def check(self, dice: Any, target: Any) -> bool:
        """Whether a roll is at least `target`. Quicker than `roll`, and takes exploding dice."""

    @abstractmethod
    def chance(self, p: Any) -> bool:
        """True with probability `p`, a number or a sympy expression."""

    @abstractmethod
    def choose(self, name: str, options: Iterable[Any], **seen: Any) -> Any:
        """The player's pick. `seen` is what a policy and a plan's table are shown."""

    @abstractmethod
    def tally(self, name: str, amount: Any = 1) -> None:
        """Add to a running total."""

    def note(self, text: object) -> None:  # noqa: B027 (only a story listens)
        """Add a line to the story of a playthrough."""

    def resolve(self, rule: Rule, start: State) -> Any:
        """Play a sub-rule, which is a step function, from `start` to its `End`: its result.

        For odds, the ways to one result count as one, and are worked out once. It may loop.
        """
        if not callable(rule):
            raise TypeError(f"resolve takes a function of a state and a table, not {brief(rule)}")
        outcome = self._at_once(rule, start)
        if outcome is not None:
            for name, amount in outcome.tallies:
                self.tally(name, amount)
            return outcome.result
        state = start
        for _ in range(limits.depth):
            if type(state) is End:
                return state.result
            if state is None:
                cause = f"the sub-rule {name_of(rule)} returned None"
                raise fault(start, cause, "Return its next state or End(result)")
            state = rule(state, self)
        cause = f"The sub-rule {name_of(rule)} is still going on, at {brief(state)}"
        raise limits.refusal("depth", cause, "Make a loop that has choices into steps of the game")

    def _at_once(self, rule: Rule, start: State) -> Resolved | None:
        """How a sub-rule came out, where there is no need to play it through."""
        return None

    def _decided(self, name: str, option: Option) -> None:
        """Hear of a choice that a policy has made."""
        self.choose(name, (option,))

    def _mixed(self, name: str, options: tuple[Option, ...], dice: Any) -> int:
        """The place of the option that a policy leaves to some `dice`, whose faces are keys."""
        place = list(map(key_of, options)).index(self.roll(dice))
        self._decided(name, options[place])
        return place

    def _shown(self, event: Any) -> None:  # noqa: B027 (only a model and a policy listen)
        """Hear what a choice has shown, in a game with secrets."""


@dataclasses.dataclass(frozen=True)
class Bands:
    """What `band` rolls."""

    roll: Any
    targets: tuple[Any, ...]

    def reached(self, total: Any) -> int:
        return sum(bool(total >= canonical(target)) for target in self.targets)


def name_of(rule: Rule) -> str:
    """What to call a rule in a message or a story."""
    return str(getattr(getattr(rule, "func", rule), "__name__", "step"))


def fault(state: State, cause: str, remedy: str) -> RuleError:
    """The error for something that went wrong in the step from `state`."""
    return RuleError(f"In state {brief(state)}, {cause}. {remedy}.")


def open_choice(state: State, name: str) -> RuleError:
    """The error for asking odds that depend on what a player will choose."""
    return fault(
        state,
        f"the player has the open choice {name!r}, so the odds depend on how they play",
        "Ask game.best(...).game, or game.following(policy)",
    )
