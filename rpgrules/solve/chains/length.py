"""How many steps a game lasts."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import sympy

from rpgrules.common.exact import Number, Weight
from rpgrules.common.limits import check_memory, check_steps
from rpgrules.common.meter import MOVE, Meter
from rpgrules.common.outcomes import NEVER
from rpgrules.common.progress import progress
from rpgrules.odds.base import Odds, chance_of
from rpgrules.odds.distribution import Distribution, Endless
from rpgrules.odds.series import Series
from rpgrules.solve.algebra.elimination import Row
from rpgrules.solve.chains.to_the_end import Outlook

_QUICK = 1_000_000  # states times steps, up to which every length is listed at once

Asker = Callable[[Callable[[Outlook], Any]], Any]
"""Puts a question to a game's outlook, and to the exact one where floats will not do."""


class _Front(NamedTuple):
    """How far a chain has been stepped."""

    steps: int
    mass: Any
    ended: Weight


class Length(Endless):
    """Steps until an `End`. The chain is stepped only as far as a question needs."""

    _low = 1

    def __init__(self, outlook: Outlook, ask: Asker) -> None:
        self._outlook, self._ask, self._goals = outlook, ask, outlook.ended()
        self._may_last = len(self._goals) < len(outlook.closed)
        self._front = _Front(0, ({0: 1}, 1), 0)
        self._ended: dict[int, tuple[Weight, ...]] = {0: (0, 1)}

    @cached_property
    def _onward(self) -> list[tuple[Weight, Row]]:
        """Nothing leaves an End, so the weight in one is that of ending on the latest step."""
        rows, ends = self._outlook.chain.rows, set(self._goals)
        return [(1, {}) if state in ends else row for state, row in enumerate(rows)]

    def _key(self) -> object:
        return self._onward

    def _at_most(self, n: int) -> Number:
        check_steps(n := min(n, self._longest))
        chain, meter = self._outlook.chain, Meter("So long a wait", n - self._front.steps)
        for _ in progress(range(self._front.steps, n), "Stepping"):
            done, before, ended = self._front
            mass = before
            for _ in range(chain.model.turns):
                earlier = mass[1]
                weights, bottom = mass = chain.advance(self._onward, mass)
                ended = ended * (bottom // earlier) + sum(weights.get(s, 0) for s in self._goals)
            meter.add(*(chain.model.turns * cost for cost in chain.cost(mass)))
            if isinstance(bottom, int):  # every step keeps two numbers, which grow as it goes
                check_memory(n, bottom.bit_length() * n // (done + 1))
            self._ended[done + 1] = ended, bottom
            self._front = _Front(done + 1, mass, ended)  # at once, so an interrupt does no harm
        return chain.number(*self._ended[n])

    @cached_property
    def _longest(self) -> Number:
        longest = self._outlook.longest(self._goals)
        return longest if longest == math.inf else math.ceil(longest / self._outlook.model.turns)

    def _high(self) -> int | None:
        return None if self._longest == math.inf else int(self._longest)

    def _never(self) -> Number:
        return self._ask(Outlook.endings).chance(NEVER) if self._may_last else sympy.S.Zero

    def _series(self) -> Series | None:
        if self._may_last or self._symbolic() or self._rounded():
            return None
        return Series.fitted(lambda n: (chance_of(self, k) for k in range(n)), len(self._onward), 1)

    def _symbolic(self) -> bool:
        return self._outlook.model.steps.symbolic

    def mean(self) -> Number:
        return sympy.oo if self._may_last else self._ask(Outlook.mean_length)

    def variance(self) -> Number:
        return sympy.oo if self._may_last else self._ask(Outlook.length_variance)


class FloatLength(Length):
    """The same in floats. Each side of a step is added up for itself, never taken from 1."""

    def __init__(self, outlook: Outlook, ask: Asker) -> None:
        import numpy

        super().__init__(outlook, ask)
        self._start = numpy.eye(1, len(outlook.model.states))[0]
        self._front, self._ended = _Front(0, self._start, 0.0), {0: (0.0, 0.0, 1.0)}
        self._matrix = outlook.chain.onward.T  # type: ignore[attr-defined]

    def _advance(self, mass: Any) -> tuple[Any, float]:
        """One step on: the chance of each state, and that of having just ended."""
        now = 0.0
        for _ in range(self._outlook.model.turns):
            mass = self._matrix @ mass
            now += float(mass[self._goals].sum())
            mass[self._goals] = 0
        return mass, now

    def _step(self, n: int) -> tuple[float, float, float]:
        """The chances of ending on step `n`, by then, and not by then."""
        check_steps(last := max(min(n, self._longest), 0))
        meter = Meter("So long a wait", last - self._front.steps)
        for _ in progress(range(self._front.steps, last), "Stepping"):
            meter.add(80 * MOVE + 2 * self._matrix.nnz)
            done, before, ended = self._front
            mass, now = self._advance(before)
            self._ended[done + 1] = now, min(ended + now, 1.0), min(float(mass.sum()), 1.0)
            self._front = _Front(done + 1, mass, ended + now)
        now, ended, rest = self._ended[last]
        return now if n == last else 0.0, ended, rest

    def _exactly(self, n: int) -> Number:
        return self._step(n)[0]

    def _at_most(self, n: int) -> Number:
        return self._step(n)[1]

    def _at_least(self, n: int) -> Number:
        return self._step(n - 1)[2]

    def _later(self, n: int) -> Number:
        if not self._may_last:
            return self._step(n)[2]
        mass = self._start
        for _ in range(min(n, self._longest)):
            mass, _ = self._advance(mass)
        return self._outlook.chance_to_end(dict(enumerate(mass.tolist())))

    def _rounded(self) -> bool:
        return True

    def _ends(self) -> tuple[Number, Number]:
        depths = {0: 0}
        for state, targets in enumerate(self._outlook.chain.targets):  # nearest come first
            for target in targets:
                depths.setdefault(target, depths[state] + 1)
        turns = self._outlook.model.turns
        lowest = min((math.ceil(depths[goal] / turns) for goal in self._goals), default=sympy.oo)
        return lowest, sympy.oo if self._may_last or self._high() is None else self._high()


def length(outlook: Outlook, ask: Asker) -> Odds:
    """A `Distribution` where play always ends within a modest number of steps."""
    lazy = (FloatLength if outlook.chain.rounded else Length)(outlook, ask)
    high = lazy._high()
    if high is None or lazy._may_last or high * len(outlook.model.states) > _QUICK:
        return lazy
    chances = {n: lazy.chance(n) for n in range(1, high + 1)}
    if not outlook.chain.rounded:
        return Distribution(chances)
    ends = lazy._ends()
    return outlook.chain.odds((n, chance) for n, chance in chances.items() if chance or n in ends)
