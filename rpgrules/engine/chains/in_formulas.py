"""A chain whose chances hold symbols. Its weights are flint polynomials."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import sympy
from flint import fmpz_mpoly_ctx

from rpgrules.common.exact import Number, tidy
from rpgrules.engine.algebra.elimination import Row
from rpgrules.engine.algebra.exact_solve import Solution, lcm
from rpgrules.engine.chains.stepping import Chain, Mass
from rpgrules.engine.states.graph import Step
from rpgrules.odds.distribution import Distribution

_TERM = 300  # basic operations for each term of a weight, in one step


def _unknowns(formula: Any) -> Iterator[Any]:
    """The parts of a formula that are not arithmetic: its symbols, roots, Piecewises and such."""
    if formula.is_Add or formula.is_Mul or (formula.is_Pow and formula.exp.is_Integer):
        for part in formula.args:
            yield from _unknowns(part)
    elif not formula.is_Rational:
        yield formula


class FormulaChain(Chain):
    """Its answers hold wherever no symbol makes a branch impossible."""

    def _weigh(self, steps: list[Step]) -> list[Step]:
        formulas = {sympy.sympify(leaf[3]) for step in steps for leaf in step.leaves}
        unknowns = {unknown for formula in formulas for unknown in _unknowns(formula)}
        self._unknowns = sorted(unknowns, key=sympy.default_sort_key)
        ring = fmpz_mpoly_ctx.get(("x", len(unknowns) + 1), "lex")
        self._variables = dict(zip(self._unknowns, ring.gens(), strict=False))
        self._one = ring.constant(1)
        split = functools.cache(self._split)
        weighed = []
        for step in steps:
            parts = [split(sympy.sympify(leaf[3])) for leaf in step.leaves]
            scales, _ = self.scales([bottom for _, bottom in parts])
            leaves = [
                (*leaf[:3], top * scale)
                for leaf, (top, _), scale in zip(step.leaves, parts, scales, strict=True)
                if top != 0
            ]
            weighed.append(step._replace(total=sum(leaf[3] for leaf in leaves), leaves=leaves))
        return weighed

    def _split(self, formula: Any) -> tuple[Any, Any]:
        """A formula as one polynomial over another."""
        one = self._one
        if formula.is_Rational:
            return one * formula.p, one * formula.q
        if formula in self._variables:
            return self._variables[formula], one
        if formula.is_Pow:
            top, bottom = self._split(formula.base)[:: 1 if formula.exp > 0 else -1]
            return top ** abs(int(formula.exp)), bottom ** abs(int(formula.exp))
        top, bottom = self._split(formula.args[0])
        for a, b in map(self._split, formula.args[1:]):
            top, bottom = top * b + a * bottom if formula.is_Add else top * a, bottom * b
        common = top.gcd(bottom)
        return top // common, bottom // common

    def _formula(self, polynomial: Any) -> Any:
        """A polynomial in sympy, factored."""

        def term(powers: Any, coefficient: Any) -> Any:
            return sympy.Mul(int(coefficient), *map(sympy.Pow, self._unknowns, map(int, powers)))

        content, factors = polynomial.factor()
        sums = (sympy.Add(*(term(*each) for each in f.terms())) ** int(n) for f, n in factors)
        return sympy.Mul(int(content), *sums)

    def scales(self, totals: list[Any]) -> tuple[list[Any], Any]:
        common = lcm([total * self._one for total in totals], self._one)
        return [common // total for total in totals], common

    def number(self, top: Any, bottom: Any) -> Number:
        return tidy(self._formula(top * self._one) / self._formula(bottom * self._one))

    def odds(self, weights: Iterable[tuple[Any, Any]]) -> Distribution:
        merged: dict[Any, Any] = {}
        for outcome, w in weights:
            merged[outcome] = merged.get(outcome, 0) + w
        total = sum(merged.values())
        odds = Distribution({outcome: self.number(w, total) for outcome, w in merged.items()})
        if not isinstance(odds._total, int):
            odds._total = sympy.S.One  # which sympy would take long to find
        return odds

    def cost(self, mass: Mass) -> tuple[float, float]:
        terms = sum(len(w * self._one) for w in mass[0].values())
        return super().cost(mass)[0], _TERM * terms * self.fan

    def solve(self, blocks: Sequence[Sequence[int]], diagonal: Any, rows: Any, rhs: Row) -> Any:
        return Solution(blocks, diagonal, rows, rhs, self._one)

    totals = Chain.scattered_totals
