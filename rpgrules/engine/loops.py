"""Best play up to the end, one component at a time, last first.

    value(state) = the best, over the step's choices, of mean(prize + value(next state))

Inside a loop this is policy iteration among the policies that are sure to stop: to leave the
component, or to idle for ever at no prize, which is worth 0. If an improvement no longer stops,
it has found a loop that pays, and the best value is unbounded.
"""

import contextlib
import functools
from typing import Any

from flint import fmpq, fmpz

from rpgrules.engine.choices import Goal, Moves, Picks, back_up, taken
from rpgrules.engine.components import components
from rpgrules.engine.graph import Step
from rpgrules.engine.linear import Solution, lcm
from rpgrules.engine.progress import progress
from rpgrules.engine.routes import Routes, safe_branches

_FLOATS_FROM = 60  # states in a component; below this, exact iteration beats importing scipy


class Unbounded(Exception):
    """Play from the numbered state can win, or must lose, without limit."""


@functools.total_ordering
class _Doom:
    """The value of a state that cannot help losing for ever. It is below every number."""

    def __lt__(self, other: object) -> bool:
        return other is not self

    def _same(self, other: object = None) -> "_Doom":
        return self

    __add__ = __radd__ = __sub__ = __mul__ = __truediv__ = _same


DOOM = _Doom()


def plan_to_end(graph: list[Step], goal: Goal, exact: bool) -> tuple[Any, dict[int, Picks]]:
    """The start's value, and the picks by state."""
    values: dict[int, Any] = {}
    plan: dict[int, Picks] = {}
    zero = fmpq() if exact else 0.0
    targets = [[leaf[1] for leaf in step.leaves] for step in graph]
    for part in progress(components(targets), "Planning"):
        state = part[0]
        if len(part) == 1 and state not in targets[state]:
            worths, plan[state] = back_up(goal.moves(state, graph[state]), values)
            values[state] = (zero + worths[0]) / graph[state].total
        else:
            routes = Routes({state: goal.moves(state, graph[state]) for state in part})
            plan |= _Loop(routes, values, zero).solve()
    if values[0] is DOOM:
        raise Unbounded(0)
    return values[0], plan


class _Loop:
    """One component. `values` holds those of the states after it, and gains its own."""

    def __init__(self, routes: Routes, values: dict[int, Any], zero: Any) -> None:
        self._routes, self._moves, self._values, self._zero = routes, routes.moves, values, zero

    def solve(self) -> dict[int, Picks]:
        idle = self._routes.idling()
        policy = self._sure_to_stop(idle)
        if doomed := [state for state in self._moves if self._values[state] is DOOM]:
            # They never stop. That is a loss without limit, unless one of their loops pays.
            routes = Routes({state: self._moves[state] for state in doomed})
            nothing = dict.fromkeys(self._nearby(), self._zero)
            _Loop(routes, nothing, self._zero)._iterate({})
        if len(self._moves) >= _FLOATS_FROM and isinstance(self._zero, fmpq):
            with contextlib.suppress(Unbounded, OverflowError):  # floats only suggest
                self._rough()._iterate(policy)
        self._iterate(policy)
        return self._first_best(idle)

    def _nearby(self) -> set[int]:
        return {leaf[1] for moves in self._moves.values() for leaf in moves.leaves}

    def _sure_to_stop(self, idle: dict[int, Picks]) -> dict[int, Picks]:
        """A policy that is sure to leave or to reach `idle`. States that have none get DOOM."""
        values, hopeful = self._values, self._moves.keys() - idle
        values.update(dict.fromkeys(self._moves, self._zero))
        while True:
            allowed = {
                state: safe_branches(self._moves[state], lambda t, _: values[t] is not DOOM)
                for state in sorted(hopeful)
            }
            policy = self._routes.escapes({s: a for s, a in allowed.items() if 0 in a}, idle)
            if len(policy) == len(hopeful):
                return policy
            values.update(dict.fromkeys(hopeful - policy.keys(), DOOM))
            hopeful = set(policy)

    def _rough(self) -> "_Loop":
        def rough(moves: Moves) -> Moves:
            total = moves.total
            leaves = [(*leaf[:3], leaf[3] / total) for leaf in moves.leaves]
            return Moves(1.0, leaves, moves.choices, [gain / total for gain in moves.gains])

        values = {state: self._values[state] for state in self._nearby()}
        values = {state: v if v is DOOM else float(v) for state, v in values.items()}
        return _Loop(Routes({s: rough(moves) for s, moves in self._moves.items()}), values, 0.0)

    def _iterate(self, policy: dict[int, Picks]) -> None:
        """Improve `policy` in place until it is best. A state that it lacks stops there."""
        while True:
            self._evaluate(policy)
            changes, slack = {}, self._slack()
            for state, moves in self._moves.items():
                if self._values[state] is not DOOM:
                    worths, picks = back_up(moves, self._values)
                    if worths[0] - slack > self._values[state] * moves.total:
                        changes[state] = picks
            if not changes:
                return
            better = policy | changes
            escapes = self._routes.escapes(better, self._moves.keys() - better)
            if len(escapes) < len(better):
                raise Unbounded(min(better.keys() - escapes))
            policy |= changes

    def _slack(self) -> Any:
        """The largest gain that could be a rounding error."""
        if isinstance(self._zero, fmpq):
            return 0
        values = (self._values[state] for state in self._nearby())
        return 1e-11 * max((abs(value) for value in values if value is not DOOM), default=0)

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
        each = [{state: 1} for state in policy]
        if isinstance(self._zero, fmpq):
            common = lcm([constant.q for constant in rhs.values()], fmpz(1))
            rhs = {state: (constant * common).p for state, constant in rhs.items()}
            tops, bottom = Solution([list(policy)], diagonal, rows, rhs).sums(each)
            answers = [fmpq(top, bottom * common) for top in tops]
        else:
            from rpgrules.engine.floats import FloatSolution

            answers, _ = FloatSolution([list(policy)], diagonal, rows, rhs).sums(each)
        values |= zip(policy, answers, strict=True)

    def _first_best(self, idle: dict[int, Picks]) -> dict[int, Picks]:
        """The first listed of the best picks, except where that would go round for ever."""
        plan, slack = {}, self._slack()
        best: dict[int, set[int]] = {}
        for state, moves in self._moves.items():
            worths, _ = back_up(moves, self._values)
            best[state] = set()
            for _, first, stop in moves.choices:
                bar = max(worths[first:stop]) - slack
                best[state] |= {branch for branch in range(first, stop) if worths[branch] >= bar}
            plan[state] = tuple(min(best[state] & {*range(a, b)}) for _, a, b in moves.choices)
        settled = self._routes.escapes(plan)
        settled |= self._routes.escapes(best, settled)
        settled |= {s: p for s, p in idle.items() if s not in settled and self._values[s] <= slack}
        return plan | settled | self._routes.escapes(best, settled)
