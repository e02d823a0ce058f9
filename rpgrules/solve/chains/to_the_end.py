"""Where a chain ends up, and what it collects on the way.

Play passes through some components and then stays in a closed one; an `End` is the smallest.
With `visits[j]` the mean number of steps taken from a passing state j,

    visits[j] = (1 if j is the start else 0) + sum(visits[i] * chance(i to j) for every i)

and every answer here is a weighted sum of those. The unknowns are visits over the state's total
weight, which keeps the equations in whole numbers.
"""

import itertools
import math
from collections.abc import Callable, Collection, Iterable
from functools import cached_property

import sympy

from rpgrules.common.exact import Number, Weight, is_formula
from rpgrules.common.outcomes import NEVER
from rpgrules.odds.distribution import Distribution
from rpgrules.rule.counters import bare
from rpgrules.rule.words import Taken, fault
from rpgrules.solve.algebra.components import is_loop
from rpgrules.solve.algebra.elimination import Row
from rpgrules.solve.algebra.exact_solve import Solved
from rpgrules.solve.chains.chain import Chain


class Outlook:
    """The questions that have no number of steps. The chain holds every state of its game."""

    def __init__(self, chain: Chain) -> None:
        self.chain, self.model = chain, chain.model
        self.closed, self.passing = chain.parts()

    @cached_property
    def _visits(self) -> Solved:
        return self.chain.visits(self.passing, {0: 1})

    def _inflow(self, states: Iterable[int]) -> list[Row]:
        return [self.chain.inflow[state] for state in states]

    @cached_property
    def _arrivals(self) -> list[Weight]:
        """The weight of ending up in each closed component."""
        if len(self.closed) == 1:
            return [1]
        entries, _ = self._visits.sums(self._inflow(s for part in self.closed for s in part))
        each = iter(entries)
        return [sum(next(each) for _ in part) for part in self.closed]

    @cached_property
    def _steps(self) -> Row:
        """The row whose weighted sum counts the steps taken from passing states."""
        states: Iterable[int] = itertools.chain.from_iterable(self.passing)
        if self.model.turns > 1:
            states = (state for state in states if not self.model.turn(state))
        out_of = self.chain.out_of
        return {state: out_of[state] for state in states}

    def ended(self) -> list[int]:
        return [part[0] for part in self.closed if part[0] in self.model.ends]

    def arrivals(self, outcome: Callable[[int], object]) -> Distribution:
        """The odds of some `outcome` of a state of the closed component that play gets to."""
        outcomes = (outcome(part[0]) for part in self.closed)
        return self.chain.odds(zip(outcomes, self._arrivals, strict=True))

    def endings(self) -> Distribution:
        ends, states = self.model.ends, self.model.states
        endings = self.arrivals(lambda state: ends[state].result if state in ends else NEVER)
        endings._stuck = tuple(bare(states[part[0]]) for part in self.closed if part[0] not in ends)
        return endings

    def chance_to_end(self, mass: Row) -> Number:
        """The chance of an `End` still to come, from these chances of being in each state."""
        entries, bottom = self.chain.visits(self.passing, mass).sums(self._inflow(self.ended()))
        return self.chain.number(sum(entries), bottom)

    def longest(self, goals: list[int]) -> float:
        """The most steps that play can take to reach one of the closed states `goals`."""
        most, targets = dict.fromkeys(goals, 0.0), self.chain.targets
        if all(part[0] in most for part in self.closed) and any(x[1:2] for x in self.passing):
            return math.inf  # every loop leads to a goal
        for part in reversed(self.passing):
            onward = [most[target] for s in part for target in targets[s] if target in most]
            if onward:
                most |= dict.fromkeys(part, math.inf if is_loop(part, targets) else 1 + max(onward))
        return most.get(0, 0)

    def mean_length(self) -> Number:
        """The mean number of steps before play reaches a closed component."""
        (top,), bottom = self._visits.sums([self._steps])
        return self.chain.number(top, bottom)

    def length_variance(self) -> Number:
        # Starting again from every visit counts each pair of steps: T * (T + 1) / 2 of them.
        tops, first = self._visits.sums([{state: total} for state, total in self._steps.items()])
        again = self.chain.visits(self.passing, dict(zip(self._steps, tops, strict=True)))
        (pairs,), second = again.sums([self._steps])
        mean = sum(tops)
        top = self.chain.net(2 * pairs * first, (first + mean) * mean * second)
        return self.chain.number(top, first * first * second)

    def _returns(self, part: list[int]) -> Row:
        """The unknowns of a closed component, from one visit to a state until the next."""
        if len(part) == 1:
            return {part[0]: 1}
        anchor = self.chain.anchor(part)
        rest = [state for state in part if state != anchor]
        visits = self.chain.visits([rest], entering=self.chain.rows[anchor][1])
        tops, bottom = visits.sums([{state: 1} for state in part])
        return dict(zip(part, tops, strict=True)) | {anchor: bottom}

    @cached_property
    def _settled(self) -> Row:
        """Weights that, times each state's total, give its long-run share of the steps."""
        out_of, returns = self.chain.out_of, list(map(self._returns, self.closed))
        scales = self.chain.scales([sum(w * out_of[s] for s, w in r.items()) for r in returns])
        parts = zip(returns, scales, self._arrivals, strict=True)
        return {s: w * scale * arrival for each, scale, arrival in parts for s, w in each.items()}

    def long_run(self) -> Distribution:
        """Each step is counted at its first turn. An End has no turns, and is all of its steps."""
        model, out_of = self.model, self.chain.out_of
        return self.chain.odds(
            (model.states[state], w * out_of[state] * (1 if state in model.ends else model.turns))
            for state, w in self._settled.items()
            if not model.turn(state)
        )

    def _per_step(
        self, gains: tuple[list[Weight], list[Weight]], states: Collection[int]
    ) -> tuple[Weight, Weight]:
        """What endless play gains in these closed states, and the steps that it takes there."""
        up, down = (sum(self._settled[s] * side[s] for s in states) for side in gains)
        steps = sum(self._settled[state] * self.chain.out_of[state] for state in states)
        return self.chain.net(up, down), steps

    def rate(self, name: str | Taken) -> Number:
        amounts, unit = self.model.amounts(name)
        top, bottom = self._per_step(self.chain.gains(amounts), self._settled)
        return self.chain.number(top * unit.numerator * self.model.turns, bottom * unit.denominator)

    def expected(self, name: str | Taken) -> Number:
        amounts, unit = self.model.amounts(name)
        gains, drifts = self.chain.gains(amounts), set()
        for part in self.closed:
            added = {amounts[tally] for s in part for tally in self.chain.steps[s].tallies} - {0}
            if len({amount > 0 for amount in added}) == 2:
                net = self.chain.number(*self._per_step(gains, part))
                added = {0 if is_formula(net) else net}
            drifts |= {sympy.sign(amount) for amount in added}
            if 0 in drifts or len(drifts) > 1:
                raise fault(
                    self.model.states[part[0]],
                    f"play can go on for ever with {name!r} going both up and down",
                    "It has no final mean: give steps, or ask rate(name)",
                )
        if drifts:
            return drifts.pop() * sympy.oo
        (up, down), bottom = self._visits.sums([dict(enumerate(side)) for side in gains])
        return self.chain.number(
            self.chain.net(up, down) * unit.numerator, bottom * unit.denominator
        )
