"""A chain whose chances hold symbols. Its weights are flint polynomials."""

from collections.abc import Iterable, Iterator

import sympy
from flint import fmpz_mpoly_ctx

from rpgrules.common.exact import Number, Weight, tidy
from rpgrules.model.graph import Step
from rpgrules.model.model import Model
from rpgrules.odds.distribution import Distribution
from rpgrules.solve.algebra.exact_solve import lcm
from rpgrules.solve.chains.chain import Chain
from rpgrules.solve.chains.stepping import Mass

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

    def __init__(self, model: Model, count: int) -> None:
        super().__init__(model, count)
        formulas = {sympy.sympify(w) for step in self.steps for w in step.weights}
        unknowns = {unknown for formula in formulas for unknown in _unknowns(formula)}
        self._unknowns = sorted(unknowns, key=sympy.default_sort_key)
        ring = fmpz_mpoly_ctx.get(("x", len(unknowns) + 1), "lex")
        self._variables = dict(zip(self._unknowns, ring.gens(), strict=False))
        self.one = ring.constant(1)
        self._fractions = {formula: self._split(formula) for formula in formulas}
        self.steps = list(map(self._in_polynomials, self.steps))

    def _in_polynomials(self, step: Step) -> Step:
        """The step with its fractions cleared, and without the leaves whose chance comes to 0."""
        fractions = [self._fractions[sympy.sympify(w)] for w in step.weights]
        common = self.lcm(*(bottom for _, bottom in fractions))
        cleared = step._replace(weights=[top * (common // bottom) for top, bottom in fractions])
        leaves = [leaf for leaf in cleared.leaves if leaf[-1] != 0]
        branches, targets, tallies, weights = zip(*leaves, strict=True)
        return Step(sum(weights), branches, targets, tallies, weights, step.choices)

    def _split(self, formula: sympy.Expr) -> tuple[Weight, Weight]:
        """A formula as one polynomial over another."""
        one = self.one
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

    def lcm(self, *totals: Weight) -> Weight:
        return lcm([total * self.one for total in totals], self.one)

    def number(self, top: Weight, bottom: Weight) -> Number:
        return tidy(self._formula(top * self.one) / self._formula(bottom * self.one))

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
        terms = sum(len(w * self.one) for w in mass[0].values())
        return super().cost(mass)[0], _TERM * terms * self.fan

    def totals(self, amounts: list[int], steps: int) -> None:
        return None


def exact_chain(model: Model, count: int) -> Chain:
    """The chain of a model's first `count` states, in whole numbers if it has no formulas."""
    return (FormulaChain if model.graph.symbolic else Chain)(model, count)
