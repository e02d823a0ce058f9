"""Best play in an MDP: its value, its picks, and what each option is worth."""

import functools
import math
from collections.abc import Collection, Iterator, Sequence

from rpgrules.common.exact import Number, Weight
from rpgrules.common.text import brief
from rpgrules.common.tracebacks import warn
from rpgrules.rule.words import Option, RuleError, fault
from rpgrules.solve.algebra.components import loops
from rpgrules.solve.best.backup import Picks, reached
from rpgrules.solve.best.lookup_policy import Moment, Point, Tabled
from rpgrules.solve.best.mdp import Mdp
from rpgrules.solve.best.methods import solve
from rpgrules.solve.best.policy_iteration import pays
from rpgrules.solve.best.unbounded import INFINITY, MINUS_INFINITY, Infinite, Unbounded, Unsettled
from rpgrules.solve.precision import Imprecise, answer
from rpgrules.solve.secrets.mixed_play import MixedPlay

_TIE = 1e-9  # floats that differ by less than this share are equal, for all that can be told
_AT_HAND = 4_096  # moves whose branch values are remembered


def best_policy(mdp: Mdp, exact: bool) -> "BestPlay | MixedPlay":
    """Best play, as `methods.solve` finds it, or with secrets as `MixedPlay` does.

    Raises RuleError, caused by `Unbounded` or `Unsettled`, where there is no best value.
    """
    try:
        if mdp.model.has_secrets:
            return MixedPlay(mdp, exact)
        return answer(mdp.model, exact, lambda exactly: BestPlay(mdp, exactly, rounded=not exact))
    except Unbounded as error:
        what = f"keep changing {mdp.goal.label}, so its best value is unbounded"
        raise _endless(mdp, error.state, what) from error
    except Unsettled as error:
        what = f"move {mdp.goal.label} up and down, so the two sides have no best play"
        raise _endless(mdp, error.state, what) from error


def best_open_play(mdp: Mdp, exact: bool) -> "BestPlay":
    """As `best_policy`, in a game with no secrets."""
    play = best_policy(mdp, exact)
    assert isinstance(play, BestPlay)
    return play


def best_value(mdp: Mdp, exact: bool) -> Number | None:
    """The value alone, which may be endless. None if the goal can go up and down for ever."""

    def question(exactly: bool) -> Number:
        top, bottom, *_ = solve(mdp, exactly)
        return mdp.number(top, bottom, mdp.won(0), exactly)

    try:
        if mdp.model.has_secrets:
            return MixedPlay(mdp, exact).value
        return answer(mdp.model, exact, question)
    except Unsettled:
        return None
    except Unbounded as error:
        if not error.loop and not mdp.opposed and _pays_in_a_loop(mdp):
            return None
        return mdp.number(INFINITY if error.loop else MINUS_INFINITY, 1, 0, exact)


def _pays_in_a_loop(mdp: Mdp) -> bool:
    moves = mdp.moves
    parts = loops([step.targets for step in moves])
    return any(pays({state: moves[state] for state in part}) for part in parts)


class BestPlay(Tabled):
    """`exact` is how it is worked out, and `rounded` whether its numbers are shown as floats."""

    def __init__(self, mdp: Mdp, exact: bool, rounded: bool) -> None:
        self.exact, self.rounded = exact, rounded
        solution = solve(mdp, exact)
        super().__init__(mdp, solution.picks)
        self.value = self.number(solution.top, solution.bottom, mdp.won(0))
        self.branch_values = functools.lru_cache(_AT_HAND)(solution.branch_values)
        self._amended: dict[Moment, Picks] = {}
        self._warn_of_swings(solution.swinging)

    def _warn_of_swings(self, swinging: Collection[int]) -> None:
        for (_, state), _ in self.visited(everywhere=False) if swinging else ():
            if state in swinging:
                warn(
                    f"From state {brief(self.model.states[state])}, play could go on for ever with "
                    f"{self.goal.label} going up and down, and be better off than by stopping. "
                    "That has no final total, so this plan leaves it out. To weigh it, give best a "
                    "number of steps."
                )
                return

    def number(self, top: Weight, bottom: Weight, won: int = 0) -> Number:
        """Rewards, with those already `won`, in the goal's own terms."""
        value = self.mdp.number(top, bottom, won, self.exact)
        if not self.rounded or isinstance(top, Infinite):
            return value
        if math.isinf(float(value)):
            raise Imprecise
        return float(value)

    def amend(self, moment: Moment, place: int, option: int) -> None:
        """Take the option at another place, which is as good, at one choice of a moment."""
        picks = list(self.picks(moment))
        picks[place] = self.model.graph.choices_of(moment.state)[place].branches[option]
        self._amended[moment] = tuple(picks)

    def picks(self, moment: Moment) -> Picks:
        return self._amended.get(moment) or super().picks(moment)

    def best(self, moment: Moment, point: Point) -> list[int]:
        """The places of a choice's best options, with that of the pick first."""
        worths, _ = self.branch_values(*moment)
        branches, pick = point.choice.branches, self.picks(moment)[point.place]
        barred = self.model.graph.shape(moment.state).barred

        def ties(a: Weight, b: Weight) -> bool:
            if self.exact or isinstance(a, Infinite) or isinstance(b, Infinite):
                return bool(a == b)
            return bool(abs(a - b) <= _TIE * abs(b))

        others = (b for b in branches if b != pick and b not in barred)
        tied = (b for b in others if ties(worths[b], worths[pick]))
        return [branch - branches.start for branch in (pick, *tied)]

    def values(self, moment: Moment, ways: Sequence[Sequence[int]]) -> list[Number]:
        """For each list of branches: the goal's value from a move on, if play enters one."""
        (worths, bottom), moves = self.branch_values(*moment), self.mdp.moves[moment.state]
        weights, won = reached(moves), self.mdp.won(moment.state)
        scale = bottom // moves.total if self.exact else bottom
        found = []
        for branches in ways:
            weight = sum(weights[branch] for branch in branches)
            weight = weight if self.exact else weight / moves.total
            found.append(self.number(sum(worths[b] for b in branches), weight * scale, won))
        return found

    def _preferred(self, moment: Moment, point: Point) -> Iterator[Option]:
        yield from super()._preferred(moment, point)
        menu = point.choice.menu
        values = self.values(moment, [[branch] for branch in point.choice.branches])
        wants_most = (self.goal.sign > 0) != (menu.name in self.goal.against)
        for place in sorted(range(len(values)), key=values.__getitem__, reverse=wants_most):
            yield menu.options[place]


def _endless(mdp: Mdp, state: int, what: str) -> RuleError:
    remedy = "Give best a number of steps, or give the rule an End"
    return fault(mdp.model.states[state], f"play can go on for ever and {what}", remedy)
