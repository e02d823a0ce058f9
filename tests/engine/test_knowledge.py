"""With no `sees`, best play may not depend on anything that its choice does not show."""

from fractions import Fraction
from typing import NamedTuple

import pytest

from rpgrules import Distribution, End, Game, RuleError, playtest, schedule


def attack(order, sees=None):
    def step(state, table):
        roll = table.roll("d20") if order == "roll first" else None
        heavy = table.choose("attack", ["light", "heavy"]) == "heavy"
        roll = roll or table.roll("d20")
        table.tally("damage", (roll >= 12 + 5 * heavy) * (5 if heavy else 3))
        return state

    return Game(step, 0, sees=sees)


def test_a_roll_moved_above_its_choice_is_refused():
    assert attack("choose first").best("damage", 4).value == Fraction(27, 5)
    assert attack("roll first", sees="all").best("damage", 4).value == 7
    for ask in (attack("roll first").best, lambda *goal: playtest(attack("roll first"), *goal)):
        with pytest.raises(RuleError, match=r"'attack' does not show.*d20: .*keyword.*sees.*after"):
            ask("damage", 4)


def doors(show, matters=True):
    def step(_, table):
        trap = table.roll({"left": 1, "right": 1})
        clue = trap if table.chance(0.75) else {"left": "right", "right": "left"}[trap]
        door = table.choose("door", ["left", "right"], **show(trap, clue))
        return End("safe" if door != (trap if matters else clue) else "hurt")

    return Game(step, 0)


@pytest.mark.parametrize("show", [lambda *_: {}, lambda _, clue: {"clue": clue, "log": [1]}])
def test_whether_or_not_the_choice_shows_something_else(show):
    with pytest.raises(RuleError, match="'door' does not show"):
        doors(show).best(ending="safe")


def test_what_is_shown_or_does_not_matter_is_no_cause():
    assert doors(lambda _, clue: {"clue": clue}, matters=False).best(ending="safe").value == 1
    assert doors(lambda trap, _: {"trap": trap}).best(ending="safe").value == 1


@pytest.mark.parametrize("pace", [["walk", "run"], ["walk"]])
def test_a_side_knows_what_it_was_shown_earlier_but_not_what_the_other_was(pace):
    def step(_, table):
        trap = table.roll({"left": 1, "right": 1})
        table.choose("pace", pace, trap=trap)
        return End(table.choose("door", ["left", "right"], hp=3) == trap)

    assert Game(step, 0).best(ending=False).value == 1
    with pytest.raises(RuleError, match="'door' does not show"):
        Game(step, 0).best(ending=False, against="pace")


def test_the_order_of_the_options_shows_nothing():
    def step(_, table):
        doors = table.roll({("left", "right"): 1, ("right", "left"): 1})
        return End(table.choose("door", doors) == doors[0])

    with pytest.raises(RuleError, match="does not show"):
        Game(step, 0).best(ending=True)


@pytest.mark.parametrize("steps", [None, 3])
def test_a_tie_is_no_cause_and_the_plan_then_does_not_peek(steps):
    def step(state, table):
        roll = table.roll("d2")
        door = table.choose("door", ["left", "middle", "wait", "right"])
        table.tally("lefts", door == "left")
        return state if door == "wait" else End(door in ("right", ["left", "middle"][roll - 1]))

    plan = Game(step, 0).best(ending=True, steps=steps)
    assert (plan.value, plan.game.endings()[True], plan.game.expected("lefts")) == (1, 1, 0)


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize("steps", [None, 3])
def test_an_option_that_only_puts_the_choice_off_hides_no_peek(steps, exact):
    def step(state, table):
        trap = table.roll({"left": 1, "right": 1})
        door = table.choose("door", ["left", "right", "wait"])
        return 1 - state if door == "wait" else End(door != trap)

    with pytest.raises(RuleError, match="'door' does not show"):
        Game(step, 0, exact).best(ending=True, steps=steps)


def throws(_, table):
    mine, theirs = (table.choose(who, range(3)) for who in ("me", "you"))
    table.tally("won", [0, 1, -1][(mine - theirs) % 3])
    return End()


def test_choices_made_at_once_are_refused():
    with pytest.raises(RuleError, match=r"'you' does not show.*after me: "):
        Game(throws, 0).best("won", against="you")
    with pytest.raises(RuleError, match="'you' does not show"):
        Game(throws, 0).following({"me": Distribution({0: 1, 1: 1})}).best("won")
    assert Game(throws, 0, sees="all").best("won", against="you").value == -1
    assert schedule(throws, 0, {"round": 1}, sees="all").best("won", against="you").value == -1


@pytest.mark.parametrize("sees", [None, "state", "shown"])
def test_a_pick_that_is_kept_in_the_state_is_seen_and_the_plan_says_so(sees):
    def second(mine, table):
        table.tally("won", [0, 1, -1][(mine - table.choose("you", range(3))) % 3])
        return End()

    game = Game([lambda _, table: table.choose("me", range(3)), second], 0, sees=sees)
    plan, is_seen = game.best("won", against="you"), sees != "shown"
    assert plan.value == (-1 if is_seen else 0)
    assert ("the second to choose sees any pick" in repr(plan)) == is_seen


class Hands(NamedTuple):
    mine: int = 0
    yours: int = 0


def hidden_card(hands, table):
    if not hands.mine:
        return Hands(table.roll("d3"), table.roll("d3"))
    if table.choose("me", ["fold", "play"], card=hands.mine) == "play":
        table.choose("you", ["nod", "shrug"], card=hands.yours)
        table.tally("won", hands.mine - hands.yours)
    return End()


def test_a_card_hidden_in_the_state_is_refused():
    with pytest.raises(RuleError, match=r"more of the state.*Hands.*'card'.*sees=\"shown\""):
        Game(hidden_card, Hands()).best("won", against="you")
    open_table = Game(hidden_card, Hands(), sees="all").best("won", against="you")
    assert open_table.value == Fraction(4, 9)
    assert "The opponent decides 'you'.\nEach sees everything" in repr(open_table)


def test_sees_takes_only_its_own_words():
    with pytest.raises(ValueError, match="sees must be one of 'all'"):
        Game(throws, 0, sees="everything")
