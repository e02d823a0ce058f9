"""Best play in a game with secrets: its value, and a policy that goes only by what a side knows."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction

from flint import fmpq

from rpgrules.common.exact import Number, Weight
from rpgrules.common.outcomes import key_of
from rpgrules.model.policy import Pick, Sight
from rpgrules.model.transforms import without
from rpgrules.rule.counters import LEFT, count_of
from rpgrules.rule.observations import Memory, events_in, look_of
from rpgrules.rule.words import RuleError, fault
from rpgrules.solve.best.lookup_policy import Moment, Timed, lacking, no_advice
from rpgrules.solve.best.mdp import Mdp
from rpgrules.solve.best.unbounded import Infinite
from rpgrules.solve.precision import Imprecise
from rpgrules.solve.secrets.equilibrium import Equilibrium, Strategies, is_two_sided
from rpgrules.solve.secrets.loops import Irrational
from rpgrules.solve.secrets.sequence_form import BITS, Infoset
from rpgrules.solve.secrets.stages import looping

# Where a value can only be approached, each loop on the way halves the bits that are right.
_PRECISIONS = BITS, 4 * BITS


def open_table(mdp: Mdp) -> Mdp:
    """The same game and goal, with both sides seeing everything."""
    model = without(mdp.model, lambda menu, option: False)
    model.sees = "all"
    return mdp.over(model)


def may_be_irrational(mdp: Mdp) -> bool:
    """Whether two sides with secrets choose in play that can loop."""
    return mdp.model.has_secrets and is_two_sided(mdp) and looping(mdp) is not None


def equilibrium_of(mdp: Mdp, exact: bool) -> Equilibrium:
    """Raises Unbounded or Unsettled where there is no value, and RuleError where none is found."""
    try:
        for bits in _PRECISIONS:
            with contextlib.suppress(Imprecise):
                return Equilibrium(mdp, exact, bits)
        return Equilibrium(mdp, exact=True)
    except Irrational as error:
        if not exact:
            raise RuleError(
                "Play can loop while the sides mix their options, and no mix was found that is "
                "best to six digits. Ask about a number of steps."
            ) from Imprecise()
        raise fault(
            mdp.model.states[error.state],
            "play can loop while the sides mix their options. The value of such a game is often "
            "no fraction, and none was found",
            "Make the Game with exact=False for six digits, or ask about a number of steps",
        ) from None


def number_of(mdp: Mdp, rewards: Weight, won: int, rounded: bool) -> Number:
    """Rewards, with those already `won`, in the goal's own terms."""
    value = mdp.number(rewards, 1, won, exact=True)
    return float(value) if rounded and not isinstance(rewards, Infinite) else value


class Mixed(Timed):
    """Play by some `strategies` for the stages of an `equilibrium`, in other versions too."""

    def __init__(self, mdp: Mdp, equilibrium: Equilibrium, strategies: Strategies) -> None:
        super().__init__(mdp)
        self.equilibrium, self.strategies = equilibrium, strategies
        self._memory = None
        if equilibrium.unrolled:
            ours, theirs = equilibrium.unrolled.stage.sides
            self._memory = Memory(self.goal.against, (ours.memories, theirs.memories))
            self.counters += (self._memory,)

    def covers(self, moment: Moment) -> bool:
        unrolled = self.equilibrium.unrolled
        return bool(unrolled.nodes_at(moment)) if unrolled else moment in self.strategies

    def pick(self, sight: Sight) -> Pick:
        against, left = self.goal.against, count_of(sight.state, LEFT)
        moment, side, memory = self.start, sight.name in against, 0
        if self._memory:
            memory = count_of(sight.state, self._memory.name)[side]
        else:
            found = self.moment(self.model.number_of(self._own(sight.state)), left)
            if found is None:
                raise lacking(sight.state, left)
            moment = found
        known = self.equilibrium.stages[moment.state].sides[side]
        events = (x for x in sight.events() if (x.look.name in against) == side)
        look = look_of(sight.name, sight.options, sight.seen.items())
        infoset = known.infosets.get((known.memories.after(memory, events), look))
        if infoset is None:
            raise no_advice(sight)
        strategy = self.strategies[moment][side]
        mix = {x: _fraction(strategy[n]) for x, n in infoset.sequences.items()}
        chances = tuple(mix.pop(key_of(option), Fraction()) for option in sight.options)
        return chances.index(1) if 1 in chances else chances

    def plans(self, moment: Moment) -> tuple[list[fmpq], list[fmpq]]:
        ours, theirs = self.equilibrium.stages[moment.state].sides
        return ours.plan(self.strategies[moment][0]), theirs.plan(self.strategies[moment][1])

    def reached(self, moment: Moment, side: int) -> Iterator[tuple[Infoset, fmpq]]:
        """Each information set of a side in a stage, and the chance that this play gets there."""
        stage, plans = self.equilibrium.stages[moment.state], self.plans(moment)
        chances, _ = stage.seen_by(side).chances().reply(plans[1 - side])
        for infoset in stage.sides[side].infosets.values():
            yield infoset, chances[min(infoset.sequences.values())] * plans[side][infoset.parent]

    def onward(self, moment: Moment) -> dict[Moment, fmpq]:
        """The moments that any play can come to next, each with its chance under this play."""
        stage, (ours, theirs) = self.equilibrium.stages[moment.state], self.plans(moment)
        chances = defaultdict[Moment, fmpq](fmpq)
        for s, t, target, _, w in () if self.equilibrium.unrolled else stage.leaves:
            chances[Moment(moment.left and moment.left - 1, target)] += ours[s] * theirs[t] * w
        return {later: x / stage.total for later, x in chances.items() if later in self.strategies}

    def visited(self, everywhere: bool) -> Iterator[Moment]:
        """The moments that this play, or else any play, can come to."""
        queue = [self.start] if self.start in self.strategies else []
        seen = set(queue)
        for moment in queue:
            yield moment
            for later, chance in self.onward(moment).items():
                if later not in seen and (everywhere or chance):
                    queue.append(later)
                    seen.add(later)


def _fraction(chance: fmpq) -> Fraction:
    return Fraction(int(chance.p), int(chance.q))


def _check_sides(mdp: Mdp) -> None:
    """Refuse to guess whose a settled decision is: the player remembers only their own."""
    if mdp.goal.names_sides or not mdp.decisions:
        return
    for look, _ in (event for added in mdp.model.tallies for event in events_in(added)):
        if len(look.options) > 1 and look.name not in mdp.decisions:
            raise RuleError(
                f"A policy makes the choice {look.name!r}, and with secrets it matters whose that "
                f"is. If it is the other side's, say against={look.name!r}. If it is the player's, "
                "who then knows what it shows and picks, say against=[]."
            )


class MixedPlay(Mixed):
    """Best play. `rounded` says whether its numbers are shown as floats."""

    def __init__(self, mdp: Mdp, exact: bool) -> None:
        _check_sides(mdp)
        equilibrium = equilibrium_of(mdp, exact)
        super().__init__(mdp, equilibrium, equilibrium.strategies)
        self.rounded = not exact
        self.value = number_of(mdp, equilibrium.value, mdp.won(0), self.rounded)
