"""What the modifiers of notation do to some dice, from left to right.

A die here may be only one case of a die, such as a d6 that shows 6, and hold that case's chance.
"""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from flint import fmpq

from rpgrules.common.limits import check_size, check_work
from rpgrules.odds import uniform
from rpgrules.odds.arithmetic import BareOdds, FaceWeights, as_series, gathered, mapped, settled
from rpgrules.odds.dealing import DiceDealer, fold, sorted_rolls
from rpgrules.odds.keeping import kept_sum
from rpgrules.odds.language.tree import CLAMPS, EXPLOSIONS, KEEPS, SCORES, Modifier, has
from rpgrules.odds.series import Series, either, only

Modifiers = Sequence[Modifier]
_Members = Sequence[tuple[Series, int]]
"""So many of each of some dice."""
ADDS_DICE = ("explode", "once", "penetrate")

# Estimates, so that an oversized roll is refused before it is started. The first four are basic
# operations: a Python call on two rolls costs a few hundred thousand, and one on numbers far less.
_ADDING_ROLLS = 300_000
_SORTING_FACES = 20_000
_LIMITING = 1_000_000  # times the square of the dice and their limit
_KEEPING_APART = 30_000_000  # times the dice squared, for a pool with each number exploded
_TERMS_PER_DIE, _BITS_PER_DIE = 100, 8  # enough for a d100


def total(count: int, faces: range, modifiers: Modifiers) -> Series:
    """The result of so many dice with these faces."""
    kinds, sides = [modifier.kind for modifier in modifiers], faces[-1] - faces[0] + 1
    if count == 0:
        return only(0)
    if all(kind in KEEPS for kind in kinds) and faces.step == 1:
        low, high = _places(count, modifiers)
        if high == count:
            return uniform.highest(count, sides, high - low).shifted((high - low) * (faces[0] - 1))
        if low == 0:  # the lowest dice are the highest ones, turned upside down
            return uniform.highest(count, sides, high).scaled(-1).shifted(high * (faces[-1] + 1))
    check_size("This die", sides)
    fresh = Series.of(dict.fromkeys(faces, 1))
    if modifiers and modifiers[0].most is not None:
        return _limited(count, fresh, modifiers[0], modifiers[1:])
    keep = next((i for i, kind in enumerate(kinds) if kind in KEEPS), len(kinds))
    adds = next((i for i, kind in enumerate(kinds) if kind in ADDS_DICE), len(kinds))
    if keep == len(kinds):
        return _one_die(fresh, fresh, modifiers) ** count
    die = _one_die(fresh, fresh, modifiers[: min(keep, adds)])
    if adds < keep:
        return _with_extra_dice(count, die, fresh, modifiers[adds], modifiers[adds + 1 :])
    return _of_pool([(die, count)], modifiers[keep:], fresh)


def _one_die(die: Series, fresh: Series, modifiers: Modifiers) -> Series:
    """What one die adds, with any that it brings in. A die rolled anew has the odds `fresh`."""
    if not (die and modifiers):
        return die
    modifier, *rest = modifiers
    if modifier.kind in SCORES:
        return Series.of(mapped(_worth(modifiers), _scored_faces(die, modifiers))).weighted(
            die.mass
        )
    if modifier.kind in CLAMPS:
        return _one_die(_clamped(die, modifier), fresh, rest)
    hit, missed = die.split(modifier.test)
    if modifier.kind in ADDS_DICE:
        extra = _extra_total(fresh, modifier, rest)
        return _one_die(hit, fresh, rest) * extra + _one_die(missed, fresh, rest)
    if modifier.kind == "compound":
        again = hit * _extra_total(fresh, modifier, ())
    elif modifier.kind == "ro":
        again = fresh.weighted(hit.mass)
    else:
        again = _last_roll(fresh, modifier).normalised().weighted(hit.mass)
    return _one_die(again + missed, fresh, rest)


def _clamped(die: Series, clamp: Modifier) -> Series:
    return die.capped(clamp.number) if clamp.kind == "max" else die.raised_to(clamp.number)


def _last_roll(fresh: Series, modifier: Modifier) -> Series:
    """The case that ends a run of rerolls or explosions."""
    _, last = fresh.split(modifier.test)
    if not last and modifier.kind == "rr":
        raise ValueError("every face is rerolled, so the die would be rolled for ever")
    if not last:
        raise ValueError("every face explodes, so it would explode for ever")
    return last


def _extra_total(fresh: Series, explosion: Modifier, rest: Modifiers) -> Series:
    """What the extra dice add, once one die has exploded."""
    if has(rest, *EXPLOSIONS):
        raise ValueError("dice can only be made to explode once over")
    if explosion.kind == "once":
        return _one_die(fresh, fresh, rest)
    last, less = _last_roll(fresh, explosion), int(explosion.kind == "penetrate")
    again, last = (_one_die(case.shifted(-less), fresh, rest) for case in (fresh - last, last))
    return again.runs() * last


def _scored_faces(die: BareOdds, scoring: Modifiers) -> FaceWeights:
    """The faces of a die that scores as this one does, and has a last face."""
    if not isinstance(die, Series):
        return die
    if scoring[0].kind == "count" and die.high is None:
        die = die.capped(max(n for modifier in scoring for _, n in modifier.faces) + 1)
    return die.weights("Picking exploding rolls by what they show")


def _worth(modifiers: Modifiers) -> Callable[[int], int]:
    """What a face adds, under modifiers that roll nothing."""

    @functools.cache
    def worth(face: int) -> int:
        score = face
        for modifier in modifiers:
            passes = modifier.test(face)
            match modifier.kind:
                case "min":
                    score = face = max(face, modifier.number)
                case "max":
                    score = face = min(face, modifier.number)
                case "count":
                    score = int(passes)
                case "fail" if passes:
                    score -= 1
                case "deduct" if passes:
                    score = -1
                case "miss":
                    score = score or -1
                case "negate" if passes:
                    score = -face
                case "only" if not passes:
                    score = 0
                case "without" if passes:
                    score = 0
        return score

    return worth


def _places(size: int, keeps: Modifiers) -> tuple[int, int]:
    """The places in the sorted dice that are left, from the first up to the second."""
    low, high = 0, size
    for keep in keeps:
        count = keep.number if keep.kind[0] == "k" else high - low - keep.number
        if count < 1:
            raise ValueError("it keeps none of its dice")
        count = min(count, high - low)
        low, high = (high - count, high) if keep.kind in ("kh", "dl") else (low, low + count)
    return low, high


def of_totals(rolls: Sequence[tuple[BareOdds, int]], modifiers: Modifiers) -> BareOdds:
    """The result of so many of each of some rolls, which are only kept from and then scored."""
    low, high = _places(sum(n for _, n in rolls), [x for x in modifiers if x.kind in KEEPS])
    scoring = [each for each in modifiers if each.kind in SCORES]
    if not scoring:
        return kept_sum(rolls, low, high)
    worth = _worth(scoring)

    def add(now: tuple[int, int], face: int, count: int) -> tuple[int, int]:
        seen, score = now
        return seen + count, score + worth(face) * max(seen + count - max(seen, low), 0)

    dealer = DiceDealer([(_scored_faces(roll, scoring), n) for roll, n in rolls])
    return mapped(lambda now: now[1], fold(dealer, (0, 0), add, high))


def _of_pool(dice: _Members, modifiers: Modifiers, fresh: Series) -> Series:
    """The result of some dice, with the chance of their case. Keeping comes before more rolling."""
    last = max((i + 1 for i, each in enumerate(modifiers) if each.kind in KEEPS), default=0)
    if any(each.kind not in (*KEEPS, *CLAMPS) for each in modifiers[:last]):
        raise ValueError("a reroll or an explosion cannot be worked out before this keep or drop")
    keeps = [each for each in modifiers if each.kind in KEEPS]
    rest = [each for each in modifiers if each.kind not in KEEPS]
    while rest and rest[0].kind in CLAMPS:  # it leaves the dice in order, so it can come first
        dice = [(_clamped(die, rest[0]), n) for die, n in dice]
        del rest[0]
    if not rest or rest[0].kind in SCORES:
        rolls = [(settled(die.normalised()), n) for die, n in dice if n]
        return as_series(of_totals(rolls, keeps + rest)).weighted(_chance(dice))
    low, high = _places(sum(n for _, n in dice), keeps)
    kept = mapped(lambda shown: shown[low:high], sorted_rolls(_dealer(dice)))
    check_work("This roll", _ADDING_ROLLS * len(kept) * (high - low), "Keep fewer dice")
    adds = functools.cache(lambda face: _one_die(only(face), fresh, rest))
    cases = (math.prod(map(adds, shown), start=only(0, weight)) for shown, weight in kept.items())
    return either(cases).normalised().weighted(_chance(dice))


def _chance(dice: _Members) -> fmpq:
    """That each of some dice comes up as its case says."""
    return math.prod(die.mass**n for die, n in dice)


def _dealer(dice: _Members) -> DiceDealer:
    needed_for = "Looking at every face of an exploding die"
    return DiceDealer([(die.weights(needed_for), n) for die, n in dice if n])


def _limited(count: int, fresh: Series, limited: Modifier, rest: Modifiers) -> Series:
    """Dice that may reroll or explode only so many times between them."""
    most, (hit, missed) = limited.most or 0, fresh.split(limited.test)
    if most == 0:
        return _of_pool([(fresh, count)], rest, fresh)
    check_work("This roll", _LIMITING * (count + most) ** 2, "Use fewer dice, or a lower limit")
    again = limited.kind in ("rr", "explode")  # whether the new dice are tested in their turn
    # Each case: the orders that it can come in, its hits and misses, and the dice left untested.
    if again:
        cases = [(math.comb(count + n - 1, n), n, count, 0) for n in range(most)]
    else:
        cases = [(math.comb(count, n), n, count - n, n) for n in range(min(most, count + 1))]
    for misses in range(count if again else count - most + 1):  # before the limit is reached
        cases.append((math.comb(misses + most - 1, misses), most, misses, count - misses))
    parts = []
    for orders, hits, misses, untested in cases:
        standing = hits if limited.kind in EXPLOSIONS else 0
        dice = [(hit, standing), (missed, misses), (fresh, untested)]
        if _chance(dice):
            parts.append(
                _of_pool(dice, rest, fresh).weighted(orders * hit.mass ** (hits - standing))
            )
    return either(parts)


def _with_extra_dice(
    count: int, die: Series, fresh: Series, explosion: Modifier, rest: Modifiers
) -> Series:
    """Dice that are kept or dropped after an explosion whose extra dice stand alone."""
    keep, *others = [each for each in rest if each.kind in KEEPS]
    by_face = [each for each in rest if each.kind in (*CLAMPS, *SCORES)]
    if explosion.kind == "penetrate" or others or len(by_face) + 1 < len(rest):
        raise ValueError("dice that explode apart take one keep or drop, and no reroll. Try !!")
    if keep.kind in ("dh", "dl") or not keep.number:  # explosions can give more to keep
        _places(count, [keep])
    check_size("This roll", count * _TERMS_PER_DIE, count * _BITS_PER_DIE)
    is_once = explosion.kind == "once"
    last = fresh if is_once else _last_roll(fresh, explosion).normalised()
    if die == fresh and not is_once:  # each die is then a run of exploding faces, and one other
        return _keep_apart([(last, count)], count, fresh, explosion, keep, by_face)
    check_work("This roll", _KEEPING_APART * count**2, "Use fewer dice")
    (hit, missed), parts = die.split(explosion.test), []
    for n in range(count + 1):  # how many explode
        dice, chains = [(missed, count - n), (hit, n), (last, n)], 0 if is_once else n
        chance = math.comb(count, n) * _chance(dice)
        if chance:
            parts.append(
                _keep_apart(dice, chains, fresh, explosion, keep, by_face).weighted(chance)
            )
    return either(parts)


class _Seen(NamedTuple):
    """The dice dealt so far."""

    first: tuple[int, ...]
    """Those that could be the ones kept or dropped."""
    worth: int
    """Of them all."""


def _keep_apart(
    dice: _Members, chains: int, fresh: Series, explosion: Modifier, keep: Modifier, rest: Modifiers
) -> Series:
    """Keep from, or drop from, some dice together with the exploding faces of so many chains."""
    first, down, drops = keep.number, keep.kind in ("kh", "dh"), keep.kind in ("dh", "dl")
    worth = _worth(rest)
    carried = worth if drops else lambda _: 0  # to drop some, all have to be added up
    faces = sorted(fresh.weights(), reverse=down)
    exploding = [face for face in faces if explosion.test(face)]
    ways = math.comb(len(exploding) + first, first) if chains else 1
    sums_each = 1 + chains**2 if drops else 1
    check_work("This roll", _ADDING_ROLLS * ways * first * sums_each, "Keep or drop fewer dice")

    def add(seen: _Seen, face: int, count: int) -> _Seen:
        return _Seen((seen.first + (face,) * count)[:first], seen.worth + carried(face) * count)

    def result(seen: _Seen, extras: tuple[int, ...]) -> int:
        picked = sum(map(worth, sorted(seen.first + extras, reverse=down)[:first]))
        return seen.worth - picked if drops else picked

    dealer = _dealer(dice).reversed() if down else _dealer(dice)
    plain = fold(dealer, _Seen((), 0), add, None if drops else min(first, sum(dealer.start)))
    check_work("This roll", _SORTING_FACES * ways * len(plain), "Keep or drop fewer dice")
    return either(
        odds * Series.of(gathered((result(seen, extras), w) for seen, w in plain.items()))
        for extras, odds in _extra_dice(chains, exploding, len(faces), first, carried)
    )


def _extra_dice(
    chains: int, faces: list[int], sides: int, first: int, worth: Callable[[int], int]
) -> Iterator[tuple[tuple[int, ...], Series]]:
    """The dice that came up on exploding faces, where each extra die stands alone.

    So many `chains` each roll a die until it shows none of these `faces`. For each way that the
    `first` few of those dice can be, in the order of `faces`, this gives that case of the `worth`
    of them all.
    """

    def whole(count: int, some: list[int]) -> Series:
        one = either(only(worth(face), fmpq(1, sides)) for face in some)
        return one.runs().normalised() ** count

    rest = whole(chains, faces)
    if not (faces and chains and first):
        yield (), rest
        return
    face, *later = faces
    p = fmpq(1, sides - len(later))
    for n in range(first):
        way = only(n * worth(face), math.comb(chains + n - 1, n) * p**n * (1 - p) ** chains)
        rest -= way * whole(chains + n, later)
        for shown, odds in _extra_dice(chains + n, later, sides, first - n, worth):
            yield (face,) * n + shown, way * odds
    yield (face,) * first, rest
