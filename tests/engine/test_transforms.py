"""A model made from a model has the odds of the rule that is written that way."""

from fractions import Fraction

import pytest

from rpgrules import Distribution, End, Game
from rpgrules.model.policy import AtRandom, ByFunction
from rpgrules.model.transforms import tracking, under, without
from rpgrules.odds_questions import OddsQuestions
from rpgrules.rule.counters import Total
from rpgrules.rule.words import Taken
from rpgrules.solve.best.best_play import best_value


def gun(barred=None):
    def step(shots, table):
        options = ["shoot", "aim", "reload"] if shots else ["reload"]
        action = table.choose("do", [x for x in options if x != barred] or options)
        if action == "reload":
            return 2
        hit = table.check("d6", 4 if action == "shoot" else 2)
        table.tally("damage", hit * (3 if action == "shoot" else 2))
        return End("jam") if not hit and table.chance(0.25) else shots - 1

    return Game(step, 2)


@pytest.mark.parametrize("option", ["shoot", "aim", "reload"])
@pytest.mark.parametrize("goal", [{"steps": 5}, {"steps": 4, "at_least": 7}, {}])
def test_without(option, goal):
    mdp = gun().best("damage", **goal).policy.mdp
    barred = mdp.over(without(mdp.model, lambda _, each: each == option))
    assert best_value(barred, exact=True) == gun(option).best("damage", **goal).value


def test_under():
    def evenly(decision):
        return Distribution(dict.fromkeys(decision.options, 1))

    for policy in (AtRandom(), ByFunction(evenly)):
        played = OddsQuestions(under(gun().model, policy, 4), exact=True)
        assert played.total("damage") == gun().following(evenly).total("damage", 4)


def test_picks_are_counted_with_those_that_were_forced():
    played = OddsQuestions(under(gun().model, ByFunction(lambda _: "aim"), 3), exact=True)
    lasts = 1 - Fraction(1, 24)
    assert played.expected(Taken("do", "aim")) == 1 + lasts
    assert played.expected(Taken("do", "reload")) == lasts**2


def test_a_forced_choice_in_a_sub_rule_is_counted_even_in_a_loop():
    def retry(_, table):
        table.choose("do", ["wait"])
        return End() if table.chance(0.25) else 0

    game = Game(lambda _, table: End(table.resolve(retry, 0)), 0)
    assert game.expected(Taken("do", "wait")) == 4


def test_tracking():
    game = gun().following(lambda _: "shoot", steps=4)
    counted = tracking(game.model, Total("damage", high=4), past_ends=True)
    totals = OddsQuestions(counted, exact=True).ask(lambda outlook: outlook.arrivals(counted.count))
    assert totals == game.total("damage").capped(4)


def test_weighted_goals():
    plan = gun().best({"damage": 0.5, End("jam"): -20}, steps=4)
    played = plan.game
    assert plan.value == played.expected("damage") / 2 - 20 * played.after(4).chance(End("jam"))
    assert gun().best({"damage": 1, End("jam"): 0}, 4).value == gun().best("damage", 4).value
    with pytest.raises(ValueError, match="the weight of 'damage' must be a number"):
        gun().best({"damage": "much"})
