import pytest

from rpgrules.systems.bash_fatigue import Character, pass_chance


def test_the_published_hero():
    marched = {"armor": " Heavy", "long_term": 2}
    assert Character(**marched).threshold == 5
    assert Character(**marched, familiarity=1).threshold == 4
    assert Character(**marched, out_of_shape=True).threshold == 7


def test_an_unknown_mode_is_named():
    with pytest.raises(ValueError, match="doubles must be one of 'keep', 'explode', 'ignore'"):
        pass_chance(5, "reroll")
