"""A model with a goal: a Markov decision process, whose rewards are whole numbers."""

import functools
import math
from collections.abc import Callable, Collection
from fractions import Fraction
from typing import NamedTuple

import sympy

from rpgrules.common.exact import Number, Weight, ratio
from rpgrules.common.lazy_list import Lazy, Numbered
from rpgrules.common.outcomes import same
from rpgrules.model.model import Model, in_units
from rpgrules.model.transforms import tracking
from rpgrules.rule.counters import Total, count_of
from rpgrules.rule.words import End, fault
from rpgrules.solve.best.backup import Branching, Moves, Picks, branch_count, moves_of
from rpgrules.solve.best.goals import Goal
from rpgrules.solve.best.unbounded import Infinite
from rpgrules.solve.chains.unbounded_totals import changing_loop
from rpgrules.solve.precision import need_numbers


class Solution(NamedTuple):
    """Best play in an MDP. Its calls take the moves left, or None up to the end, and a state."""

    top: Weight
    bottom: Weight
    """The rewards to come from the start are `top / bottom`."""
    picks: Callable[[int | None, int], Picks | None]
    """None where no play is at that time."""
    branch_values: Callable[[int | None, int], tuple[list[Weight], Weight]]
    """Each branch's rewards, times its chance, as numerators over one denominator."""
    swinging: Collection[int] = ()
    """As in `Valued`."""


class Mdp:
    """The states that play can be in within `steps`. The player wants the most rewards.

    For a goal of `at_least`, `model` also counts the `total`, and passing the target, up or down,
    is the reward.
    """

    def __init__(
        self, model: Model, goal: Goal, steps: int | None, total: Total | None = None
    ) -> None:
        self.source, self.goal, self.steps, self.depth = model, goal, steps, model.depth(steps)
        need_numbers(model, model.reach(self.depth, choices=True), "best play")
        if goal.at_least is not None and total is None:
            total = _total_for(model, goal, goal.at_least, steps)
            model = tracking(model, total)
        self.model, self.total = model, total
        self.count = model.reach(self.depth, choices=True)
        """The states that a move is made from."""
        self.size = model.graph.known[self.count - 1] if self.count else 1
        """Those, and the ones where play only stops."""
        self.by_tally, self.by_end, self.unit = _rewards(model, goal)
        """The reward for each tally number, and for getting to each End; and what one is worth."""
        self._layouts: dict[int, Moves] = {}

    def over(self, model: Model) -> "Mdp":
        """The same goal in a model that is made from this one's."""
        return Mdp(model, self.goal, self.steps, self.total)

    def aiming(self, goal: Goal) -> "Mdp":
        """The same model and target, with another `sign` or opponent."""
        return Mdp(self.model, goal, self.steps, self.total)

    @functools.cached_property
    def decisions(self) -> list[str]:
        """The names of the choices that there are to make."""
        return list(dict.fromkeys(menu.name for menu in self.model.menus(self.count)))

    @property
    def opposed(self) -> bool:
        """Whether an opponent has any choice to make."""
        return any(name in self.decisions for name in self.goal.against)

    @property
    def moves(self) -> Numbered[Moves]:
        return Lazy(self.count, self._moves)

    def _moves(self, state: int) -> Moves:
        graph = self.model.graph
        layout, targets = self.layout(graph.shape_of[state]), graph.targets_of(state)
        if self.total:
            extras = self._passing(state, self.total)
        elif state in self.model.ends or self.by_end.keys().isdisjoint(targets):
            leaves = [(branch, targets[n], reward, w) for branch, n, reward, w in layout.leaves]
            return Moves(layout.total, leaves, layout.choices, layout.gains)
        else:
            extras = [self.by_end.get(target, 0) for target in targets]
        leaves = [(branch, targets[n], x + extras[n], w) for branch, n, x, w in layout.leaves]
        return layout.with_leaves(leaves)

    def layout(self, number: int) -> Moves:
        """What the states of a numbered shape share: the options allowed, and the tallies' rewards.

        In place of its next state, a leaf has its own place among the shape's.
        """
        if number not in self._layouts:
            shape, choices = self.model.graph.shapes[number], []
            for parent, branches, menu, *_ in shape.choices:
                allowed = [b for b in branches if b not in shape.barred] if shape.barred else []
                opposed = menu.name in self.goal.against
                choices.append(Branching(parent, allowed or branches, opposed))
            ways = enumerate(zip(shape.branches, shape.tallies, shape.weights, strict=True))
            leaves = [(b, n, self.by_tally[x], w) for n, (b, x, w) in ways if b not in shape.barred]
            self._layouts[number] = moves_of(shape.total, leaves, choices, branch_count(shape))
        return self._layouts[number]

    def _passing(self, state: int, total: Total) -> list[int]:
        """Each leaf's reward for passing the target."""
        before, tallies = self.so_far(state), self.model.graph.shape(state).tallies
        totals = (total.after(before, self.model.tallies[tally], False) for tally in tallies)
        won = self._won(before)
        return [self._won(after) - won for after in totals]

    def so_far(self, state: int) -> Fraction:
        """As much of the tally so far as the goal cares about."""
        if self.total is None:
            return Fraction()
        total: Fraction = count_of(self.model.states[state], self.total.name, 0)
        return total

    def _won(self, total: Fraction | float) -> int:
        target = self.goal.at_least
        return self.goal.sign if target is not None and total >= target else 0

    def won(self, state: int) -> int:
        """The rewards that are already in hand."""
        return self._won(self.so_far(state))

    def number(self, top: Weight, bottom: Weight, won: int, exact: bool) -> Number:
        """So many rewards, and those already `won`, in the goal's own terms."""
        unit = self.unit
        if isinstance(top, Infinite):
            return top.sign * self.goal.sign * sympy.oo
        if not exact:
            value = (top / bottom + won) * unit.numerator / unit.denominator + 0.0  # never -0.0
            return min(max(value, 0.0), 1.0) if self.goal.is_chance else value
        above, below = getattr(top, "p", top), getattr(top, "q", 1) * bottom
        return ratio((above + won * below) * unit.numerator, below * unit.denominator)


def _rewards(model: Model, goal: Goal) -> tuple[list[int], dict[int, int], Fraction]:
    if goal.at_least is not None:
        return [0] * len(model.tallies), {}, Fraction(goal.sign)
    tallies = [(x, w if w % 1 else int(w)) for x, w in goal.weights if not isinstance(x, End)]
    amounts = [sum(w * added.get(x, 0) for x, w in tallies) for added in model.tallies]
    endings = {x: (x, w) for x, w in goal.weights if isinstance(x, End)}
    ends = {
        number: endings[end][1]
        for number, end in model.ends.items()
        if end in endings and same(end, endings[end][0])
    }
    units, unit = in_units([*amounts, *ends.values()])
    rewards = [goal.sign * n for n in units]
    by_end = dict(zip(ends, rewards[len(amounts) :], strict=True))
    return rewards[: len(amounts)], by_end, goal.sign * unit


def _total_for(model: Model, goal: Goal, target: Fraction, steps: int | None) -> Total:
    """A tally that only rises, or only falls, has nothing left to decide once it is past."""
    assert goal.tally is not None
    amounts, unit = model.amounts(goal.tally)
    high = math.ceil(target / unit) * unit
    if not any(amounts):
        return Total(goal.tally)
    if min(amounts) >= 0:
        return Total(goal.tally, high=high if high % 1 else int(high))
    if max(amounts) <= 0:
        return Total(goal.tally, low=high - unit)
    state = changing_loop(model, amounts) if steps is None else None
    if state is not None:
        cause = f"play can loop with {goal.tally!r} going both up and down"
        raise fault(model.states[state], cause, "With at_least, give best some steps")
    return Total(goal.tally)
