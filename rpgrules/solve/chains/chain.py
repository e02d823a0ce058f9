"""A game without choices, as rows of whole-number weights."""

import math
from collections.abc import Collection, Iterable
from functools import cached_property

from flint import fmpz

from rpgrules.common.exact import Number, Weight, ratio
from rpgrules.common.lazy_list import Lazy, Numbered
from rpgrules.common.limits import check_memory, check_transitions
from rpgrules.common.progress import progress
from rpgrules.common.work_meter import MOVE, WORD, Meter
from rpgrules.model.graph import Step
from rpgrules.model.model import Model
from rpgrules.odds.distribution import Distribution
from rpgrules.rule.words import Taken
from rpgrules.solve.algebra.components import components
from rpgrules.solve.algebra.elimination import Row
from rpgrules.solve.algebra.exact_solve import Blocks, ExactSolution, Solved
from rpgrules.solve.chains.stepping import START, Mass, Rows, advance, tally_totals


class Chain:
    """The first `count` states of a model. Subclasses hold the weights as formulas or floats."""

    rounded = False
    one: Weight = fmpz(1)
    """Says what kind of number equations are solved in."""

    def __init__(self, model: Model, count: int) -> None:
        self.model = model
        self.steps: Numbered[Step] = Lazy(count, model.graph.__getitem__)
        self.fan = model.graph.starts[count] / max(count, 1)
        """The mean number of ways on from a state."""

    # The arithmetic of weights

    def lcm(self, *totals: Weight) -> Weight:
        """A common multiple."""
        return math.lcm(*totals)

    def scales(self, totals: list[Weight]) -> list[Weight]:
        """What brings each of `totals` up to a common one."""
        common = self.lcm(*totals)
        return [common // total for total in totals]

    def net(self, up: Weight, down: Weight) -> Weight:
        """One weight less another."""
        return up - down

    def number(self, top: Weight, bottom: Weight) -> Number:
        """A ratio of weights, as the user sees it."""
        return ratio(top, bottom)

    def odds(self, weights: Iterable[tuple[object, Weight]]) -> Distribution:
        """Outcomes with their weights, as the user sees them."""
        return Distribution._of((outcome, int(w)) for outcome, w in weights)

    # The ways on from each state

    @cached_property
    def rows(self) -> Rows:
        check_transitions(len(self.steps), self.model.graph.starts[len(self.steps)])
        rows = []
        for step in self.steps:
            row: Row = {}
            for target, w in zip(step.targets, step.weights, strict=True):
                row[target] = row[target] + w if target in row else w
            rows.append((step.total, row))
        return rows

    @cached_property
    def targets(self) -> Numbered[Collection[int]]:
        """Where each state can lead."""
        return [row for _, row in self.rows]

    @cached_property
    def out_of(self) -> list[Weight]:
        """The total of each state's weights."""
        return [total for total, _ in self.rows]

    def gains(self, amounts: list[int]) -> tuple[list[Weight], list[Weight]]:
        """The weighted sum of what each state's step adds to a tally, split for `net`."""
        gains = [sum(w * amounts[tally] for _, _, tally, w in step.leaves) for step in self.steps]
        return gains, [0] * len(gains)

    # Play for some steps

    def run(self, rows: Rows, steps: int) -> Mass:
        """Where play stands after `steps` steps along `rows`."""
        mass, meter = START, Meter("Stepping this game", steps)
        for done in progress(range(1, steps + 1), "Stepping"):
            before = len(mass[0])
            weights, bottom = mass = advance(rows, mass, self.lcm)
            meter.add(*self.cost(mass))
            if done % 64 == 0 or len(weights) > 100_000:
                coming = len(weights) ** 2 // max(before, 1) if done < steps else len(weights)
                check_memory(coming, 4000 + bits_in(bottom) * steps // done)
        return mass

    def cost(self, mass: Mass) -> tuple[float, float]:
        """What one more step costs: the part that is steady, and the part that grows."""
        weights, bottom = mass
        moves = len(weights) * self.fan
        return MOVE * (moves + 4 * len(weights)), WORD * moves * bits_in(bottom) / 64

    def mean(self, name: str | Taken, steps: int) -> Number:
        """A tally's mean. Two extra states collect what every step adds and takes away."""
        amounts, unit = self.model.amounts(name)
        up, down = len(self.model.states), len(self.model.states) + 1
        rows = [
            (total, row | {bank: gain for bank, gain in ((up, more), (down, less)) if gain != 0})
            for (total, row), more, less in zip(self.rows, *self.gains(amounts), strict=True)
        ]
        rows += [(1, {state: 1}) for state in range(len(rows), down + 1)]
        weights, bottom = self.run(rows, steps)
        top = self.net(weights.get(up, 0), weights.get(down, 0))
        return self.number(top * unit.numerator, bottom * unit.denominator)

    def totals(self, amounts: list[int], steps: int) -> Iterable[tuple[int, Weight]] | None:
        """The weight of each total, if tally number n adds `amounts[n]`. None if it has no way."""
        return tally_totals(self.steps, len(self.model.states), amounts, steps)

    # Play up to the end

    def parts(self) -> tuple[list[list[int]], list[list[int]]]:
        """The components that play cannot leave; and the others, in the order it meets them."""
        closed: list[list[int]] = []
        passing: list[list[int]] = []
        for part in reversed(components(self.targets)):
            inside = set(part)
            stays = all(inside.issuperset(self.targets[state]) for state in part)
            (closed if stays else passing).append(part)
        return closed, passing

    @cached_property
    def inflow(self) -> Numbered[Row]:
        """For each state, what enters it from each other."""
        inflow: list[Row] = [{} for _ in self.rows]
        for state, (_, row) in enumerate(self.rows):
            for target, w in row.items():
                if target != state:
                    inflow[target][state] = w
        return inflow

    @cached_property
    def _leaving(self) -> list[Weight]:
        return [total - row.get(state, 0) for state, (total, row) in enumerate(self.rows)]

    def visits(self, blocks: Blocks, entering: Row) -> Solved:
        """Visits to the states of `blocks`, each over its total, by play that enters like this."""
        return ExactSolution(blocks, self._leaving, self.inflow, entering, self.one)

    def anchor(self, part: list[int]) -> int:
        """The state of a closed component to count returns to."""
        return part[0]


def bits_in(weight: Weight) -> int:
    """Those of a whole number. A formula's are not counted."""
    return weight.bit_length() if isinstance(weight, int) else 0
