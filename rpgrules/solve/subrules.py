"""A rule within a step, worked out to its end and then rolled like one die."""

from collections.abc import Hashable
from fractions import Fraction
from typing import NamedTuple

from rpgrules.common.exact import fraction, is_formula
from rpgrules.common.reachable_variables import Surroundings, Variable
from rpgrules.model.guard import Guard
from rpgrules.model.rule_model import RuleModel
from rpgrules.model.subrule_identity import fingerprint
from rpgrules.model.transforms import tracking
from rpgrules.model.walker import Walker
from rpgrules.rule.observations import events_in
from rpgrules.rule.requests import Fork, Reader
from rpgrules.rule.words import (
    PURE,
    Added,
    End,
    Resolved,
    Rule,
    State,
    Table,
    Taken,
    fault,
    name_of,
)
from rpgrules.solve.chains.in_formulas import exact_chain
from rpgrules.solve.chains.to_the_end import Outlook
from rpgrules.solve.chains.unbounded_totals import changing_loop

_KEPT = 2_000  # sub-rules; one that captures the step's state is new in every state

Totals = tuple[tuple[str, Fraction | int], ...]


class MergingWalker(Walker):
    """A walker that counts all the ways to one result of a sub-rule as one."""

    __slots__ = ("_globals", "_kept")

    def __init__(self, rule: Rule, exact: bool = False) -> None:
        super().__init__(rule, exact)
        self._kept: dict[Hashable, _Subrule] = {}
        self._globals: dict[object, list[Variable]] = {}

    def for_rule(self, rule: Rule) -> "MergingWalker":
        walker = MergingWalker(rule, self.exact)
        walker._kept, walker._globals = self._kept, self._globals
        return walker

    def forget(self) -> None:
        self._kept.clear()

    def _at_once(self, rule: Rule, start: State) -> Resolved | None:
        ahead, tallies, depth = self._ahead, self._tallies, len(self.trail)
        self._ahead = iter(())
        fork = self.merged(rule, start)
        if self._tallies is not tallies or len(self.trail) != depth:
            cause = f"the sub-rule {name_of(rule)} uses the table of the step around it"
            raise fault(self._reader.state, cause, "Use the table that is its own second argument")
        self._ahead = ahead
        if fork is None:
            return None
        frame = next(ahead, None) or self._open("resolve", name_of(rule), fork)
        self.rolled = True
        if frame.fork is not fork and frame.fork != fork:
            self._changed(frame, f"resolve({name_of(rule)})")
        outcome: Resolved = frame.answer
        return outcome

    def merged(self, rule: Rule, start: State) -> Fork | None:
        """A sub-rule that has choices is played through."""
        if type(start) is End:
            return None
        captured = fingerprint(rule)
        key = captured, self._globals_now(rule)
        known = self._kept.get(key)
        if known is None:
            if len(self._kept) >= _KEPT:
                del self._kept[next(iter(self._kept))]
            known = _Subrule(rule, start, self)
            if captured is not None:
                self._kept[key] = known
        known.rule = rule  # the one met before may have captured variables that have moved on
        explored = len(known.model.graph)
        fork = known.fork(start)
        if len(known.model.graph) > explored and fingerprint(rule) != captured:
            self.forget()
            cause = f"the sub-rule {name_of(rule)} changes a variable outside itself"
            raise fault(start, cause, f"{PURE}. A sub-rule hands things back with End(result)")
        return fork

    def _globals_now(self, rule: Rule) -> Hashable:
        """The globals that a sub-rule reads, which the step around it may just have set."""
        code = getattr(getattr(rule, "func", rule), "__code__", type(rule))
        if code not in self._globals:
            self._globals[code] = Surroundings(rule).settings()
        return tuple(map(Variable.snapshot, self._globals[code]))


class _AllTotals(NamedTuple):
    """A counter of every tally."""

    name: str = "totals"
    start: Totals = ()

    def after(self, count: Totals, added: Added, ends_step: bool) -> Totals:
        totals = dict(count)
        for name, amount in added.items():
            if not isinstance(name, Taken):
                totals[name] = totals.get(name, 0) + amount
        return tuple(sorted((name, n) for name, n in totals.items() if n))


class _Subrule:
    """One sub-rule. Its states are explored once, whichever start leads to them."""

    def __init__(self, rule: Rule, start: State, walker: MergingWalker) -> None:
        self.rule = rule
        self.model = RuleModel(walker.for_rule(self._step), start, Guard())
        self._forks: dict[int, Fork | None] = {}

    def _step(self, state: State, table: Table) -> State:
        return self.rule(state, table)

    def fork(self, start: State) -> Fork | None:
        number = self.model.include(start)
        if number not in self._forks:
            self._forks[number] = self._merged(number)
        return self._forks[number]

    def _merged(self, start: int) -> Fork | None:
        model, reached, seen = self.model, [start], {start}
        for number in reached:
            if model.graph.choices_of(number):
                return None
            new = set(model.graph.targets_of(number)) - seen
            reached += new
            seen |= new
        met = {tally for number in reached for tally in model.graph[number].tallies}
        names = dict.fromkeys(name for tally in sorted(met) for name in model.tallies[tally])
        if events_in(names):  # even a choice with one option can show a secret
            return None
        for name in names:
            self._check_loops(name, start)
        counted = tracking(model, _AllTotals(), start, past_ends=True)
        outlook = Outlook(exact_chain(counted, counted.reach(None)))
        if len(outlook.ended()) < len(outlook.closed):
            cause = f"the sub-rule {name_of(self.rule)} may never reach an End"
            raise fault(model.states[start], cause, "Give every loop in it a way out")
        # A tally that only ever gets 0 is still made known. Of a hidden one, only the mean matters.
        always = {x: _mean(outlook, x) if isinstance(x, Taken) else 0 for x in names}
        fork = Reader().faces(outlook.arrivals(lambda n: (counted.origin(n), counted.count(n))))
        outcomes = (
            Resolved(model.ends[end].result, tuple((always | dict(sums)).items()))
            for end, sums in fork.answers
        )
        ways = sorted(zip(outcomes, fork.weights, strict=True), key=lambda way: repr(way[0]))
        return Fork(tuple(x for x, _ in ways), tuple(w for _, w in ways), fork.total)

    def _check_loops(self, name: str | Taken, start: int) -> None:
        """Refuse a loop that tallies: it could come out in endlessly many ways."""
        if isinstance(name, Taken):
            return
        state = changing_loop(self.model, self.model.amounts(name)[0], start)
        if state is not None:
            cause = f"the sub-rule {name_of(self.rule)} can loop and keep changing {name!r}"
            remedy = "Make that loop into steps of the game, or cap it"
            raise fault(self.model.states[state], cause, remedy)


def _mean(outlook: Outlook, name: Taken) -> Fraction:
    mean = outlook.expected(name)
    return Fraction() if is_formula(mean) else fraction(mean)
