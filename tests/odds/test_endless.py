import icepool
import pytest
import sympy
from scipy import stats
from sympy import Rational

from rpgrules import NEVER, Distribution, End, Game, TooLarge, d, dice


def test_exploding_sums_match_icepool_below_its_cut_off():
    ours = dice("2d6!+d4!+d8-2")
    theirs = 2 @ icepool.d6.explode(depth=12) + icepool.d4.explode(depth=12) + icepool.d8 - 2
    assert ours.capped(40) == Distribution(theirs).capped(40)


def test_exploding_dice_are_never_cut_off():
    die = dice("d6!")
    assert die.at_least(601) == Rational(1, 6**100)
    assert (die.chance(6), die.chance(6.5), die.at_least(-3)) == (0, 0, 1)
    assert (die.mean(), die.variance()) == (Rational(21, 5), Rational(266, 25))
    assert [die.quantile(q) for q in (0, 0.5, Rational(5, 6), 0.84, 1)] == [1, 3, 5, 7, sympy.oo]


def test_opposed_exploding_dice():
    margin = dice("d6! - d6!")
    # A tie needs equally many sixes and the same last face: 5/36 * (1 + 1/36 + ...).
    assert margin.chance(0) == Rational(1, 7)
    assert margin.at_least(9) == margin.at_most(-9)
    near = icepool.d6.explode(depth=25) - icepool.d4.explode(depth=25) + 2
    ours = dice("d6! - d4! + 2")
    for n in range(-9, 12):
        assert float(ours.at_most(n)) == pytest.approx(float(near.probability("<=", n)), abs=1e-12)


def test_a_far_target_is_tested_without_listing_what_lies_below():
    assert dice("(d6!)>=60001").mean() == Rational(1, 6**10_000)


def test_subtracting_and_multiplying():
    assert (10 - dice("d6!")).at_most(3) == Rational(1, 6)
    assert (10 - dice("d6!")).quantile(1) == 9
    assert (3 * dice("d6!")).at_least(20) == Rational(1, 6)
    assert (d(4) + dice("d6!")).mean() == Rational(67, 10)


def misses(p, hits=1):
    """Before the last of so many hits."""

    def step(left, table):
        return left - table.chance(p) or End()

    return Game(step, hits).length() - hits


def test_waiting_matches_scipy():
    ours, theirs = misses(Rational(3, 10), 4), stats.nbinom(4, 0.3)
    assert float(ours.chance(7)) == pytest.approx(theirs.pmf(7))
    assert float(ours.variance()) == pytest.approx(theirs.var())
    assert ours.quantile(0.9) == theirs.ppf(0.9)


def test_waits_add_up():
    one, two = misses(Rational(1, 3)), misses(Rational(1, 3), 2)
    assert (one + one + 2).capped(12) == two.capped(10) + 2


def test_a_wait_that_never_ends():
    wait = misses(sympy.S.Zero)
    assert (wait.chance(NEVER), wait.at_least(99)) == (1, 1)
    assert wait.mean() == wait.quantile(0.5) == sympy.oo
    assert "NEVER" in repr(wait)


def test_a_table_says_what_lies_past_its_edge():
    frame = dice("d6!").to_frame()
    assert frame.outcome.iloc[-1] == "over 23"
    assert sum(frame.chance) == 1


def test_refusals_point_to_a_remedy():
    with pytest.raises(TypeError, match="capped"):
        dice("d6!").map(str)
    with pytest.raises(TooLarge):
        dice("d6!").at_least(10**12)
    with pytest.raises(TooLarge):
        misses(Rational(1, 3)).at_least(10**12)
