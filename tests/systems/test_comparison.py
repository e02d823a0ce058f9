import pytest
from sympy import Rational

from rpgrules import End, Game, RuleError
from rpgrules.systems import bash_fatigue, recharge
from rpgrules.systems.comparison import measure


def invest(savings, table):
    """Score 1 now, or 3 in the next round."""
    saves = table.choose("save?", (True, False))
    table.tally("score", 3 * savings + (not saves))
    table.tally("spent", int(not saves))
    return int(saves)


def test_best_play_plans_the_fight_and_naive_play_only_the_round():
    best = measure(Game(invest, 0), 3, "score", "spent")
    naive = measure(Game(invest, 0), 3, "score", "spent", " Naive")
    assert (best.by_round, best.pattern) == ({1: 0, 2: 3, 3: 4}, {"..x": 1})
    assert (naive.by_round, naive.pattern) == ({1: 1, 2: 1, 3: 1}, {"xxx": 1})
    assert (best.idle_after_idle, naive.idle_after_idle) == (Rational(1, 2), None)


def test_rounds_after_the_end_are_idle():
    def doomed(state, table):
        table.tally("hits", 0.5)
        return End() if table.chance(0.25) else state

    fight = measure(Game(doomed, 0), 3, "hits", "hits")
    assert fight.pattern == {"x..": Rational(1, 4), "xx.": Rational(3, 16), "xxx": Rational(9, 16)}
    assert (fight.idle_after_move, fight.idle_after_idle) == (Rational(1, 4), 1)
    assert fight.score == (3 - fight.idle) / 2


def test_a_recharge_die_has_no_memory_and_gives_the_uses_of_the_formula():
    fight = measure(recharge.encounter([recharge.Ability("a", 8, 1)]), 5, "value", "uses", "naive")
    assert fight.idle_after_move == fight.idle_after_idle == Rational(3, 8)
    assert fight.score == recharge.uses(8, 5)


def test_scores_equal_those_of_the_game_itself():
    game = bash_fatigue.scene(5, 3, 20)
    best, naive = (measure(game, 4, "successes", "successes", play) for play in ("best", "naive"))
    assert best.score.mean() == sum(best.by_round.values()) == game.best("successes", 4).value
    assert naive.score == game.following(bash_fatigue.habit()).total("successes", 4)


def test_nonsense_is_named():
    with pytest.raises(RuleError, match="Did you mean 'spent'"):
        measure(Game(invest, 0), 3, "score", "spend")
    with pytest.raises(ValueError, match="rounds must be a whole number from 1 to 12"):
        measure(Game(invest, 0), 13, "score", "spent")
