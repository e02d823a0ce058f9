"""Best play up to the end, one component at a time, last first.

    value(state) = the best, over the step's choices, of mean(prize + value(next state))

Inside a loop this is policy iteration among the policies that are sure to stop: to leave the
component, or to idle for ever at no prize, which is worth 0. If an improvement no longer stops,
it has found a loop that pays, and the best value is unbounded.

The same iteration runs in floats, but only ever to suggest: here as a head start for exact
iteration, and in `bounds.py` for values that exact arithmetic then checks.
"""

import contextlib
import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from flint import fmpq, fmpz

from rpgrules.common.progress import progress
from rpgrules.engine.algebra.components import components
from rpgrules.engine.algebra.exact_solve import Solution, lcm
from rpgrules.engine.best.one_step import Moves, Picks, back_up, taken
from rpgrules.engine.best.ways_out import Routes, safe_branches
from rpgrules.engine.rule import Imprecise

_FLOATS_FROM = 60  # states in a component; below this, exact iteration beats importing scipy
_HEAD_START_SLACK = 1e-11  # well above the rounding in a loop of ordinary length


class Unbounded(Exception):
    """Play from the numbered state can win, or must lose, without limit."""


@functools.total_ordering
class _Doom:
    """The value of a state that cannot help losing for ever. It is below every number."""

    def __lt__(self, other: object) -> bool:
        return other is not self

    def _same(self, other: object = None) -> "_Doom":
        return self

    __add__ = __radd__ = __sub__ = __mul__ = __truediv__ = __abs__ = _same


DOOM = _Doom()


class Solved(NamedTuple):
    """The value and the picks of each state."""

    values: dict[int, Any]
    plan: dict[int, Picks]
    level: set[int]
    """States worth less than 0, where play could instead go up and down around 0 for ever."""


def plan_to_end(
    targets: Sequence[Sequence[int]], moves: Callable[[int], Moves], slack: float = 0
) -> Solved:
    """Exact, or with a `slack` in floats: a gain under that share of a value is then ignored."""
    solved, zero = Solved({}, {}, set()), 0.0 if slack else fmpq()
    for part in progress(components(targets), "Planning"):
        state = part[0]
        if len(part) == 1 and state not in targets[state]:
            worths, solved.plan[state] = back_up(step := moves(state), solved.values)
            solved.values[state] = (zero + worths[0]) / step.total
        else:
            _Loop(Routes({state: moves(state) for state in part}), solved.values, slack).solve(
                solved
            )
    if solved.values[0] is DOOM:
        raise Unbounded(0)
    return solved


class _Loop:
    """One component. `values` holds those of the states after it, and gains its own."""

    def __init__(self, routes: Routes, values: dict[int, Any], slack: float) -> None:
        self._routes, self._moves, self._values, self._slack = routes, routes.moves, values, slack
        self._zero: Any = 0.0 if slack else fmpq()

    def solve(self, solved: Solved) -> None:
        idle = self._routes.idling()
        policy = self._sure_to_stop(idle)
        self._check_doomed()
        if len(self._moves) >= _FLOATS_FROM and not self._slack:
            with contextlib.suppress(Unbounded, Imprecise, OverflowError):
                self._rough()._iterate(policy, idle)
        self._iterate(policy, idle)
        best = {state: self._best_branches(state) for state in self._moves}
        solved.plan.update(self._first_best(best, idle))
        losing = {state for state in self._moves if DOOM < self._values[state] < 0}
        if losing and self._pays(self._moves):
            solved.level.update(losing & self._routes.circles(best).keys())

    def _nearby(self) -> set[int]:
        return {leaf[1] for moves in self._moves.values() for leaf in moves.leaves}

    def _pays(self, moves: dict[int, Moves]) -> bool:
        return any(p > 0 and t in moves for step in moves.values() for _, t, p, _ in step.leaves)

    def _sure_to_stop(self, idle: dict[int, Picks]) -> dict[int, Picks]:
        """A policy that is sure to leave or to reach `idle`. States that have none get DOOM."""
        values, hopeful = self._values, self._moves.keys() - idle
        values.update(dict.fromkeys(self._moves, self._zero))
        while True:
            allowed = {
                state: safe_branches(self._moves[state], lambda t, _: values[t] is not DOOM)
                for state in sorted(hopeful | idle.keys())
            }
            allowed = {state: branches for state, branches in allowed.items() if 0 in branches}
            policy = self._routes.escapes(allowed, idle)
            if len(policy) == len(hopeful):
                # From idling, a far prize would spread back by only one state in each round.
                return policy | self._routes.escapes(allowed)
            values.update(dict.fromkeys(hopeful - policy.keys(), DOOM))
            hopeful = set(policy)

    def _check_doomed(self) -> None:
        """Doomed states never stop. That is a loss without limit, unless a loop of theirs pays."""
        doomed = {s: moves for s, moves in self._moves.items() if self._values[s] is DOOM}
        if self._pays(doomed):
            if self._slack:
                raise Imprecise
            _Loop(Routes(doomed), dict.fromkeys(self._nearby(), fmpq()), 0)._iterate({}, doomed)

    def _rough(self) -> "_Loop":
        values = {state: self._values[state] for state in self._nearby()}
        values = {state: v if v is DOOM else float(v) for state, v in values.items()}
        routes = Routes({state: moves.in_floats() for state, moves in self._moves.items()})
        return _Loop(routes, values, _HEAD_START_SLACK)

    def _iterate(self, policy: dict[int, Picks], idle: dict[int, Any]) -> None:
        """Improve `policy` in place until it is best. A state of `idle` may stop, by leaving it."""
        values, alive = self._values, [s for s in self._moves if self._values[s] is not DOOM]
        before: list[float] = []
        while True:
            values.update(dict.fromkeys(idle, self._zero))
            self._evaluate(policy)
            if self._slack and not _rose(before, before := [values[state] for state in alive]):
                return
            better = {s: picks for s, picks in policy.items() if s not in idle or values[s] >= 0}
            for state in alive:
                moves = self._moves[state]
                worths, picks = back_up(moves, values)
                bar = values[state] if state in better else self._zero
                if worths[0] > (bar + self._margin(state)) * moves.total:
                    better[state] = picks
            if better == policy:
                return
            escapes = self._routes.escapes(better, self._moves.keys() - better)
            if len(escapes) < len(better):
                raise Unbounded(min(better.keys() - escapes))
            policy.clear()
            policy |= better

    def _margin(self, state: int) -> Any:
        """The largest gain in a state that could be a rounding error."""
        value = self._values[state]
        return self._slack * abs(value) if self._slack and value is not DOOM else 0

    def _evaluate(self, policy: dict[int, Picks]) -> None:
        """Set `values` to what `policy` earns."""
        if not policy:
            return
        values, diagonal, rows, rhs = self._values, {}, {}, {}
        for state, picks in policy.items():
            moves = self._moves[state]
            branches, constant = taken(moves.choices, picks), self._zero
            row: dict[int, Any] = {}
            diagonal[state] = 0
            for branch, target, prize, w in moves.leaves:
                if branch in branches:
                    constant += w * (prize if target in policy else prize + values[target])
                    if target != state:
                        diagonal[state] += w
                        row[target] = row.get(target, 0) + w
            rows[state], rhs[state] = row, constant
        if self._slack:
            from rpgrules.engine.algebra.float_solve import estimate

            answers = estimate(list(policy), diagonal, rows, rhs)
        else:
            common = lcm([constant.q for constant in rhs.values()], fmpz(1))
            rhs = {state: (constant * common).p for state, constant in rhs.items()}
            each = [{state: 1} for state in policy]
            tops, bottom = Solution([list(policy)], diagonal, rows, rhs).sums(each)
            answers = [fmpq(top, bottom * common) for top in tops]
        values |= zip(policy, answers, strict=True)

    def _best_branches(self, state: int) -> set[int]:
        """The best options of each choice in a state's step."""
        moves, best = self._moves[state], set()
        worths, _ = back_up(moves, self._values)
        for _, first, stop in moves.choices:
            bar = max(worths[first:stop]) - self._margin(state)
            best |= {branch for branch in range(first, stop) if worths[branch] >= bar}
        return best

    def _first_best(self, best: dict[int, set[int]], idle: dict[int, Picks]) -> dict[int, Picks]:
        """The first listed of the best picks, except where that would go round for ever."""
        plan = {
            state: tuple(min(best[state] & {*range(a, b)}) for _, a, b in moves.choices)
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
