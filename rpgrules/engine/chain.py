"""A game without choices, as rows of whole-number weights, and how to step it forward."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from flint import fmpz_poly

from rpgrules.engine.elimination import Row
from rpgrules.engine.graph import Graph, Step
from rpgrules.engine.linear import Solution
from rpgrules.engine.progress import progress
from rpgrules.odds.distribution import Distribution
from rpgrules.odds.exact import Number, ratio
from rpgrules.odds.limits import check_memory

Rows = list[tuple[Any, Row]]
"""For each state, a total and the weight out of it of each next state."""
Mass = tuple[Any, Any]
"""Where play may be: a weight for each state, and their total."""


class Chain:
    """The first `count` states of a graph. Subclasses hold the weights as formulas or floats."""

    def __init__(self, graph: Graph, count: int) -> None:
        self.graph = graph
        self.steps = self._weigh(graph.steps[:count])
        self.rows: Rows = []
        for step in self.steps:
            row: Row = {}
            for _, target, _, w in step.leaves:
                row[target] = row[target] + w if target in row else w
            self.rows.append((step.total, row))

    def _weigh(self, steps: list[Step]) -> list[Step]:
        return steps

    def scales(self, totals: list[Any]) -> tuple[list[Any], Any]:
        """What brings each of `totals` up to a common one, and that total."""
        common = math.lcm(*map(int, totals))
        return [common // total for total in totals], common

    def number(self, top: Any, bottom: Any) -> Number:
        """A ratio of weights, as the user sees it."""
        return ratio(top, bottom)

    def odds(self, weights: Iterable[tuple[Any, Any]]) -> Distribution:
        """Outcomes with their weights, as the user sees them."""
        return Distribution._of((outcome, int(w)) for outcome, w in weights)

    def solve(self, blocks: Sequence[Sequence[int]], diagonal: Any, rows: Any, rhs: Row) -> Any:
        """As `Solution`."""
        return Solution(blocks, diagonal, rows, rhs)

    def anchor(self, part: list[int], diagonal: Any, rows: Any) -> int:
        """The state of a closed component to count returns to."""
        return part[0]

    def gains(self, amounts: list[int]) -> list[Any]:
        """The weighted sum of what each state's step adds to a tally."""
        return [sum(w * amounts[tally] for _, _, tally, w in step.leaves) for step in self.steps]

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

    def _run(self, onward: Callable[[Any], Any], start: Any, steps: int, width: int = 0) -> Mass:
        """`steps` steps on. Each weight gets `width` numbers longer with every step."""
        mass: Mass = {start: 1}, 1
        for done in progress(range(1, steps + 1), "Stepping"):
            weights, bottom = mass = self.advance(onward, mass)
            if done % 64 == 0 or len(weights) > 100_000:
                bits = bottom.bit_length() if isinstance(bottom, int) else 0
                check_memory(len(weights) * (1 + width * steps), 1000 + bits * steps // done)
        return mass

    def stepper(self, rows: Rows) -> tuple[Callable[[Mass], Mass], Mass]:
        """A function that takes one step along `rows`, and the mass to start from."""
        return (lambda mass: self.advance(rows.__getitem__, mass)), ({0: 1}, 1)

    def run(self, rows: Rows, steps: int) -> Mass:
        """Where play stands after `steps` steps along `rows`."""
        return self._run(rows.__getitem__, 0, steps)

    def mean(self, amounts: list[int], steps: int) -> tuple[Any, Any]:
        """A tally's mean, as top and bottom. An extra state collects what every step adds."""
        bank = len(self.graph.states)
        pairs = zip(self.rows, self.gains(amounts), strict=True)
        rows = [(total, row | {bank: gain}) for (total, row), gain in pairs]
        rows += [(1, {state: 1}) for state in range(len(rows), bank + 1)]
        weights, bottom = self.run(rows, steps)
        return weights.get(bank, 0), bottom

    def totals(self, amounts: list[int], steps: int) -> Iterable[tuple[int, Any]]:
        """The weight of each total of a tally. Each state carries them as one polynomial."""
        low, width = min(amounts), max(amounts) - min(amounts)
        if not steps or width > 50 * len(amounts):
            return self.scattered_totals(amounts, steps)
        rows: Rows = []
        for step in self.steps:
            row = {target: fmpz_poly() for _, target, _, _ in step.leaves}
            for _, target, tally, w in step.leaves:
                row[target][amounts[tally] - low] += w
            rows.append((step.total, row))
        weights, _ = self._run(rows.__getitem__, 0, steps, width)
        return enumerate(sum(weights.values(), fmpz_poly()).coeffs(), low * steps)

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
