"""A game of two sides in sequence form, and each side's best reply to the other.

A side's information set is all that it knows at a choice. Since it forgets nothing, an option there
stands for the whole sequence of its picks so far. A plan gives each sequence the product of their
chances, and the player's reward is then linear in each side's plan:

    reward = sum(payoffs[s, t] * player's plan[s] * opponent's plan[t])
"""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from flint import fmpq

from rpgrules.common.exact import Weight
from rpgrules.rule.observations import Event, Memories, Showing
from rpgrules.rule.words import Option
from rpgrules.solve.best.backup import Branching, Moves, Picks, back_up

Behaviour: TypeAlias = list[fmpq]
"""A strategy: for each sequence, the chance of its last option. Sequence 0 is the empty one."""
Events: TypeAlias = tuple[tuple[Event, bool], ...]
"""What happens to one side on one way through a turn, and whether each is an open choice."""
Payoffs: TypeAlias = dict[tuple[int, int], Weight]
"""By a sequence of the player's and one of the opponent's."""

ZERO, ONE = fmpq(0), fmpq(1)
BITS = 128
"""Those that are kept of a number that need not be exact."""


def from_float(x: float) -> fmpq:
    return fmpq(*x.as_integer_ratio())


def shortened(x: fmpq, bits: int = BITS) -> fmpq:
    """A long fraction, cut to its leading bits."""
    if x.height_bits() <= bits:
        return x
    unit = fmpq(2) ** (x.p.bit_length() - x.q.bit_length() - bits)
    return (x / unit).round() * unit


def whole_shares(chances: Sequence[fmpq]) -> tuple[list[int], int]:
    """Some chances as numerators over one denominator."""
    common = math.lcm(*(int(chance.q) for chance in chances))
    return [int((chance * common).p) for chance in chances], common


class Infoset(NamedTuple):
    """The choices that a side cannot tell apart."""

    memory: int
    look: Showing
    parent: int
    """The sequence that leads here."""
    sequences: dict[Option, int]


class Side:
    """One side's information sets, each after those that lead to it. `events` are by number."""

    def __init__(self, events: Sequence[Events]) -> None:
        self._events, self.after = events, functools.cache(self._after)
        self.memories = Memories()
        self.infosets: dict[tuple[int, Showing], Infoset] = {}
        self.sequence_of = {0: 0}
        """For each memory."""
        self.size = 1
        """The number of sequences."""

    def _after(self, memory: int, events: int) -> int:
        """The memory after some numbered events. Their open choices are recorded."""
        for event, is_open in self._events[events]:
            sequence = self.sequence_of[memory]
            if is_open:
                new = Infoset(memory, event.look, sequence, {})
                sequences = self.infosets.setdefault((memory, event.look), new).sequences
                if event.option not in sequences:
                    sequences[event.option] = self.size
                    self.size += 1
                sequence = sequences[event.option]
            memory = self.memories.after(memory, [event])
            self.sequence_of[memory] = sequence
        return memory

    def seen(self, infoset: Infoset) -> dict[str, object]:
        """The latest value of each keyword that has been shown by the time of a choice."""
        looks = [event.look for event in self.memories.events(infoset.memory)]
        return {word: value for look in (*looks, infoset.look) for word, value in look.seen}

    @functools.cached_property
    def choices(self) -> list[Branching]:
        """To itself, a side's play is a tree of choices with nothing hidden. Innermost first."""
        infosets = reversed(self.infosets.values())
        return [Branching(x.parent, list(x.sequences.values()), False) for x in infosets]

    def plan(self, strategy: Behaviour) -> list[fmpq]:
        """The chance of each sequence, if the other side and the dice lead there."""
        plan = strategy.copy()
        for parent, branches, _ in reversed(self.choices):
            for branch in branches if parent else ():
                plan[branch] *= plan[parent]
        return plan

    def picking(self, picks: Picks) -> Behaviour:
        """The strategy that always takes these sequences."""
        strategy = [ZERO] * self.size
        for sequence in (0, *picks):
            strategy[sequence] = ONE
        return strategy

    def in_proportion(self, weights: Sequence[fmpq], otherwise: Behaviour) -> Behaviour:
        """The strategy with these weights on the options, wherever a choice has any."""
        strategy = otherwise.copy()
        for _, branches, _ in self.choices:
            total = sum(weights[branch] for branch in branches)
            for branch in branches if total else ():
                strategy[branch] = weights[branch] / total
        return strategy

    def shortened(self, strategy: Behaviour, bits: int) -> Behaviour:
        """The strategy in numbers that are quicker to work with, and all but the same."""
        return self.in_proportion([shortened(x, bits) for x in strategy], strategy)

    @functools.cached_property
    def evenly(self) -> Behaviour:
        """Every option as often as any other."""
        return self.in_proportion([ONE] * self.size, [ONE] * self.size)


class SequenceForm:
    """The first of the `sides` wants the most of the `payoffs`, and the second the least."""

    def __init__(self, sides: tuple[Side, Side], payoffs: Payoffs) -> None:
        self.sides, self.payoffs = sides, payoffs

    def turned(self) -> "SequenceForm":
        """The game as the second side sees it."""
        return SequenceForm(self.sides[::-1], {(t, s): -x for (s, t), x in self.payoffs.items()})

    def gains(self, theirs: Sequence[fmpq]) -> list[Weight]:
        """What each of the first side's sequences earns against a plan, before any later pick."""
        gains: list[Weight] = [ZERO] * self.sides[0].size
        for (s, t), payoff in self.payoffs.items():
            if theirs[t]:
                gains[s] += payoff * theirs[t]
        return gains

    def reply(self, theirs: Sequence[fmpq]) -> tuple[list[Weight], Picks]:
        """The best reply to a plan: each sequence's worth, with the whole at 0, and the picks."""
        return back_up(Moves(1, [], self.sides[0].choices, self.gains(theirs)), ())
