import random

import pytest
from sympy import Rational

from rpgrules import End, Game


def duel(hp, table):
    if table.choose("do", ["strike", "yield"]) == "yield":
        return End("yielded")
    if table.check("d20+5", 15):
        damage = table.roll("d4")
        table.tally("damage", damage)
        table.note("A hit!")
        hp -= damage
    return End("won") if hp <= 0 else hp


GAME = Game(duel, 5)
BOLD = GAME.following(lambda _: "strike")


def test_replay_tells_the_story():
    story = GAME.replay([6, 15, 4], ["strike", "Strike", "yield"])
    assert (story.states, story.result) == ([5, 5, 1, End("yielded")], "yielded")
    assert story.tallies == {"damage": 4}
    assert "Step 2, from 5\n  do: strike\n  d20+5 against 15: pass (rolled 15)\n  d4: 4" in repr(
        story
    )
    assert story.lines[1][-2:] == ["damage +4", "A hit!"]


def test_replay_stops_when_the_script_is_used_up():
    story = BOLD.replay([True, 2])
    assert (story.states, story.result) == ([5, 3], None)


def test_play_is_seeded_and_private():
    before = random.getstate()
    assert BOLD.play(7) == BOLD.play(7) != BOLD.play(8)
    assert random.getstate() == before
    assert len(BOLD.play(7, steps=1).lines) == 1


def test_play_says_when_it_picks_at_random():
    assert GAME.play(1).lines[0][0].endswith("(picked at random)")


def test_play_rolls_exploding_checks():
    game = Game(lambda _, table: End(table.check("d6!", 4)), 0)
    assert {game.play(seed).result for seed in range(12)} == {True, False}


def test_paths_lists_one_step():
    paths = BOLD.paths(2)
    assert paths.iloc[0].tolist() == [
        "do: strike, d20+5 against 15: pass, d4: 1",
        Rational(11, 80),
        1,
        1,
    ]
    assert sum(paths["chance"]) == 1


def test_simulate_estimates_length_and_endings():
    estimates = BOLD.simulate(1000, seed=3)
    assert estimates.loc["steps"].low < BOLD.length().mean() < estimates.loc["steps"].high
    assert estimates.loc["ending won"].tolist() == pytest.approx([1, 0.025**0.001, 1])


def test_a_story_says_what_failed():
    game = Game(lambda _, table: End((table.check("d6", 4), table.chance(0.5))), 0)
    assert game.replay([3, False]).lines == [["d6 against 4: fail (rolled 3)", "chance 0.5: no"]]
