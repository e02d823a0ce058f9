"""Refuses best play that goes by something that its side may not know.

The solvers let each side see everything. Unless a rule says that this is so, it must make no
difference: choices that look the same to their side must have a best option in common, and taking
it in all of them must cost nothing.
"""

import functools
from collections.abc import Iterator, Sequence

from rpgrules.common.outcomes import key_of
from rpgrules.common.text import brief
from rpgrules.model.graph import Choice
from rpgrules.model.policy import ByName
from rpgrules.model.transforms import under
from rpgrules.rule.words import Option, RuleError
from rpgrules.solve.best.advice_without_secrets import trail_to
from rpgrules.solve.best.backup import Picks, taken
from rpgrules.solve.best.best_play import BestPlay, best_value
from rpgrules.solve.best.lookup_policy import Moment, Point
from rpgrules.solve.best.stalls import Stalls, stalls_in

_ROUNDING = 3e-6  # share by which two values in floats, each good to six digits, may differ

Place = tuple[Moment, int]
"""A moment, and the place of one of its choices."""


def check_knowledge(play: BestPlay, everywhere: bool = False) -> None:
    """Have best play act alike in choices that look alike, or raise a RuleError that shows a case.

    It looks where best play can come, or else wherever any play can.
    """
    mdp, stalls = play.mdp, (stalls_in(play, False), stalls_in(play, True))
    everywhere = everywhere or mdp.opposed  # a secret also counts where it keeps play away
    searches = [(_alike_in_a_step(play, everywhere), _hidden_roll)]
    if mdp.opposed:
        searches.append((_alike_across_states(play), _hidden_state))
    doubt = None  # the first tie that was settled, in case that proves to stall
    for groups, refusal in searches:
        for group in groups:
            bests = {at: _best_options(play, at) for at in group}
            common = [x for x in bests[group[0]] if all(x in each for each in bests.values())]
            one = min(group, key=lambda at: len(bests[at]))
            pick = bests[one][0]
            if not common:
                raise refusal(play, one, next(at for at in group if pick not in bests[at]))
            if doubt is None and mdp.steps is None:
                doubt = refusal(play, one, next(at for at in group if bests[at][0] != pick))
            option = min(common, key=lambda x: _could_stall(play, stalls, group[0], x))
            for at in group:
                play.amend(*at, _keys(play, at).index(option))
    if doubt and not _still_as_good(play):
        raise doubt


def _still_as_good(play: BestPlay) -> bool:
    """Up to the end, an option can tie only by putting the choice off, and so stall for ever."""
    mdp = play.mdp
    for side in (False, True) if mdp.opposed else (False,):
        own = [name for name in mdp.decisions if (name in mdp.goal.against) == side]
        rest = mdp.over(under(mdp.model, ByName(dict.fromkeys(own, play))))
        value = best_value(rest, not play.rounded)
        slack = _ROUNDING * abs(play.value) if play.rounded else 0
        if value is None or abs(value - play.value) > slack:
            return False
    return True


def _knowledge(
    choices: Sequence[Choice], against: Sequence[str], looks: Sequence[object] = ()
) -> list[object]:
    """For each choice of a step, what its side has been shown and has chosen since that began.

    Two choices that their side cannot tell apart have the same. To compare those of different
    steps, give `looks` that stand for what each shows.
    """
    known: dict[int, tuple[object, object]] = {0: ((), ())}  # by branch, then by side
    found: list[object] = []
    for place, (parent, branches, menu, look, forced) in reversed(list(enumerate(choices))):
        side, sides = menu.name in against, known[parent]
        shown = tuple(each for name, each in forced if (name in against) == side)
        found.append((sides[side], looks[place] if looks else (shown, look)))
        for branch, option in zip(branches, menu.options, strict=True):
            mine = found[-1], key_of(option)
            known[branch] = (sides[0], mine) if side else (mine, sides[1])
    return found[::-1]


def _option(choices: Sequence[Choice], picks: Picks, place: int) -> Option:
    return key_of(choices[place].menu.options[picks[place] - choices[place].branches.start])


def _alike_in_a_step(play: BestPlay, everywhere: bool) -> Iterator[list[Place]]:
    """Choices that look the same and get different picks. That may only be a tie."""
    graph = play.model.graph

    @functools.cache
    def twins(shape: int) -> list[list[int]]:
        choices, groups = graph.shapes[shape].choices, dict[object, list[int]]()
        if len({choice.look for choice in choices}) < len(choices):
            for place, known in enumerate(_knowledge(choices, play.goal.against)):
                groups.setdefault(known, []).insert(0, place)
        return [group for group in groups.values() if len(group) > 1]

    @functools.cache
    def differing(shape: int, picks: Picks) -> list[list[int]]:
        choices, barred = graph.shapes[shape].choices, graph.shapes[shape].barred
        entered = taken(play.mdp.layout(shape).choices, picks)
        met = {b for b in range(choices[0].branches.stop) if b not in barred}
        met = met if everywhere else entered
        groups = ([n for n in group if choices[n].parent in met] for group in twins(shape))
        return [x for x in groups if len({_option(choices, picks, n) for n in x}) > 1]

    def suspect(state: int, picks: Picks) -> list[list[int]]:
        shape = graph.shape_of[state]
        return differing(shape, picks) if picks and twins(shape) else []

    if not any(map(twins, set(graph.shape_of[: play.mdp.count]))):
        return
    if play.mdp.steps is None:  # looking at each state is quicker than following play
        states = (n for n in range(play.mdp.count) if twins(graph.shape_of[n]))
        if not any(suspect(state, play.picks(Moment(None, state))) for state in states):
            return
    for moment, _ in play.visited(everywhere):
        groups = suspect(moment.state, play.picks(moment))
        while groups:
            yield [(moment, place) for place in max(groups)]  # the earliest in the step
            groups = suspect(moment.state, play.picks(moment))  # the picks have been amended


def _alike_across_states(play: BestPlay) -> Iterator[list[Place]]:
    """The same in different states, for decisions that show a part of the state."""
    telling = _showing_the_state(play)
    groups: dict[object, dict[Place, Option]] = {}
    for moment, picks in play.visited(everywhere=True) if telling else ():
        choices = play.model.graph.choices_of(moment.state)
        time = play.steps_left(moment), play.model.turn(moment.state), play.mdp.so_far(moment.state)
        looks = [
            (choice.menu.name, frozenset(map(key_of, choice.menu.options)), repr(seen))
            for choice, seen in zip(choices, play.model.seen(moment.state), strict=True)
        ]
        for place, known in enumerate(_knowledge(choices, play.goal.against, looks)):
            if choices[place].menu.name in telling:
                groups.setdefault((time, known), {})[moment, place] = _option(choices, picks, place)
    yield from (list(group) for group in groups.values() if len(set(group.values())) > 1)


def _showing_the_state(play: BestPlay) -> set[str]:
    """The decisions with a keyword that changes from state to state, but never within a step."""
    menus = play.model.menus(play.mdp.count)
    values = {(menu.name, word): set[str]() for menu in menus for word in menu.keywords}
    for state in range(play.mdp.count):
        if not values:
            break
        here: dict[tuple[str, str], str] = {}
        for _, choice, seen in play.points(state):
            for word, value in seen.items():
                key = choice.menu.name, word
                if here.setdefault(key, repr(value)) != repr(value):
                    values.pop(key, None)
                elif key in values:
                    values[key].add(here[key])
    return {name for (name, _), shown in values.items() if len(shown) > 1}


def _point(play: BestPlay, at: Place) -> Point:
    return play.points(at[0].state)[-1 - at[1]]


def _keys(play: BestPlay, at: Place) -> list[Option]:
    return list(map(key_of, play.model.graph.choices_of(at[0].state)[at[1]].menu.options))


def _best_options(play: BestPlay, at: Place) -> list[Option]:
    """The one that is picked comes first."""
    keys, choice = _keys(play, at), play.model.graph.choices_of(at[0].state)[at[1]]
    return [keys[place] for place in play.best(at[0], Point(at[1], choice, {}))]


def _could_stall(play: BestPlay, stalls: Sequence[Stalls], at: Place, option: Option) -> bool:
    choice = play.model.graph.choices_of(at[0].state)[at[1]]
    stalling = stalls[choice.menu.name in play.goal.against].at(at[0])
    return choice.branches[_keys(play, at).index(option)] in stalling


def _shows(point: Point) -> str:
    return f"only {brief(dict(point.seen))}" if point.seen else "nothing"


def _hidden_roll(play: BestPlay, one: Place, other: Place) -> RuleError:
    moment, point = one[0], _point(play, one)
    first, second = (
        f"{brief(x.option(play.picks(moment)))} after {trail_to(play, moment, x)}"
        for x in (point, _point(play, other))
    )
    return RuleError(
        f"Best play depends on something that the choice {point.choice.menu.name!r} does not show. "
        f"In state {brief(play.model.states[moment.state])}, it takes {first}, but {second}, and "
        f"the choice shows {_shows(point)}. If that is known by then, show it as a keyword of "
        'table.choose, or make the Game with sees="all". If it is a roll that comes later, roll it '
        'after the choice. If it is a secret, or both sides choose at once, use sees="state".'
    )


def _hidden_state(play: BestPlay, one: Place, other: Place) -> RuleError:
    point = _point(play, one)
    first, second = (
        f"{brief(_point(play, at).option(play.picks(at[0])))} in state "
        f"{brief(play.model.states[at[0].state])}"
        for at in (one, other)
    )
    return RuleError(
        f"Best play depends on more of the state than the choice {point.choice.menu.name!r} shows. "
        f"It takes {first}, but {second}, and the choice shows {_shows(point)}. If both sides know "
        'the whole state, make the Game with sees="all". If the rest is a secret, such as a hidden '
        'card, use sees="shown".'
    )
