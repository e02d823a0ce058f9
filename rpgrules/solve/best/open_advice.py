"""Best play put into words and rows: what to do at each decision, and how much that matters."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import sympy

from rpgrules.advice import Advice, AdviceRow
from rpgrules.common.exact import canonical
from rpgrules.common.outcomes import key_of, same
from rpgrules.common.progress import progress
from rpgrules.rule.counters import LEFT, TURN, fields
from rpgrules.rule.words import Option
from rpgrules.solve.best.best_play import BestPlay
from rpgrules.solve.best.lookup_policy import Moment, Point, Timed, entered


def trail_to(play: BestPlay, moment: Moment, point: Point) -> str:
    """The rolls and choices of a move that lead to one of its choices, in words."""
    return dict(play.model.trails(moment.state).values())[point.place]


@dataclasses.dataclass(frozen=True)
class Case:
    """Choices in one step that look the same to the player, and get the same pick."""

    play: BestPlay
    moment: Moment
    points: list[Point]
    told_apart: bool
    """Whether there is another case that looks the same."""

    @property
    def pick(self) -> Option:
        return self.points[0].option(self.play.picks(self.moment))

    @property
    def earlier(self) -> str:
        return trail_to(self.play, self.moment, self.points[0]) if self.told_apart else ""

    def advice(self) -> Advice:
        """Where there are several choices, a value is the mean over those that offer the option."""
        play, first = self.play, self.points[0]
        ways: dict[Option, list[int]] = {}
        bests = []
        for point in self.points:
            options = [key_of(option) for option in point.choice.menu.options]
            for option, branch in zip(options, point.choice.branches, strict=True):
                ways.setdefault(option, []).append(branch)
            bests.append([options[place] for place in play.best(self.moment, point)])
        best = [x for x in dict.fromkeys(bests[0]) if all(x in set(each) for each in bests)]
        values = dict(zip(ways, play.values(self.moment, list(ways.values())), strict=True))
        lead = values[best[0]]
        leads = [
            abs(lead - value) for x, value in values.items() if x not in set(best) and value != lead
        ]
        margin = min(leads) if leads and len(best) == 1 else 0.0 if play.rounded else sympy.S.Zero
        return Advice(first.choice.menu.name, first.seen, tuple(best), values, margin, self.earlier)


def _looks(points: Sequence[Point]) -> dict[int, str]:
    """Each choice's options, and the step's choices before it."""
    before, looks = {0: ""}, {}
    for place, (parent, branches, menu, *_), _ in points:
        looks[place] = f"{before[parent]}{menu.name}{menu.options}"
        before |= {branch: f"{looks[place]}{n}" for n, branch in enumerate(branches)}
    return looks


def _merged(play: BestPlay, moment: Moment, groups: list[list[Point]]) -> list[list[Point]]:
    """Groups of choices, as one where they have the same options with the same values."""
    merged: dict[object, list[Point]] = {}
    for group in groups:
        ways = list(zip(*(point.choice.branches for point in group), strict=True))
        key = repr(group[0].choice.menu.options), *play.values(moment, ways)
        merged.setdefault(key, []).extend(group)
    return list(merged.values())


def cases(play: BestPlay, moment: Moment, everywhere: bool, finely: bool) -> Iterator[Case]:
    """The decisions of one step. `finely` parts those whose options, or their values, differ."""
    picks, points = play.picks(moment), play.points(moment.state)
    looks = _looks(points) if finely else {}
    alike: dict[str, dict[str, list[Point]]] = {}
    for point in points if everywhere else entered(points, picks):
        parted = alike.setdefault(repr((point.choice.menu.name, point.seen)), {})
        parted.setdefault(looks.get(point.place, ""), []).append(point)
    for parted in alike.values():
        groups = list(parted.values())
        groups = _merged(play, moment, groups) if len(groups) > 1 else groups
        for group in groups:
            if all(same(point.option(picks), group[0].option(picks)) for point in group):
                yield Case(play, moment, group, len(groups) > 1)
            else:
                yield from (Case(play, moment, [point], True) for point in group)


def rows(play: BestPlay, everywhere: bool, finely: bool) -> Iterator[AdviceRow]:
    """The facts and the advice of each decision that the play meets, or of all of them."""
    for moment, _ in progress(play.visited(everywhere), "Listing advice"):
        for case in cases(play, moment, everywhere, finely):
            yield _facts(case), case.advice()


def facts_at(play: Timed, moment: Moment) -> dict[str, object]:
    """The time and the state."""
    left, model = play.steps_left(moment), play.model
    row: dict[str, object] = {} if left is None else {LEFT: left}
    if model.turns > 1:
        row[TURN] = model.turn(moment.state) + 1
    row |= fields(model.states[moment.state])
    if play.goal.at_least is not None:
        row[f"{play.goal.tally} so far"] = canonical(play.mdp.so_far(moment.state))
    return row


def with_choice(facts: dict[str, object], name: str, seen: Mapping[str, Any]) -> dict[str, object]:
    """Those facts, a decision's name and what it shows."""
    row = facts | {"decision": name}
    return row | {f"{word} (seen)" if word in row else word: x for word, x in seen.items()}


def _facts(case: Case) -> dict[str, object]:
    _, choice, seen = case.points[0]
    row = with_choice(facts_at(case.play, case.moment), choice.menu.name, seen)
    return row | ({"earlier": case.earlier} if case.told_apart else {})
