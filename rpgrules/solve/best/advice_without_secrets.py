"""The advice of best play with no secrets: what to do at each decision, and how much it matters."""

import functools
from collections.abc import Iterator, Sequence

from rpgrules.advice import Advice, AdviceRow
from rpgrules.advice.decisions import margin_of
from rpgrules.common.outcomes import key_of, same
from rpgrules.common.progress import progress
from rpgrules.rule.words import Option
from rpgrules.solve.best.best_play import BestPlay
from rpgrules.solve.best.lookup_policy import Moment, Point, entered
from rpgrules.solve.best.situation_facts import facts_at, with_choice
from rpgrules.solve.best.stalls import stalls_in


def trail_to(play: BestPlay, moment: Moment, point: Point) -> str:
    """The rolls and choices of a move that lead to one of its choices, in words."""
    return dict(play.model.trails(moment.state).values())[point.place]


class OpenAdvice:
    """A piece of advice stands for the choices of a move that look the same and get the same pick.

    Listed `finely`, they also have the same options, with the same values.
    """

    def __init__(self, play: BestPlay) -> None:
        self._play, self._stalls = play, (stalls_in(play, False), stalls_in(play, True))

    def rows(self, everywhere: bool, finely: bool) -> Iterator[AdviceRow]:
        """The facts and the advice of each decision that the play meets, or of all of them."""
        for moment, _ in progress(self._play.visited(everywhere), "Listing advice"):
            yield from self._rows_at(moment, everywhere, finely)

    def at(self, moment: Moment) -> Iterator[Advice]:
        """The advice on all the decisions of one move."""
        return (row.advice for row in self._rows_at(moment, everywhere=True, finely=True))

    def _rows_at(self, moment: Moment, everywhere: bool, finely: bool) -> Iterator[AdviceRow]:
        picks, points = self._play.picks(moment), self._play.points(moment.state)
        offers = _offers(points) if finely else {}
        alike: dict[str, dict[str, list[Point]]] = {}
        for point in points if everywhere else entered(points, picks):
            parted = alike.setdefault(repr((point.choice.menu.name, point.seen)), {})
            parted.setdefault(offers.get(point.place, ""), []).append(point)
        for parted in alike.values():
            groups = list(parted.values())
            groups = self._merged(moment, groups) if len(groups) > 1 else groups
            for group in groups:
                if all(same(point.option(picks), group[0].option(picks)) for point in group):
                    yield self._row(moment, group, has_twin=len(groups) > 1)
                else:
                    yield from (self._row(moment, [point], has_twin=True) for point in group)

    def _merged(self, moment: Moment, groups: list[list[Point]]) -> list[list[Point]]:
        """Groups of choices, as one where they have the same options with the same values."""
        merged: dict[object, list[Point]] = {}
        for group in groups:
            ways = list(zip(*(point.choice.branches for point in group), strict=True))
            key = repr(group[0].choice.menu.options), *self._play.values(moment, ways)
            merged.setdefault(key, []).extend(group)
        return list(merged.values())

    def _row(self, moment: Moment, points: list[Point], has_twin: bool) -> AdviceRow:
        play, first = self._play, points[0]
        facts = with_choice(facts_at(play, moment), first.choice.menu.name, first.seen)
        earlier = trail_to(play, moment, first) if has_twin else ""
        return AdviceRow(facts, functools.partial(self._advice, moment, points, earlier), earlier)

    def _advice(self, moment: Moment, points: list[Point], earlier: str) -> Advice:
        """Where there are several choices, a value is the mean over those that offer the option."""
        play, name = self._play, points[0].choice.menu.name
        ways: dict[Option, list[int]] = {}
        bests = []
        for point in points:
            options = [key_of(option) for option in point.choice.menu.options]
            for option, branch in zip(options, point.choice.branches, strict=True):
                ways.setdefault(option, []).append(branch)
            bests.append(dict.fromkeys(options[place] for place in play.best(moment, point)))
        tied = [x for x in bests[0] if all(x in each for each in bests)]
        stalls = self._stalls[name in play.goal.against]
        stalling = [x for x in tied[1:] if stalls.at(moment).intersection(ways[x])]
        values = dict(zip(ways, play.values(moment, list(ways.values())), strict=True))
        return Advice(
            name,
            points[0].seen,
            tuple(x for x in tied if x not in set(stalling)),
            values,
            margin_of(tied, values),
            earlier,
            stalling=tuple(stalling),
        )


def _offers(points: Sequence[Point]) -> dict[int, str]:
    """Each choice's options, and the step's choices before it."""
    before, offers = {0: ""}, {}
    for place, (parent, branches, menu, *_), _ in points:
        offers[place] = f"{before[parent]}{menu.name}{menu.options}"
        before |= {branch: f"{offers[place]}{n}" for n, branch in enumerate(branches)}
    return offers
