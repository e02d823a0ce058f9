"""A game without choices, as rows of whole-number weights, and how to step it forward."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from rpgrules.common.exact import Number, ratio
from rpgrules.common.limits import check_memory
from rpgrules.common.meter import MOVE, WORD, Meter
from rpgrules.common.progress import progress
from rpgrules.engine.algebra.elimination import Row
from rpgrules.engine.algebra.exact_solve import Solution
from rpgrules.engine.chains import step_totals as subtotals
from rpgrules.engine.states.graph import Graph, Step
from rpgrules.odds.distribution import Distribution

Rows = list[tuple[Any, Row]]
"""For each state, a total and the weight out of it of each next state."""
Mass = tuple[Any, Any]
"""Where play may be: a weight for each state, and their total."""


class Chain:
    """The first `count` states of a graph. Subclasses hold the weights as formulas or floats."""

    rounded = False

    def __init__(self, graph: Graph, count: int) -> None:
        self.graph = graph
        self.steps = self._weigh(graph.steps[:count])
        self.rows: Rows = []
        for step in self.steps:
            row: Row = {}
            for _, target, _, w in step.leaves:
                row[target] = row[target] + w if target in row else w
            self.rows.append((step.total, row))
        self.fan = sum(len(row) for _, row in self.rows) / max(count, 1)
        """The mean number of next states."""

    def _weigh(self, steps: list[Step]) -> list[Step]:
        return steps

    def scales(self, totals: list[Any]) -> tuple[list[Any], Any]:
        """What brings each of `totals` up to a common one, and that total."""
        common = math.lcm(*map(int, totals))
        return [common // total for total in totals], common

    def number(self, top: Any, bottom: Any) -> Number:
        """A ratio of weights, as the user sees it."""
        return ratio(top, bottom)

    def net(self, up: Any, down: Any) -> Any:
        """One weight less another."""
        return up - down

    def odds(self, weights: Iterable[tuple[Any, Any]]) -> Distribution:
        """Outcomes with their weights, as the user sees them."""
        return Distribution._of((outcome, int(w)) for outcome, w in weights)

    def solve(self, blocks: Sequence[Sequence[int]], diagonal: Any, rows: Any, rhs: Row) -> Any:
        """As `Solution`."""
        return Solution(blocks, diagonal, rows, rhs)

    def anchor(self, part: list[int], diagonal: Any, rows: Any) -> int:
        """The state of a closed component to count returns to."""
        return part[0]

    def gains(self, amounts: list[int]) -> tuple[list[Any], list[Any]]:
        """The weighted sum of what each state's step adds to a tally, split for `net`."""
        gains = [sum(w * amounts[tally] for _, _, tally, w in step.leaves) for step in self.steps]
        return gains, [0] * len(gains)

    def advance(self, onward: Callable[[Any], tuple[Any, Mapping[Any, Any]]], mass: Mass) -> Mass:
        """One step on. `onward` gives a state's row."""
        weights, bottom = mass
        rows = list(map(onward, weights))
        scales, common = self.scales([total for total, _ in rows])
        new: dict[Any, Any] = {}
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

    def _words(self, weight: Any) -> float:
        return weight.bit_length() / 64 if isinstance(weight, int) else 0

    def _run(self, onward: Callable[[Any], Any], start: Any, steps: int) -> Mass:
        mass: Mass = {start: 1}, 1
        meter = Meter("Stepping this game", steps)
        for done in progress(range(1, steps + 1), "Stepping"):
            before = len(mass[0])
            weights, bottom = mass = self.advance(onward, mass)
            meter.add(*self.cost(mass))
            if done % 64 == 0 or len(weights) > 100_000:
                coming = len(weights) ** 2 // max(before, 1) if done < steps else len(weights)
                check_memory(coming, 4000 + int(64 * self._words(bottom)) * steps // done)
        return mass

    def run(self, rows: Rows, steps: int) -> Mass:
        """Where play stands after `steps` steps along `rows`."""
        return self._run(rows.__getitem__, 0, steps)

    def mean(self, amounts: list[int], unit: Fraction, steps: int) -> Number:
        """A tally's mean. Two extra states collect what every step adds and takes away."""
        up, down = len(self.graph.states), len(self.graph.states) + 1
        rows = [
            (total, row | {bank: gain for bank, gain in ((up, more), (down, less)) if gain != 0})
            for (total, row), more, less in zip(self.rows, *self.gains(amounts), strict=True)
        ]
        rows += [(1, {state: 1}) for state in range(len(rows), down + 1)]
        weights, bottom = self.run(rows, steps)
        top = self.net(weights.get(up, 0), weights.get(down, 0))
        return self.number(top * unit.numerator, bottom * unit.denominator)

    def totals(self, amounts: list[int], steps: int) -> Iterable[tuple[int, Any]]:
        """The weight of each total of a tally."""
        if not steps or max(amounts) - min(amounts) > 50 * len(amounts):
            return self.scattered_totals(amounts, steps)
        return subtotals.totals(self, amounts, steps)

    def scattered_totals(self, amounts: list[int], steps: int) -> Iterable[tuple[int, Any]]:
        """As `totals`, where a polynomial would not do: the total rides in the state."""

        def onward(key: tuple[int, int]) -> tuple[Any, dict[tuple[int, int], Any]]:
            step = self.steps[key[0]]
            row: dict[tuple[int, int], Any] = {}
            for _, target, tally, w in step.leaves:
                after = target, key[1] + amounts[tally]
                row[after] = row.get(after, 0) + w
            return step.total, row

        weights, _ = self._run(onward, (0, 0), steps)
        return [(total, w) for (_, total), w in weights.items()]
