"""The playtest: each flaw planted in a small rule, sound rules, and the five systems."""

import itertools
import random
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

import pytest
import sympy
from workloads import pacing, pig

from rpgrules import Distribution, End, Game, RuleError, d, limits, playtest
from rpgrules.systems import bash_fatigue, fate_marks, fatigue_4e, recharge


def found(report):
    assert repr(report) and report._repr_html_()
    return [(each.kind, each.subject) for each in report.findings]


def text(report):
    return " ".join(repr(report).split())


def one_turn(bank_at=30):
    def turn(points, table):
        if table.choose("go on?", ["roll", "hold"] if points < bank_at else ["hold"]) == "hold":
            table.tally("points", points)
            return End("held")
        roll = table.roll("d6")
        return End("bust") if roll == 1 else points + roll

    return Game(turn, 0)


def weapons(**dice):
    def swing(state, table):
        table.tally("damage", table.roll(dice[table.choose("weapon", list(dice))]))
        return state

    return Game(swing, 0)


def shop(gold, table):
    if table.choose("do", ["trade", "leave"]) == "leave":
        return End("left")
    table.tally("gold", table.roll("d4") if gold else -1)
    return 1 - gold


def hide(state, table):
    if table.choose("do", ["hide", "fight"]) == "hide":
        return state
    return End("dead" if table.check("d6", 4) else "alive")


def trap(_, table):
    trapped = table.roll({"left": 1, "right": 1})
    clue = trapped if table.chance(0.75) else {"left": "right", "right": "left"}[trapped]
    return End("hurt" if table.choose("door", ["left", "right"], clue=clue) == trapped else "safe")


def never_fumbles(state, table):
    roll = table.roll("d20") + 5
    table.tally("hits", roll >= 15)
    table.tally("fumbles", roll <= 3)
    return state


def cannot_miss(state, table):
    table.tally("hits", table.check("d20+12", 10))
    return state


def nova(charges, table):
    table.tally("damage", table.roll("d4") + 30 * charges)
    return 0


def guard_and_counter(ready, table):
    move = table.choose("move", ["guard", "strike", "wait", "poke"])
    if move in ("strike", "poke"):
        table.tally("damage", table.roll("d4") + (6 * ready if move == "strike" else -1))
    return int(move == "guard")


@pytest.mark.parametrize(
    ("game", "goal", "expected"),
    [
        (Game(shop, 0), {"name": "gold"}, [("exploit", "gold")]),
        (
            Game(hide, 0),
            {"ending": "dead", "minimize": True},
            [("stall", None), ("too easy", "dead"), ("dominant option", ("do", "hide"))],
        ),
        (Game(never_fumbles, 0), {"steps": 5}, [("never happens", "fumbles")]),
        (Game(cannot_miss, 0), {"name": "hits", "steps": 5}, [("sure thing", "hits")]),
        (Game(nova, 1), {"name": "damage", "steps": 6}, [("burst", "damage")]),
        (
            weapons(axe="d8", club="d6", fist="d2"),
            {"name": "damage", "steps": 3},
            [("dominant option", ("weapon", "axe"))],
        ),
        (
            Game(guard_and_counter, 0),
            {"name": "damage", "steps": 5},
            [("useless option", ("move", "poke")), ("useless option", ("move", "wait"))],
        ),
        (
            weapons(axe="d7", club="2d3"),
            {"name": "damage", "steps": 3},
            [("empty choice", "weapon")],
        ),
    ],
)
def test_a_planted_flaw_is_found(game, goal, expected):
    assert found(playtest(game, **goal)) == expected
    assert found(playtest(Game(game.step, game.start, exact=False), **goal)) == expected


def test_an_exploit_shows_its_loop_and_what_stops_it():
    report = playtest(Game(shop, 0), "gold")
    assert "at 0.75 a step" in report.findings[0].text
    assert 'at gold 1, take "trade"' in report.findings[0].text
    assert (report.skill["best"], report.skill["worst"]) == (sympy.oo, -1)
    assert list(report.options["without"]) == [0, sympy.oo]


def test_a_loop_that_can_only_lose_is_a_stall():
    game = Game(lambda state, table: table.tally("hp", -1) or state, 0)
    assert found(playtest(game, "hp")) == [("stall", None)]


def test_an_option_that_does_nothing_may_be_meant():
    poke, wait = playtest(Game(guard_and_counter, 0), "damage", 5).findings
    assert "only if it was meant to help" in wait.text and "meant" not in poke.text


def test_an_option_that_is_only_sometimes_on_offer_can_be_dominant():
    def step(ready, table):
        spell = table.choose("attack", ["fireball", "sword"] if ready else ["sword"]) == "fireball"
        table.tally("damage", table.roll("2d6" if spell else "d6"))
        return int(table.check("d6", 5))

    report = playtest(Game(step, 1), "damage", 4)
    assert found(report) == [("dominant option", ("attack", "fireball"))]
    assert "whenever it is on offer" in report.findings[0].text


def test_an_empty_choice_does_not_claim_that_mixing_is_harmless():
    def step(last, table):
        element = table.choose("element", ["fire", "ice"])
        table.tally("damage", table.roll("d4") + 3 * (element == last))
        return element

    report = playtest(Game(step, ""), "damage", 4)
    assert found(report) == [("empty choice", "element")]
    assert report.skill["worst"] < report.skill["best"] and "no difference" not in repr(report)


def test_a_sure_thing_that_rests_on_a_tie_says_so():
    report = playtest(weapons(flat={4: 1}, die="d7"), "damage", 2)
    assert "goes by the first listed" in report.findings[0].text
    assert "tie" not in playtest(weapons(flat={5: 1}, die="d7"), "damage", 2).findings[0].text


def test_a_target_out_of_reach_never_happens():
    report = playtest(weapons(axe="d6", club="d4"), "damage", 2, at_least=13)
    assert found(report)[0] == ("never happens", "damage")


def test_a_burst_is_not_said_to_be_checked_where_the_length_varies():
    assert "burst" not in repr(playtest(one_turn(), "points"))


def usage_die(sides, table):
    return sides if table.roll(d(sides)) > 2 else sides - 2 if sides > 4 else End("gone")


@pytest.mark.parametrize(
    ("game", "goal"),
    [
        (one_turn(), {"name": "points"}),
        (one_turn(), {"name": "points", "at_least": 15}),
        (pacing(), {"name": "successes", "steps": 12}),
        (pig(4, 2), {"ending": "first", "against": "second"}),
        (Game(usage_die, 8), {}),
    ],
)
def test_a_sound_rule_gets_no_findings_and_says_what_was_checked(game, goal):
    report = playtest(game, **goal)
    assert found(report) == []
    assert "None. There is no sign of" in repr(report)


@pytest.mark.slow
def test_it_finds_what_the_five_reports_found():
    fresh = bash_fatigue.scene(bash_fatigue.Character(), rank=3, difficulty=20)
    assert ("never happens", "fatigue") in found(playtest(fresh, "successes", 10))
    quicken = recharge.Ability("Quicken Spell", 8, 11, "bonus action")
    sorcerer = playtest(recharge.encounter([quicken], basic=7, dodge=4), "value", 5)
    assert ("sure thing", "uses") in found(sorcerer)
    assert ("burst", "actions") in found(playtest(fatigue_4e.day(11, 4, encounters=4), "actions"))
    tough = fate_marks.fight(hp=12, constitution=14, save=14, damage="1d6+2", hit=0.6, enemies=2)
    assert ("never happens", "marks") in found(playtest(tough, "actions", 5))


def random_rule(seed, keep=lambda name, options: options, exact=True):
    """`keep` restricts the options in the rule itself."""
    draw = random.Random(seed)
    offers = {
        (state, name): draw.sample("abc", draw.randint(1, 3))
        for state in range(4)
        for name in ("me", "foe")
    }
    effects = {
        key: (draw.randint(-1, 3), draw.choice([0, 1, 2, 3, End("won"), End("lost")]))
        for key in itertools.product(range(4), "abc", "abc", (1, 2))
    }

    def step(state, table):
        mine = table.choose("me", keep("me", offers[state, "me"]))
        roll = table.roll("d3")
        theirs = table.choose("foe", keep("foe", offers[state, "foe"]))
        prize, after = effects.get(
            (state, mine, theirs, roll), (0, End(["won", "lost"][state % 2]))
        )
        table.tally("n", prize)
        if keep.__name__ == "counting":
            table.tally(f"me {mine}", 1)
        return after

    return Game(step, 0, exact, tallies=["me a", "me b", "me c"], sees="all")


GOALS = [
    {"name": "n"},
    {"name": "n", "steps": 4, "minimize": True},
    {"name": "n", "steps": 3, "at_least": 3, "against": "foe"},
    {"ending": "won", "against": "foe"},
    {"ending": "won", "steps": 3},
]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*never ends in")
@pytest.mark.parametrize("seed", range(40))
def test_every_figure_is_that_of_the_restricted_game(seed):
    goal, game = GOALS[seed % len(GOALS)], random_rule(seed)
    report = playtest(game, **goal)
    assert repr(report)

    def evenly(decision):
        return Distribution(dict.fromkeys(decision.options, 1))

    ours = ["me"] if "against" in goal else ["me", "foe"]
    against = goal | {"minimize": not goal.get("minimize"), "against": ()}
    assert report.skill == {
        "best": game.best(**goal).value,
        "random": game.following(dict.fromkeys(ours, evenly)).best(**goal).value,
        "worst": game.best(**against).value,
    }

    def counting(name, options):
        return options

    played = random_rule(seed, counting).best(**goal).game
    times = {x: played.expected(f"me {x}", goal.get("steps")) for x in "abc"}
    for decision, option, taken, without, always in report.options.to_numpy():

        def barred(name, options, decision=decision, option=option):
            return [x for x in options if (name, x) != (decision, option)] or options

        def forced(name, options, decision=decision, option=option):
            return [option] if name == decision and option in options else options

        assert without == random_rule(seed, barred).best(**goal).value
        assert always == random_rule(seed, forced).best(**goal).value
        if decision == "me":
            assert taken == times[option] / (sum(times.values()) or 1)
    rounded = playtest(random_rule(seed, exact=False), **goal)
    assert found(rounded) == found(report)
    assert rounded.skill == pytest.approx({k: float(x) for k, x in report.skill.items()})


def test_each_step_is_run_once():
    runs = Counter()

    def step(fatigue, table):
        runs[fatigue] += 1
        return pacing().step(fatigue, table)

    Game(step, 5).best("successes", 12)
    once = runs.copy()
    runs.clear()
    report = playtest(Game(step, 5), "successes", 12)
    assert len(report.options) == 2
    assert runs == once


@dataclass(frozen=True)
class Rules:
    bonus: int = 0


def attack(dc=12, rules=Rules()):
    def step(state, table):
        heavy = table.choose("attack", ["light", "heavy"]) == "heavy"
        if table.check("d20", dc + 5 * heavy - rules.bonus):
            table.tally("damage", 5 if heavy else 3)
        return state

    return Game(step, 0, tallies=["damage"])


def test_vary_moves_one_setting_at_a_time():
    report = playtest(attack, "damage", 2, vary={"dc": [2, 21], "bonus": {"big": 10}})
    heavy, light = Fraction(2 * 5 * 14, 20), Fraction(2 * 3 * 19, 20)
    assert report.settings.to_numpy().tolist() == [
        ["dc", 2, heavy, light],
        ["dc", 21, 0, 0],
        ["bonus", "big", heavy, light],
    ]
    assert '"dc" moves it most' in text(report)


def test_a_setting_is_compared_with_the_usual_rule():
    page = text(playtest(attack, "damage", 2, vary={"bonus": [1, 2], "dc": [2]}))
    assert '"dc" moves it most' in page
    assert "is 2.7 in the usual rule" in page


def test_a_goal_is_shown_where_there_is_no_choice():
    game = Game(lambda _, table: table.tally("n", table.roll("d4")) or End(), 0)
    assert 'the chance of 2 or more "n" is 75.00%.' in repr(playtest(game, "n", at_least=2))


def test_a_plan_that_lacks_a_state_keeps_nothing():
    report = playtest(one_turn, "points", vary={"bank_at": [30]})
    assert report.settings["kept"][0] == report.skill["best"]
    report = playtest(lambda start=0: Game(one_turn().step, start), "points", vary={"start": [1]})
    assert report.settings["kept"][0] is None


def test_versions_say_what_a_change_did():
    versions = playtest({"before": attack(12), "after": attack(2)}, "damage", 2)
    page = " ".join(repr(versions).split())
    assert 'the average "damage" rises by 4.3 "damage", from 2.7 to 7.' in page
    assert 'It is no longer true that "light" is always right.' in page
    assert 'Now "heavy" is always right.' in page
    assert "meets 2 situations in both versions. The best option changes in 2." in page
    assert versions["after"].skill["best"] == 7


def test_states_and_what_is_seen_are_named_in_words():
    @dataclass(frozen=True)
    class Hero:
        hit_points: int
        hidden: bool

    def rule(stake):
        def step(hero, table):
            roll = table.roll("d2")
            table.tally("gold", roll if table.choose("keep?", [True, False], roll=roll) else stake)
            return hero

        return Game(step, Hero(3, True))

    page = " ".join(repr(playtest({"a": rule(0), "b": rule(3)}, "gold", 1)).split())
    assert "such as 1 step left, hit_points 3, hidden yes, roll 1." in page
    assert "starts from hit_points 3, hidden yes." in page


def test_a_part_past_a_limit_in_fractions_is_done_in_floats(monkeypatch):
    game = weapons(**{f"d{n}": d(n) for n in range(2, 60)})
    monkeypatch.setattr(limits, "work", 0.05)
    report = playtest(game, "damage", 3)
    assert report.method == "floats" and report.skill["best"] == pytest.approx(90)
    assert len(report.options) == 58 and "Left out" not in repr(report)


def test_users_words_stay_text_in_both_files(tmp_path):
    report = playtest(weapons(**{"<b>x</b>": "d8", "*a|b* $é$": "d6"}), "damage", 2)
    report.save(tmp_path / "a.HTML")
    report.save(tmp_path / "a.md")
    html, text = ((tmp_path / name).read_text(encoding="utf-8") for name in ("a.HTML", "a.md"))
    assert "<b>x" not in html and "&lt;b&gt;x" in html and "http" not in html
    assert r"| \*a\|b\* \$é\$ |" in text and r'"\<b\>x\</b\>"' in text
    with pytest.raises(ValueError, match=r"\.html or \.md"):
        report.save(tmp_path / "a.pdf")


@pytest.mark.slow
def test_a_page_needs_no_heavy_library():
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['numpy', 'scipy', 'pandas', "
        "'matplotlib']))\n"
        "from rpgrules import playtest; from rpgrules.systems import bash_fatigue\n"
        "print(playtest(bash_fatigue.scene(5, 3, 20), 'successes', 4)._repr_html_())"
    )
    assert "A rule of thumb" in subprocess.check_output([sys.executable, "-c", code], text=True)


@pytest.mark.parametrize(
    ("ask", "error", "words"),
    [
        (lambda: playtest(one_turn()), TypeError, "needs to know what they play for"),
        (lambda: playtest(one_turn(), "point"), RuleError, "Did you mean 'points'"),
        (lambda: playtest(shop, "gold"), TypeError, "give Game"),
        (lambda: playtest(attack(), "damage", 2, vary={"dc": [1]}), TypeError, "no brackets"),
        (lambda: playtest(attack, "damage", 2, vary={"DC": [1]}), TypeError, "DC"),
        (lambda: playtest(attack, "damage", 2, vary={"dc": 3}), TypeError, "list or a range"),
        (lambda: playtest(one_turn().best("points"), "points"), TypeError, "needs a Game"),
        (lambda: playtest(attack(), "damage", 0), ValueError, "1 or more"),
    ],
)
def test_slips_are_named(ask, error, words):
    with pytest.raises(error, match=words):
        ask()


def test_an_option_that_two_decisions_share_is_named_with_its_decision():
    def step(state, table):
        table.tally("gold", 3 * (table.choose("loot?", ["no", "yes"]) == "yes"))
        table.tally("gold", -2 * (table.choose("tip?", ["no", "yes"]) == "yes"))
        return state

    page = text(playtest(Game(step, 0), "gold", 3))
    assert '"yes" at "loot?" and "no" at "tip?" are always right' in page
    assert 'Give "yes" at "loot?" a price' in page
    opposed = text(playtest(Game(step, 0), "gold", 3, against="tip?"))
    assert """The player's "yes" and the opponent's "yes" are always right""" in opposed


@pytest.mark.parametrize("runs", [None, 200])
def test_a_misspelt_decision_of_a_policy_is_refused(runs):
    def step(_, table):
        return End(table.check(table.choose("weapon", ["d6", "d8"]), 4))

    with pytest.raises(RuleError, match="Did you mean 'weapon'"):
        playtest(Game(step, 0).following({"wepon": "d6"}), ending=True, runs=runs)
    assert not playtest(Game(step, 0).following({"weapon": "d6"}), ending=True, runs=runs).findings


def test_the_options_of_a_choice_are_never_all_called_useless():
    def parry(_, table):
        blow = table.roll("d3")
        return End(table.choose("guard", [1, 2, 3], blow=blow) != blow and table.chance(0.5))

    report = playtest(Game(parry, 0), ending=True)
    assert not report.findings and "any one of 1, 2 or 3 could be barred" in str(report)


def test_versions_in_floats_give_the_true_reason():
    game = attack()
    versions = playtest({"a": Game(game.step, 0, exact=False), "b": game}, "damage", 2)
    for page in (versions, versions["b"]):
        assert "A version has exact=False." in text(page) and "too large" not in text(page)


def test_versions_with_clocks_of_their_own_each_give_their_length():
    games = {f"{n} rounds": attack().following({"attack": "light"}, steps=n) for n in (2, 5)}
    page = text(playtest(games, "damage"))
    assert 'In "2 rounds", play goes on for 2 steps.' in page
    assert 'In "5 rounds", play goes on for 5 steps.' in page


def test_a_page_counts_the_remarks_that_it_leaves_out():
    def step(state, table):
        if table.choose("go", [0, 1]):
            sides = table.choose("die", range(2, 16))
            if table.check(f"d{sides}", 1):
                table.tally("score", 1 if sides < 15 else 0)
        else:
            table.tally("score", 2)
        return state

    assert "2 more remarks are left out." in text(playtest(Game(step, 0), "score", 1))
