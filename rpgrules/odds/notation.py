"""Dice notation. It is parsed, never evaluated."""

import functools
import operator
import re
import unicodedata
from typing import Any, NamedTuple

from rpgrules.odds import slips
from rpgrules.odds.base import Odds
from rpgrules.odds.distribution import Distribution
from rpgrules.odds.limits import check_size
from rpgrules.odds.pools import effort, pool
from rpgrules.odds.series import Series

_DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"))
_TERM = re.compile(r"(\d*)d(\d+|%|f)(!?)(?:([kd][hl])(\d*))?", re.ASCII)
_EXAMPLES = "Write it like d20, 2d6+3, d%, 4dF, 4d6kh3, 4d6dl1 or 2d6!"
_LONGEST = 500


class _Term(NamedTuple):
    """Like dice, of which the highest or lowest `keep` are added up."""

    number: int
    sides: int
    keep: int
    lowest: bool
    explodes: bool
    fudge: bool

    def odds(self) -> Odds:
        if self.explodes:
            return Series.exploding(self.sides, self.sides).times(self.number)
        total = pool(self.number, self.sides, self.keep)
        if self.lowest:
            total = self.keep * (self.sides + 1) - total
        return total - 2 * self.keep if self.fudge else total


def dice(notation: str) -> Any:
    """The exact odds of a roll: a `Distribution`, or an endless one if a die explodes.

    >>> dice("2d6+3").at_least(10)
    7/12
    >>> dice("d6!").mean()
    21/5
    """
    if not isinstance(notation, str):
        raise ValueError(f"notation must be text, not {notation!r}. {_EXAMPLES}")
    if len(notation) > _LONGEST:
        raise ValueError(f"notation must be at most {_LONGEST} characters long")
    try:
        constant, terms = _parse(notation)
    except ValueError as cause:
        raise ValueError(f"Cannot read the dice {notation!r}: {cause}. {_EXAMPLES}") from None
    _doubt(notation, terms)
    costs = [effort(term.number, term.sides, term.keep) for _, term in terms]
    check_size(repr(notation), sum(cost[0] for cost in costs), sum(cost[1] for cost in costs))
    parts = [term.odds() if sign > 0 else term.odds() * -1 for sign, term in terms]
    if constant or not parts:
        parts.append(Distribution({constant: 1}))
    total = functools.reduce(operator.add, parts)
    total._notation = notation.strip()
    return total


def _doubt(notation: str, terms: list[tuple[int, _Term]]) -> None:
    """Warn of notation that games use for something else."""
    for _, term in terms:
        if re.fullmatch(r"([468])\1+", digits := str(term.sides)):
            places = (f"d({digits[0]}) * {10**n}" for n in range(len(digits) - 1, 0, -1))
            slips.warn(
                f"{notation!r} is read as having a die with {digits} sides, not a d{digits[0]} for "
                f"each digit. For that, write {' + '.join(places)} + d({digits[0]}); d({digits}) "
                "gives the big die with no warning."
            )
    if not terms and (span := re.match(r"(\d+)-(\d+)", "".join(_clean(notation).split()))):
        low, high = map(int, span.groups())
        if low < high:
            slips.warn(
                f"{notation!r} is read as a subtraction, with no dice. For a range, name the "
                f"dice, such as 2d6 for 2-12, or d{high - low + 1}{low - 1:+} for equal chances."
            )


def _clean(notation: str) -> str:
    return unicodedata.normalize("NFKC", notation).translate(_DASHES).lower()


def _parse(notation: str) -> tuple[int, list[tuple[int, _Term]]]:
    """The plain numbers added up, and each group of dice with its sign."""
    if odd := re.search(r"[²³¹⁰-⁹]", notation):
        raise ValueError(f"{odd[0]!r} is not part of dice notation")
    text = _clean(notation)
    if gap := re.search(r"(\d+)\s+(\d+)", text):
        raise ValueError(f"a + or - is missing between {gap[1]} and {gap[2]}")
    text = "".join(text.split())
    if not text:
        raise ValueError("it is empty")
    if "+-" in text:
        raise ValueError("it has two signs in a row. Leave out the +")
    constant, terms = 0, []
    for sign, body in re.findall(r"([+-])([^+-]*)", text if text[0] in "+-" else "+" + text):
        if not body:
            raise ValueError(f"a number or a die is missing after a {sign}")
        if body.isdecimal():
            constant += int(sign + body)
        else:
            terms.append((int(sign + "1"), _term(body)))
    return constant, terms


def _term(text: str) -> _Term:
    match = _TERM.match(text)
    if not match:
        if re.fullmatch(r"\d*d", text):
            raise ValueError(f"{text!r} has no number of sides")
        raise ValueError(f"{text!r} is neither a whole number nor a die")
    if rest := text[match.end() :]:
        raise ValueError(f"{rest!r} after {match[0]!r} is not part of dice notation")
    number, kind, explodes, rule, amount = match.groups()
    count = int(number or 1)
    sides = {"%": 100, "f": 3}.get(kind) or int(kind)
    if count < 1:
        raise ValueError(f"{text!r} rolls no dice")
    if sides < 1:
        raise ValueError("a die needs at least 1 side")
    if explodes and (sides == 1 or kind == "f"):
        raise ValueError("a d1 would explode for ever" if sides == 1 else "a dF cannot explode")
    if explodes and rule:
        raise ValueError("exploding dice cannot also be kept or dropped")
    keep = count
    if rule:
        keep = int(amount or 1) if rule[0] == "k" else count - int(amount or 1)
        if not 1 <= keep <= count:
            raise ValueError(f"{text!r} must keep from 1 to {count} of its dice")
    return _Term(count, sides, keep, rule in ("kl", "dh"), bool(explodes), kind == "f")
