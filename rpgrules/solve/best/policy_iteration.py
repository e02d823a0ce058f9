"""Best play up to the end, one component at a time, last first.

    value(state) = the best, over the step's choices, of mean(reward + value(next state))

Inside a loop this is policy iteration among the policies that are sure to stop: to leave the
component, or to idle for ever at no reward, which is worth 0. If an improvement no longer stops,
it has found a loop that pays, and the best value is unbounded.

The same iteration runs in floats, but only ever to suggest: here as a head start for exact
iteration, and in `in_floats.py` for values that exact arithmetic then checks.
"""

import contextlib
import math
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from flint import fmpq, fmpz

from rpgrules.common.exact import Weight
from rpgrules.common.lazy import Numbered
from rpgrules.common.progress import progress
from rpgrules.solve.algebra.components import components
from rpgrules.solve.algebra.elimination import Row
from rpgrules.solve.algebra.exact_solve import ExactSolution, lcm
from rpgrules.solve.best.backup import Moves, Picks, back_up, taken
from rpgrules.solve.best.end_components import Routes, safe_branches
from rpgrules.solve.best.unbounded import INFINITY, MINUS_INFINITY, Infinite, Unbounded, Unsettled
from rpgrules.solve.precision import Imprecise

FLOATS_FROM = 60  # states in a component; below this, exact iteration beats importing scipy
_HEAD_START_SLACK = 1e-11  # well above the rounding in a loop of ordinary length
NO_HEAD_START = Imprecise, OverflowError, ImportError  # exact answers do not need scipy


class Valued(NamedTuple):
    """The value and the picks of each state."""

    values: dict[int, Weight]
    plan: dict[int, Picks]
    level: set[int]
    """States worth less than 0, where play could instead go up and down around 0 for ever."""


LoopSolver = Callable[[dict[int, Moves], Valued], None]
"""Adds the values and the picks of one component, given those of all that come after it."""


def by_components(moves: Numbered[Moves], solve_loop: LoopSolver, zero: Weight) -> Valued:
    """Best play up to the end, one component at a time, last first."""
    solved = Valued({}, {}, set())
    targets = [step.targets for step in moves]
    for part in progress(components(targets), "Planning"):
        state = part[0]
        try:
            if len(part) == 1 and state not in targets[state]:
                step = moves[state]
                worths, solved.plan[state] = back_up(step, solved.values)
                solved.values[state] = (zero + worths[0]) / step.total
            else:
                solve_loop({state: moves[state] for state in part}, solved)
        except Unsettled:
            raise Unsettled(state) from None
    if isinstance(solved.values[0], Infinite):
        raise Unbounded(0, solved.plan if solved.values[0] is INFINITY else None)
    return solved


def plan_to_end(moves: Numbered[Moves], slack: float = 0) -> Valued:
    """For one player. With a `slack`, it is in floats, and ignores gains under that share."""

    def solve_loop(part: dict[int, Moves], solved: Valued) -> None:
        loop = Loop(Routes(part), solved.values, slack)
        loop.solve()
        loop.record(solved)

    return by_components(moves, solve_loop, 0.0 if slack else fmpq())


def evaluate(
    part: Mapping[int, Moves], policy: dict[int, Picks], values: dict[int, Weight], rounded: bool
) -> None:
    """Set the `values` of the states of `policy`, which is sure to leave them, to what it earns."""
    diagonal, rows, rhs = dict.fromkeys(policy, 0), {}, {}
    for state, picks in policy.items():
        moves = part[state]
        branches, constant = taken(moves.choices, picks), 0.0 if rounded else fmpq()
        row: dict[int, Weight] = {}
        for branch, target, reward, w in moves.leaves:
            if branch in branches:
                constant += w * (reward if target in policy else reward + values[target])
                if target != state:
                    diagonal[state] += w
                    row[target] = row.get(target, 0) + w
        rows[state], rhs[state] = row, constant
    values |= zip(policy, (_roughly if rounded else _exactly)(diagonal, rows, rhs), strict=True)


def _roughly(diagonal: Row, rows: dict[int, Row], rhs: Row) -> list[Weight]:
    from rpgrules.solve.algebra.float_solve import estimate

    return estimate(diagonal, rows, rhs)


def _exactly(diagonal: Row, rows: dict[int, Row], rhs: Row) -> list[Weight]:
    common = lcm([constant.q for constant in rhs.values()], fmpz(1))
    whole = {state: (constant * common).p for state, constant in rhs.items()}
    solved = ExactSolution([list(rows)], diagonal, rows, whole, fmpz(1))
    tops, bottom = solved.sums([{s: 1} for s in rows])
    return [fmpq(top, bottom * common) for top in tops]


class Loop:
    """One component. `values` holds those of the states after it, and gains its own."""

    def __init__(self, routes: Routes, values: dict[int, Weight], slack: float) -> None:
        self._routes, self._moves, self._values, self._slack = routes, routes.moves, values, slack
        self._zero: Weight = 0.0 if slack else fmpq()
        self._idle: dict[int, Picks] = {}
        self._worths: dict[int, list[Weight]] = {}  # of each branch, in the latest round

    def solve(self) -> None:
        """Find the values."""
        idle = self._idle = self._routes.idling()
        policy = self._sure_to_stop(idle)
        self._check_doomed()
        if len(self._moves) >= FLOATS_FROM and not self._slack:
            with contextlib.suppress(Unbounded, *NO_HEAD_START):
                self._rough()._iterate(policy, idle)
        self._iterate(policy, idle)

    def record(self, solved: Valued) -> None:
        """Find picks that earn the values."""
        best = {state: self._best_branches(state) for state in self._moves}
        solved.plan.update(self._first_best(best, self._idle))
        losing = {state for state in self._moves if MINUS_INFINITY < self._values[state] < 0}
        if losing and self._pays(self._moves):
            solved.level.update(losing & self._routes.end_components(best).keys())

    def _nearby(self) -> set[int]:
        return set(self._moves).union(*(moves.targets for moves in self._moves.values()))

    def _pays(self, moves: dict[int, Moves]) -> bool:
        return any(p > 0 and t in moves for step in moves.values() for _, t, p, _ in step.leaves)

    def _sure_to_stop(self, idle: dict[int, Picks]) -> dict[int, Picks]:
        """A policy that is sure to leave or to reach `idle`. States with none lose for ever."""
        values, hopeful = self._values, self._moves.keys() - idle
        values.update(dict.fromkeys(self._moves, self._zero))
        while True:
            allowed = {
                state: safe_branches(
                    self._moves[state], lambda t, _: values[t] is not MINUS_INFINITY
                )
                for state in sorted(hopeful | idle.keys())
            }
            allowed = {state: branches for state, branches in allowed.items() if 0 in branches}
            policy = self._routes.escapes(allowed, idle)
            if len(policy) == len(hopeful):
                # From idling, a far reward would spread back by only one state in each round.
                return policy | self._routes.escapes(allowed)
            values.update(dict.fromkeys(hopeful - policy.keys(), MINUS_INFINITY))
            hopeful = set(policy)

    def _check_doomed(self) -> None:
        """Doomed states never stop. That is a loss without limit, unless a loop of theirs pays."""
        doomed = {s: moves for s, moves in self._moves.items() if self._values[s] is MINUS_INFINITY}
        if self._pays(doomed):
            if self._slack:
                raise Imprecise
            Loop(Routes(doomed), dict.fromkeys(self._nearby(), fmpq()), 0)._iterate({}, doomed)

    def _rough(self) -> "Loop":
        values = {state: self._values[state] for state in self._nearby()}
        values = {state: v if v is MINUS_INFINITY else float(v) for state, v in values.items()}
        routes = Routes({state: moves.in_floats() for state, moves in self._moves.items()})
        return Loop(routes, values, _HEAD_START_SLACK)

    def _iterate(self, policy: dict[int, Picks], idle: Collection[int]) -> None:
        """Improve `policy` in place until it is best. A state of `idle` may stop, by leaving it."""
        values, alive = (
            self._values,
            [s for s in self._moves if self._values[s] is not MINUS_INFINITY],
        )
        before: list[float] = []
        while True:
            values.update(dict.fromkeys(idle, self._zero))
            if policy:
                evaluate(self._moves, policy, values, bool(self._slack))
            if self._slack and not _rose(before, before := [values[state] for state in alive]):
                return
            better = {s: picks for s, picks in policy.items() if s not in idle or values[s] >= 0}
            scaled, unit = self._scaled()
            for state in alive:
                moves = self._moves[state]
                self._worths[state], picks = back_up(moves, scaled, unit)
                bar = scaled[state] if state in better else 0
                if self._worths[state][0] > (bar + self._margin(state)) * moves.total:
                    better[state] = picks
            if better == policy:
                return
            escapes = self._routes.escapes(better, self._moves.keys() - better)
            if len(escapes) < len(better):
                loop = {state: picks for state, picks in better.items() if state not in escapes}
                raise Unbounded(min(loop), loop)
            policy.clear()
            policy |= better

    def _scaled(self) -> tuple[dict[int, Weight], Weight]:
        """The values over one denominator, and that. Fractions would be reduced at every sum."""
        if self._slack:
            return self._values, 1
        values = {state: self._values[state] for state in self._nearby()}
        finite = {state: v for state, v in values.items() if not isinstance(v, Infinite)}
        unit = lcm({value.q for value in finite.values()}, fmpz(1))
        return values | {state: v.p * (unit // v.q) for state, v in finite.items()}, unit

    def _margin(self, state: int) -> Weight:
        """The largest gain in a state that could be a rounding error."""
        value = self._values[state]
        return self._slack * abs(value) if self._slack and value is not MINUS_INFINITY else 0

    def _best_branches(self, state: int) -> set[int]:
        """The best options of each choice in a state's step."""
        moves, best = self._moves[state], set()
        known = not self._slack and state in self._worths
        worths = self._worths[state] if known else back_up(moves, self._values)[0]
        for _, branches, _ in moves.choices:
            bar = max([worths[branch] for branch in branches]) - self._margin(state)
            best |= {branch for branch in branches if worths[branch] >= bar}
        return best

    def _first_best(self, best: dict[int, set[int]], idle: dict[int, Picks]) -> dict[int, Picks]:
        """The first listed of the best picks, except where that would go round for ever."""
        plan = {
            state: tuple(min(best[state].intersection(choice.branches)) for choice in moves.choices)
            for state, moves in self._moves.items()
        }
        settled = self._routes.escapes(plan)
        settled |= self._routes.escapes(best, settled)
        settled |= {s: p for s, p in idle.items() if s not in settled and self._values[s] <= 0}
        return plan | settled | self._routes.escapes(best, settled)


def _rose(before: list[float], now: list[float]) -> bool:
    """Whether values in floats rose on the whole. Once they do not, only rounding moves them."""
    changes = ((b - a) / (abs(a) + abs(b)) for a, b in zip(before, now, strict=False) if a != b)
    return not before or math.fsum(changes) > 0
