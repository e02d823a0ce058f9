"""What the modifiers of notation do to some dice, from left to right."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

from flint import fmpq

from rpgrules.common.limits import check_size, check_work
from rpgrules.odds import uniform
from rpgrules.odds.composing import chance_of, combine, explode, mixture, repeated, reroll, split
from rpgrules.odds.distribution import Distribution
from rpgrules.odds.endless_pools import extra_dice
from rpgrules.odds.pools import DicePool, _distribution
from rpgrules.odds.series import ONE, Series
from rpgrules.odds.syntax import EXPLOSIONS, KEEPS, Modifier

Modifiers = Sequence[Modifier]
_ADDS_DICE = ("explode", "once", "penetrate")
_BY_FACE = ("min", "max", "count", "fail")


def total(count: int, faces: range, modifiers: Modifiers) -> Any:
    """The result of so many dice with these faces."""
    kinds = [modifier.kind for modifier in modifiers]
    if count == 0:
        return Distribution({0: 1})
    if all(kind in KEEPS for kind in kinds):
        low, high = _places(count, modifiers)
        if low == 0 or high == count:
            kept = uniform.highest(count, faces[-1] - faces[0] + 1, high - low)
            flipped = (high - low) * (faces[-1] + 1) - kept
            return flipped if high < count else kept + (high - low) * (faces[0] - 1)
    fresh = uniform.d(faces[-1] - faces[0] + 1) + (faces[0] - 1)
    keep = next((i for i, kind in enumerate(kinds) if kind in KEEPS), len(kinds))
    adds = next((i for i, kind in enumerate(kinds) if kind in _ADDS_DICE), len(kinds))
    if keep == len(kinds):
        return repeated(count, one_die(fresh, fresh, modifiers))
    die = one_die(fresh, fresh, modifiers[: min(keep, adds)])
    if adds < keep:
        return _with_extra_dice(count, die, fresh, modifiers[adds], modifiers[adds + 1 :])
    return of_pool(DicePool([(die, count)]), modifiers[keep:], fresh)


def one_die(die: Any, fresh: Any, modifiers: Modifiers) -> Any:
    """What one die adds, with any that it brings in. A die rolled anew has the odds `fresh`."""
    for place, modifier in enumerate(modifiers):
        kind, rest = modifier.kind, modifiers[place + 1 :]
        if kind == "count":
            scores = _worth(modifiers[place:])
            return _capped(die, modifiers[place:]).map(scores)
        if kind == "max":
            die = die.capped(modifier.number)
        elif kind == "min":
            die = DicePool([(die, 1), (Distribution({modifier.number: 1}), 1)]).highest()
        else:
            p, hit, missed = split(die, modifier.test)
            if kind in EXPLOSIONS and kind != "compound":
                extra = _chain(fresh, modifier, rest)
                hit = hit and one_die(hit, fresh, rest) + extra
                return mixture([(p, hit), (1 - p, missed and one_die(missed, fresh, rest))])
            if kind == "compound":
                again = hit and hit + explode(fresh, modifier.test, None)
            else:
                again = fresh if kind == "ro" else reroll(fresh, modifier.test, None)
            die = mixture([(p, again), (1 - p, missed)])
    return die


def _chain(fresh: Any, explosion: Modifier, rest: Modifiers) -> Any:
    """What the extra dice add, once one die has exploded."""
    if any(modifier.kind in EXPLOSIONS for modifier in rest):
        raise ValueError("dice can only be made to explode once over")
    if explosion.kind == "once":
        return one_die(fresh, fresh, rest)
    p, again, stops = split(fresh, explosion.test)
    if stops is None:
        raise ValueError("every face explodes, so it would explode for ever")
    less = int(explosion.kind == "penetrate")
    again, stops = (Series.needed(one_die(part - less, fresh, rest)) for part in (again, stops))
    return (stops + again.run_of(fmpq(p.p, p.q))).settled()


def _capped(die: Any, counting: Modifiers) -> Any:
    """A die that counts as this one does, and has a last face."""
    return die.capped(max(modifier.number for modifier in counting) + 1)


def _worth(modifiers: Modifiers) -> Callable[[Any], Any]:
    """What a face adds, under modifiers that roll nothing."""

    def worth(face: Any) -> Any:
        for place, modifier in enumerate(modifiers):
            if modifier.kind == "count":
                return modifier.test(face) - sum(fail.test(face) for fail in modifiers[place + 1 :])
            face = (max if modifier.kind == "min" else min)(face, modifier.number)
        return face

    return worth


def _places(size: int, keeps: Modifiers) -> tuple[int, int]:
    """The places in the sorted dice that are left, from the first up to the second."""
    low, high = 0, size
    for keep in keeps:
        count = keep.number if keep.kind[0] == "k" else high - low - keep.number
        if not 1 <= count <= high - low:
            raise ValueError(f"it must keep from 1 to {high - low} of its dice")
        low, high = (high - count, high) if keep.kind in ("kh", "dl") else (low, low + count)
    return low, high


def of_pool(pool: DicePool, modifiers: Modifiers, fresh: Any = None) -> Any:
    """The result of a pool's dice. Any keeping comes before any more rolling."""
    last = max((i + 1 for i, each in enumerate(modifiers) if each.kind in KEEPS), default=0)
    if any(each.kind not in (*KEEPS, "min", "max") for each in modifiers[:last]):
        raise ValueError("dice cannot be kept, rolled again, and then kept again")
    low, high = _places(len(pool), [each for each in modifiers if each.kind in KEEPS])
    rest = [each for each in modifiers if each.kind not in KEEPS]
    # Raising or lowering every die keeps them in order, so it can come first.
    clamps = next((i for i, each in enumerate(rest) if each.kind not in ("min", "max")), len(rest))
    dice, rest = (
        [(one_die(x, fresh, rest[:clamps]), n) for x, n in pool._dice.items()],
        rest[clamps:],
    )
    if not rest:
        return DicePool(dice)._between(low, high)
    if rest[0].kind == "count":
        scores = _worth(rest)
        pool = DicePool((_capped(die, rest), n) for die, n in dice)

        def add(now: tuple[int, int], face: Any, count: int) -> tuple[int, int]:
            seen, score = now
            return seen + count, score + scores(face) * max(seen + count - max(seen, low), 0)

        return _distribution((s, p) for (_, s), p in pool._fold((0, 0), add, high).items())
    adds = functools.cache(lambda face: one_die(Distribution({face: 1}), fresh, rest))
    kept = DicePool(dice).map(lambda shown: shown[low:high])
    check_work("This roll", 300_000 * len(kept) * (high - low), "Keep fewer dice")
    return combine(lambda shown: sum(map(adds, shown)), kept)


def _with_extra_dice(count: int, die: Any, fresh: Any, explosion: Modifier, rest: Modifiers) -> Any:
    """Dice that are kept or dropped after an explosion whose extra dice stand alone."""
    keeps = [each for each in rest if each.kind in KEEPS]
    by_face = [each for each in rest if each.kind in _BY_FACE]
    if explosion.kind == "penetrate" or len(keeps) > 1 or len(keeps) + len(by_face) < len(rest):
        raise ValueError("dice that explode apart take one keep or drop, and no reroll. Try !!")
    _places(count, keeps)
    check_size("This roll", count * 100, count * 8)
    (p, hit, missed), (_, _, stops) = split(die, explosion.test), split(fresh, explosion.test)
    if explosion.kind == "once":
        cases = [([(missed, count - n), (hit, n), (fresh, n)], 0, n) for n in range(count + 1)]
    elif stops is None:
        raise ValueError("every face explodes, so it would explode for ever")
    elif die == fresh:  # each die is then a run of exploding faces, and one other face
        return _keep_apart(DicePool([(stops, count)]), count, fresh, explosion, keeps[0], by_face)
    else:
        cases = [([(missed, count - n), (hit, n), (stops, n)], n, n) for n in range(count + 1)]
    check_work("This roll", 3e7 * count**2, "Use fewer dice")
    parts = []
    for dice, chains, n in cases:
        if chance := math.comb(count, n) * p**n * (1 - p) ** (count - n):
            pool = DicePool(each for each in dice if each[1])
            parts.append((chance, _keep_apart(pool, chains, fresh, explosion, keeps[0], by_face)))
    return mixture(parts)


def _keep_apart(
    pool: DicePool, chains: int, fresh: Any, explosion: Modifier, keep: Modifier, rest: Modifiers
) -> Any:
    """Keep from, or drop from, a pool together with the exploding faces of so many chains."""
    first, down, drops = keep.number, keep.kind[1] == "h", keep.kind[0] == "d"
    worth = _worth(rest)
    carried = worth if drops else lambda _: 0  # to drop some, all have to be added up
    exploding = [(x, chance_of(fresh, x)) for x in sorted(fresh, reverse=down) if explosion.test(x)]
    ways = math.comb(len(exploding) + first, first) if chains else 1
    check_work("This roll", 3e5 * ways * first * (1 + drops * chains**2), "Keep or drop fewer dice")

    def add(now: tuple[tuple[Any, ...], int], face: Any, count: int) -> Any:
        return (now[0] + (face,) * count)[:first], now[1] + carried(face) * count

    plain = pool._fold(((), 0), add, None if drops else first, down)
    check_work("This roll", 20_000 * ways * len(plain), "Keep or drop fewer dice")
    parts = []
    for extras, odds in extra_dice(chains, exploding, first, carried):
        sums: dict[int, Any] = {}
        for (shown, whole), chance in plain.items():
            picked = sum(map(worth, sorted(shown + extras, reverse=down)[:first]))
            key = whole - picked if drops else picked
            sums[key] = sums.get(key, 0) + chance
        parts.append((fmpq(1), odds + Series.blend((p, ONE.shifted(x)) for x, p in sums.items())))
    return Series.blend(parts).settled()
