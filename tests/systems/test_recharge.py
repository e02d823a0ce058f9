import functools
import itertools
from fractions import Fraction

import pytest
import sympy
from sympy import Rational

from rpgrules import RuleError, TooLarge
from rpgrules.systems.recharge import (
    Ability,
    Rules,
    downtime,
    eager,
    encounter,
    monster_recharge,
    recharge_chance,
    superiority_dice,
    uses,
)

STRIKE, DISARM = Ability("Commander's Strike", 4, 24), Ability("Disarming Attack", 8, 19)
BRACE = Ability("Brace", 6, 11, "reaction")
QUICKEN, SUBTLE = Ability("Quicken Spell", 4, 8, "bonus"), Ability("Subtle Spell", 12, 9)
FIGHTER, SORCERER = [STRIKE, BRACE, DISARM], [QUICKEN, SUBTLE]


def offers(game, rolls=(), choices=()):
    """The options of each scripted choice, and then those of the next."""
    seen, script = [], iter(choices)

    def policy(decision):
        seen.append(decision.options)
        return next(script, decision.options[0])

    game.following(policy).replay(rolls, steps=len(choices) + 1)
    return seen


# The worked examples


def test_the_fighters_four_turns():
    game, choices = encounter(FIGHTER, basic=15), [STRIKE.name, DISARM.name, "attack"]
    story = game.replay([4, 3, 5], choices)
    assert story.states == ["ready", "ready", "Depleted (d8)", "ready"]
    assert "d8 against 4: pass (rolled 5)" in story.lines[2]
    assert story.tallies == {"value": 24 + 19 + 15, "uses": 2}
    *_, third, fourth = offers(game, [4, 3, 5], choices)
    assert third == ("attack", "Dodge")
    assert fourth == ("attack", STRIKE.name, DISARM.name, "Dodge")


def test_the_sorcerers_three_turns():
    # Clause 6
    choices = ["attack, then Quicken Spell", "Dodge, then Quicken Spell", "Subtle Spell"]
    story = encounter(SORCERER, basic=8, dodge=4).replay([3, 4, 6], choices)
    assert story.states == ["ready", "Depleted (d4)", "ready", "ready"]
    assert "d12 against 4: pass (rolled 6)" in story.lines[2]
    assert story.tallies == {"value": 16 + 12 + 9, "uses": 3}


# The rule


@pytest.mark.parametrize("ability", [STRIKE, DISARM])
def test_each_ability_depletes_with_its_own_die(ability):
    # Clauses 1 and 2
    after = encounter(FIGHTER).following(lambda _: ability.name).after(1)
    assert after.chance(f"Depleted (d{ability.die})") == Rational(3, ability.die)


def test_a_turn_with_no_ability_has_no_roll():
    assert encounter(FIGHTER).replay([], ["attack", "Dodge"]).states == ["ready"] * 3


def test_depleted_locks_actions_bonus_actions_and_reactions():
    # Clause 3
    game = encounter([*FIGHTER, QUICKEN], trigger=1)
    assert offers(game, [1, 1], [DISARM.name])[1:] == [
        ("attack", "Dodge", "Dodge, then Quicken Spell")
    ]


def test_two_abilities_never_share_a_turn():
    # Clauses 3 and 9
    assert offers(encounter(SORCERER))[0] == (
        "attack",
        "Subtle Spell",
        "Dodge",
        "attack, then Quicken Spell",
        "Dodge, then Quicken Spell",
        "Quicken Spell, then Dodge",
    )


def test_the_roll_comes_in_the_turn_of_the_use_and_in_each_one_after():
    # Clause 4
    story = encounter(FIGHTER).replay([1, 2, 3, 4], [STRIKE.name, "attack", "attack", "attack"])
    assert story.states == ["ready", *["Depleted (d4)"] * 3, "ready"]


def test_the_die_is_that_of_the_last_ability():
    # Clause 5
    game, choices = encounter(SORCERER), ["Subtle Spell", "Dodge, then Quicken Spell"]
    assert game.replay([1, 1], choices).states == ["ready", "Depleted (d12)", "Depleted (d4)"]
    with pytest.raises(RuleError, match="roll 5 is impossible for d4"):
        game.replay([1, 5], choices)


@pytest.mark.parametrize("roll", range(1, 9))
def test_four_or_more_recharges(roll):
    # Clause 5
    assert (encounter(FIGHTER).replay([roll], [DISARM.name]).states[-1] == "ready") == (roll >= 4)


def test_dodge_ends_depleted_with_no_roll():
    # Clause 6
    story = encounter(FIGHTER, dodge=4).replay([1], [STRIKE.name, "Dodge"])
    assert story.states[1:] == ["Depleted (d4)", "ready"]
    assert story.tallies["value"] == 28


# The rulings and switches


def test_dodge_after_an_ability_ends_the_turn_ready_unless_switched_off():
    # Clause 7
    turn = ["Quicken Spell, then Dodge"]
    assert encounter(SORCERER).replay([], turn).states[-1] == "ready"
    story = encounter(SORCERER, dodge=4, rules=Rules(dodge_after_ability=False)).replay([3], turn)
    assert story.states[-1] == "Depleted (d4)"
    assert story.tallies["value"] == 12


def test_dodge_before_an_ability_still_clears_with_that_switch_off():
    game = encounter(SORCERER, rules=Rules(dodge_after_ability=False))
    story = game.replay([1, 1], ["Subtle Spell", "Dodge, then Quicken Spell", "Dodge"])
    assert story.states[-1] == "ready"


def test_a_reaction_waits_for_the_next_turns_roll():
    # Clause 8
    game = encounter(FIGHTER, trigger=0.5)
    story = game.replay([4, True, 6, False], [STRIKE.name, "Brace", "attack"])
    assert story.states == ["ready", "Depleted (d6)", "ready"]
    assert story.tallies == {"value": 24 + 11, "uses": 2}


@pytest.mark.parametrize("rules", [Rules(), Rules(dodge_after_ability=False)])
def test_dodge_clears_a_reaction(rules):
    story = encounter(FIGHTER, trigger=1, rules=rules).replay(
        [], ["attack", "Brace", "Dodge", "no reaction"]
    )
    assert story.states == ["ready", "Depleted (d6)", "ready"]


def test_the_target_can_change():
    rules = Rules(target=3)
    assert recharge_chance(4, rules) == Rational(1, 2)
    assert encounter(FIGHTER, rules=rules).replay([3], [STRIKE.name]).states[-1] == "ready"


def test_dodge_can_clear_nothing():
    game = encounter(SORCERER, rules=Rules(dodge_clears=False))
    assert offers(game, [1, 1], ["Subtle Spell"])[1] == ("attack", "Dodge")
    assert game.replay([1, 1], ["Quicken Spell, then Dodge", "Dodge"]).states[-1] != "ready"


def test_an_ability_can_be_barred_after_dodge():
    game = encounter(SORCERER, rules=Rules(ability_after_dodge=False))
    assert offers(game, [1, 1], ["Subtle Spell"])[1] == ("attack", "Dodge")
    assert game.replay([1], ["Subtle Spell", "Dodge"]).states[-1] == "ready"


@pytest.mark.parametrize(
    ("after", "before", "expected"),
    [
        (True, True, 4),
        (False, True, 4),
        (True, False, 4),
        (False, False, 1 + Rational(16 + 52 + 25, 64)),
    ],
)
def test_the_dodge_loop_stays_open_until_both_orders_are_barred(after, before, expected):
    # With both barred, use it when ready and dodge when not: chances 1, 1/4, 13/16 and 25/64.
    rules = Rules(dodge_after_ability=after, ability_after_dodge=before)
    assert encounter([QUICKEN], rules=rules).best("uses", steps=4).value == expected


def test_an_eager_player_uses_the_first_ability_on_offer_and_never_dodges():
    story = encounter([QUICKEN, *FIGHTER], dodge=99, trigger=1).following(eager).replay([3, 4])
    picks = [line for lines in story.lines for line in lines if line.startswith(("turn", "react"))]
    assert picks == ["turn: Commander's Strike", "turn: attack", "reaction: Brace"]
    assert encounter([QUICKEN]).following(eager).total("uses", 5) == uses(4, 5)
    assert superiority_dice(FIGHTER).following(eager).total("uses", 9) == {4: 1}


# Formulas against the games


@pytest.mark.parametrize(("die", "target"), [(4, 4), (6, 4), (12, 4), (3, 4), (8, 6), (6, 1)])
def test_the_formulas_agree_with_the_game(die, target):
    rules = Rules(target=target)
    game = encounter([Ability("Go", die, 1)], rules=rules).following(eager)
    assert game.rate("uses") == recharge_chance(die, rules)
    assert all(game.total("uses", turns) == uses(die, turns, rules) for turns in range(1, 7))
    for lost in range(4):
        assert game.total("uses", lost + 1).chance(1) == downtime(die, rules).at_least(lost)


def test_a_d4_ability_needs_two_and_a_half_times_the_gain_of_a_d8():
    small, large = Ability("Go", 4, 15 + 10), Ability("Go", 8, 15 + 4)
    rates = [encounter([each], basic=15).following(eager).rate("value") for each in (small, large)]
    assert rates == [Rational(35, 2)] * 2
    assert recharge_chance(8) / recharge_chance(4) == Rational(10, 4)


def test_a_symbol_gives_the_formula():
    n = sympy.Symbol("n")
    assert recharge_chance(n) == (n - 3) / n
    assert downtime(n).mean() == 3 / (n - 3)
    assert uses(n, 4).mean().subs(n, 8) == Rational(23, 8)


def test_a_symbolic_trigger_gives_a_formula():
    # Ready after the roll with chance r: r = r(1 - t) + (1 - r + rt)/2, and a use has chance rt.
    t = sympy.Symbol("t", positive=True)
    rate = encounter([BRACE], trigger=t).following(eager).rate("uses")
    assert sympy.simplify(rate - t / (1 + t)) == 0


def test_a_die_too_small_never_recharges():
    assert downtime(3).mean() == sympy.oo
    assert uses(2, 5) == {1: 1}


def test_a_fight_of_no_turns_has_no_uses():
    assert uses(6, 0) == {0: 1}


def brute_force(abilities, basic, dodge, trigger, rules, turns):
    """Best value by plain recursion, one move at a time."""

    @functools.cache
    def best(left, die, slots=("action", "bonus"), used=False, dodged=False):
        if not left:
            return 0
        values = [end_turn(left, die)] if "action" not in slots else []
        for slot in slots:
            rest = tuple(other for other in slots if other != slot)
            if slot == "action":
                clears = rules.dodge_clears and (rules.dodge_after_ability or not used)
                values.append(basic + best(left, die, rest, used, dodged))
                values.append(dodge + best(left, 0 if clears else die, rest, used, True))
            if not die and (rules.ability_after_dodge or not dodged):
                usable = [a for a in abilities if a.action == slot]
                values += [a.value + best(left, a.die, rest, True, dodged) for a in usable]
        return max(values)

    def end_turn(left, die):
        calm = best(left - 1, 0)
        reactions = [a.value + best(left - 1, a.die) for a in abilities if a.action == "reaction"]
        ready = trigger * max([calm, *reactions]) + (1 - trigger) * calm
        faces = [ready if n >= rules.target else best(left - 1, die) for n in range(1, die + 1)]
        return Fraction(sum(faces), die) if die else ready

    return best(turns, 0)


@pytest.mark.parametrize("switches", list(itertools.product([True, False], repeat=3)))
@pytest.mark.parametrize(("basic", "dodge"), [(15, 4), (8, 7), (3, 9)])
def test_best_play_agrees_with_brute_force(switches, basic, dodge):
    setting = [*FIGHTER, *SORCERER], basic, dodge, Fraction(1, 3), Rules(4, *switches)
    assert encounter(*setting).best("value", steps=5).value == brute_force(*setting, 5)


# Plain 5E


@pytest.mark.parametrize(("turns", "spent"), [(3, 3), (4, 4), (9, 4)])
def test_four_superiority_dice_are_four_uses(turns, spent):
    # Clause 10
    plan = superiority_dice([STRIKE, DISARM], basic=15).best("value", steps=turns)
    assert plan.value == 15 * turns + 9 * spent
    assert plan.game.total("uses", turns) == {spent: 1}


def test_superiority_dice_have_no_cooldown_and_run_out():
    game = superiority_dice([*FIGHTER, QUICKEN], trigger=1)
    choices = ["Disarming Attack, then Quicken Spell", "Brace", STRIKE.name]
    assert game.replay([], choices).states == [4, 1, 0]
    with pytest.raises(RuleError, match="Disarming Attack"):
        game.replay([], [*choices, DISARM.name])


def test_the_pool_can_change():
    assert superiority_dice(FIGHTER, pool=6).best("uses", steps=9).value == 6


def test_a_monster_rolls_at_the_start_of_its_turn():
    # Clause 11
    story = monster_recharge().replay([4, 5, 6])
    assert ["uses +1" in lines for lines in story.lines] == [True, False, True, True]


@pytest.mark.parametrize(("lowest", "rate"), [(4, "1/2"), (5, "1/3"), (6, "1/6")])
def test_a_monster_is_a_d6_ability_with_another_target(lowest, rate):
    assert monster_recharge(lowest).rate("uses") == Rational(rate)
    assert monster_recharge(lowest).total("uses", 5) == uses(6, 5, Rules(target=lowest))


# Input


def test_words_and_decimals_are_read_as_typed():
    assert Ability(" Go ", 6.0, 0.1, "Bonus Action") == Ability("Go", 6, Rational(1, 10), "bonus")


def test_one_ability_or_none_will_do():
    assert encounter(STRIKE).best("value", steps=1).value == 24
    assert encounter([], basic=2.5).best("value", steps=2).game.expected("uses", 2) == 0


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda: uses(0, 3), "die"),
        (lambda: uses(6, -1), "turns"),
        (lambda: Rules(target=0), "target"),
        (lambda: Rules(dodge_clears="no"), "dodge_clears"),
        (lambda: Ability("", 6, 1), "name"),
        (lambda: Ability("Dodge", 6, 1), "name"),
        (lambda: Ability("attack, then Go", 6, 1), "name"),
        (lambda: Ability("Go", "d6", 1), "die"),
        (lambda: Ability("Go", 10**9, 1), "die"),
        (lambda: Ability("Go", 6, "2d6"), "value"),
        (lambda: Ability("Go", 6, 1, "free"), "action"),
        (lambda: encounter(None), "abilities"),
        (lambda: encounter(["Brace"]), "abilities"),
        (lambda: encounter([BRACE, BRACE]), "abilities"),
        (lambda: encounter(Ability(str(n), 6, 1) for n in itertools.count()), "abilities"),
        (lambda: encounter(FIGHTER, basic="5"), "basic"),
        (lambda: encounter(FIGHTER, dodge=float("nan")), "dodge"),
        (lambda: encounter(FIGHTER, trigger=25), "trigger"),
        (lambda: superiority_dice(FIGHTER, pool=-1), "pool"),
        (lambda: monster_recharge(7), "lowest"),
    ],
)
def test_nonsense_is_named(call, name):
    with pytest.raises(ValueError, match=f"^{name} must "):
        call()


@pytest.mark.parametrize("rules", [4, Rules, None])
def test_only_this_systems_rules_will_do(rules):
    for call in (functools.partial(downtime, 6), functools.partial(encounter, FIGHTER)):
        with pytest.raises(TypeError, match=r"^rules must be a recharge\.Rules"):
            call(rules=rules)


def test_an_absurd_fight_is_refused():
    with pytest.raises(TooLarge):
        uses(6, 10**9)
