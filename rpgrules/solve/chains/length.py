"""How many steps a game lasts."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import sympy

from rpgrules.common.exact import Number, Weight
from rpgrules.common.limits import check_memory, check_steps
from rpgrules.common.outcomes import NEVER
from rpgrules.common.progress import progress
from rpgrules.common.work_meter import MOVE, Meter
from rpgrules.odds.base import Odds, chance_of
from rpgrules.odds.distribution import Distribution, Endless
from rpgrules.odds.series import Series
from rpgrules.solve.algebra.elimination import Row
from rpgrules.solve.chains.chain import bits_in
from rpgrules.solve.chains.stepping import START, advance
from rpgrules.solve.chains.to_the_end import Outlook

_QUICK = 1_000_000  # states times steps, up to which every length is listed at once

Asker = Callable[[Callable[[Outlook], Any]], Any]
"""Puts a question to a game's outlook, and to the exact one where floats will not do."""
_Stepped = tuple[Any, tuple[Weight, ...]]
"""Where play stands after a step, and what is kept of that."""


class Length(Endless):
    """Steps until an `End`. The chain is stepped only as far as a question needs."""

    _low = 1

    def __init__(self, outlook: Outlook, ask: Asker) -> None:
        self._outlook, self._ask, self._goals = outlook, ask, outlook.ended()
        self._may_last = len(self._goals) < len(outlook.closed)
        self._front: tuple[int, Any] = 0, START
        """The steps taken so far, and where play then stands."""
        self._records: dict[int, tuple[Weight, ...]] = {0: (0, 1)}

    @cached_property
    def _onward(self) -> list[tuple[Weight, Row]]:
        """Nothing leaves an End, so the weight in one is that of ending on the latest step."""
        rows, ends = self._outlook.chain.rows, set(self._goals)
        return [(1, {}) if state in ends else row for state, row in enumerate(rows)]

    def _key(self) -> object:
        return self._onward

    def _record(self, n: int) -> tuple[Weight, ...]:
        """That of step `n`, or of the last that play can take."""
        last = max(min(n, self._longest), 0)
        check_steps(last)
        meter = Meter("So long a wait", last - self._front[0])
        for done in progress(range(self._front[0], last), "Stepping"):
            mass, record = self._step(self._front[1], self._records[done], meter)
            check_memory(last, bits_in(record[-1]) * last // (done + 1))  # records grow as they go
            self._records[done + 1] = record
            self._front = done + 1, mass  # at once, so that an interrupt does no harm
        return self._records[last]

    def _step(self, mass: Any, record: tuple[Weight, ...], meter: Meter) -> _Stepped:
        """One step on. Its record is the weight of having ended by then, and the total weight."""
        chain, (ended, bottom) = self._outlook.chain, record
        for _ in range(chain.model.turns):
            weights, later = mass = advance(self._onward, mass, chain.lcm)
            ended = ended * (later // bottom) + sum(weights.get(s, 0) for s in self._goals)
            bottom = later
        meter.add(*(chain.model.turns * cost for cost in chain.cost(mass)))
        return mass, (ended, bottom)

    def _at_most(self, n: int) -> Number:
        return self._outlook.chain.number(*self._record(n))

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
        return self._outlook.model.graph.symbolic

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
        self._front, self._records = (0, self._start), {0: (0.0, 0.0, 1.0)}
        self._matrix = outlook.chain.onward.T  # type: ignore[attr-defined]

    def _step(self, mass: Any, record: tuple[Weight, ...], meter: Meter) -> _Stepped:
        """Its record is the chance of ending on that step, by then, and not by then."""
        meter.add(80 * MOVE + 2 * self._matrix.nnz)
        now = 0.0
        for _ in range(self._outlook.model.turns):
            mass = self._matrix @ mass
            now += float(mass[self._goals].sum())
            mass[self._goals] = 0
        return mass, (now, min(record[1] + now, 1.0), min(float(mass.sum()), 1.0))

    def _exactly(self, n: int) -> Number:
        return self._record(n)[0] if n <= self._longest else 0.0

    def _at_most(self, n: int) -> Number:
        return self._record(n)[1]

    def _at_least(self, n: int) -> Number:
        return self._record(n - 1)[2]

    def _later(self, n: int) -> Number:
        if not self._may_last:
            return self._record(n)[2]
        mass, steps = self._start, min(n, self._longest)
        meter = Meter("So long a wait", steps)
        for _ in range(steps):
            mass, _ = self._step(mass, self._records[0], meter)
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
