"""Best play in floats for large games, by value iteration on a `SparseModel`.

Up to the end, each level gets a floor and a ceiling, by shading every row by more than rounding
could change it. Values that a backup only raises are a floor, and the picks that raise them never
stall. Values that it raises nowhere are a ceiling.

Where all rewards have one sign, shading is a share of the value, and the ceiling leaves rows that
only copy as they are, so play may stall. Otherwise it is an amount, and play must end.
"""

from typing import Any

import numpy

from rpgrules.common.exact import Weight
from rpgrules.common.lazy_list import Lazy
from rpgrules.common.limits import check_memory, check_work
from rpgrules.common.progress import progress
from rpgrules.solve.algebra.components_on_arrays import Places
from rpgrules.solve.algebra.float_solve import Vector
from rpgrules.solve.best.backup import Picks, back_up
from rpgrules.solve.best.mdp import Mdp, Solution
from rpgrules.solve.best.sparse_model import Level, laid_out
from rpgrules.solve.precision import Imprecise

_SHADES = 1e-9, 1e-12  # they add up over the moves of a game, so a long one needs the second
_SWEEPS = 5_000  # of one level; those of Pig to 100 take about 200
_AT_A_TIME = 4  # sweeps between looks at whether the values have settled


def plan_on_arrays(mdp: Mdp) -> Solution:
    """The start's value is right to six digits, but for ups and downs that cancel over `steps`."""
    game = _SparseMdp(mdp)
    values, options = _to_the_end(game) if mdp.depth is None else _for_steps(game, mdp.depth)
    edges = list(mdp.model.edges(mdp.depth or 0))

    def picks(left: int | None, state: int) -> Picks | None:
        """Play from a state that is far from the start would run past the states that are known."""
        done = (mdp.depth or 0) - (left or 0)
        unknown = mdp.count < mdp.size and done < len(edges) and state >= edges[done]
        return None if unknown else game.arrays.picks(options[left], state)

    def branch_values(left: int | None, state: int) -> tuple[list[Weight], Weight]:
        later = values[left and left - 1]
        return back_up(mdp.moves[state].in_floats(), Lazy(len(later), later.item))[0], 1

    return Solution(values[mdp.depth].item(0), 1, picks, branch_values)


class _SparseMdp:
    """An MDP on arrays, with the rewards times `sign`. An End has the value of its reward."""

    def __init__(self, mdp: Mdp) -> None:
        self.mdp = mdp
        self.arrays = arrays = laid_out(mdp.model, mdp.count, by_levels=mdp.depth is None)
        if mdp.total:
            gains = numpy.array([gain / x.total for x in mdp.moves for gain in x.gains])
        else:
            shared = map(mdp.layout, arrays.shapes)
            gains = arrays.spread([[gain / x.total for gain in x.gains] for x in shared], "f8")[0]
        ends = numpy.zeros(arrays.length)
        reached = {state: reward for state, reward in mdp.by_end.items() if state < mdp.size}
        ends[arrays.state_node[list(reached)]] = list(reached.values())
        low, high = min(gains.min(), ends.min()), max(gains.max(), ends.max())
        self.sign = -1 if low < 0 and high <= 0 else 1
        self.swing = max(-low, high) if low < 0 < high else 0
        """The size of the largest reward, if they go both ways."""
        gains += arrays.spread([_bars(mdp, shape) for shape in arrays.shapes], "f8")[0]
        self.gains, self.ends = self.sign * gains[arrays.branches], self.sign * ends
        self.rounds = ~arrays.copies | (self.gains != 0)
        """The rows that round anything."""

    def by_state(self, values: Vector) -> Vector:
        """The rewards still to come from each state."""
        return (self.sign * (values - self.ends))[self.arrays.state_node]


def _bars(mdp: Mdp, number: int) -> list[float]:
    """For each branch of a shape, a reward that keeps its side off it if it is barred."""
    shape, layout = mdp.model.graph.shapes[number], mdp.layout(number)
    bars = [0.0] * len(layout.gains)
    for choice, allowed in zip(shape.choices, layout.choices, strict=True):
        for branch in set(choice.branches).difference(allowed.branches):
            bars[branch] = numpy.inf if allowed.opposed else -numpy.inf
    return bars


class _Backup:
    """The Bellman backup of one level's `values`, in place, given those below it.

    Each row is shaded by a share of its worth, or else by that share of a `size`.
    """

    def __init__(
        self, game: _SparseMdp, level: Level, values: Vector, shade: float = 0, size: float = 0
    ) -> None:
        self._level, self._values, self._size, self._groups = level, values, size, []
        for decision, nodes, rows, within, below in level.groups:
            plus = below @ values[: level.nodes.start] + game.gains[rows] + shade * size
            times = 1 + shade * game.rounds[rows] if shade > 0 else 1 + shade
            most = (decision in game.mdp.goal.against) == (game.sign < 0)
            self._groups.append((values[nodes], nodes, within, plus, 1.0 if size else times, most))

    def sweep(self, options: Any = None, side: bool | None = None) -> None:
        """Back up once. It notes the `options` taken: all, or those that want the most or least."""
        own = self._values[self._level.nodes]
        for values, nodes, within, plus, times, most in self._groups:
            worths = within @ own
            worths += plus
            worths *= times
            worths = worths.reshape(-1, len(values))
            (numpy.maximum if most else numpy.minimum).reduce(worths, out=values)
            if options is not None and side in (None, most):
                options[nodes] = worths.argmax(axis=0) if most else worths.argmin(axis=0)

    def settle(self, share: float) -> None:
        """Sweep until no value rises by a `share` of itself, or moves by that of the size."""
        states, size = self._values[self._level.states], self._size
        for _ in range(_SWEEPS // _AT_A_TIME):
            for _ in range(_AT_A_TIME):
                before = states.copy()
                self.sweep()
            still = abs(states - before) <= share * size if size else states <= before * (1 + share)
            if still.all():
                return
        raise Imprecise("Best play settles too slowly, or has no bound on its value")


_Found = tuple[dict[int | None, Vector], dict[int | None, Places]]
"""By the moves left: each state's value, and the option that each node takes."""


def _to_the_end(game: _SparseMdp) -> _Found:
    for shade in _SHADES:
        floor, ceiling, options = _bounds(game, shade)
        low, high = (bound[game.arrays.state_node[0]] for bound in (floor, ceiling))
        if high - low <= 1e-6 * abs(game.sign * low + game.mdp.won(0)):
            values = (floor + ceiling) / 2 if game.swing else floor
            return {None: game.by_state(values)}, {None: options}
    raise Imprecise


def _bounds(game: _SparseMdp, shade: float) -> tuple[Vector, Vector, Places]:
    """A floor and a ceiling on every node, and the option by which its side makes sure of it."""
    floor, ceiling, options = game.ends.copy(), game.ends.copy(), numpy.zeros(len(game.ends), "i4")
    rounding = 4e-16 * (game.arrays.longest + 4)
    shade, size = max(shade, 8 * rounding), game.swing
    for level in progress(game.arrays.levels, "Planning"):
        down = _Backup(game, level, floor, -shade if size else -rounding, size)
        up = _Backup(game, level, ceiling, shade if size else rounding, size)
        if level.loops:
            down.settle(shade / 8)
        down.sweep(options, side=True)
        ceiling[level.states] = floor[level.states]
        if level.loops:
            if not size:  # shading well up first saves waiting for the last digit to settle
                _Backup(game, level, ceiling, shade).settle(shade / 8)
            up.settle(shade / 8 if size else 0)
        up.sweep(options, side=False)
        if size:
            reached = max(abs(floor[level.states]).max(), abs(ceiling[level.states]).max())
            if rounding * reached > shade * size / 4:
                raise Imprecise
            size = max(size, reached)
    return floor, ceiling, options


def _for_steps(game: _SparseMdp, depth: int) -> _Found:
    """Backward induction. Each move's values and picks are kept."""
    (level,), values = game.arrays.levels, game.ends.copy()
    check_memory(depth * len(values), 96, "Ask about fewer steps")
    check_work("This plan", depth * sum(20_000 + 2 * group.within.nnz for group in level.groups))
    backup = _Backup(game, level, values)
    kept: dict[int | None, Vector] = {0: game.by_state(values)}
    options: dict[int | None, Places] = {}
    for left in progress(range(1, depth + 1), "Planning"):
        options[left] = numpy.zeros(len(values), "i4")
        backup.sweep(options[left])
        kept[left] = game.by_state(values)
    return kept, options
