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
from collections.abc import Callable, Collection
from typing import NamedTuple

from flint import fmpq, fmpz

from rpgrules.common.exact import Weight
from rpgrules.common.lazy_list import Numbered
from rpgrules.common.progress import progress
from rpgrules.solve.algebra.components import components, is_loop
from rpgrules.solve.algebra.exact_solve import ExactSolution, lcm
from rpgrules.solve.best.backup import Moves, Part, Strategy, back_up, taken
from rpgrules.solve.best.end_components import Routes, safe_branches, steer
from rpgrules.solve.best.unbounded import INFINITY, MINUS_INFINITY, Infinite, Unbounded, Unsettled
from rpgrules.solve.precision import Imprecise

FLOATS_FROM = 60  # states in a component; below this, exact iteration beats importing scipy
_HEAD_START_SLACK = 1e-11  # well above the rounding in a loop of ordinary length
NO_HEAD_START = Imprecise, OverflowError, ImportError  # exact answers do not need scipy


class Valued(NamedTuple):
    """The value and the picks of each state."""

    values: dict[int, Weight]
    plan: Strategy
    swinging: set[int]
    """States worth less than 0, where play could instead go up and down around 0 for ever."""


def by_components(
    moves: Numbered[Moves], solve_loop: Callable[[Part, Valued], None], zero: Weight
) -> Valued:
    """Best play, one component at a time, last first. `solve_loop` adds that of one that loops."""
    solved = Valued({}, {}, set())
    targets = [step.targets for step in moves]
    for part in progress(components(targets), "Planning"):
        state = part[0]
        try:
            if is_loop(part, targets):
                solve_loop({state: moves[state] for state in part}, solved)
            else:
                step = moves[state]
                worths, solved.plan[state] = back_up(step, solved.values)
                solved.values[state] = (zero + worths[0]) / step.total
        except Unsettled:
            raise Unsettled(state) from None
    if isinstance(solved.values[0], Infinite):
        raise Unbounded(0, solved.plan if solved.values[0] is INFINITY else None)
    return solved


def plan_to_end(moves: Numbered[Moves], slack: float = 0) -> Valued:
    """For one player. With a `slack`, it is in floats, and ignores gains under that share."""

    def solve_loop(part: Part, solved: Valued) -> None:
        loop = Loop(part, solved.values, slack)
        loop.solve()
        loop.record(solved)

    return by_components(moves, solve_loop, 0.0 if slack else fmpq())


def evaluate(part: Part, policy: Strategy, values: dict[int, Weight], rounded: bool) -> None:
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
    if rounded:
        from rpgrules.solve.algebra.float_solve import estimate

        values.update(zip(policy, estimate(diagonal, rows, rhs), strict=True))
        return
    whole, unit = _over_one_denominator(rhs)
    solved = ExactSolution([list(policy)], diagonal, rows, whole, fmpz(1))
    tops, bottom = solved.sums([{state: 1} for state in policy])
    values.update(zip(policy, [fmpq(top, bottom * unit) for top in tops], strict=True))


def _over_one_denominator(values: dict[int, Weight]) -> tuple[dict[int, Weight], Weight]:
    """Their numerators, and that denominator. Fractions would be reduced at every sum."""
    finite = {state: v for state, v in values.items() if not isinstance(v, Infinite)}
    unit = lcm({value.q for value in finite.values()})
    return values | {state: v.p * (unit // v.q) for state, v in finite.items()}, unit


class Loop:
    """One component. `values` holds those of the states after it, and gains its own."""

    def __init__(self, part: Part, values: dict[int, Weight], slack: float = 0) -> None:
        self._part, self._routes, self._values, self._slack = part, Routes(part), values, slack
        self._zero: Weight = 0.0 if slack else fmpq()
        self._nearby = set(part).union(*(moves.targets for moves in part.values()))
        self._idle: Strategy = {}
        self._worths: dict[int, list[Weight]] = {}  # of each branch, in the latest round

    def solve(self) -> None:
        """Find the values."""
        self._idle = self._routes.idling()
        policy = self._sure_to_stop()
        self._check_doomed()
        if len(self._part) >= FLOATS_FROM and not self._slack:
            with contextlib.suppress(Unbounded, *NO_HEAD_START):
                self._in_floats()._iterate(policy, self._idle)
        self._iterate(policy, self._idle)

    def _sure_to_stop(self) -> Strategy:
        """A policy that is sure to leave or to get to idle. States with none are doomed."""
        values, idle = self._values, self._idle
        values.update(dict.fromkeys(self._part, self._zero))
        hopeful = self._part.keys() - idle
        while True:
            allowed = {
                s: safe_branches(self._part[s], lambda to, _: values[to] is not MINUS_INFINITY)
                for s in sorted(hopeful | idle.keys())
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
        doomed = {s: moves for s, moves in self._part.items() if self._values[s] is MINUS_INFINITY}
        if pays(doomed):
            if self._slack:
                raise Imprecise
            Loop(doomed, dict.fromkeys(self._nearby, fmpq()))._iterate({}, idle=doomed)

    def _in_floats(self) -> "Loop":
        values = {state: self._values[state] for state in self._nearby}
        values = {state: v if v is MINUS_INFINITY else float(v) for state, v in values.items()}
        part = {state: moves.in_floats() for state, moves in self._part.items()}
        return Loop(part, values, _HEAD_START_SLACK)

    def _iterate(self, policy: Strategy, idle: Collection[int]) -> None:
        """Improve `policy` in place until it is best. A state of `idle` may stop, by leaving it."""
        before: list[float] = []
        while True:
            self._values.update(dict.fromkeys(idle, self._zero))
            if policy:
                evaluate(self._part, policy, self._values, bool(self._slack))
            better, now = self._improved(policy, idle), [self._values[s] for s in self._part]
            if better == policy or (self._slack and not _rose(before, now)):
                return
            escapes = self._routes.escapes(better, self._part.keys() - better)
            if len(escapes) < len(better):
                loop = {state: picks for state, picks in better.items() if state not in escapes}
                raise Unbounded(min(loop), loop)
            before = now
            policy.clear()
            policy |= better

    def _improved(self, policy: Strategy, idle: Collection[int]) -> Strategy:
        """The policy with every change that gains, as the values stand."""
        values, unit = {state: self._values[state] for state in self._nearby}, 1
        if not self._slack:
            values, unit = _over_one_denominator(values)
        better = {s: picks for s, picks in policy.items() if s not in idle or values[s] >= 0}
        for state, moves in self._part.items():
            self._worths[state], picks = back_up(moves, values, unit)
            bar = values[state] if state in better else 0
            if self._worths[state][0] > (bar + self._margin(state)) * moves.total:
                better[state] = picks
        return better

    def _margin(self, state: int) -> Weight:
        """The largest gain in a state that could be a rounding error."""
        value = self._values[state]
        return self._slack * abs(value) if self._slack and value is not MINUS_INFINITY else 0

    def record(self, solved: Valued) -> None:
        """Find picks that earn the values: the first listed, unless they go round for ever."""
        values, routes = self._values, self._routes
        best = {state: self._best_branches(state) for state in self._part}
        firsts = {state: steer(moves, best[state], set()) for state, moves in self._part.items()}
        settled = routes.escapes(firsts)
        settled |= routes.escapes(best, settled)
        settled |= {s: self._idle[s] for s in self._idle.keys() - settled if values[s] <= 0}
        solved.plan.update(firsts | settled | routes.escapes(best, settled))
        losing = {state for state in self._part if MINUS_INFINITY < values[state] < 0}
        if losing and pays(self._part):
            solved.swinging.update(losing & routes.end_components(best).keys())

    def _best_branches(self, state: int) -> set[int]:
        """The best options of each choice in a state's step."""
        worths, best = self._worths[state], set()
        for _, branches, _ in self._part[state].choices:
            bar = max([worths[branch] for branch in branches]) - self._margin(state)
            best |= {branch for branch in branches if worths[branch] >= bar}
        return best


def pays(part: Part) -> bool:
    """Whether any way from one of these states to another has a reward above 0."""
    return any(x > 0 and to in part for moves in part.values() for _, to, x, _ in moves.leaves)


def _rose(before: list[float], now: list[float]) -> bool:
    """Whether values in floats rose on the whole. Once they do not, only rounding moves them."""
    changes = ((b - a) / (abs(a) + abs(b)) for a, b in zip(before, now, strict=False) if a != b)
    return not before or math.fsum(changes) > 0
