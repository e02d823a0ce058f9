"""Best play in floats for large games, by value iteration on a `Board`.

Up to the end, each level gets a floor and a ceiling, by shading every row by more than rounding
could change it. Values that a backup only raises are a floor, and the picks that raise them never
stall. Values that it raises nowhere are a ceiling.

Where all rewards have one sign, shading is a share of the value, and the ceiling leaves rows that
only copy as they are, so play may stall. Otherwise it is an amount, and play must end.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy

from rpgrules.common.lazy import Lazy, Numbered
from rpgrules.common.limits import check_memory, check_work
from rpgrules.common.progress import progress
from rpgrules.solve.algebra.float_solve import Vector
from rpgrules.solve.best.backup import Picks
from rpgrules.solve.best.mdp import Mdp
from rpgrules.solve.best.sparse_model import Level, NodeGroup, board_of
from rpgrules.solve.precision import Imprecise

_SHADES = 1e-9, 1e-12  # they add up over the moves of a game, so a long one needs the second
_SWEEPS = 5_000  # of one level; those of Pig to 100 take about 200
_AT_A_TIME = 4  # sweeps between looks at whether the values have settled


class Sweeps(NamedTuple):
    """What was found, by the moves left and then by state."""

    values: Callable[[int | None], Numbered[float]]
    picks: Callable[[int | None, int], Picks]


class _Rows(NamedTuple):
    """A group, ready to be backed up: its worths are `(within @ values + plus) * times`."""

    group: NodeGroup
    plus: Vector
    times: Vector | float


class _Game:
    """An MDP on its board, with the rewards times `sign`. An End has the value of its reward."""

    def __init__(self, mdp: Mdp) -> None:
        self.mdp = mdp
        self.board = board = board_of(mdp.model, mdp.count, by_levels=mdp.depth is None)
        self.gains = numpy.empty(len(board.row))
        if mdp.total:
            self.gains[board.row] = [gain / x.total for x in mdp.moves for gain in x.gains]
        else:
            self.gains[board.row] = board.spread(list(map(self._gains, board.shapes)), "f8")[0]
        self.ends = numpy.zeros(board.length)
        ends = {state: reward for state, reward in mdp.by_end.items() if state < board.size}
        self.ends[board.state_node[list(ends)]] = list(ends.values())
        low, high = min(self.gains.min(), self.ends.min()), max(self.gains.max(), self.ends.max())
        self.both_ways, self.largest = low < 0 < high, max(-low, high)
        self.sign = -1 if low < 0 and not self.both_ways else 1
        self.gains *= self.sign
        self.ends *= self.sign
        self.exactly = board.copies & (self.gains == 0)
        self.gains[board.row] += board.spread(list(map(self._bars, board.shapes)), "f8")[0]
        firsts = [
            [*(c.branches.start for c in mdp.model.steps.shapes[n].choices), 0]
            for n in board.shapes
        ]
        self._first_branches = board.spread(firsts)[0]

    def _gains(self, number: int) -> list[float]:
        shape, layout = self.mdp.model.steps.shapes[number], self.mdp.layout(number)
        gains = [0] * layout.size
        for branch, reward, w in zip(shape.branches, layout.rewards, shape.weights, strict=True):
            gains[branch] += reward * w
        return [gain / shape.total for gain in gains]

    def _bars(self, number: int) -> list[float]:
        """What keeps each side off the branches that are barred."""
        layout, choices = self.mdp.layout(number), self.mdp.model.steps.shapes[number].choices
        bars = [0.0] * layout.size
        for choice, allowed in zip(choices, layout.choices, strict=True):
            for branch in set(choice.branches).difference(allowed.branches):
                bars[branch] = -numpy.inf if self.wants_most(choice.menu.name) else numpy.inf
        return bars

    def wants_most(self, decision: str | None) -> bool:
        return (decision in self.mdp.goal.against) == (self.sign < 0)

    def ready(self, level: Level, values: Vector, shade: float, size: float = 0) -> list[_Rows]:
        """A level's rows, given the values below it, shaded by a share of each or of a `size`."""
        found = []
        for group in level.groups:
            plus = group.below @ values + self.gains[group.rows] + shade * size
            times = 1 + shade * ~self.exactly[group.rows] if shade > 0 else 1 + shade
            found.append(_Rows(group, plus, 1.0 if size else times))
        return found

    def back_up(
        self, level: list[_Rows], values: Vector, picks: Any = None, side: bool | None = None
    ) -> None:
        """The Bellman backup, in place. It notes `picks`: all, or those that want most or least."""
        for (decision, nodes, _, within, _), plus, times in level:
            worths = within @ values
            worths += plus
            worths *= times
            worths, most = worths.reshape(-1, nodes.stop - nodes.start), self.wants_most(decision)
            (numpy.maximum if most else numpy.minimum).reduce(worths, out=values[nodes])
            if picks is not None and side in (None, most):
                picks[nodes] = worths.argmax(axis=0) if most else worths.argmin(axis=0)

    def settle(
        self, level: Level, rows: list[_Rows], values: Vector, share: float, size: float
    ) -> None:
        """Back up until no value rises by a `share` of itself, or moves by that of a `size`."""
        states = values[level.groups[-1].nodes]
        for _ in range(_SWEEPS // _AT_A_TIME if level.loops else 0):
            for _ in range(_AT_A_TIME):
                before = states.copy()
                self.back_up(rows, values)
            if (
                abs(states - before) <= share * size if size else states <= before * (1 + share)
            ).all():
                return
        if level.loops:
            raise Imprecise("Best play settles too slowly, or has no bound on its value")

    def by_state(self, values: Vector) -> Numbered[float]:
        """The rewards still to come from each state."""
        found = (self.sign * (values - self.ends))[self.board.state_node]
        return Lazy(len(found), found.item)

    def picks_of(self, options: Any, state: int) -> Picks:
        span = slice(self.board.firsts[state], self.board.firsts[state + 1] - 1)
        return tuple((self._first_branches[span] + options[self.board.node[span]]).tolist())


def plan_on_arrays(mdp: Mdp) -> Sweeps:
    """The start's value is right to six digits, but for ups and downs that cancel over `steps`."""
    game = _Game(mdp)
    if mdp.depth is not None:
        return _for_steps(game, mdp.depth)
    for shade in _SHADES:
        floor, ceiling, options = _bounds(game, shade)
        low, high = (bound[game.board.state_node[0]] for bound in (floor, ceiling))
        if high - low <= 1e-6 * abs(low):
            values = game.by_state((floor + ceiling) / 2 if game.both_ways else floor)
            return Sweeps(lambda _: values, lambda _, state: game.picks_of(options, state))  # noqa: B023
    raise Imprecise


def _bounds(game: _Game, shade: float) -> tuple[Vector, Vector, Any]:
    """A floor and a ceiling on every node, and the option by which its side makes sure of it."""
    floor, ceiling, options = game.ends.copy(), game.ends.copy(), numpy.zeros(len(game.ends), "i4")
    rounding = 4e-16 * (game.board.longest + 4)
    shade, size = max(shade, 8 * rounding), game.largest * game.both_ways
    for level in progress(game.board.levels, "Planning"):
        states = level.groups[-1].nodes
        down = game.ready(level, floor, -shade if size else -rounding, size)
        game.settle(level, down, floor, shade / 8, size)
        game.back_up(down, floor, options, side=True)
        ceiling[states] = floor[states]
        if level.loops or size:  # shading well up first saves waiting for the last digit to settle
            up = game.ready(level, ceiling, shade, size)
            game.settle(level, up, ceiling, shade / 8, size)
        if not size:
            up = game.ready(level, ceiling, rounding)
            game.settle(level, up, ceiling, 0, 0)
        game.back_up(up, ceiling, options, side=False)
        if size:
            reached = max(abs(floor[states]).max(), abs(ceiling[states]).max())
            if rounding * reached > shade * size / 4:
                raise Imprecise
            size = max(size, reached)
    return floor, ceiling, options


def _for_steps(game: _Game, depth: int) -> Sweeps:
    """Backward induction. Each move's values and picks are kept."""
    board, (level,) = game.board, game.board.levels
    check_memory(depth * board.length, 96, "Ask about fewer steps")
    check_work("This plan", depth * sum(20_000 + 2 * group.within.nnz for group in level.groups))
    values, rows = game.ends.copy(), game.ready(level, game.ends, 0)
    kept, options = [game.by_state(values)], [numpy.zeros(0, "i4")]
    for _ in progress(range(depth), "Planning"):
        options.append(numpy.zeros(board.length, "i4"))
        game.back_up(rows, values, options[-1])
        kept.append(game.by_state(values))
    return Sweeps(
        lambda left: kept[left or 0], lambda left, at: game.picks_of(options[left or 0], at)
    )
