"""Picks the way to solve a game with secrets, and gives what each way finds in one form."""

import contextlib
import functools
from collections import defaultdict
from collections.abc import Mapping

from flint import fmpq

from rpgrules.common.exact import Weight
from rpgrules.common.limits import check_transitions, check_work
from rpgrules.common.progress import progress
from rpgrules.solve.algebra.components import components
from rpgrules.solve.best.backup import Moves, back_up
from rpgrules.solve.best.in_floats import plan_in_floats, proven_ceiling
from rpgrules.solve.best.lookup_policy import Moment
from rpgrules.solve.best.mdp import Mdp
from rpgrules.solve.best.policy_iteration import plan_to_end
from rpgrules.solve.best.unbounded import Infinite, Unbounded
from rpgrules.solve.precision import Imprecise
from rpgrules.solve.secrets.loops import LARGE_LOOP, SecretLoop
from rpgrules.solve.secrets.minimax import calls_for_scipy, minimax
from rpgrules.solve.secrets.sequence_form import (
    BITS,
    ONE,
    ZERO,
    Behaviour,
    SequenceForm,
    from_float,
    shortened,
)
from rpgrules.solve.secrets.stages import Stage, Turns
from rpgrules.solve.secrets.unrolled import Unrolled

_MARGIN, _LEAST_MARGIN = 1e-10, 1e-13  # as `proven_ceiling` takes them
_EXACTLY = 100  # states, up to which the closest proof is in fractions
_TINY = fmpq(1, 10**9)  # a chance that is worth leaving out
# A value of 0 has no leading digits to prove, so it is held to these: in rewards, and as a chance.
_NOTHING, _NO_CHANCE = fmpq(1, 10**7), fmpq(1, 10**12)
_SLACK = 1e-9  # share of a rough value that could be rounding

Strategies = dict[Moment, tuple[Behaviour, Behaviour]]
"""The player's and the opponent's."""


def is_two_sided(mdp: Mdp) -> bool:
    return mdp.opposed and not set(mdp.decisions) <= set(mdp.goal.against)


class Equilibrium:
    """Best play at each moment that any play can come to. Under "shown" there is only the start.

    Raises Unbounded or Unsettled where there is no value, Irrational where none is `exact`, and
    Imprecise where six digits cannot be proven.
    """

    def __init__(self, mdp: Mdp, exact: bool, bits: int = BITS) -> None:
        self._mdp, self._exact, self._bits, self._turns = mdp, exact, bits, Turns(mdp)
        self.start = Moment(mdp.depth, 0)
        self.strategies: Strategies = {}
        self.values: dict[int | None, dict[int, Weight]] = defaultdict(lambda: defaultdict(fmpq))
        """By the moves left and the state."""
        self._doubt = ZERO
        """How far off the value can be."""
        self.unrolled = Unrolled(mdp) if mdp.model.sees == "shown" else None
        self.work: float = self.unrolled.work if self.unrolled else 0
        """About what it took, in basic operations."""
        if self.unrolled:
            self._solve(self.start)
        elif mdp.depth is not None:
            self._for_steps(mdp.depth)
        elif is_two_sided(mdp):
            self._to_the_end()
        else:
            self._alone(int(mdp.opposed))
        self.value = self.values[mdp.depth][0]
        if not self._will_do(self.value, self._doubt):
            raise Imprecise
        if self._doubt * 10**6 > abs(self.value + mdp.won(0)):
            self.value = fmpq(-mdp.won(0))

    @functools.cached_property
    def stages(self) -> list[Stage]:
        """By state."""
        if self.unrolled:
            return [self.unrolled.stage]
        stages, leaves = [], 0
        for state in progress(range(self._mdp.count), "Listing secrets"):
            stages.append(self._turns.stage(state))
            leaves += len(stages[-1].leaves)
            check_transitions(state, leaves)
        return stages

    @functools.cached_property
    def _can_cancel(self) -> int:
        """1 if rewards go both ways. Otherwise a value keeps its leading digits, however small."""
        rewards = {leaf[3] for stage in self.stages for leaf in stage.leaves} | {self._mdp.won(0)}
        return int(min(rewards) < 0 < max(rewards))

    def form(self, moment: Moment, side: int = 0) -> SequenceForm:
        """The stage of a moment as a side sees it, paying what best play gets afterwards."""
        later = [ZERO] if self.unrolled else self.values[moment.left and moment.left - 1]
        form = self.stages[moment.state].form(later)
        return form.turned() if side else form

    def _solve(self, moment: Moment, still_to_do: int = 1) -> None:
        """Exact mixes can be many times as long as the values after them, so the cost is minded."""
        form = self.form(moment)
        ours, theirs = form.sides
        bits = max((x.height_bits() for x in form.payoffs.values()), default=0)
        work = self.stages[moment.state].cost(bits)
        self.work += work
        if ours.infosets and theirs.infosets and not self.unrolled:
            remedy = "Ask about fewer steps" + ", or give the game exact=False" * self._exact
            check_work("Mixing options in every turn", work * still_to_do, remedy)
        (one, other), floor, ceiling = minimax(form, self._exact)
        value = floor if self._exact else shortened(floor, self._bits)
        if not self._exact:
            one, other = ours.shortened(one, self._bits), theirs.shortened(other, self._bits)
            self._doubt += ceiling - floor + abs(floor - value) * self._can_cancel
        self.strategies[moment] = one, other
        self.values[moment.left][moment.state] = value

    def _for_steps(self, depth: int) -> None:
        moments, states, work = list[Moment](), [0], 0.0
        targets = [stage.targets for stage in self.stages]
        for left in range(depth, 0, -1):
            states = [state for state in states if not self._turns.is_over(state)]
            moments += [Moment(left, state) for state in states]
            work += sum(self.stages[state].cost() for state in states)
            check_work("Planning so many steps with secrets", work)
            states = list(dict.fromkeys(target for state in states for target in targets[state]))
        for done, moment in enumerate(progress(moments[::-1], "Planning")):
            self._solve(moment, len(moments) - done)

    def _alone(self, side: int) -> None:
        """Where only one side chooses, the game is an ordinary MDP of what that side knows."""
        try:
            values, self.strategies = self._best_reply(side, {})
        except Unbounded as error:
            if not side:
                raise
            raise Unbounded(error.state, None if error.loop else {0: ()}) from None
        self.values[None] = {state: -x if side else x for state, x in values.items()}

    def _to_the_end(self) -> None:
        """One component at a time, last first."""
        targets, values = [stage.targets for stage in self.stages], self.values[None]
        parts = [part for part in components(targets) if not self._turns.is_over(part[0])]
        unconfirmed = False
        for done, part in enumerate(progress(parts, "Planning")):
            if len(part) == 1 and part[0] not in targets[part[0]]:
                self._solve(Moment(None, part[0]), len(parts) - done)
                continue
            exits = {target for state in part for target in targets[state]}.difference(part)
            loop = SecretLoop(
                {s: self.stages[s] for s in part}, {s: values[s] for s in exits}, self._bits
            )
            found, play = loop.confirmed() if self._exact else (loop.values, loop.play)
            values.update(found)
            self.work += loop.work
            self.strategies |= {Moment(None, state): pair for state, pair in play.items()}
            unconfirmed = not self._exact
        if unconfirmed:
            (ours, one), (theirs, other) = self._proven(0), self._proven(1)
            self.strategies = {moment: (ours[moment], theirs[moment]) for moment in ours}
            self._doubt = max(one, other)

    def _proven(self, side: int) -> tuple[dict[Moment, Behaviour], fmpq]:
        """A side's strategies, and by how much they can fall short of the value.

        A tiny chance may be needed to end a stall, or may be one that an endless stall would use.
        """
        value = self.values[None][0]
        tiniest = fmpq(1, 2 ** ((self._bits - 38) * 3 // 4))  # comes only from cutting play short
        for least, closely in (_TINY, False), (ZERO, True), (_TINY, True), (tiniest, True):
            kept = {}
            for moment, pair in self.strategies.items():
                chances = [x if x > least else ZERO for x in pair[side]]
                kept[moment] = self.stages[moment.state].sides[side].shortened(chances, self._bits)
            with contextlib.suppress(Imprecise, Unbounded):
                most = self._most(self._left_to(1 - side, kept), closely)
                doubt = max(most - value if side else most + value, ZERO)
                if self._will_do(value, doubt):
                    return kept, doubt
        raise Imprecise

    def _will_do(self, value: fmpq, doubt: fmpq) -> bool:
        nothing = _NO_CHANCE if self._mdp.goal.is_chance else _NOTHING
        size = abs(value + self._mdp.won(0))  # a target that is in hand at the start can be lost
        return bool(doubt * 10**6 <= size or doubt + size <= nothing)

    def _left_to(self, side: int, theirs: Mapping[Moment, Behaviour]) -> list[Moves]:
        """The MDP that is left to a side, in play up to the end. The other may have no choice."""
        return [
            stage.left_to(side, theirs.get(Moment(None, state), stage.sides[1 - side].evenly))
            for state, stage in enumerate(self.stages)
        ]

    def _best_reply(
        self, side: int, theirs: Mapping[Moment, Behaviour], roughly: bool = False
    ) -> tuple[dict[int, Weight], Strategies]:
        """Its values to the side that makes it, up to the end. A large one may be in floats."""
        moves = self._left_to(side, theirs)
        if not calls_for_scipy(len(moves), LARGE_LOOP) or (self._exact and not roughly):
            values, plan, _ = plan_to_end(moves)
        else:
            if roughly:
                values, plan, _ = plan_to_end([step.in_floats() for step in moves], _SLACK)
            else:
                values, plan, _ = plan_in_floats(moves, self._mdp.won(0) * (-1 if side else 1))
            values = {s: x if isinstance(x, Infinite) else from_float(x) for s, x in values.items()}
        both = {}
        for state, picks in plan.items():
            moment = Moment(None, state)
            own, other = self.stages[state].sides[side].picking(picks), theirs.get(moment, [ONE])
            both[moment] = (other, own) if side else (own, other)
        return values, both

    def reply_to(
        self, ours: Mapping[Moment, Behaviour], roughly: bool
    ) -> tuple[Weight | None, Strategies]:
        """What the player's strategies get against the best reply, if it has a total; and both."""
        losses: dict[int | None, dict[int, Weight]] = defaultdict(lambda: defaultdict(fmpq))
        both: Strategies = {}
        if self.unrolled or self._mdp.depth is not None:
            for (left, state), strategy in ours.items():  # the last played is first
                stage = self.stages[state]
                moves = stage.left_to(1, strategy)
                worths, picks = back_up(moves, losses[left and left - 1])
                loss = worths[0] / moves.total
                losses[left][state] = loss if self._exact else shortened(loss)
                both[Moment(left, state)] = strategy, stage.sides[1].picking(picks)
        else:
            try:
                losses[None], both = self._best_reply(1, ours, roughly)
            except (Unbounded, Imprecise):
                return None, {}
        return -losses[self._mdp.depth][0], both

    def _most(self, moves: list[Moves], closely: bool) -> fmpq:
        """What no play of one side alone can beat, from the start."""
        if not calls_for_scipy(len(moves), LARGE_LOOP) or (closely and len(moves) <= _EXACTLY):
            most: fmpq = plan_to_end(moves).values[0]
            return most
        near = {state: float(self.values[None][state]) for state in range(len(moves))}
        return from_float(proven_ceiling(moves, near, _LEAST_MARGIN if closely else _MARGIN))
