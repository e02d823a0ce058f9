"""Random pools, decks and notation, against brute force and icepool."""

import itertools
import math
import random
from collections import Counter

import icepool
import pytest
from sympy import Rational

from rpgrules import Deck, Distribution, End, Game, Icons, TooLarge, combine, d, dice, pool
from rpgrules.systems import recharge


def sets(faces):
    return tuple(sorted((n for n in Counter(faces).values() if n > 1), reverse=True))


@pytest.mark.parametrize("cards", [False, True])
@pytest.mark.parametrize("seed", range(15))
def test_pools_and_hands_agree_with_brute_force(seed, cards):
    rng = random.Random(seed)
    size, faces = rng.randint(1, 5), [-2, 0, 1, 2, Rational(5, 2), 7]
    if cards:
        deck = rng.choices(faces, k=8)
        ours, rolls = Deck(deck).draw(size), itertools.combinations(deck, size)
    else:
        kinds = rng.choices([rng.choices(faces, k=3), [1, 2], [1, 2, 3, 4]], k=size)
        ours, rolls = pool(*map(d, kinds)), itertools.product(*kinds)
    rolls, n = Distribution(Counter(tuple(sorted(each)) for each in rolls)), rng.randint(1, size)
    assert ours.map(tuple) == rolls and ours.sum() == rolls.map(sum)
    assert ours.highest(n) == rolls.map(lambda each: sum(each[-n:]))
    assert ours.lowest(n) == rolls.map(lambda each: sum(each[:n]))
    assert ours.count([1, 7]) == rolls.map(lambda each: each.count(1) + each.count(7))
    assert ours.sets() == rolls.map(sets)
    if size > 2:
        assert ours.middle(size - 2) == rolls.map(lambda each: sum(each[1:-1]))


@pytest.mark.parametrize(("count", "sides"), [(1, 1), (5, 1), (1, 6), (7, 2), (6, 4), (4, 9)])
def test_sets_of_fair_dice_agree_with_brute_force(count, sides):
    rolls = itertools.product(range(sides), repeat=count)
    assert pool(count, d(sides)).sets() == Distribution(Counter(map(sets, rolls)))


def near(ours, theirs):
    """Equal, but for what the reference has cut off."""
    assert float(ours.mean()) == pytest.approx(float(theirs.mean()), abs=1e-4)
    for n in range(-3, 25):
        assert float(ours.at_least(n)) == pytest.approx(float(theirs.at_least(n)), abs=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_exploding_pools_agree_with_icepool(seed):
    rng = random.Random(seed)
    sides = rng.choices([3, 4, 6], k=3)
    ours = pool(*(f"d{n}!" for n in sides), "d8")
    theirs = icepool.Pool([*(icepool.d(n).explode(depth=14) for n in sides), icepool.d8])
    low, n = seed % 2, rng.randint(1, 3)
    kept = ours.lowest(n) if low else ours.highest(n)
    expected = Distribution((theirs.lowest(n) if low else theirs.highest(n)).sum())
    assert kept.at_least(12) == expected.at_least(12)
    near(kept, expected)
    assert ours.count(lambda face: face >= 7) == Distribution(
        theirs.keep_outcomes(range(7, 99)).size()
    )


def apart(count, sides, on, depth=9):
    """Every sorted roll of dice whose extra dice stand alone, to some depth."""
    one = Counter()
    for extra in range(depth + 1):
        for run in itertools.combinations_with_replacement(on, extra):
            orders = math.factorial(extra) // math.prod(map(math.factorial, Counter(run).values()))
            for last in set(range(1, sides + 1)) - set(on):
                one[(*run, last)] += orders * sides ** (depth - extra)
    return (count @ Distribution(one)).map(lambda faces: tuple(sorted(faces)))


def once():
    return combine(lambda a, b: (a, b) if a == 4 else (a,), d(4), d(4))


def margin():
    return dice("d6!").capped(70) - dice("d6!").capped(70)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("notation", "expected"),
    [
        ("3d6!dl1", lambda: apart(3, 6, [6]).map(lambda x: sum(x[1:]))),
        ("3d6!dh2", lambda: apart(3, 6, [6]).map(lambda x: sum(x[:-2]))),
        ("2d10!>=9kh2", lambda: apart(2, 10, [9, 10]).map(lambda x: sum(x[-2:]))),
        ("2d10!<=2dl1", lambda: apart(2, 10, [1, 2]).map(lambda x: sum(x[1:]))),
        ("3d6!kl2cs>=3", lambda: apart(3, 6, [6]).map(lambda x: sum(f >= 3 for f in x[:2]))),
        ("3d6!cs>=5df1", lambda: apart(3, 6, [6]).map(lambda x: sum((f > 4) - (f < 2) for f in x))),
        ("2d6!p", lambda: apart(2, 6, [6]).map(lambda x: sum(x) - len(x) + 2)),
        ("2d4xokh2", lambda: (2 @ once()).map(lambda x: sum(sorted(x)[-2:]))),
        ("{2d6!!}>=8", lambda: 2 @ dice("d6!").capped(8).map(lambda x: int(x > 7))),
        ("floor(2d6!/4)", lambda: dice("2d6!").capped(90) // 4),
        ("ceil((d6!-d4!)/3)", lambda: -((dice("d4!").capped(60) - dice("d6!").capped(60)) // 3)),
        ("abs(d6!-d6!-1)", lambda: abs(dice("d6!").capped(70) - dice("d6!").capped(70) - 1)),
        ("max(2d4!,2d4!)", lambda: combine(max, *[dice("2d4!").capped(70)] * 2)),
        ("d6!*d2", lambda: dice("d6!").capped(70) * d(2)),
        ("2d6!!min3", lambda: 2 @ dice("d6!").capped(70).map(lambda x: max(x, 3))),
        ("2d6kh1e6", lambda: dice("2d6kh1").then(lambda x: x + dice("d6!") if x == 6 else x)),
        ("4d6dl1dh1", lambda: Distribution(icepool.d6.middle(4, 2))),
        ("4d6kh2>=5", lambda: pool("4d6").map(lambda x: sum(f >= 5 for f in x[2:]))),
        ("(3d6)>=10", lambda: dice("3d6").map(lambda x: int(x >= 10))),
        ("(3d6)<=10", lambda: dice("3d6").map(lambda x: int(x <= 10))),
        ("[[2d4×10]] [gold]", lambda: dice("2d4") * 10),
        ("/roll (3d6)x10", lambda: dice("3d6") * 10),
        ("round(d6/4)", lambda: d([0, 1, 1, 1, 1, 2])),
        ("(d2)d4", lambda: d(2) @ d(4)),
        ("2d6!kh3", lambda: apart(2, 6, [6]).map(lambda x: sum(x[-3:]))),
        ("2d4xokl3", lambda: (2 @ once()).map(lambda x: sum(sorted(x)[:3]))),
        ("(d4!)d2", lambda: dice("d4!").capped(60) @ d(2)),
        ("d6!>=d6!", lambda: margin().map(lambda x: int(x >= 0))),
        ("d6!>=(2d6)", lambda: (dice("d6!").capped(70) - "2d6").map(lambda x: int(x >= 0))),
        ("max(d6!-d6!,0)", lambda: margin().map(lambda x: max(x, 0))),
        ("min(d6!-d6!,d4)", lambda: combine(min, margin(), "d4")),
        ("max(d6!-d6!,d4!-3)", lambda: combine(max, margin(), dice("d4!-3").capped(70))),
        ("4d6pl1", lambda: dice("4d6kh3")),
    ],
)
def test_notation(notation, expected):
    near(dice(notation), expected())


def test_composing():
    six = icepool.d6
    assert d(6).reroll([1, 2], times=2) == Distribution(six.reroll([1, 2], depth=2))
    assert d(6).reroll(lambda face: face < 3, None) == d(4) + 2
    assert d(6).explode([5, 6], times=2) == Distribution(six.explode([5, 6], depth=2))
    assert d(6).explode() == dice("d6!") and 0 @ d(6) == {0: 1}
    near(dice("d6!").reroll([1, 7]), dice("d6!").capped(70).reroll([1, 7]))
    near(dice("d6!") @ d(2), dice("d6!").capped(60) @ d(2))
    symbols = 2 @ d([Icons(), Icons(success=1, threat=2)])
    assert symbols.map(lambda icons: icons.threat - icons.boon) == 2 * (2 @ d([0, 1]))


def test_notation_and_pools_will_do_for_rolls():
    assert d(6) + "d4" == dice("d6+d4") and dice("d6!") - "d4!" == dice("d6!-d4!")
    assert d(6) // "d2" == d(6) // d(2) and d(6) % "d4" == d(6) % d(4)
    assert combine(lambda faces, n: faces[-1] + n, pool("2d6"), "d4") == dice("2d6kh1+d4")
    assert d(2).then(lambda n: pool(n, "d6")).map(sum) == d(2) @ d(6)


def test_cards_that_are_no_numbers():
    hand = Deck([(1, "spades"), (1, "hearts"), (2, "spades")]).draw(2)
    assert hand.count((1, "spades")) == hand.count([(1, "spades")]) == d([0, 1, 1])
    assert Deck(["ace", "king"]).draw().highest() == d(["ace", "king"])


def test_every_endless_distribution_can_be_multiplied_and_divided():
    length = Game(lambda n, table: n + table.chance(0.6) if n < 2 else End(), 0).length()
    for odds in (length, length + d(3), recharge.downtime(6)):
        near(odds // 3, odds.capped(60) // 3)
        near(odds * 2, odds.capped(60) * 2)
        near(odds // -2, odds.capped(60) // -2)


def test_the_table_rolls_pools_draws_cards_and_bands_a_roll():
    def deal(deck, table):
        (card,), deck = table.draw(deck)
        return End() if card == "ace" else deck

    rolled = Game(lambda _, table: End(table.roll(pool("7d6"))), 0)
    assert len(rolled.paths()) == math.comb(12, 7)
    assert rolled.replay([[6, 1, 1, 2, 3, 4, 5]]).result == (1, 1, 2, 3, 4, 5, 6)
    cards = Game(deal, Deck({"ace": 1, "king": 3}))
    assert cards.length() == d(4) and cards.replay(["king", "ace"]).result == "end"
    raises = Game(lambda _, table: End(table.band("d6!", [8, 4])), 0)
    assert raises.endings() == Distribution({0: 18, 1: 13, 2: 5})
    assert raises.replay([9]).lines == [["d6! against 4, 8: reaches 2 (rolled 9)"]]
    assert raises.play(1).result in (0, 1, 2)


@pytest.mark.parametrize(
    "ask",
    [
        lambda: pool(10**9, "d6"),
        lambda: pool("50d20").map(sum),
        lambda: pool("500d10!").highest(250),
        lambda: pool("9d7!", "9d11!", "9d13!").highest(9),
        lambda: 10**9 @ d(6),
        lambda: pool("200d10").sets(),
    ],
)
def test_oversized_pools_are_refused(ask):
    with pytest.raises(TooLarge):
        ask()


def test_a_pool_is_told_in_notation():
    assert str(pool("2d6", 3, "4d6kh3")) == "2d6 and 3 of 4d6kh3"
