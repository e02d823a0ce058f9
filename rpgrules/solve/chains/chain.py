"""A game without choices, as rows of whole-number weights, and how to step it forward."""

import math
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple

from rpgrules.common.exact import Number, Weight, ratio
from rpgrules.common.lazy import Lazy, Numbered
from rpgrules.common.limits import check_memory, check_transitions
from rpgrules.common.meter import MOVE, WORD, Meter
from rpgrules.common.progress import progress
from rpgrules.model.model import Model
from rpgrules.model.steps import Step
from rpgrules.odds.distribution import Distribution
from rpgrules.rule.words import Taken
from rpgrules.solve.algebra.components import components
from rpgrules.solve.algebra.elimination import Row
from rpgrules.solve.algebra.exact_solve import Blocks, ExactSolution, Solved

Rows = Numbered[tuple[Weight, Row]]
"""For each state, a total and the weight out of it of each next state."""
Mass = tuple[dict[int, Weight], Weight]
"""Where play may be: a weight for each state, and their total."""


class Flows(NamedTuple):
    """What moves between different states. One more state comes last, and leads to the start."""

    leaving: Numbered[Weight]
    inflow: Numbered[Row]
    """For each state, what enters it from each other."""


def row_of(step: Step) -> tuple[Weight, Row]:
    """A step's total, and the weight of each next state."""
    row: Row = {}
    for target, w in zip(step.targets, step.weights, strict=True):
        row[target] = row[target] + w if target in row else w
    return step.total, row


class Chain:
    """The first `count` states of a model. Subclasses hold the weights as formulas or floats."""

    rounded = False

    def __init__(self, model: Model, count: int) -> None:
        self.model = model
        self.steps = self._weigh(Lazy(count, model.steps.__getitem__))
        self.fan = model.steps.starts[count] / max(count, 1)
        """The mean number of ways on from a state."""

    def _weigh(self, steps: Numbered[Step]) -> Numbered[Step]:
        return steps

    @cached_property
    def rows(self) -> Rows:
        check_transitions(len(self.steps), self.model.steps.starts[len(self.steps)])
        return list(map(row_of, self.steps))

    @cached_property
    def targets(self) -> Numbered[Collection[int]]:
        """Where each state can lead."""
        return [row for _, row in self.rows]

    @cached_property
    def flows(self) -> Flows:
        leaving: list[Weight] = [0] * len(self.rows) + [1]
        inflow: list[Row] = [{} for _ in leaving]
        inflow[0][len(self.rows)] = 1
        for state, (_, row) in enumerate(self.rows):
            for target, w in row.items():
                if target != state:
                    leaving[state] += w
                    inflow[target][state] = w
        return Flows(leaving, inflow)

    def parts(self) -> tuple[list[list[int]], list[list[int]]]:
        """The components that play cannot leave; and the others, in the order it meets them."""
        closed: list[list[int]] = []
        passing: list[list[int]] = []
        for part in reversed(components(self.targets)):
            inside = set(part)
            stays = all(inside.issuperset(self.targets[state]) for state in part)
            (closed if stays else passing).append(part)
        return closed, passing

    def total(self, state: int) -> Weight:
        """What the weights of a state's step are out of."""
        return self.rows[state][0]

    def totals_of(self, states: Iterable[int]) -> Row:
        return {state: self.total(state) for state in states}

    def scales(self, totals: list[Weight]) -> tuple[list[Weight], Weight]:
        """What brings each of `totals` up to a common one, and that total."""
        common = math.lcm(*map(int, totals))
        return [common // total for total in totals], common

    def number(self, top: Weight, bottom: Weight) -> Number:
        """A ratio of weights, as the user sees it."""
        return ratio(top, bottom)

    def net(self, up: Weight, down: Weight) -> Weight:
        """One weight less another."""
        return up - down

    def odds(self, weights: Iterable[tuple[object, Weight]]) -> Distribution:
        """Outcomes with their weights, as the user sees them."""
        return Distribution._of((outcome, int(w)) for outcome, w in weights)

    def visits(self, blocks: Blocks, entering: Row) -> Solved:
        """Visits to the states of `blocks`, each over its total, by play that enters like this."""
        return ExactSolution(blocks, *self.flows, entering)

    def anchor(self, part: list[int]) -> int:
        """The state of a closed component to count returns to."""
        return part[0]

    def gains(self, amounts: list[int]) -> tuple[list[Weight], list[Weight]]:
        """The weighted sum of what each state's step adds to a tally, split for `net`."""
        gains = [sum(w * amounts[tally] for _, _, tally, w in step.leaves) for step in self.steps]
        return gains, [0] * len(gains)

    def advance(self, onward: Rows, mass: Mass) -> Mass:
        """One step on."""
        weights, bottom = mass
        rows = [onward[state] for state in weights]
        scales, common = self.scales([total for total, _ in rows])
        new: Row = {}
        for weight, scale, (_, row) in zip(weights.values(), scales, rows, strict=True):
            for target, w in row.items():
                part = weight * (w * scale)
                new[target] = new[target] + part if target in new else part
        return new, bottom * common

    def cost(self, mass: Mass) -> tuple[float, float]:
        """What one more step costs: the part that is steady, and the part that grows."""
        weights, bottom = mass
        moves = len(weights) * self.fan
        return MOVE * (moves + 4 * len(weights)), WORD * moves * self._words(bottom)

    def _words(self, weight: Weight) -> float:
        return weight.bit_length() / 64 if isinstance(weight, int) else 0

    def run(self, rows: Rows, steps: int) -> Mass:
        """Where play stands after `steps` steps along `rows`."""
        mass: Mass = {0: 1}, 1
        meter = Meter("Stepping this game", steps)
        for done in progress(range(1, steps + 1), "Stepping"):
            before = len(mass[0])
            weights, bottom = mass = self.advance(rows, mass)
            meter.add(*self.cost(mass))
            if done % 64 == 0 or len(weights) > 100_000:
                coming = len(weights) ** 2 // max(before, 1) if done < steps else len(weights)
                check_memory(coming, 4000 + int(64 * self._words(bottom)) * steps // done)
        return mass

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
        return None
