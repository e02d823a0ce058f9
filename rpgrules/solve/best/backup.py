"""One move of an MDP: the worth of each branch, given the worth of each next state."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from rpgrules.common.exact import Weight
from rpgrules.common.lazy_list import Numbered
from rpgrules.model.graph import Choice, Shape

Picks = tuple[int, ...]
"""The branch taken at each choice of a step, in the order of `Step.choices`."""
Values = Mapping[int, Weight] | Numbered[Weight]
"""The rewards still to come from each state."""


class Branching(NamedTuple):
    """A choice as one goal sees it."""

    parent: int
    branches: Sequence[int]
    opposed: bool
    """Whether the opponent makes it, who wants the fewest rewards."""


class Moves(NamedTuple):
    """A step as one goal sees it."""

    total: Weight
    leaves: list[tuple[int, int, Weight, Weight]]
    """Each one's branch, next state, reward and weight."""
    choices: Sequence[Branching]
    """Innermost first."""
    gains: list[Weight]
    """The weighted sum of the rewards in each branch."""

    @property
    def targets(self) -> list[int]:
        return [target for _, target, _, _ in self.leaves]

    @property
    def firsts(self) -> Picks:
        """The first option of every choice."""
        return tuple([choice.branches[0] for choice in self.choices])

    def with_leaves(self, leaves: list[tuple[int, int, Weight, Weight]]) -> "Moves":
        return moves_of(self.total, leaves, self.choices, len(self.gains))

    def in_floats(self) -> "Moves":
        total = self.total
        leaves = [(branch, target, reward, w / total) for branch, target, reward, w in self.leaves]
        return Moves(1, leaves, self.choices, [gain / total for gain in self.gains])

    def turned(self) -> "Moves":
        """The step as the other side sees it."""
        leaves = [(branch, target, -reward, w) for branch, target, reward, w in self.leaves]
        choices = [choice._replace(opposed=not choice.opposed) for choice in self.choices]
        return Moves(self.total, leaves, choices, [-gain for gain in self.gains])

    def restricted(self, allowed: Iterable[Sequence[int]]) -> "Moves":
        """The step with only these branches on offer at each choice."""
        choices = [
            Branching(choice.parent, branches, choice.opposed and len(branches) > 1)
            for choice, branches in zip(self.choices, allowed, strict=True)
        ]
        entered = {0}
        for parent, branches, _ in reversed(choices):
            if parent in entered:
                entered.update(branches)
        leaves = [leaf for leaf in self.leaves if leaf[0] in entered]
        return Moves(self.total, leaves, choices, self.gains)


Part = dict[int, Moves]
"""The moves of some states, such as those of one component."""
Strategy = dict[int, Picks]
"""The picks of some states."""


def branch_count(shape: Shape) -> int:
    """With the one that the step starts in."""
    return shape.choices[0].branches.stop if shape.choices else 1


def moves_of(
    total: Weight,
    leaves: list[tuple[int, int, Weight, Weight]],
    choices: Sequence[Branching],
    size: int,
) -> Moves:
    """The moves with these leaves, in `size` branches."""
    gains = [0] * size
    for branch, _, reward, w in leaves:
        if reward:
            gains[branch] += w * reward
    return Moves(total, leaves, choices, gains)


def back_up(
    moves: Moves, values: Values, unit: Weight = 1, kept: Picks | None = None
) -> tuple[list[Weight], Picks]:
    """The Bellman backup: each branch's worth, and each choice's best pick, or first if they tie.

        worth(branch) = sum(weight * (reward + value(next state))) + the worth of each pick in it

    `values` count in `unit`s of a reward. Worths are weighted: the state's is `worths[0] / total`.
    With picks that are `kept`, the worths are those of playing them instead.
    """
    _, leaves, choices, gains = moves
    worths = [gain and gain * unit for gain in gains] if any(gains) else gains.copy()
    for branch, target, _, w in leaves:
        worths[branch] += values[target] * w
    picks: list[int] = []
    for parent, branches, opposed in choices:
        if len(branches) == 2 and not opposed:  # the usual case, quickly
            pick, other = branches
            pick = other if worths[other] > worths[pick] else pick
        else:
            pick = (min if opposed else max)(branches, key=worths.__getitem__)
        worths[parent] += worths[pick if kept is None else kept[len(picks)]]
        picks.append(pick)
    return worths, tuple(picks)


def improved(moves: Moves, values: Values, picks: Picks, opposed: bool, slack: float) -> Picks:
    """One side's picks, each changed if another gains over a share `slack` as play stands."""
    worths, bests = back_up(moves, values, kept=picks)
    better = []
    for choice, pick, best in zip(moves.choices, picks, bests, strict=True):
        bar = slack * abs(worths[pick]) if slack else 0
        gains = choice.opposed == opposed and abs(worths[best] - worths[pick]) > bar
        better.append(best if gains else pick)
    return tuple(better)


def taken(choices: Sequence[Branching | Choice], picks: Picks) -> set[int]:
    """The branches that play can enter under `picks`."""
    branches = {0}
    for choice, pick in zip(reversed(choices), reversed(picks), strict=True):
        if choice.parent in branches:
            branches.add(pick)
    return branches


def reached(moves: Moves) -> list[Weight]:
    """The weight with which play gets to each branch, if it picks the options that lead there."""
    weights = [0] * len(moves.gains)
    for branch, _, _, w in moves.leaves:
        weights[branch] += w
    for parent, branches, _ in moves.choices:
        weights[parent] += weights[branches[0]]
    return weights
