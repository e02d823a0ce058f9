"""Findings about the options: those that are always right, never needed, or all the same."""

import functools
import itertools
import math
from collections.abc import Collection, Iterator, Sequence

from rpgrules.common.exact import Number
from rpgrules.common.outcomes import key_of
from rpgrules.design.playtest import wording
from rpgrules.design.playtest.findings.finding import UNBALANCED, Finding, Remark
from rpgrules.design.playtest.findings.goal_blind_spots import is_an_exit
from rpgrules.design.playtest.measuring.figures import Figure, size_of
from rpgrules.design.playtest.measuring.measured import MeasuredGame
from rpgrules.design.playtest.measuring.ways_to_play import BEST, RANDOM, WayToPlay, always, barring
from rpgrules.design.playtest.measuring.worths import Worth
from rpgrules.design.playtest.wording import (
    amount,
    change,
    gets,
    listing,
    options_at,
    quoted,
    sentence,
)
from rpgrules.rule.words import Taken

Said = Iterator[Finding | Remark]


def of_options(measured: MeasuredGame, every: Sequence[Worth]) -> Said:
    """Each decision by itself, and then what was found, tried together."""
    dominant: list[Worth] = []
    useless: list[Worth] = []
    for name, menus in measured.menus.items():
        worths = [each for each in every if each.key.decision == name]
        rivals = [x for x in worths if x.menus and not is_an_exit(measured, x)]
        free = [x for x in rivals if measured.free(x.loss_always)]
        if not any(len({x.key.option for x in rivals} & set(menu)) > 1 for menu in menus):
            continue
        if name in measured.mixes and len(free) < len(rivals):
            yield _mixed(measured, name)
            useless += [x for x in rivals if x.useless and x.key not in measured.used(name)]
        elif free and _made_once(measured, worths):
            yield from _builds(measured, name, rivals)
        elif len(free) == len(rivals):
            yield _empty(measured, name, rivals)
        else:
            leaders = [x for x in rivals if x.dominant]
            dominant += leaders
            spare = [x for x in rivals if x.useless and not _outshone(x, leaders)]
            stand_ins = _filling_a_menu(spare)
            useless += [x for x in spare if x not in stand_ins]
            if stand_ins:
                yield _each_spare(measured, name, stand_ins)
    for theirs in False, True:
        own = [x for x in dominant if (x.key.decision in measured.goal.against) == theirs]
        yield from _dominant_together(measured, own)
        alike = [x for x in useless if (x.key.decision in measured.goal.against) == theirs]
        yield from (_useless(measured, each, alike) for each in alike)


def _outshone(worth: Worth, leaders: Sequence[Worth]) -> bool:
    """Whether it is only ever offered beside a dominant option, which then says it all."""
    return all(any(leader.key.option in menu for leader in leaders) for menu in worth.menus)


def _filling_a_menu(spare: Sequence[Worth]) -> list[Worth]:
    """Options that can each be barred, but not all together, as nothing else would be on offer."""
    options = {each.key.option for each in spare}
    return [each for each in spare if any(options.issuperset(menu) for menu in each.menus)]


def _each_spare(measured: MeasuredGame, name: str, worths: Sequence[Worth]) -> Remark:
    names = listing((quoted(each.key.option) for each in worths), "or")
    return Remark(
        "stand-ins",
        f"{_at(measured, name)}, any one of {names} could be barred, as the others make up for it. "
        "None of them can be taken every time, so there is still something to decide.",
    )


def _made_once(measured: MeasuredGame, worths: Sequence[Worth]) -> bool:
    """Whether a decision comes up once in every game, with the same options, as a build does."""

    def once(play: WayToPlay) -> bool:
        times = [measured.outcomes(play).mean(each.key) for each in worths]
        return math.isclose(sum(each.value for each in times if each), 1)

    return all(each.everywhere for each in worths) and once(BEST) and once(RANDOM)


def _mixed(measured: MeasuredGame, name: str) -> Remark:
    """An option in a mix keeps the other side guessing, however badly it would do every time."""
    shares = [f"{quoted(x.option)} {wording.chance(n)}" for x, n in measured.used(name).items()]
    what = (
        f"{_at(measured, name)}, best play sometimes picks at random. Over all the times that it "
        f"chooses, it takes {listing(shares)}."
    )
    return Remark("a guessing game", what, gist="the sides must keep each other guessing")


def _builds(measured: MeasuredGame, name: str, worths: Sequence[Worth]) -> Said:
    """A choice that is made once goes by the gaps between its options."""
    ranked = sorted(worths, key=lambda each: size_of(each.loss_always))
    leader, trailing = ranked[0].key, [x for x in ranked if measured.costly(x.loss_always)]
    for worth in trailing:
        option, first, play = quoted(worth.key.option), quoted(leader.option), always(worth.key)
        gap = amount(measured.goal, measured.loss(play, always(leader)))
        what = (
            f"{_at(measured, name)}, which is chosen once, {option} trails by {gap}: it gets "
            f"{gets(measured, play)}, where {first} gets {gets(measured, always(leader))}."
        )
        remedy = f"Make {option} worth {gap} more, or {first} that much less."
        kind, about = ("useless option", worth.key) if worths[2:] else ("dominant option", leader)
        claim, size = f"{option} trails {first} by {gap}", size_of(worth.loss_always)
        yield Finding(kind, tuple(about), claim, what, remedy, size=size, lead=UNBALANCED)
    level = [x.key for x in ranked if measured.free(x.loss_always)]
    if level[1:]:
        names = listing(quoted(x.option) for x in level)
        figures = listing(f"{quoted(x.option)} gets {gets(measured, always(x))}" for x in level)
        what = f"{_at(measured, name)}, {names} are balanced: {figures}."
        yield Remark("balanced", what, gist="" if trailing else f"{names} are balanced", sound=True)


def _empty(measured: MeasuredGame, name: str, worths: Sequence[Worth]) -> Finding:
    most = max((each.loss_always for each in worths), key=size_of)
    cost = "nothing" if most and most.is_nothing else f"{amount(measured.goal, most)} at most"
    if any(each.key in measured.used(name) for each in worths):
        names = listing((quoted(each.key.option) for each in worths), "or")
        which = "any one of" if worths[2:] else "either"
        what = f"{_at(measured, name)}, taking {which} {names} every time costs {cost}."
        remedy = f"Make the best option at {quoted(name)} depend on the situation, or cut it."
    else:
        what = sentence(
            f"{wording.best_play(measured)} never comes to {quoted(name)}, so what is picked there "
            f"costs {cost}"
        )
        remedy = f"Make the way to {quoted(name)} worth taking, or cut it."
    claim = f"it hardly matters what is picked at {quoted(name)}"
    return Finding("empty choice", name, claim, what, remedy)


def _dominant_together(measured: MeasuredGame, worths: Sequence[Worth]) -> Said:
    """Options that can each be taken every time may stand in for each other."""
    keys = [each.key for each in worths]

    def clash(some: Sequence[Taken]) -> bool:
        return len(some) > 1 and not measured.free(measured.loss(always(*some)))

    clashing: list[Taken] = []
    if clash(keys):
        in_pairs = {x for pair in itertools.combinations(keys, 2) if clash(pair) for x in pair}
        rest = [x for x in keys if x not in in_pairs]
        clashing = list(keys) if clash(rest) else [x for x in keys if x in in_pairs]
    yield from (_dominant(measured, x) for x in worths if x.key not in set(clashing))
    if clashing and measured.costly(measured.loss(always(*clashing))):
        yield Remark(
            "stand-ins",
            f"Any one of {options_at(clashing)} can be taken every time, if the other choices make "
            f"up for it. Taking them all every time moves {change(measured, always(*clashing))}, "
            "so there is still something to decide.",
        )


def _dominant(measured: MeasuredGame, worth: Worth) -> Finding:
    key, loss = worth.key, worth.loss_always
    when = "every time" if worth.everywhere else "whenever it is on offer"
    where = " wherever there is another option" if worth.sometimes_alone else ""
    what = (
        f"{_at(measured, key.decision)}, taking {quoted(key.option)} {when} costs "
        f"{amount(measured.goal, loss, 'only ')} against {wording.best_play(measured)}, so there "
        f"is nothing to decide. Barring it{where} moves {change(measured, barring(key))}."
    )

    def to_try() -> str:
        others = dict.fromkeys(x for menu in worth.menus for x in menu if x not in {key.option})
        named, reward = _named(measured, key), f"give {listing(map(quoted, others), 'or')} a reward"
        each = _per_use(measured, worth, worth.loss_without, BEST)
        if each:
            return (
                f"Give {named} a price, or {reward}: each use is now worth {each}{_of(measured)}."
            )
        return f"Give {named} a price or a limit, or {reward}."

    claim = "always right" if loss and loss.is_nothing else "as good as always right"
    name, size = _owned(measured, key), size_of(worth.loss_without)
    return Finding("dominant option", tuple(key), claim, what, to_try, name=name, size=size)


def _useless(measured: MeasuredGame, worth: Worth, all_useless: Sequence[Worth]) -> Finding:
    goal, key, loss = measured.goal, worth.key, worth.loss_without
    never = "never" if loss and loss.is_nothing else "hardly ever"
    needed = "needed while there is another option" if worth.sometimes_alone else "needed"
    what = (
        f"{_at(measured, key.decision)}, {quoted(key.option)} is {never} {needed}: barring it "
        f"costs {amount(goal, loss)}. Always taking it moves {change(measured, always(key))}."
    )
    others = [each.key for each in all_useless if each is not worth]
    if others:
        loss = measured.loss(barring(key, *others))
        named = options_at(others) if len(others) < 3 else "all the other useless options"
        as_well = f"{named} as well costs {amount(goal, loss)}"
        if measured.costly(loss):
            what += f" But barring {as_well}, so cut one at a time."
        elif worth is max(all_useless, key=lambda each: size_of(each.loss_always)):
            what += f" Barring {as_well}."
    size, got = size_of(worth.loss_always), measured.figure(always(key))
    if key.decision not in goal.against and goal.tally and goal.sign > 0 and got and got.value == 0:
        what, size = f"{what} That is a flaw only if it was meant to help.", 0
    claim, to_try = f"{never} worth taking", functools.partial(_strengthen, measured, worth)
    name = _owned(measured, key)
    return Finding("useless option", tuple(key), claim, what, to_try, name=name, size=size)


def _strengthen(measured: MeasuredGame, worth: Worth) -> str:
    """How much better an option must be: to be worth taking somewhere, and everywhere."""
    option, closest, of = (
        _named(measured, worth.key),
        _closest_call(measured, worth.key),
        _of(measured),
    )
    each = ""
    if not measured.mixes:  # there, most of the loss is from being read
        each = _per_use(measured, worth, worth.loss_always, always(worth.key))
    if closest:
        least, where = amount(measured.goal, closest[0]), closest[1] and f" at {closest[1]}"
        average = f" (on average it is {each} behind)" if each not in ("", least) else ""
        better = f"better by over {least}{of} a use"
        return f"Make {option} {better}, and it is worth taking{where}{average}."
    if each:
        better = f"better by {each}{of} a use"
        return f"Make {option} {better}, which is what it loses on average, or cut it."
    return f"Make {option} stronger, or cut it."


def _closest_call(measured: MeasuredGame, key: Taken) -> tuple[Number, str] | None:
    """The least that the option is behind where best play meets it, and where; unless it ties."""
    rows = [
        (x.facts, x.advice) for x in measured.advice.rows if x.facts["decision"] == key.decision
    ]
    calls = [
        (abs(advice.values[key_of(advice.best[0])] - advice.values[key.option]), facts)
        for facts, advice in rows
        if key.option in advice.values
    ]
    gap, facts = min(calls, key=lambda call: call[0], default=(0, {}))
    if not float(measured.within) < float(gap) < math.inf:
        return None
    if all(each == gap for each, _ in calls):
        return gap, ""
    telling = {x: v for x, v in facts.items() if any(row.get(x) != v for row, _ in rows)}
    return gap, wording.situation(wording.own_words(measured, telling))


def _per_use(measured: MeasuredGame, worth: Worth, loss: Figure | None, play: WayToPlay) -> str:
    """A loss, spread over the times that the option is taken; or "" if it cannot be."""
    times = measured.outcomes(play).mean(worth.key)
    if worth.sometimes_alone or not (loss and times and 0 < times.value < math.inf):
        return ""
    return "" if math.isinf(loss.value) else amount(measured.goal, loss.value / times.value)


def _of(measured: MeasuredGame) -> str:
    """What points are of, for advice that may be read by itself."""
    return f" in {wording.measure(measured.goal)}" if measured.goal.is_chance else ""


def _at(measured: MeasuredGame, decision: str) -> str:
    whose = "the opponent's " if decision in measured.goal.against else ""
    return f"At {whose}{quoted(decision)}"


def _named(measured: MeasuredGame, key: Taken, among: Collection[str] = ()) -> str:
    """An option, with its decision if another has one alike: any other, or one `among` these."""
    others = (x for x in measured.options() if x.decision in (among or measured.menus))
    shared = any(
        x.decision != key.decision and quoted(x.option) == quoted(key.option) for x in others
    )
    return options_at([key]) if shared else quoted(key.option)


def _owned(measured: MeasuredGame, key: Taken) -> str:
    """The same, and where there are two sides, whose it is."""
    against = measured.goal.against
    if key.decision in against:
        return f"the opponent's {_named(measured, key, against)}"
    named = _named(measured, key, measured.own_decisions)
    return f"the player's {named}" if against else named
