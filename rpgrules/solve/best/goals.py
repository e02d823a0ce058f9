"""What a player plays for."""

import dataclasses
from collections.abc import Iterable, Mapping
from fractions import Fraction

from rpgrules.common import checks
from rpgrules.common.exact import Number, fraction
from rpgrules.common.text import brief
from rpgrules.model import name_checks
from rpgrules.model.model import Model
from rpgrules.rule.words import End

Aim = str | End | Mapping[str | End, Number]
"""A tally, an ending, or weights on several."""
NO_ENDING = object()
"""Stands for no `ending` given, since None may be one."""
_WEIGHTS = 'a dict of tallies and endings to their weights, such as {"loot": 1, End("dead"): -20}'


@dataclasses.dataclass(frozen=True)
class Goal:
    """The mean of weighted tallies and endings, or the chance that a tally is `at_least` so."""

    weights: tuple[tuple[str | End, Fraction], ...] = ()
    at_least: Fraction | None = None
    sign: int = 1
    """-1 to play for the least."""
    against: tuple[str, ...] = ()
    """The decisions that an opponent makes."""
    names_sides: bool = dataclasses.field(default=True, compare=False)
    """False if `against` was left out, and not given as empty."""

    @classmethod
    def of(cls, subject: str | End, against: tuple[str, ...] = ()) -> "Goal":
        """The most of one tally, or the best chance of one ending."""
        return cls(((subject, Fraction(1)),), against=against)

    @property
    def _only(self) -> str | End | None:
        return self.weights[0][0] if [weight for _, weight in self.weights] == [1] else None

    @property
    def tally(self) -> str | None:
        """The tally, if the goal is just one."""
        return None if isinstance(self._only, End) else self._only

    @property
    def ending(self) -> End | None:
        """The ending, if the goal is just one."""
        return self._only if isinstance(self._only, End) else None

    @property
    def is_chance(self) -> bool:
        return self.ending is not None or self.at_least is not None

    @property
    def label(self) -> str:
        if self.ending is not None:
            return f"chance of {self.ending.result!r}"
        if self.at_least is not None:
            return f"chance of {self.at_least} or more {self.tally!r}"
        if self.tally is not None:
            return repr(self.tally)
        parts = (
            f"{weight} for ending in {x.result!r}" if isinstance(x, End) else f"{weight} per {x!r}"
            for x, weight in self.weights
        )
        return f"score ({', '.join(parts)})"

    def after(self, total: Fraction) -> "Goal":
        """What is left of the goal once this much has been tallied."""
        if self.at_least is None:
            return self
        return dataclasses.replace(self, at_least=self.at_least - total)

    def check_names(self, model: Model | name_checks.Met) -> None:
        """Refuse a tally, an ending or a decision that the game does not have."""
        for subject, _ in self.weights:
            if isinstance(subject, End):
                name_checks.check_ending(model, subject)
            else:
                name_checks.check_tally(model, subject)
        for decision in self.against:  # or one player would make it, unnoticed
            name_checks.check_decision(model, decision)


def read_goal(
    name: Aim | None,
    minimize: bool,
    ending: object,
    at_least: Number,
    against: str | Iterable[str] | None,
) -> Goal:
    """The goal that `best` is given."""
    if (name is None) == (ending is NO_ENDING):
        raise TypeError('best takes a tally\'s name or an ending: best("hits"), best(ending="won")')
    if at_least is not None and (name is None or isinstance(name, Mapping | End)):
        raise TypeError('at_least goes with a tally\'s name: best("hits", at_least=3)')
    if name is None:
        if isinstance(ending, list | set):
            raise TypeError(
                "ending is one result. For any of several, give best a weight of 1 for each: "
                'best({End("won"): 1, End("fled"): 1})'
            )
        name = ending if isinstance(ending, End) else End(ending)
    if isinstance(name, list | set) or (isinstance(name, Mapping) and not name):
        raise TypeError(f"For several goals, give {_WEIGHTS}, not {brief(name)}")
    weights = name if isinstance(name, Mapping) else {name: 1}
    return Goal(
        tuple((x, fraction(checks.number(f"the weight of {x!r}", n))) for x, n in weights.items()),
        None if at_least is None else fraction(checks.number("at_least", at_least)),
        -1 if checks.flag("minimize", minimize) else 1,
        _decisions(against),
        against is not None,
    )


def _decisions(against: str | Iterable[str] | None) -> tuple[str, ...]:
    if against is None:
        return ()
    several = isinstance(against, Iterable) and not isinstance(against, str)
    theirs = tuple(against) if several else (against,)
    for each in theirs:
        if not isinstance(each, str):
            raise TypeError(f"against takes a decision's name, or a list of them, not {against!r}")
    return tuple(map(str, theirs))
