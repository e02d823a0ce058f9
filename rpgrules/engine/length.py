"""How many steps a game lasts."""

import math
from functools import cached_property

import sympy

from rpgrules.engine.outlook import Outlook
from rpgrules.engine.progress import progress
from rpgrules.odds.base import NEVER, Odds
from rpgrules.odds.distribution import Distribution
from rpgrules.odds.endless import Endless
from rpgrules.odds.exact import Number
from rpgrules.odds.limits import check_memory, check_steps

_QUICK = 1_000_000  # states times steps, up to which every length is listed at once


class Length(Endless):
    """Steps until an `End`. The chain is stepped only as far as a question needs."""

    _low = 1

    def __init__(self, outlook: Outlook) -> None:
        self._outlook, self._ends = outlook, outlook.ended()
        self._may_last = len(self._ends) < len(outlook.closed)
        # Nothing leaves an End, so the weight in one is that of ending on the latest step.
        rows, ends = outlook.chain.rows, set(self._ends)
        rows = [(1, {}) if state in ends else row for state, row in enumerate(rows)]
        self._advance, start = outlook.chain.stepper(rows)
        self._front = 0, start, 0
        self._ended = {0: (0, 1)}

    def _at_most(self, n: int) -> Number:
        n = min(n, self._longest)
        check_steps(n)
        for _ in progress(range(self._front[0], n), "Stepping"):
            done, before, ended = self._front
            weights, bottom = mass = self._advance(before)
            if isinstance(bottom, int):  # every step keeps two numbers, which grow as it goes
                check_memory(n, bottom.bit_length() * n // (done + 1))
            if isinstance(weights, dict):
                ended = ended * (bottom // before[1]) + sum(weights.get(s, 0) for s in self._ends)
            else:
                ended += weights[self._ends].sum()
            self._ended[done + 1] = ended, bottom
            self._front = done + 1, mass, ended  # one assignment, so an interrupt does no harm
        return self._outlook.chain.number(*self._ended[n])

    @cached_property
    def _longest(self) -> Number:
        longest = self._outlook.longest(self._ends)
        return longest if longest == math.inf else int(longest)

    def _high(self) -> int | None:
        return None if self._longest == math.inf else int(self._longest)

    def _never(self) -> Number:
        return self._outlook.endings().chance(NEVER) if self._may_last else sympy.S.Zero

    def _symbolic(self) -> bool:
        return self._outlook.chain.graph.symbolic

    def mean(self) -> Number:
        return sympy.oo if self._may_last else self._outlook.mean_length()

    def variance(self) -> Number:
        return sympy.oo if self._may_last else self._outlook.length_variance()


def length(outlook: Outlook) -> Odds:
    """A `Distribution` where play always ends within a modest number of steps."""
    lazy = Length(outlook)
    high = lazy._high()
    if high is None or lazy._may_last or high * len(outlook.states) > _QUICK:
        return lazy
    chances = {n: lazy.chance(n) for n in range(1, high + 1)}
    if any(isinstance(chance, float) for chance in chances.values()):
        return outlook.chain.odds(chances.items())
    return Distribution(chances)
