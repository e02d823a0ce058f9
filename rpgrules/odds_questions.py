"""The odds of a model that has no open choices, and the questions that get them."""

import math
from collections.abc import Callable
from typing import TypeVar

from rpgrules.common import checks
from rpgrules.common.exact import Number
from rpgrules.common.limits import check_steps
from rpgrules.common.text import steps_in_words
from rpgrules.common.tracebacks import plain_errors
from rpgrules.model import name_checks
from rpgrules.model.model import Model
from rpgrules.model.transforms import tracking
from rpgrules.odds.base import Odds
from rpgrules.odds.distribution import Distribution
from rpgrules.rule.counters import Total, bare
from rpgrules.rule.words import RuleError, Taken, fault
from rpgrules.solve.chains.chain import Chain
from rpgrules.solve.chains.in_formulas import exact_chain
from rpgrules.solve.chains.length import length
from rpgrules.solve.chains.to_the_end import Outlook
from rpgrules.solve.chains.unbounded_totals import changing_loop
from rpgrules.solve.precision import answer, need_numbers

T = TypeVar("T")


class OddsQuestions:
    """The part of `Game` that needs only a model. Answers are `exact`, or else floats."""

    def __init__(self, model: Model, exact: bool) -> None:
        self.model, self.exact = model, exact
        self._outlooks: dict[bool, Outlook] = {}

    def checked_steps(self, steps: int | None) -> int | None:
        """Some steps that this game can be asked about."""
        if steps is not None:
            steps = checks.whole("steps", steps, 0)
            check_steps(steps)
            if steps > (steps if self.model.horizon is None else self.model.horizon):
                raise self._too_long(f"step {steps}")
        return steps

    def _depth(self, steps: int) -> int:
        return self.model.depth(self.checked_steps(checks.whole("steps", steps, 0))) or 0

    def _too_long(self, question: str) -> RuleError:
        covered = steps_in_words(self.model.horizon or 0)
        return fault(
            self.model.states[0],
            f"the plan covers {covered}, and says nothing about {question}",
            "Ask best for more steps, or use following(policy) with none",
        )

    def _chain(self, depth: int | None, exact: bool) -> Chain:
        count = self.model.reach(depth)
        if exact:
            return exact_chain(self.model, count)
        from rpgrules.solve.chains.in_floats import FloatChain

        need_numbers(self.model, count, "exact=False")
        return FloatChain(self.model, count)

    def _stepping(self, depth: int, question: Callable[[Chain], T]) -> T:
        return answer(self.model, self.exact, lambda exact: question(self._chain(depth, exact)))

    def ask(self, question: Callable[[Outlook], T]) -> T:
        """Put a question about play up to the end."""

        def outlook(exact: bool) -> Outlook:
            self.model.guard.check()
            if exact not in self._outlooks:
                self._outlooks[exact] = Outlook(self._chain(None, exact))
            return self._outlooks[exact]

        return answer(self.model, self.exact, lambda exact: question(outlook(exact)))

    def _for_ever(self, question: Callable[[Outlook], T]) -> T:
        if self.model.horizon is not None:
            raise self._too_long("the long run")
        return self.ask(question)

    def _known(self, name: str | Taken) -> str | Taken:
        if not isinstance(name, Taken):
            name_checks.check_tally(self.model, name)
        return name

    @plain_errors
    def after(self, steps: int) -> Distribution:
        """The distribution of the state after some steps. An `End` stays put.

        >>> from rpgrules import Game
        >>> Game(lambda hp, table: hp - table.roll("d4"), start=10).after(2).at_most(2)
        1/16
        """
        depth, states = self._depth(steps), self.model.states

        def question(chain: Chain) -> Distribution:
            weights, _ = chain.run(chain.rows, depth)
            return chain.odds((bare(states[state]), w) for state, w in weights.items())

        return self._stepping(depth, question)

    @plain_errors
    def endings(self) -> Distribution:
        """The distribution of `End` results. Play that never ends is the outcome `NEVER`.

        >>> from rpgrules import End, Game
        >>> Game(lambda _, table: End(table.check("d6", 5)), start=0).endings().chance(True)
        1/3
        """
        return self.ask(Outlook.endings)

    @plain_errors
    def length(self) -> Odds:
        """The distribution of the steps up to an `End`, the last included.

        Its mean is `oo` if play may not end.

        >>> from rpgrules import End, Game
        >>> Game(lambda _, table: End() if table.check("d6", 6) else 0, start=0).length().mean()
        6
        """
        return self.ask(lambda outlook: length(outlook, self.ask))

    @plain_errors
    def total(self, name: str, steps: int | None = None) -> Distribution:
        """The distribution of a tally over some steps, or up to the end.

        With no `steps`, it raises RuleError for a tally that a loop can keep changing.

        >>> from rpgrules import Game
        >>> def swing(state, table):
        ...     table.tally("hits", table.check("d6", 4))
        ...     return state
        >>> Game(swing, start=0).total("hits", steps=3).at_least(2)
        1/2
        """
        if steps is None:
            return self.ask(lambda outlook: self._final_total(outlook, name))
        depth = self._depth(steps)
        return self._stepping(depth, lambda chain: self._total(chain, name, depth))

    def _total(self, chain: Chain, name: str, depth: int) -> Distribution:
        amounts, unit = self.model.amounts(self._known(name))
        # Where a list of all totals would be nearly empty, tracking them is quicker.
        dense = depth and max(amounts) - min(amounts) <= 50 * len(set(amounts))
        found = chain.totals(amounts, depth) if dense else None
        if found is not None:
            size = unit.numerator if unit.denominator == 1 else unit
            return chain.odds((total * size, w) for total, w in found)
        counted = tracking(self.model, Total(name), past_ends=True)
        chain = OddsQuestions(counted, self.exact)._chain(depth, not chain.rounded)
        weights, _ = chain.run(chain.rows, depth)
        return chain.odds((counted.count(state), w) for state, w in weights.items())

    def _final_total(self, outlook: Outlook, name: str) -> Distribution:
        state = changing_loop(self.model, self.model.amounts(self._known(name))[0])
        if state is not None:
            raise fault(
                self.model.states[state],
                f"play can loop and keep changing {name!r}, so its total has no last outcome",
                f"Ask total({name!r}, steps=...), or expected({name!r}) for the mean",
            )
        longest = outlook.longest([state for part in outlook.closed for state in part])
        if longest < math.inf:
            return self._total(outlook.chain, name, int(longest))
        counted = tracking(self.model, Total(name), past_ends=True)
        return OddsQuestions(counted, self.exact).ask(lambda each: each.arrivals(counted.count))

    @plain_errors
    def expected(self, name: str | Taken, steps: int | None = None) -> Number:
        """The mean of a tally over some steps, or up to the end; `oo` if it grows for ever."""
        if steps is None:
            return self.ask(lambda outlook: outlook.expected(self._known(name)))
        depth = self._depth(steps)
        return self._stepping(depth, lambda chain: chain.mean(self._known(name), depth))

    @plain_errors
    def long_run(self) -> Distribution:
        """The share of all steps that endless play begins in each state."""
        return self._for_ever(Outlook.long_run).map(bare)

    @plain_errors
    def rate(self, name: str | Taken) -> Number:
        """What endless play adds to a tally per step."""
        return self._for_ever(lambda outlook: outlook.rate(self._known(name)))
