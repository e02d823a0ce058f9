"""Rolls made from other rolls. `Odds` has these as methods."""

import itertools
import math
from collections.abc import Callable, Iterable
from typing import Any

from flint import fmpq

from rpgrules.common import checks, slips
from rpgrules.common.exact import canonical, is_formula, is_number, ratio
from rpgrules.common.limits import check_size
from rpgrules.odds.base import Odds
from rpgrules.odds.distribution import Distribution, adopted
from rpgrules.odds.endless import Endless
from rpgrules.odds.faces import Icons, Test, as_test, far_end
from rpgrules.odds.series import ONE, Series


def as_roll(roll: Any) -> Any:
    """Odds, from odds, notation, a number, another library's die, or a mapping of weights."""
    from rpgrules.odds.notation import dice

    if isinstance(roll := adopted(roll), Odds):
        return roll
    if isinstance(roll, str):
        return dice(roll)
    if is_number(roll) or isinstance(roll, Icons):
        return Distribution({roll: 1})
    if hasattr(roll, "items"):
        return Distribution(roll)
    raise TypeError(f'A roll is notation such as "2d6", or a distribution, not {roll!r}')


def finite(roll: Any, what: str) -> Distribution:
    """A roll whose outcomes can be listed."""
    if isinstance(roll := as_roll(roll), Endless):
        roll._refuse(what)
    return roll  # type: ignore[no-any-return]


def chance_of(odds: Odds, outcome: Any) -> Any:
    """A chance as flint's fraction, for arithmetic that has to be quick."""
    chance = odds._chance(outcome) or 0
    if odds._rounded() or is_formula(chance):
        raise TypeError("This needs dice whose chances are exact numbers, not formulas or floats")
    return fmpq(chance.numerator, chance.denominator)


def mixture(parts: Iterable[tuple[Any, Any]]) -> Any:
    """One of several rolls or plain outcomes, each with a weight."""
    parts = [(weight, adopted(part)) for weight, part in parts if weight != 0]
    if any(isinstance(part, Endless) for _, part in parts):
        total = sum(weight for weight, _ in parts)
        shares = ((ratio(weight, total), Series.needed(part)) for weight, part in parts)
        return Series.blend((fmpq(p.p, p.q), part) for p, part in shares).settled()
    rolls: list[tuple[Any, Any]] = [
        (w, x if isinstance(x, Odds) else Distribution._of([(x, 1)])) for w, x in parts
    ]
    check_size("This combination of dice", sum(len(roll) for _, roll in rolls))
    if all(type(w) is type(roll._total) is int for w, roll in rolls):
        common = math.lcm(*(roll._total for _, roll in rolls))
        scaled = ((w * (common // roll._total), roll._weights) for w, roll in rolls)
        return Distribution._of((x, w * v) for w, each in scaled for x, v in each.items())
    weights: dict[Any, Any] = {}
    for w, roll in rolls:
        for x, chance in roll.items():
            weights[x] = weights.get(x, 0) + w * chance
    if any(isinstance(w, float) or roll._rounded() for w, roll in rolls):
        return Distribution._of((x, float(w)) for x, w in weights.items())
    return Distribution(weights)


def combine(f: Callable[..., Any], *rolls: Any) -> Any:
    """The distribution of `f` of several separate rolls. Dice that it returns are rolled.

    >>> combine(max, "d4", "d6").at_least(4)
    5/8
    """
    if not callable(f):
        raise TypeError(
            f'combine takes a function, then rolls: combine(max, "d6", "d8"), not {f!r}'
        )
    weights = [finite(roll, "A function of a roll")._weights for roll in rolls]
    check_size("This combination of dice", math.prod(map(len, weights)))
    results = slips.applied(lambda faces: f(*faces), itertools.product(*weights), f)
    ways = map(math.prod, itertools.product(*(each.values() for each in weights)))
    pairs = list(zip(ways, results, strict=True))
    if any(isinstance(adopted(x), Odds) for x in results if type(x) is not int):
        return mixture(pairs)
    return Distribution._of((x, w) for w, x in pairs)


def repeated(count: Any, roll: Any) -> Any:
    """The sum of so many separate rolls, where the count may be a roll too."""
    roll = as_roll(roll)
    if not is_number(count):
        if isinstance(count := as_roll(count), Endless):
            return Series.needed(count).of_rolls(Series.needed(roll)).settled()
        for n in count:
            checks.whole("the number of rolls", n, 0)
        if series := Series.of(roll):  # one running power, where each count would start afresh
            check_size("This sum", *series.size(max(count), len(count) // 20))
        return combine(lambda n: repeated(n, roll), count)
    count = checks.whole("the number of rolls", count, 0)
    if isinstance(roll, Distribution) and roll._span() and roll._span() < 20 * len(roll):  # type: ignore[operator]
        check_size(
            "This sum", count * (max(roll) - min(roll)) + 1, count * (roll._total - 1).bit_length()
        )
        weights, low = roll._polynomial()
        return Distribution._of_polynomial(weights**count, low * count)
    if isinstance(roll, Series):
        return roll.times(count).settled()
    if count < 2:
        icons = isinstance(roll, Distribution) and isinstance(next(iter(roll)), Icons)
        return roll if count else Distribution({Icons() if icons else 0: 1})
    check_size("This sum", count, count)
    return sum(itertools.repeat(roll, count - 1), roll)


def split(roll: Any, test: Test) -> tuple[Any, Any, Any]:
    """The chance of passing a test, and the roll if it passes and if it fails, or None."""
    if isinstance(roll, Distribution):
        passes = roll.map(lambda face: bool(test(face)))
        p = passes.chance(True)
        return (
            p,
            roll.given(test) if p != 0 else None,
            roll.given(lambda x: not test(x)) if p != 1 else None,
        )
    series, (bound, beyond) = Series.needed(roll), far_end(test)
    near = series.capped(bound + 1)
    odd = [
        (chance_of(near, x), ONE.shifted(x)) for x in near if x <= bound and bool(test(x)) != beyond
    ]
    p = sum((weight for weight, _ in odd), fmpq())
    few = Series.blend((weight / p, x) for weight, x in odd).settled() if odd else None
    rest = [(fmpq(1), series), *((-weight, x) for weight, x in odd)]
    many = Series.blend((weight / (1 - p), x) for weight, x in rest).settled()
    return (ratio((1 - p).p, p.q), many, few) if beyond else (ratio(p.p, p.q), few, many)


def reroll(roll: Any, faces: Any, times: int | None) -> Any:
    p, bad, good = split(roll, as_test(faces))
    _doubt_faces(p, faces, roll)
    if times is None:
        if good is None:
            raise ValueError("Every face is rerolled, so the die would be rolled for ever")
        return good
    stays = p ** (checks.whole("times", times, 0, 1000) + 1)
    return mixture([(stays, bad), (1 - stays, good)])


def explode(roll: Any, faces: Any, times: int | None) -> Any:
    roll = finite(roll, "Exploding")
    p, again, stops = split(roll, as_test(max(roll) if faces is None else faces))
    _doubt_faces(p, faces, roll)
    if times is None and again is not None:
        if stops is None:
            raise ValueError("Every face explodes, so the die would explode for ever")
        if Series.of(roll) is None:
            raise TypeError("Only whole numbers can explode with no limit: give times")
        share = fmpq(p.p, p.q)
        return (Series.needed(stops) + Series.needed(again).run_of(share)).settled()
    total = roll
    for _ in range(checks.whole("times", times or 0, 0, 200) if again else 0):
        total = mixture([(p, again + total), (1 - p, stops)])
    return total


def _doubt_faces(chance: Any, faces: Any, roll: Any) -> None:
    """Warn of faces that can only be a slip, such as "1" for 1."""
    if chance == 0 and isinstance(faces, str) and isinstance(roll, Distribution):
        slips.doubt_missing(canonical(faces), list(roll))
