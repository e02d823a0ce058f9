"""One decision under best play."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import sympy

from rpgrules.common.exact import Number
from rpgrules.common.text import brief, decimal, percent

_MOST_TIMES = 20  # past "1 time in 20", a percentage is easier to read


@dataclass(frozen=True, repr=False)
class Advice:
    """One decision, with the value of each option if all later play is best."""

    decision: str
    seen: Mapping[str, Any]
    best: tuple[Any, ...]
    """The options that get the value. The plan takes the first, unless it has `chances`."""
    values: dict[Any, Number]
    margin: Number
    """The best option's lead over the next; 0 in a tie."""
    earlier: str = ""
    """The step's rolls and choices so far, where they are needed to tell this from another."""
    chances: dict[Any, Number] = field(default_factory=dict)
    """How often to take each option, where best play must be unpredictable."""
    stalling: tuple[Any, ...] = ()
    """Options that are worth as much as the best, but only if they are not taken every time."""

    def __repr__(self) -> str:
        seen = [f"{name}={brief(value)}" for name, value in self.seen.items()]
        given = ", ".join(filter(None, [*seen, self.earlier and f"after {self.earlier}"]))
        values = ", ".join(f"{brief(x, str)} {decimal(n)}" for x, n in self.values.items())
        mix = mix_in_words((brief(x, str), p) for x, p in self.chances.items() if p)
        best = mix or " or ".join(brief(option, str) for option in self.best)
        stalling = " or ".join(brief(option, str) for option in self.stalling)
        warning = stalling and f"; {stalling} only puts it off"
        return f"{self.decision}{given and f' ({given})'}: {best} [{values}]{warning}"


class AdviceRow:
    """The `facts` of a situation, such as "steps left" and the state's fields, and its `advice`.

    That is worked out when it is first read, since a grid may keep few of a plan's rows.
    """

    def __init__(self, facts: dict[str, object], advise: Callable[[], Advice], earlier: str = ""):
        self.facts, self._advise = facts | ({"earlier": earlier} if earlier else {}), advise

    @functools.cached_property
    def advice(self) -> Advice:
        return self._advise()

    def with_facts(self, facts: dict[str, object]) -> "AdviceRow":
        return AdviceRow(facts, lambda: self.advice)


def margin_of(best: Sequence[Any], values: Mapping[Any, Number]) -> Number:
    """The lead of the best option over the next, or 0 if it has none.

    >>> margin_of(["keep"], {"keep": 4.0, "reroll": 3.5, "quit": 0.0})
    0.5
    """
    others = dict(values)
    top = others.pop(best[0])
    if len(best) > 1 or not others or top in others.values():
        return 0.0 if isinstance(top, float) else sympy.S.Zero
    return min(abs(top - value) for value in others.values())


def how_often(chance: Number) -> str:
    """A chance in a player's words.

    >>> how_often(sympy.Rational(1, 3)), how_often(sympy.Rational(17, 64))
    ('1 time in 3', '26.56% of the time')
    """
    if chance == 1:
        return "always"
    if isinstance(chance, sympy.Rational) and chance.q <= _MOST_TIMES:
        return f"{chance.p} {'time' if chance.p == 1 else 'times'} in {chance.q}"
    return f"{percent(chance)} of the time"


def mix_in_words(chances: Iterable[tuple[str, Number]]) -> str:
    """Options and their chances. Brackets keep a chance apart from an option that is a number.

    >>> mix_in_words([("bet", sympy.Rational(1, 3)), ("check", sympy.Rational(2, 3))])
    'bet 1 time in 3, check 2 times in 3'
    >>> mix_in_words([("1", 0.25), ("2", 0.75)])
    '1 (25.00% of the time), 2 (75.00% of the time)'
    """
    chances = list(chances)
    form = "{} {}" if all(option[-1:].isalpha() for option, _ in chances) else "{} ({})"
    return ", ".join(form.format(option, how_often(chance)) for option, chance in chances)
