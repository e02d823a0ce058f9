"""A chain whose chances hold symbols. Its weights are flint polynomials."""

import functools
from collections.abc import Iterable, Iterator

import sympy
from flint import fmpz_mpoly_ctx

from rpgrules.common.exact import Number, Weight, tidy
from rpgrules.common.lazy import Numbered
from rpgrules.model.model import Model
from rpgrules.model.steps import Step
from rpgrules.odds.distribution import Distribution
from rpgrules.solve.algebra.elimination import Row
from rpgrules.solve.algebra.exact_solve import Blocks, ExactSolution, Solved, lcm
from rpgrules.solve.chains.chain import Chain, Mass
from rpgrules.solve.chains.step_totals import WholeChain

_TERM = 300  # basic operations for each term of a weight, in one step


def _unknowns(formula: sympy.Expr) -> Iterator[sympy.Expr]:
    """The parts of a formula that are not arithmetic: its symbols, roots, Piecewises and such."""
    if formula.is_Add or formula.is_Mul or (formula.is_Pow and formula.exp.is_Integer):
        for part in formula.args:
            yield from _unknowns(part)
    elif not formula.is_Rational:
        yield formula


class FormulaChain(Chain):
    """Its answers hold wherever no symbol makes a branch impossible."""

    def _weigh(self, steps: Numbered[Step]) -> Numbered[Step]:
        formulas = {sympy.sympify(w) for step in steps for w in step.weights}
        unknowns = {unknown for formula in formulas for unknown in _unknowns(formula)}
        self._unknowns = sorted(unknowns, key=sympy.default_sort_key)
        ring = fmpz_mpoly_ctx.get(("x", len(unknowns) + 1), "lex")
        self._variables = dict(zip(self._unknowns, ring.gens(), strict=False))
        self._one = ring.constant(1)
        split = functools.cache(self._split)
        weighed = []
        for step in steps:
            parts = [split(sympy.sympify(w)) for w in step.weights]
            scales, _ = self.scales([bottom for _, bottom in parts])
            leaves = [
                (branch, target, tally, top * scale)
                for (branch, target, tally, _), (top, _), scale in zip(
                    step.leaves, parts, scales, strict=True
                )
                if top != 0
            ]
            branches, targets, tallies, weights = zip(*leaves, strict=True)
            weighed.append(Step(sum(weights), branches, targets, tallies, weights, step.choices))
        return weighed

    def _split(self, formula: sympy.Expr) -> tuple[Weight, Weight]:
        """A formula as one polynomial over another."""
        one = self._one
        if formula.is_Rational:
            return one * formula.p, one * formula.q
        if formula in self._variables:
            return self._variables[formula], one
        if formula.is_Pow:
            top, bottom = self._split(formula.base)
            top, bottom = (top, bottom) if formula.exp > 0 else (bottom, top)
            return top ** abs(int(formula.exp)), bottom ** abs(int(formula.exp))
        top, bottom = self._split(formula.args[0])
        for a, b in map(self._split, formula.args[1:]):
            top, bottom = top * b + a * bottom if formula.is_Add else top * a, bottom * b
        common = top.gcd(bottom)
        return top // common, bottom // common

    def _formula(self, polynomial: Weight) -> Number:
        """A polynomial in sympy, factored."""

        def term(powers: Iterable[int], coefficient: int) -> Number:
            return sympy.Mul(int(coefficient), *map(sympy.Pow, self._unknowns, map(int, powers)))

        content, factors = polynomial.factor()
        sums = (sympy.Add(*(term(*each) for each in f.terms())) ** int(n) for f, n in factors)
        return sympy.Mul(int(content), *sums)

    def scales(self, totals: list[Weight]) -> tuple[list[Weight], Weight]:
        common = lcm([total * self._one for total in totals], self._one)
        return [common // total for total in totals], common

    def number(self, top: Weight, bottom: Weight) -> Number:
        return tidy(self._formula(top * self._one) / self._formula(bottom * self._one))

    def odds(self, weights: Iterable[tuple[object, Weight]]) -> Distribution:
        merged: dict[object, Weight] = {}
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

    def visits(self, blocks: Blocks, entering: Row) -> Solved:
        return ExactSolution(blocks, *self.flows, entering, self._one)


def exact_chain(model: Model, count: int) -> Chain:
    """The chain of a model's first `count` states, in whole numbers if it has no formulas."""
    return (FormulaChain if model.steps.symbolic else WholeChain)(model, count)
