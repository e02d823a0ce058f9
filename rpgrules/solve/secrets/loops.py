"""Best play in a loop where both sides choose, and each turn is a game of its own.

    value(state) = the minimax value of the turn whose ways on pay reward + value(next state)

Newton's method solves that equation in a game with a tiny chance to be cut short, so that stalling
settles nothing. Its strategies are only suggested: each side's best reply must confirm them.
"""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq

from rpgrules.common.exact import Weight
from rpgrules.common.limits import check_work
from rpgrules.solve.best.backup import Moves
from rpgrules.solve.best.policy_iteration import evaluate
from rpgrules.solve.best.strategy_iteration import values_alone
from rpgrules.solve.best.unbounded import Infinite, Unsettled
from rpgrules.solve.secrets.minimax import calls_for_scipy, minimax
from rpgrules.solve.secrets.sequence_form import (
    BITS,
    ZERO,
    Behaviour,
    Side,
    from_float,
    shortened,
    whole_shares,
)
from rpgrules.solve.secrets.stages import Stage

LARGE_LOOP = 30
"""From this many states, a loop is worked in floats, and with fewer in long fractions."""
_USUAL_ROUNDS = 6
_STUCK = 4  # rounds that come no closer, after which a game that is cut short sooner is tried
_RETRIES = 3  # exact rounds that may tell apart options which rounding could not
_ELIMINATION = 10  # basic operations for each bit of each number that it changes
_CUT = -1  # where play goes when it is cut short

StateValues = dict[int, Weight]
StagePlay = dict[int, tuple[Behaviour, Behaviour]]


class Irrational(Exception):
    """No exact value was found for the loop that a numbered state is in."""

    def __init__(self, state: int) -> None:
        self.state = state


class _Precision(NamedTuple):
    patience: int
    """Play is cut short once in 2 to this power of turns."""
    close: fmpq
    """The share within which a simple fraction may be what was meant."""
    denominator: int
    """The largest of such a fraction."""


_ROUGH = _Precision(44, fmpq(1, 2**33), 2**14)


def _fine(bits: int) -> _Precision:
    return _Precision(bits - 38, fmpq(1, 2 ** (bits - 52)), 2**34)


class SecretLoop:
    """One component's `stages`, and the values of the states that it leads out to.

    Its numbers keep so many `bits`, and with more of them, play is cut short more seldom.
    """

    def __init__(self, stages: dict[int, Stage], exits: StateValues, bits: int) -> None:
        self._stages, self._exits, self._bits = stages, exits, bits
        rough = bits == BITS and calls_for_scipy(len(stages), LARGE_LOOP)
        self._precision = _ROUGH if rough else _fine(bits)
        self._most_rounds = 3 * bits  # a value that play can only approach gains a bit a round
        self._rounds, self._gap = 0, ZERO  # the gap is by how much a large turn's value was rounded
        self._cost = sum(stage.cost(bits) for stage in stages.values())
        self._cost += 0 if rough else len(stages) ** 3 * bits * _ELIMINATION
        self.values, self.play = self._estimate()
        """Neither is confirmed."""
        rewards = (leaf[3] for stage in stages.values() for leaf in stage.leaves)
        stakes = max(map(abs, [*exits.values(), *rewards]))
        for state, value in self.values.items():
            if abs(value) > stakes * 2 ** (self._precision.patience * 3 // 4):  # or be endless
                raise Unsettled(state)

    @property
    def work(self) -> float:
        """In basic operations, so far or at the least."""
        return self._cost * max(self._rounds, _USUAL_ROUNDS)

    def _improved(
        self, stages: dict[int, Stage], values: StateValues
    ) -> tuple[StateValues, StagePlay]:
        """The values after one more turn of best play, and that play."""
        known = self._exits | values | {_CUT: ZERO}
        found = {state: minimax(stage.form(known), False) for state, stage in stages.items()}
        self._gap = max(x.ceiling - x.floor for x in found.values())
        return {s: x.floor for s, x in found.items()}, {s: x.strategies for s, x in found.items()}

    def _estimate(self) -> tuple[StateValues, StagePlay]:
        """Newton's method needs a good start, and a game that is cut short sooner gives one."""
        start: StateValues = dict.fromkeys(self._stages, ZERO)
        done, stride, aim = 0, self._precision.patience, self._precision.patience
        settled = None
        while True:
            patience = min(done + stride, aim)
            values, play, is_settled = self._newton(patience, start)
            settled = (values, play) if is_settled else settled
            is_spent = self._rounds >= self._most_rounds
            if not is_settled and stride > 1 and not is_spent:
                stride = max(1, stride // 4)
            elif patience == aim or is_spent:
                return settled or (values, play)
            else:
                start, done, stride = values, patience, stride + is_settled

    def _newton(self, patience: int, values: StateValues) -> tuple[StateValues, StagePlay, bool]:
        """Values and play, and whether they settled. A step that did not help is taken by half."""
        stages = {state: _leaking(stage, 2**patience) for state, stage in self._stages.items()}
        least, stuck = None, 0
        bounds: dict[bool, fmpq] = {}  # of the value of a lone state, by whether they are under it
        while True:
            self._rounds += 1
            check_work("Mixing options in play that loops", self.work, "Keep less in the state")
            after, play = self._improved(stages, values)
            errors = {state: after[state] - values[state] for state in values}
            error = max(map(abs, errors.values()))
            room = max(map(abs, after.values())) / 2 ** (patience + 26)  # it adds up over turns
            is_settled = error <= room + 4 * self._gap
            least, stuck = (error, 0) if least is None or error < least else (least, stuck + 1)
            is_stuck = stuck > _STUCK and len(bounds) < 2
            if is_settled or is_stuck or self._rounds >= self._most_rounds:
                return values, play, is_settled
            steps = self._spread(stages, play, errors)
            if len(values) == 1:  # here bisection can make sure of an end
                ((state, value),) = values.items()
                bounds[errors[state] > 0] = value
                if len(bounds) == 2 and not bounds[True] < value + steps[state] < bounds[False]:
                    steps[state] = (bounds[True] + bounds[False]) / 2 - value
            share = 2 if stuck and len(bounds) < 2 else 1
            values = {s: shortened(x + steps[s] / share, self._bits) for s, x in values.items()}

    def _spread(
        self, stages: dict[int, Stage], play: StagePlay, errors: StateValues
    ) -> StateValues:
        """The sum of the errors in all the states that play goes through, from each of them."""
        rough = self._precision is _ROUGH
        moves: dict[int, Moves] = {}
        for state, (sides, total, leaves) in stages.items():
            (ours, one), (theirs, other) = (
                whole_shares(side.plan(side.shortened(strategy, self._bits)))
                for side, strategy in zip(sides, play[state], strict=True)
            )
            weights: dict[int, int] = defaultdict(int)
            for s, t, target, _, w in leaves:
                if ours[s] and theirs[t]:
                    weights[target if target in stages else _CUT] += w * ours[s] * theirs[t]
            error = float(errors[state]) if rough else shortened(errors[state])
            ways = [(0, target, error, w) for target, w in weights.items()]
            step = Moves(total * one * other, ways, [], [0])
            moves[state] = step.in_floats() if rough else step
        sums: StateValues = {_CUT: 0}
        evaluate(moves, dict.fromkeys(moves, ()), sums, rough)
        return {state: from_float(sums[state]) if rough else sums[state] for state in moves}

    def confirmed(self) -> tuple[StateValues, StagePlay]:
        """Exact values, and play with which each side makes sure of them. Or raises Irrational."""
        assured: list[list[tuple[StateValues, StagePlay]]] = [[], []]
        waiting = [(play, 0) for play in self._simple_plays()]
        for play, retries in waiting:
            for side in (0, 1):
                values = self._assured(play, side)
                for their_values, theirs in assured[1 - side]:
                    if their_values == values:
                        one, other = (theirs, play) if side else (play, theirs)
                        return values, {s: (one[s][0], other[s][1]) for s in self._stages}
                assured[side].append((values, play))
                is_finite = not any(isinstance(x, Infinite) for x in values.values())
                if retries < _RETRIES and is_finite and _is_pure(play):
                    waiting.append((self._improved(self._stages, values)[1], retries + 1))
        raise Irrational(min(self._stages))

    def _simple_plays(self) -> Iterator[StagePlay]:
        """Play in simple fractions, or for values that are, if it is as good as can be told."""
        room = self._precision.close * max(map(abs, self.values.values()))
        known, largest = self._exits | self.values, self._precision.denominator
        forms = {state: stage.form(known) for state, stage in self._stages.items()}
        for denominator in (1, largest):
            play: StagePlay = {}
            for state, form in forms.items():
                ours, theirs = play[state] = (
                    _simplified(form.sides[0], self.play[state][0], denominator),
                    _simplified(form.sides[1], self.play[state][1], denominator),
                )
                ceiling = form.reply(form.sides[1].plan(theirs))[0][0]
                floor = -form.turned().reply(form.sides[0].plan(ours))[0][0]
                if ceiling - floor > room:
                    break
            else:
                yield play
        simple = {state: _simple(value, largest) for state, value in self.values.items()}
        after, play = self._improved(self._stages, simple)
        if after == simple:
            yield play

    def _assured(self, play: StagePlay, side: int) -> StateValues:
        """The values when one side keeps to its strategy, and the other replies as best it can."""
        sign = 1 if side else -1
        replies = {s: x.left_to(1 - side, play[s][side]) for s, x in self._stages.items()}
        found = values_alone(replies, {state: sign * x for state, x in self._exits.items()})
        return {state: found[state] if side else -found[state] for state in replies}


def _leaking(stage: Stage, patience: int) -> Stage:
    """The stage with play cut short once in so many turns."""
    leaves = [(s, t, to, reward, w * (patience - 1)) for s, t, to, reward, w in stage.leaves]
    cut: dict[tuple[int, int, int, Weight], int] = defaultdict(int)
    for s, t, _, reward, w in stage.leaves:
        cut[s, t, _CUT, reward] += w
    leaves += [(*leaf, w) for leaf, w in cut.items()]
    return Stage(stage.sides, stage.total * patience, leaves)


def _is_pure(play: StagePlay) -> bool:
    return all(x.q == 1 for pair in play.values() for strategy in pair for x in strategy)


def _simple(x: fmpq, denominator: int) -> fmpq:
    return fmpq(*Fraction(int(x.p), int(x.q)).limit_denominator(denominator).as_integer_ratio())


def _simplified(side: Side, strategy: Behaviour, denominator: int) -> Behaviour:
    return side.in_proportion([_simple(x, denominator) for x in strategy], side.evenly)
