"""A policy that looks its picks up, by the moment of one MDP. It plays other versions too."""

import functools
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from rpgrules.common.outcomes import same
from rpgrules.common.text import brief, steps_in_words
from rpgrules.model.graph import Choice
from rpgrules.model.model import Model
from rpgrules.model.policy import Pick, Policy, Sight
from rpgrules.model.transforms import number_in
from rpgrules.rule.counters import LEFT, Tracked, bare, count_of, counts
from rpgrules.rule.words import Option, RuleError, State, fault
from rpgrules.solve.best.backup import Picks, taken
from rpgrules.solve.best.mdp import Mdp

_AT_HAND = 4_096  # steps whose moves are remembered
_ANOTHER = "Make the plan from a game that reaches it, or give a policy"


class Moment(NamedTuple):
    """The start of a move."""

    left: int | None
    """The moves left, or None in play up to the end."""
    state: int


class Point(NamedTuple):
    """A choice within a move."""

    place: int
    """In `Step.choices`."""
    choice: Choice
    seen: Mapping[str, Any]

    def option(self, picks: Picks) -> Option:
        return self.choice.menu.options[picks[self.place] - self.choice.branches.start]


class Timed(Policy):
    """A policy that was made for one MDP, and finds its way by that one's moments."""

    def __init__(self, mdp: Mdp) -> None:
        self.mdp, self.model, self.goal = mdp, mdp.model, mdp.goal
        self.start, self._counts = Moment(mdp.depth, 0), counts(mdp.model.states[0])
        self.counters, self.guards = (mdp.total,) if mdp.total else (), (mdp.model.guard,)

    @abstractmethod
    def covers(self, moment: Moment) -> bool:
        """Whether any play is there at that time."""

    def steps_left(self, moment: Moment) -> int | None:
        """As the player sees them, with this one."""
        if moment.left is None:
            left: int | None = count_of(self.model.states[moment.state], LEFT)
            return left
        return -(-moment.left // self.model.turns)

    def moment(self, number: int | None, steps_left: int | None) -> Moment | None:
        """The moment of a numbered state, if there are picks for it."""
        if number is None or number >= self.mdp.count:
            return None
        moment = Moment(None, number)
        if self.mdp.steps is not None:
            if not 0 < (steps_left or 0) <= self.mdp.steps:
                return None
            moment = Moment((steps_left or 0) * self.model.turns - self.model.turn(number), number)
        late = (moment.left or 0) > (self.mdp.depth or 0)
        return None if late or not self.covers(moment) else moment

    def _own(self, state: State) -> State:
        """A state of a game that follows this policy, with the counts that its own model has."""
        own, given = bare(state), counts(state)
        for place, (name, usual) in enumerate(self._counts):
            in_place = place < len(given) and given[place][0] == name
            own = Tracked(own, name, given[place][1] if in_place else count_of(state, name, usual))
        return own


class Tabled(Timed):
    """`table(left, state)` gives a moment's picks, or None where no play is at that time."""

    def __init__(self, mdp: Mdp, table: Callable[[int | None, int], Picks | None]) -> None:
        super().__init__(mdp)
        self._table = table

    def covers(self, moment: Moment) -> bool:
        return self._table(*moment) is not None

    def picks(self, moment: Moment) -> Picks:
        return self._table(*moment) or ()

    def visited(self, everywhere: bool) -> Iterator[tuple[Moment, Picks]]:
        """The moments that this play, or else any play, can come to."""
        queue, seen = [self.start], {self.start}
        moves = functools.lru_cache(_AT_HAND)(self.mdp.moves.__getitem__)
        for moment in queue:
            if moment.left != 0:
                yield moment, self.picks(moment)
                step, picks = moves(moment.state), self.picks(moment)  # they may have been amended
                branches, left = taken(step.choices, picks), moment.left and moment.left - 1
                for branch, target, _, _ in step.leaves:
                    if (everywhere or branch in branches) and (left, target) not in seen:
                        queue.append(Moment(left, target))
                        seen.add(queue[-1])

    def points(self, state: int) -> list[Point]:
        """The choices in a state's move, in the order that it meets them."""
        pairs = zip(self.model.graph.choices_of(state), self.model.seen(state), strict=True)
        return [Point(place, *pair) for place, pair in enumerate(pairs)][::-1]

    def in_step(self, model: Model, number: int, steps_left: int | None) -> tuple[Pick, ...]:
        choices, own = model.graph.choices_of(number), number_in(model, number, self.model)
        if own is None or choices != self.model.graph.choices_of(own):
            return super().in_step(model, number, steps_left)
        moment = self.moment(own, steps_left)
        if moment is None:
            raise lacking(model.states[number], steps_left)
        picks = zip(self.picks(moment), choices, strict=True)
        return tuple([branch - choice.branches.start for branch, choice in picks])

    def pick(self, sight: Sight) -> Pick:
        left = count_of(sight.state, LEFT)
        moment = self.moment(self.model.number_of(self._own(sight.state)), left)
        if moment is None:
            raise lacking(sight.state, left)
        place, _ = self.model.trails(moment.state).get(sight.history(), (None, ""))
        if place is not None:  # the same choice after the same rolls: the usual case, quickly
            choice = self.model.graph.choices_of(moment.state)[place]
            look = choice.menu.name, choice.menu.options, self.model.seen(moment.state)[place]
            if look == (sight.name, sight.options, sight.seen):
                return self.picks(moment)[place] - choice.branches.start
        picks = {self._offered(moment, point, sight) for point in self._like(moment, sight, place)}
        if len(picks) != 1 or None in picks:
            raise no_advice(sight)
        return picks.pop()

    def _like(self, moment: Moment, sight: Sight, place: int | None) -> list[Point]:
        """The choices that stand for one in another version of the rule.

        They show the same. Failing that, or to tell several apart, they follow the same rolls: that
        choice is at `place`.
        """
        named = [x for x in self.points(moment.state) if x.choice.menu.name == sight.name]
        shown = [point for point in named if point.seen == sight.seen]
        return [point for point in shown or named if point.place == place] or shown

    def _offered(self, moment: Moment, point: Point, sight: Sight) -> int | None:
        """The place, among the options in sight, of the one that is liked best."""
        for option in self._preferred(moment, point):
            for place, each in enumerate(sight.options):
                if same(each, option):
                    return place
        return None

    def _preferred(self, moment: Moment, point: Point) -> Iterator[Option]:
        """A choice's pick, and then any options to fall back on."""
        yield point.option(self.picks(moment))


def lacking(state: State, steps_left: int | None) -> RuleError:
    when = "" if steps_left is None else f" with {steps_in_words(steps_left)} left"
    return fault(state, f"the plan has no advice, as it lacks this state{when}", _ANOTHER)


def no_advice(sight: Sight) -> RuleError:
    shown = f", seeing {brief(dict(sight.seen))}" if sight.seen else ""
    return fault(sight.state, f"the plan has no advice on {sight.name!r}{shown}", _ANOTHER)


def entered(points: Sequence[Point], picks: Picks) -> list[Point]:
    """Of all the choices of a move, those that play comes to under these picks."""
    branches = taken([point.choice for point in reversed(points)], picks)
    return [point for point in points if point.choice.parent in branches]
