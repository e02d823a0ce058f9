"""Rules of thumb. Their text is read back into a policy here, with none of the package's help."""

import dataclasses
import enum
import itertools
import os
import random
import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import pytest
import sympy

from rpgrules import Decision, End, Game, RuleError, Table
from rpgrules.solve.rules_of_thumb import best_card
from rpgrules.systems import bash_fatigue, recharge, tactical_points

ENDS = {
    "the lowest option": min,
    "the highest option": max,
}


def word(value):
    return value.name if isinstance(value, enum.Enum) else getattr(value, "__name__", str(value))


def look_up(name, decision, total):
    state = decision.state
    if name.endswith(" before this step"):
        return total
    if part := re.fullmatch(r"the (\d+)\w\w of (.*)", name):
        whole = look_up(part[2], decision, total)
        return whole[int(part[1]) - 1] if isinstance(whole, tuple) else LookupError
    if name in ("purse", "day") and type(state) is tuple:
        return state[name == "day"]
    if name in ("the state", "points", "room", "pot") and not hasattr(state, name):
        return state
    head, path = re.fullmatch(r"(\w+)(.*?)(?: \(seen\))?", name).groups()
    if name.endswith(" (seen)") or not hasattr(state, head):
        root = decision.seen.get(head, LookupError)
    else:
        root = getattr(state, head)
    try:
        return eval(f"root{path}", {"root": root})
    except (AttributeError, IndexError, TypeError):
        return LookupError


def is_true(clause, decision, total):
    if clause == "this is the last step":
        return decision.steps_left == 1
    if clause.endswith(" steps are left"):
        fact, claim = decision.steps_left, clause.removesuffix(" steps are left")
    else:
        name, claim = clause.split(" is ", 1)
        fact = look_up(name, decision, total)
    if bound := re.fullmatch(r"(\S+) or (more|less|fewer)", claim):
        if not isinstance(fact, int | float | Fraction | sympy.Rational):
            return False
        gap = Fraction(str(fact)) - Fraction(bound[1])
        return gap >= 0 if bound[2] == "more" else gap <= 0
    return word(fact) != claim[4:] if claim.startswith("not ") else word(fact) == claim


def reader(lines, total=None):
    """The policy of someone who does as the lines say. An option that is not on offer fails."""

    def policy(decision):
        offered = {word(option): option for option in reversed(decision.options)}
        offered |= {name: end(decision.options) for name, end in ENDS.items() if name in str(lines)}
        for line in lines:
            name, _, line = line.rpartition(": ")
            if name not in ("", decision.name):
                continue
            if line.startswith(("otherwise ", "always ")):
                *hopes, last = line.split(" ", 1)[1].split(" when on offer, or else ")
                return offered[next((option for option in hopes if option in offered), last)]
            option, clauses = line.split(" if ")
            hopes = option.removeprefix("the first on offer of ").split(", then ")
            option = next((each for each in hopes if each in offered), option)
            if all(
                option in offered
                if clause == "it is on offer"
                else is_true(clause, decision, total)
                for clause in clauses.split(" and ")
            ):
                return offered[option]
        raise AssertionError(f"{lines} say nothing about {decision}")

    return policy


def conditional(thumb):
    return [line for line in thumb.lines if " if " in line]


def asked(game, name=None, steps=None, minimize=False, ending=None, at_least=None):
    if name is None:
        return (
            game.endings().chance(ending)
            if steps is None
            else game.after(steps).chance(End(ending))
        )
    return (
        game.expected(name, steps)
        if at_least is None
        else game.total(name, steps).at_least(at_least)
    )


def checked(game, lines=3, **goal):
    """A rule of thumb whose value, game and text agree."""
    plan = game.best(**goal)
    thumb = plan.rule_of_thumb(lines)
    read = Game(game.step, game.start).following(reader(thumb.lines), goal.get("steps"))
    assert thumb.value == asked(thumb.game, **goal) == asked(read, **goal)
    assert thumb.game.after(goal.get("steps", 3)) == read.after(goal.get("steps", 3))
    assert thumb.value >= plan.value if goal.get("minimize") else thumb.value <= plan.value
    assert len(conditional(thumb)) <= lines
    assert all(line.replace("it is on offer and", "").count(" and ") < 2 for line in thumb.lines)
    return thumb


def pig(points, table):
    if points >= 40 or table.choose("turn", ("roll", "hold")) == "hold":
        table.tally("points", points)
        return End("held")
    face = table.roll("d6")
    return End("bust") if face == 1 else points + face


def test_one_line_plays_a_turn_of_pig_best():
    thumb = checked(Game(pig, 0), 1, name="points")
    assert thumb.value == sympy.Rational(492303203, 60466176)  # Knizia's "hold at 20": 8.14
    assert thumb.lines in ([f"hold if points is {n} or more", "otherwise roll"] for n in (20, 21))


def test_a_line_that_gains_nothing_is_left_out():
    assert len(checked(Game(pig, 0), 1000, name="points").lines) == 2


def test_no_lines_gives_the_best_fixed_answer():
    thumb = checked(Game(pig, 0), 0, name="points")
    assert thumb.lines == ["always roll"]
    assert repr(thumb).startswith("Rule of thumb for the most 'points' up to the end:\n  always")
    assert f"It gets {float(thumb.value):.4g} (" in repr(thumb)
    assert repr(thumb).endswith("Best play gets 8.142.")


@pytest.mark.parametrize("lines", [-1, 1.5, "3", None])
def test_lines_is_a_whole_number(lines):
    with pytest.raises((TypeError, ValueError), match="lines"):
        Game(pig, 0).best("points").rule_of_thumb(lines)


@pytest.mark.slow
def test_four_lines_nearly_match_best_play_in_bash():
    scene = bash_fatigue.scene(5, 3, 20)
    thumbs = [scene.best("successes", 10).rule_of_thumb(n) for n in range(4)]
    thumbs.append(checked(scene, 4, name="successes", steps=10))
    values = [thumb.value for thumb in thumbs]
    assert values == sorted(values)
    assert values[-1] > 5.39
    assert thumbs[-1].game.play(seed=1).states[0] == scene.start


def test_every_line_earns_its_place():
    scene = bash_fatigue.scene(5, 3, 20)
    thumb = scene.best("successes", 6).rule_of_thumb(3)
    assert conditional(thumb)
    for line in conditional(thumb):
        without = reader([other for other in thumb.lines if other != line])
        game = Game(scene.step, scene.start).following(without, 6)
        assert game.expected("successes") < thumb.value


def test_the_text_says_what_to_do_when_an_option_is_not_on_offer():
    abilities = [recharge.Ability("Strike", 4, 24), recharge.Ability("Disarm", 8, 19)]
    thumb = checked(recharge.encounter(abilities, 15, 4, 0.25), name="value", steps=5)
    assert any("if it is on offer and" in line for line in thumb.lines)
    assert "when on offer, or else" in thumb.lines[-1]


def test_a_scheduled_day_goes_by_its_clock_and_the_parts_of_its_state():
    day = tactical_points.Hero("fighter", 5).day(4, 3)
    thumb = checked(Game(day.step, day.start), name="value")
    assert float(thumb.value) == pytest.approx(float(day.best("value").value), rel=0.01)


def test_the_step_is_not_run_again_until_the_game_is_asked():
    runs = []
    plan = Game(lambda state, table: runs.append(state) or pig(state, table), 0).best("points")
    before = len(runs)
    thumb = plan.rule_of_thumb()
    assert thumb.value == plan.value
    assert len(runs) == before


def test_a_game_with_no_choices_or_no_steps_has_no_lines():
    thumb = checked(
        Game(lambda n, table: table.tally("n", table.roll("d6")) or n, 0), name="n", steps=2
    )
    assert (thumb.lines, thumb.value) == ([], 7)
    assert "nothing to decide" in repr(thumb)
    thumb = Game(pig, 0).best("points", 0).rule_of_thumb()
    assert (thumb.lines, thumb.value) == ([], 0)


def corridor(room, table):
    """The way out is left, right, left. A wrong turn leads back to the start."""
    table.tally("time")
    if table.choose("door", ("left", "right")) != ("left", "right", "left")[room]:
        return 0
    return room + 1 if room < 2 else End("out")


@pytest.mark.parametrize("exact", [True, False])
def test_lines_that_stall_are_worth_what_stalling_is(exact):
    game = Game(corridor, 0, exact)
    plan = game.best(ending="out")
    assert [plan.rule_of_thumb(n).value for n in (0, 1)] == [0, 1]
    plan = game.best("time", minimize=True)
    stuck, free = plan.rule_of_thumb(0), plan.rule_of_thumb(1)
    assert stuck.value == stuck.game.expected("time") == sympy.oo
    assert free.value == free.game.expected("time") == 3


def test_lines_that_pay_only_together_are_found():
    def vault(room, table):
        code = table.choose("dial", ("red", "green", "blue", "black"))
        if code != ("green", "blue", "red", "black")[room]:
            return End("alarm")
        return room + 1 if room < 3 else End("open")

    assert checked(Game(vault, 0), 2, ending="open").value == 0
    assert checked(Game(vault, 0), 3, ending="open").value == 1


def test_a_mistake_is_weighed_by_its_cost_and_how_often_it_comes_up():
    def step(_, table):
        face = table.roll({1: 1, 2: 1, 3: 1, 4: 1, 5: 100, 6: 30, 7: 100, 8: 1})
        bet = table.choose("bet", ("pass", "bet"), face=face)
        table.tally("gold", (bet == "bet") * {1: 2, 2: 2, 3: 2, 4: 2, 6: 1, 8: 20}.get(face, -9))
        return End()

    thumb = checked(Game(step, 0), 1, name="gold")
    assert thumb.lines == ["bet if face is 6", "otherwise pass"]


class Mood(enum.Enum):
    CALM, ANGRY, TIRED = range(3)


class Pack(NamedTuple):
    torch: bool
    coins: tuple


@dataclasses.dataclass(frozen=True)
class Rogue:
    mood: Mood
    pack: Pack
    luck: Fraction | None
    met: frozenset


ROGUES = [
    Rogue(mood, Pack(torch, (0, coins)), luck, frozenset("ab"))
    for mood, torch, coins, luck in itertools.product(
        Mood, (False, True), range(3), (None, Fraction(1, 2), Fraction(3, 2))
    )
]


@pytest.mark.parametrize(
    ("pays", "clauses"),
    [
        (
            lambda x, _: x.mood is Mood.ANGRY and x.pack.torch,
            "mood is ANGRY and pack.torch is True",
        ),
        (lambda x, _: x.mood != Mood.CALM and x.luck is None, "mood is not CALM and luck is None"),
        (
            lambda x, _: x.luck and x.luck > 1 and not x.pack.coins[1],
            "the 2nd of pack.coins is 0 and luck is 3/2",
        ),
        (
            lambda x, seen: seen > 2 and x.pack.torch,
            "pack.torch is True and mood (seen) is 3 or more",
        ),
    ],
)
def test_fields_of_every_kind(pays, clauses):
    def step(rogue, table):
        if rogue == "start":
            return table.roll(dict.fromkeys(ROGUES, 1))
        seen = table.roll("d4")
        if table.choose("take", ([], ["gem"]), mood=seen, map={}):
            table.tally("gold", 1 if pays(rogue, seen) else -1)
        return End()

    game = Game(step, "start")
    thumb = checked(game, 1, name="gold")
    assert thumb.value == game.best("gold").value
    assert thumb.lines[0].startswith(f"take: ['gem'] if {clauses}")


def test_offers_of_numbers_have_a_highest():
    def step(state, table):
        purse, day = state
        spent = table.choose("spend", range(purse + 1))
        table.tally("fun", spent * (3 if day == 2 else 1))
        return End() if day == 2 else (purse - spent + table.roll("d6"), day + 1)

    thumb = checked(Game(step, (2, 0)), name="fun")
    assert thumb.value == 27
    assert "the highest option" in str(thumb.lines)
    assert "day is" in thumb.lines[0]


def swing(state, table):
    bold = table.choose("attack", ("careful", "wild")) == "wild"
    table.tally(
        "hits", 3 * table.chance(Fraction(1, 4)) if bold else table.chance(Fraction(4, 5)) * 1
    )
    return state


@pytest.mark.parametrize("minimize", [False, True])
def test_a_target_goes_by_the_total_so_far(minimize):
    goal = {"name": "hits", "steps": 5, "at_least": 5, "minimize": minimize}
    plan = Game(swing, 0).best(**goal)
    thumb = plan.rule_of_thumb(3)

    def hits(left, total):
        if not left:
            return {total: 1}
        decision = Decision("attack", ("careful", "wild"), 0, {}, left)
        wild = reader(thumb.lines, total)(decision) == "wild"
        gain, p = (3, Fraction(1, 4)) if wild else (1, Fraction(4, 5))
        hit, miss = hits(left - 1, total + gain), hits(left - 1, total)
        return {n: p * hit.get(n, 0) + (1 - p) * miss.get(n, 0) for n in hit | miss}

    assert "hits before this step" in str(thumb.lines)
    assert dict(thumb.game.total("hits").items()) == hits(5, 0)
    assert thumb.value == asked(thumb.game, **goal) == pytest.approx(float(plan.value), abs=0.02)


@pytest.mark.parametrize("steps", [None, 4])
def test_a_game_with_a_clock_and_some_choices_settled(steps):
    scene = bash_fatigue.scene(5, 3, 20)
    game = Game(scene.step, scene.start).following({"doubles": "explode"}, steps=6)
    thumb = game.best("successes", steps).rule_of_thumb(2)
    assert "steps are left" in str(thumb.lines)
    read = game.following(reader(thumb.lines), steps)
    assert thumb.value == thumb.game.expected("successes") == read.expected("successes")


def piglet(state, table):
    """To 4 points. A state is whose turn it is, both scores, and the turn's heads."""
    turn, *scores, heads = state
    if scores[turn] + heads >= 4:
        return End(("won", "lost")[turn])
    if table.choose(("me", "rival")[turn], ("hold", "flip")) == "hold":
        scores[turn] += heads
    elif table.chance(Fraction(1, 2)):
        return (turn, *scores, heads + 1)
    return (1 - turn, *scores, 0)


@pytest.mark.parametrize("steps", [None, 12])
@pytest.mark.parametrize("lines", [0, 2])
def test_an_opponent_replies_to_the_lines(steps, lines):
    game = Game(piglet, (0, 0, 0, 0))
    plan = game.best(ending="won", steps=steps, against="rival")
    thumb = plan.rule_of_thumb(lines)
    assert all(line.startswith("me: ") for line in thumb.lines)
    read = game.following({"me": reader(thumb.lines)}, steps)
    assert thumb.value == read.best(ending="won", minimize=True).value
    assert 0 < thumb.value == thumb.game.endings().chance("won") <= plan.value


@pytest.mark.parametrize("steps", [None, 6])
def test_floats_only_when_asked_for(steps):
    rough, exact = (Game(pig, 0, x).best("points", steps).rule_of_thumb(2) for x in (False, True))
    assert type(rough.value) is float
    assert isinstance(exact.value, sympy.Rational)
    assert rough.value == pytest.approx(float(exact.value))
    assert rough.value == pytest.approx(rough.game.expected("points"))


def test_lines_with_no_total_are_refused():
    def step(room, table):
        table.tally("gold", table.roll({-1: 1, 1: 1}))
        return corridor(room, table)

    plan = Game(step, 0).best("gold")
    with pytest.raises(RuleError, match=r"up and down.*more lines"):
        plan.rule_of_thumb(0)
    assert plan.rule_of_thumb(1).value == 0


@pytest.mark.slow
def test_a_tangled_loop_is_searched_too():
    dice = random.Random(1)
    targets = [*range(400), *[End("won"), End("lost")] * 20]
    ways = [[dice.choices(targets, k=6) for _ in "ab"] for _ in range(400)]
    game = Game(lambda n, t: ways[n][t.choose("way", (0, 1))][t.roll("d6") - 1], 0, exact=False)
    plan = game.best(ending="won")
    fixed = [game.following(lambda _, way=way: way).endings().chance("won") for way in (0, 1)]
    assert plan.rule_of_thumb(0).value == pytest.approx(max(fixed))
    thumb = plan.rule_of_thumb(1)
    assert thumb.value > max(fixed) + 0.001
    assert thumb.value == pytest.approx(game.following(reader(thumb.lines)).endings().chance("won"))


def test_a_target_up_to_the_end():
    def step(state, table):
        return End() if table.roll("d6") == 1 else swing(state, table)

    thumb = Game(step, 0).best("hits", at_least=4).rule_of_thumb(2)
    chance = dict.fromkeys(range(4, 7), 1)
    for total in (3, 2, 1, 0):  # a round that adds nothing only starts again
        wild = reader(thumb.lines, total)(Decision("attack", ("careful", "wild"), 0, {})) == "wild"
        gain, p = (3, Fraction(1, 4)) if wild else (1, Fraction(4, 5))
        chance[total] = 5 * p * chance[total + gain] / (1 + 5 * p)
    assert conditional(thumb)
    assert thumb.value == chance[0]


def random_game(seed, size=6, costs=(0, 0, -1, -2)):
    """Loops, two decisions of which one follows a roll, and offers that differ."""
    dice = random.Random(seed)
    targets = [*range(size), *range(size), End("won"), End("lost")]
    offers = [dice.sample(("run", "hide", "fight"), dice.randint(2, 3)) for _ in range(size)]
    keys = itertools.product(range(size), ("run", "hide", "fight"), (1, 2, 3), (False, True))
    ways = {key: (dice.choice(costs), dice.choice(targets)) for key in keys}

    def step(state, table: Table):
        move, face = table.choose("move", offers[state]), table.roll("d3")
        push = face > 1 and table.choose("push", (False, True), face=face)
        prize, target = ways[state, move, face, push]
        table.tally("n", prize)
        return target

    return step


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*random numbers")
@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(
    "goal",
    [
        {"ending": "won"},
        {"ending": "won", "minimize": True, "steps": 4},
        {"name": "n"},
        {"name": "n", "steps": 4},
    ],
    ids=str,
)
def test_random_games_agree_with_their_text_and_gain_from_lines(seed, goal):
    game = Game(random_game(seed), 0)
    values = [checked(game, lines, **goal).value for lines in (0, 1, 3)]
    assert values == sorted(values, reverse="minimize" in goal)


@pytest.mark.slow
def test_the_lines_are_the_same_in_every_run_and_need_no_heavy_library():
    code = (
        "import sys; sys.modules.update(numpy=None, scipy=None, pandas=None)\n"
        "from rpgrules.systems import tactical_points\n"
        "print(tactical_points.Hero('fighter', 5).day(4, 3).best('value').rule_of_thumb())"
    )
    root = Path(__file__).parents[2]
    runs = {
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed}, cwd=root
        )
        for seed in "12"
    }
    assert len(runs) == 1


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize("steps", [None, 6])
def test_a_large_game_is_searched_by_its_mistakes_and_valued_in_full(exact, steps, monkeypatch):
    def step(pot, table):
        if table.choose("go on?", ["roll", "hold"]) == "hold":
            table.tally("points", pot)
            return End()
        roll = table.roll("d6")
        return End() if roll == 1 else min(pot + roll, 40)

    monkeypatch.setattr(best_card, "_IN_FULL", 0)
    plan = Game(step, 0, exact).best("points", steps)
    thumb = plan.rule_of_thumb(2)
    assert float(thumb.game.expected("points")) == pytest.approx(float(thumb.value))
    assert float(thumb.value) == pytest.approx(float(plan.value))
