"""Sub-rules, schedules and declared tallies, held to the same rules written out in full."""

import random
from fractions import Fraction
from typing import NamedTuple

import pytest
import sympy

from rpgrules import End, Game, RuleError, TooLarge, dice, schedule


def exploding(total, table):
    die = table.roll("d6")
    if total + die >= 15:
        return End(15)
    return total + die if die == 6 else End(total + die)


def once(rule, start):
    return Game(lambda _, table: End(table.resolve(rule, start)), 0)


def until_no_tie(_, table):
    ours, theirs = table.roll("d6") + 1, table.roll("d6")
    return 0 if ours == theirs else End("won" if ours > theirs else "lost")


def test_a_sub_rule_gives_the_odds_of_its_dice():
    assert once(exploding, 0).endings() == dice("d6!").capped(15)


def test_a_loop_is_solved_exactly():
    assert once(until_no_tie, 0).endings().chance("won") == Fraction(21, 31)
    assert len(once(until_no_tie, 0).paths()) == 2


def test_symbols_pass_through():
    p = sympy.Symbol("p")

    def twice(heads, table):
        return (End("yes") if heads else 1) if table.chance(p) else End("no")

    assert once(twice, 0).endings().chance("yes") == p**2


def test_a_story_tells_every_die_and_a_script_takes_them():
    story = once(exploding, 0).replay([6, 6, 2])
    assert (story.result, story.lines) == (14, [["d6: 6", "d6: 6", "d6: 2"]])
    assert once(exploding, 0).play(3).lines[0][0].startswith("d6: ")


def test_a_script_gives_its_dice_and_never_its_result():
    with pytest.raises(RuleError, match="9 is impossible for d6"):
        once(exploding, 0).replay([9])


BONUS, SHARED = 0, {"bonus": 0}


def test_it_reads_a_global_as_the_step_has_just_set_it():
    def by_name(_, table):
        return End(table.roll("d6") + BONUS)

    def by_dict(_, table):
        return End(table.roll("d6") + SHARED["bonus"])

    def step(_, table, inner):
        global BONUS
        BONUS = SHARED["bonus"] = table.roll("d6")
        total = table.resolve(inner, 0)
        BONUS = SHARED["bonus"] = 0
        return End(total)

    for inner in (by_name, by_dict):
        assert Game(lambda s, table, inner=inner: step(s, table, inner), 0).endings() == dice("2d6")


def test_it_is_worked_out_once_and_again_when_what_it_captures_differs():
    def step(count, table):
        dc = 3 + count % 2
        table.tally("hits", table.resolve(lambda _, t: End(t.check("d6", dc)), 0))
        dc = 6
        table.tally("hits", table.resolve(lambda _, t: End(t.check("d6", dc)), 0))
        return count + 1

    assert Game(step, 0).expected("hits", 4) == Fraction(4 + 3 + 4 + 3 + 4, 6)


def test_a_captured_dict_is_read_as_it_stands():
    def step(_, table):
        target = {"dc": 2}

        def test(_, table):
            return End(table.check("d6", target["dc"]))

        first = table.resolve(test, 0)
        target["dc"] = 6
        return End((first, table.resolve(test, 0)))

    assert Game(step, 0).endings().chance((True, True)) == Fraction(5, 36)


@pytest.mark.parametrize("seed", range(25))
def test_merging_changes_no_answer(seed):
    draw = random.Random(seed)
    onward = [[draw.randint(n + 1, 5) for _ in range(3)] for n in range(4)]
    pays = [[draw.choice([0, 0, 1, -1, Fraction(1, 2)]) for _ in range(3)] for _ in range(4)]
    asks = draw.choice([None, None, 2, 3])

    def inner(n, table):
        way = table.choose("way", [0, 1, 2]) if n == asks else table.roll("d3") - 1
        table.tally("gold", pays[n][way])
        return End(onward[n][way] - 4) if onward[n][way] > 3 else onward[n][way]

    def game(resolve):
        def step(n, table):
            result = resolve(table, n)
            if table.choose("again", [False, True], result=result):
                table.tally("gold", result - Fraction(1, 3))
                return resolve(table, 3 - n) + result
            return n

        return Game(step, 0)

    def in_line(table, state):
        while type(state) is not End:
            state = inner(state, table)
        return state.result

    merged, plain = game(lambda table, n: table.resolve(inner, n)), game(in_line)
    plan = merged.best("gold", 3)
    assert plan.value == plain.best("gold", 3).value == plan.game.expected("gold", 3)
    assert len(plan.game.play(seed).lines) == 3
    last = [each.following(lambda decision: decision.options[-1]) for each in (merged, plain)]
    assert last[0].total("gold", 3) == last[1].total("gold", 3)


def uses_the_outer_table(_, table):
    return End(table.resolve(lambda _, inner: End(table.roll("d6")), 0))


def changes_a_variable(_, table):
    total = 0

    def add(_, table):
        nonlocal total
        total += table.roll("d6")
        return End()

    table.resolve(add, 0)
    return End(total)


def tallies_in_a_loop(_, table):
    def again(_, table):
        table.tally("tries")
        return End() if table.check("d6", 5) else 0

    return End(table.resolve(again, 0))


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (uses_the_outer_table, "table of the step around it"),
        (changes_a_variable, "changes a variable outside itself"),
        (tallies_in_a_loop, "loop and keep changing 'tries'"),
        (lambda _, table: table.resolve(lambda n, _: n, 0), "may never reach an End"),
        (lambda _, table: table.resolve(lambda n, _: None, 0), "returned None"),
    ],
)
def test_slips_are_refused(step, words):
    with pytest.raises(RuleError, match=words):
        Game(step, 0).endings()


def test_a_story_does_not_hang_in_an_endless_sub_rule():
    with pytest.raises(TooLarge, match="still going on"):
        once(lambda n, _: n, 0).play(1)


class Hero(NamedTuple):
    tired: int = 0
    hits: int = 0


def swing(hero, table):
    return Hero(hero.tired + 1, hero.hits + table.check("d6", 2 + hero.tired))


def test_only_the_longest_period_that_ends_has_its_rest():
    after = {"fight": lambda n, _: n + 10, "day": lambda n, _: n + 100}
    game = schedule(lambda n, _: n + 1, 0, {"day": 2, "fight": 2, "round": 2}, after=after)
    assert game.play(1).states == [
        *[(1, 1, 1, 0), (1, 1, 2, 1), (1, 2, 1, 12), (1, 2, 2, 13)],
        *[(2, 1, 1, 114), (2, 1, 2, 115), (2, 2, 1, 126), (2, 2, 2, 127), End()],
    ]


def test_a_period_can_end_early_and_the_result_can_read_the_state():
    game = schedule(
        swing,
        Hero(),
        {"fight": 2, "round": 2},
        after={"fight": lambda hero, _: Hero()},
        until={"fight": lambda hero: hero.hits},
        result=lambda hero: hero.hits,
    )
    assert game.start._fields == ("fight", "round", "tired", "hits")
    assert game.length().mean() == 2 * (1 + Fraction(1, 6))
    assert game.endings().chance(0) == Fraction(1, 6) * Fraction(2, 6)


def test_a_turn_may_read_the_clock():
    game = schedule(lambda n, _, now: n + now.round, 0, {"round": 4}, clock=True, result=int)
    assert game.endings().chance(10) == 1


@pytest.mark.parametrize(
    ("periods", "more", "words"),
    [
        ({"round": 0}, {}, "1 or more"),
        ({}, {}, "at least one"),
        (3, {}, "must be a dict"),
        ({"short rest": 2}, {}, "one word"),
        ({"round": 2}, {"after": swing}, "dict of period to function"),
        ({"round": 2}, {"after": {"rounds": swing}}, "not one of the periods"),
        ({"tired": 2}, {}, "both a period and a field"),
    ],
)
def test_a_schedule_that_makes_no_sense_is_refused(periods, more, words):
    with pytest.raises((TypeError, ValueError), match=words):
        schedule(swing, Hero(), periods, **more)


def test_a_declared_tally_is_known_though_it_never_happens():
    game = Game(lambda _, table: End(), 0, tallies=["marks"])
    assert game.expected("marks") == Game(game.step, 1).expected("marks") == 0
    assert game.play(1).tallies == {"marks": 0}


def test_a_loop_that_takes_back_all_it_gives_may_tally():
    def wager(purse, table):
        table.tally("won", change := table.roll({1: 1, -1: 1}))
        return End() if abs(purse + change) == 3 else purse + change

    assert dict(once(wager, 1).total("won")) == {2: Fraction(2, 3), -4: Fraction(1, 3)}
