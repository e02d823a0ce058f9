"""Lines of advice, and the facts that they can ask about.

A decision goes to the first of its lines whose tests hold and whose option is on offer.
"""

import enum
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from rpgrules.common.exact import is_number
from rpgrules.common.text import brief
from rpgrules.rule.counters import LEFT, fields

Fact = int | float | Fraction | str
"""A number, or anything else as the word that it prints as."""
AT_LEAST, AT_MOST, IS, IS_NOT = "{} or more", "{} or less", "{}", "not {}"
_MOST_PARTS = 12  # of a tuple that a player could be asked to look into


class Condition(NamedTuple):
    """One comparison. It fails where there is no such fact."""

    name: str
    relation: str
    value: Fact

    def holds(self, fact: Fact) -> bool:
        if self.relation in (IS, IS_NOT):
            return (fact == self.value) == (self.relation == IS)
        if isinstance(fact, str) or isinstance(self.value, str):
            return False
        return fact >= self.value if self.relation == AT_LEAST else fact <= self.value

    def __str__(self) -> str:
        if self.name != LEFT:
            return f"{self.name} is {self.relation.format(self.value)}"
        if self.value == 1 and self.relation != AT_LEAST:
            return "this is the last step"
        return f"{self.relation.format(self.value).replace('less', 'fewer')} steps are left"


class Line(NamedTuple):
    """With no tests, it is part of its decision's "otherwise"."""

    decision: str
    option: str
    tests: tuple[Condition, ...] = ()


Card = tuple[Line, ...]
"""All the lines for all the decisions. Those with tests come first."""


def word_for(value: object) -> str:
    """What a player would call something."""
    if isinstance(value, enum.Enum):
        return str(value.name)
    return getattr(value, "__name__", None) or brief(value, str) or repr(value)


def is_amount(value: object) -> bool:
    return type(value) is int or (is_number(value) and not isinstance(value, bool | enum.Enum))


def _facts_in(name: str, value: object) -> Iterator[tuple[str, Fact]]:
    if type(value) is int or type(value) is float:
        if value == value:  # not a NaN
            yield name, value
    elif is_amount(value):
        text = str(value)
        yield name, Fraction(text) if text[-1].isdigit() else text
    elif value is None or isinstance(value, str | bool | enum.Enum):
        yield name, word_for(value)
    elif type(value) is tuple:
        for place, part in enumerate(value[:_MOST_PARTS]):
            nth = {0: "1st", 1: "2nd", 2: "3rd"}.get(place, f"{place + 1}th")
            yield from _facts_in(f"the {nth} of {name}", part)
    else:
        for field, part in fields(value).items():
            if part is not value:
                yield from _facts_in(f"{name}.{field}", part)


def facts_among(values: Mapping[str, object]) -> dict[str, Fact]:
    """The numbers and the words in some named values."""
    return dict(fact for name, value in values.items() for fact in _facts_in(name, value))
