import itertools
import re
from collections import Counter

import icepool
import pytest

from rpgrules import Distribution, TooLarge, d, dice, limits

d6, d8, d20 = icepool.d6, icepool.d8, icepool.d20


@pytest.mark.parametrize(
    ("notation", "expected"),
    [
        ("d20", d20),
        (" 2D6 + 3 ", 2 @ d6 + 3),
        ("9+2d6", 2 @ d6 + 9),
        ("1d8+2d6-1", d8 + 2 @ d6 - 1),
        ("2 d 6 \u2013 1", 2 @ d6 - 1),
        ("d8\u00a0\u2212 d6", d8 - d6),
        ("-d6", -d6),
        ("d%", icepool.d100),
        ("4dF", 4 @ icepool.Die([-1, 0, 1])),
        ("4d6KH3", d6.highest(4, 3)),
        ("4d6dl1", d6.highest(4, 3)),
        ("4d6dh1", d6.lowest(4, 3)),
        ("2d20kl1", d20.lowest(2)),
        ("20d6kh3", d6.highest(20, 3)),
        ("100d6", 100 @ d6),
        ("7", {7: 1}),
        ("0d6+7", {7: 1}),
        ("2d6kh5", 2 @ d6),
        ("d6*1.5*2", d6 * 3),
    ],
)
def test_notation_matches_icepool(notation, expected):
    assert dice(notation) == Distribution(expected)


@pytest.mark.parametrize(("sides", "keep"), list(itertools.product([1, 2, 5], range(1, 6))))
def test_keeping_matches_brute_force(sides, keep):
    rolls = itertools.product(range(1, sides + 1), repeat=5)
    expected = Counter(sum(sorted(roll)[-keep:]) for roll in rolls)
    assert dice(f"5d{sides}kh{keep}") == Distribution(expected)


@pytest.mark.parametrize(
    ("notation", "cause"),
    [
        ("", "empty"),
        ("2d", "no number of sides"),
        ("d0", "at least 1 side"),
        ("2d6+", "is missing"),
        ("2d6 3", r"after .2d6.*a \+ or - is missing"),
        ("4d6hk3", r"after '4d6' \(character 4\).*Did you mean 'kh'"),
        ("4d6kj3", r"after '4d6' \(character 4\).*Did you mean 'kh' or 'kl'"),
        ("(4d6kj3)+1", "Did you mean 'kh' or 'kl'"),
        ("4d6 keep 3", "Did you mean 'kh'"),
        ("d20 adv", "On Avrae: roll 2 dice"),
        ("d6!=d6!", "may explode on a face"),
        ("3d6, 2d10", "a comma starts a second roll"),
        ("3#d6", "repeats nothing"),
        ("(d4!)d6kh1", "if their number explodes"),
        ("max(d6!-d6!,d4!-d4!)", "no lowest outcome"),
        ("flor(d6/2)", "Did you mean 'floor'"),
        ("0/1d6", "divided by dice"),
        ("2d6!>=10", "no face explodes"),
        ("(" * 99 + "d6" + ")" * 99, "more than 30 deep"),
        ("d6²", "not part of"),
        ("4d6dl4", "keeps none"),
        ("d1!", "for ever"),
        ("2d6!/2", "must be rounded"),
        ("__import__('os')", "neither"),
        (6, "must be text"),
    ],
)
def test_bad_notation_names_the_cause(notation, cause):
    with pytest.raises(ValueError, match=cause):
        dice(notation)


@pytest.mark.parametrize("notation", ["999999999d6", "d" + "9" * 400, "900d900kh450", "99999d6!"])
def test_absurd_sizes_are_refused(notation):
    with pytest.raises(TooLarge, match=r"rpgrules\.limits\.dice"):
        dice(notation)


def test_the_limit_is_adjustable(monkeypatch):
    monkeypatch.setattr(limits, "dice", 10)
    with pytest.raises(TooLarge):
        d(12)


def test_a_plain_roll_is_read_with_no_regular_expression(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(re, "_compile", None)
        roll = dice("7d12kh3+2d4!-11")
    assert roll == dice("7d12kh3") + "2d4!" - 11
