from typing import NamedTuple

import pytest
from sympy import Rational
from workloads import pacing

from rpgrules import NEVER, End, Game, RuleError, TooLarge
from rpgrules.solve.best.goals import Goal
from rpgrules.solve.best.methods import explore_for


def reroll(state, table):
    roll = table.roll("d6")
    if table.choose("reroll?", ["keep", "reroll"], roll=roll) == "reroll":
        roll = table.roll("d6")
    table.tally("score", roll)
    return state


def test_a_choice_sees_the_rolls_before_it_and_is_no_step():
    plan = Game(reroll, 0).best("score", steps=1)
    assert plan.value == Rational(17, 4)
    assert plan.table()[["roll", "best choice"]].values.tolist() == [
        [roll, "reroll" if roll < 4 else "keep"] for roll in range(1, 7)
    ]


def test_a_choice_never_sees_later_rolls():
    def call(state, table):
        return End(table.choose("call", [1, 2]) == table.roll("d2"))

    assert Game(call, 0).best(ending=True).value == Rational(1, 2)


def test_minimising():
    assert Game(reroll, 0).best("score", 2, minimize=True).value == 2 * Rational(11, 4)


def test_advice_names_the_earlier_rolls_when_seen_does_not_settle_it():
    def step(state, table):
        roll = table.roll("d2")
        table.tally("hits", table.choose("call", [1, 2]) == roll)
        return End()

    assert list(Game(step, 0, sees="all").best("hits").table()["earlier"]) == ["d2: 1", "d2: 2"]


def test_advice_spreads_a_named_state_and_can_cover_other_play():
    class Hero(NamedTuple):
        hp: int

    def step(hero, table):
        return End("fled") if table.choose("do", ["flee", "stay"]) == "flee" else Hero(1)

    plan = Game(step, Hero(2)).best(ending="fled")
    assert plan.table().to_dict("records") == [
        {"hp": 2, "decision": "do", "best choice": "tie: flee or stay"}
    ]
    assert list(plan.table(everywhere=True)["hp"]) == [2, 1]


def test_a_plans_game_answers_the_other_questions_up_to_its_last_step():
    game = Game(reroll, 0).best("score", 2).game
    assert (
        game.total("score").chance(12) == game.total("score", 1).chance(6) ** 2 == Rational(1, 16)
    )
    assert game.after(2) == {0: 1}
    assert game.endings() == {NEVER: 1}
    assert game.play(seed=1).states == [0, 0, 0]
    assert len(game.paths(0)) == 21
    for question in (lambda: game.after(3), game.long_run, lambda: game.rate("score")):
        with pytest.raises(RuleError, match="covers 2 steps"):
            question()


def dither(state, table):
    if table.choose("do", ["wait", "leap"]) == "wait":
        return state
    return End("over" if table.chance(0.3) else "fallen")


def test_stalling_earns_no_ending():
    plan = Game(dither, 0).best(ending="over")
    assert plan.value == plan.game.endings().chance("over") == Rational(3, 10)
    assert Game(dither, 0).best(ending="fallen", minimize=True).game.endings() == {NEVER: 1}


def test_a_tie_goes_to_the_first_listed():
    def step(state, table):
        table.choose("coat", ["red", "blue"])
        table.tally("steps")
        return End() if table.chance(0.5) else state

    for steps in (None, 3):
        assert Game(step, 0).best("steps", steps).advice(0)[0].best == ("red", "blue")


def test_an_endless_loss_that_can_be_avoided_is_avoided():
    def step(state, table):
        table.tally("days")
        if state == "lost":
            return state
        if table.choose("way", ["marsh", "road"]) == "marsh":
            return "lost" if table.chance(0.01) else End()
        return End() if table.chance(0.1) else state

    assert Game(step, "camp").best("days", minimize=True).value == 10


def test_bold_play_is_best_in_a_large_loop():
    def step(coins, table):
        stake = table.choose("stake", sorted({1, min(coins, 128 - coins)}))
        coins += stake if table.chance(0.4) else -stake
        return {0: End("broke"), 128: End("rich")}.get(coins, coins)

    assert Game(step, 32).best(ending="rich").value == Rational(4, 25)  # Dubins and Savage


def test_a_rule_of_thumb_can_be_priced():
    def only_ones(decision):
        assert (decision.name, decision.state) == ("reroll?", 0)
        return decision.options[decision.seen["roll"] == 1]

    assert Game(reroll, 0).following(only_ones).rate("score") == Rational(47, 12)


def test_a_tally_that_only_other_choices_use_is_zero():
    def step(state, table):
        if table.choose("do", ["rest", "work"]) == "work":
            table.tally("pay")
        return End()

    assert Game(step, 0).following(lambda _: " Rest").expected("pay") == 0


def test_a_plan_has_advice_when_the_prize_is_out_of_reach():
    def climb(height, table):
        if height == 3:
            table.tally("views")
        if table.choose("do", ["wait", "climb"]) == "wait":
            return height
        return min(height + 1, 3) if table.chance(0.5) else 0

    plan = Game(climb, 0).best("views", 4)
    assert plan.value == plan.game.expected("views", 4) == Rational(1, 8)
    advice = plan.table().set_index(["steps left", "state"])["best choice"]
    assert (advice[4, 0], advice[3, 1], advice[3, 0]) == ("climb", "climb", "tie: climb or wait")
    assert Game(climb, 0).best("views", 3).value == 0


def test_several_endings_are_asked_for_by_weights():
    game = Game(lambda _, table: End(table.roll("d4")), 0)
    with pytest.raises(TypeError, match="weight of 1 for each"):
        game.best(ending=[1, 2])
    assert 2 * game.best({End(1): 1, End(2): 1}).value == 1


@pytest.mark.slow
@pytest.mark.parametrize("exact", [True, False])
def test_a_plan_that_must_fill_memory_is_refused_before_all_its_states_are_found(exact):
    model = pacing(must_rest=None).model
    with pytest.raises(TooLarge, match="memory"):
        explore_for(model, Goal.of("successes"), 100_000, exact)
    assert len(model.states) < 15_000
    explore_for(model, Goal.of("successes"), 3_000, exact)
