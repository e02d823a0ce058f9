"""The playtest of games with secrets."""

import pytest
from secret_games import KUHN, clash, kuhn, liars_dice

from rpgrules import End, Game, RuleError, TooLarge, d, limits, playtest


def words(report):
    return " ".join(repr(report).split())


def toll(_, table):
    """Whoever has friends can as well threaten, so "threaten" matters only because of the bluff."""
    wins = 1 if table.check("d3", 3) else -1
    if table.choose("you", ["show", "threaten"], friends=wins > 0) == "show":
        table.tally("coins", wins)
    else:
        table.tally(
            "coins", 1 if table.choose("bandit", ["yield", "call"]) == "yield" else 2 * wins
        )
    return End()


def test_a_bluff_is_no_flaw_and_the_secret_has_its_worth():
    report = playtest(Game(toll, 0, sees="state"), "coins", against="bandit")
    assert not report.findings and report.method == "exact"
    assert "show 5 times in 6, threaten 1 time in 6 if friends is False" in words(report)
    assert "would be -0.3333, where it is -0.1111. So the secrets gain the player 0.22" in words(
        report
    )


def test_kuhn_poker_is_sound():
    report = playtest(Game(kuhn, 0, sees="shown"), **KUHN)
    assert not report.findings
    assert "So the secrets cost the player 0.056" in words(report)


def test_a_well_makes_rock_useless():
    beats = {"rock": "s", "paper": "rw", "scissors": "p", "well": "rs"}

    def throw(state, table):
        mine, theirs = table.choose("me", beats), table.choose("rival", beats)
        return state if mine == theirs else End(theirs[0] in beats[mine])

    report = playtest(Game(throw, 0, sees="state"), ending=True, against="rival")
    assert {(x.kind, x.subject) for x in report.findings} == {
        ("useless option", ("me", "rock")),
        ("useless option", ("rival", "rock")),
    }
    assert report.method == "floats" and "seldom has exact fractions" in words(report)
    assert "paper 1 time in 3, scissors 1 time in 3, well 1 time in 3" in words(report)


@pytest.mark.slow
def test_fractions_that_grow_too_long_give_way_to_floats():
    report = playtest(clash(2), ending="guard", against="foe", steps=14)
    assert report.method == "floats" and "too large for fractions" in words(report)


def test_too_many_secrets_are_never_sampled(monkeypatch):
    monkeypatch.setattr(limits, "secrets", 150)
    with pytest.raises(TooLarge, match="cannot be sampled"):
        playtest(liars_dice(4), "won", against="second")


@pytest.mark.slow
def test_a_barred_option_may_leave_a_win_that_can_only_be_approached():
    beats = {"sword": "k", "kick": "d", "dodge": "sm", "magic": "sk"}

    def blow(state, table):
        ours, theirs, mana, their_mana = state
        a = table.choose("hero", list(beats)[: 3 + mana])
        b = table.choose("villain", list(beats)[: 3 + their_mana])
        ours += b[0] in beats[a] and table.check("d20", 8)
        theirs += a[0] in beats[b] and table.check("d20", 8)
        if 2 in (ours, theirs):
            return End(ours == 2)
        return ours, theirs, mana and a != "magic", their_mana and b != "magic"

    report = playtest(Game(blow, (0, 0, True, True), sees="state"), ending=True, against="villain")
    assert report.plan.value == pytest.approx(0.5)
    assert ">99.99%" in words(report) and "Left out" not in words(report)


def roll_first(state, table):
    roll = table.roll("d20")
    heavy = table.choose("attack", ["light", "heavy"]) == "heavy"
    table.tally("damage", (roll >= 12 + 5 * heavy) * (5 if heavy else 3))
    return state


def at_once(_, table):
    mine, theirs = (table.choose(who, range(3)) for who in ("me", "you"))
    table.tally("won", [0, 1, -1][(mine - theirs) % 3])
    return End()


def hidden_card(hands, table):
    if not hands:
        return table.roll("d3"), table.roll("d3")
    if table.choose("me", ["fold", "play"], card=hands[0]) == "play":
        table.choose("you", ["nod", "shrug"], card=hands[1])
        table.tally("won", hands[0] - hands[1])
    return End()


def behind_twelve_doors(depth, table):
    """Random play hardly ever gets to the roll that is not shown."""
    if depth == 12:
        return table.tally("damage", 10) or roll_first(End(), table)
    if table.choose("way", ["on", "out"]) == "out":
        return End()
    return table.tally("damage") or depth + 1


UNSHOWN = [
    (roll_first, {"name": "damage", "steps": 4}, "'attack' does not show.*d20: "),
    (at_once, {"name": "won", "against": "you"}, "'you' does not show.*me: "),
    (hidden_card, {"name": "won", "against": "you"}, "more of the state.*'card'"),
    (behind_twelve_doors, {"name": "damage"}, "'attack' does not show.*d20: "),
]


def too_large_to_solve(monkeypatch):
    monkeypatch.setattr("rpgrules.design.playtest.measuring.method._find_states", lambda *_: False)


@pytest.mark.parametrize(
    ("step", "goal", "case"), [*UNSHOWN[:3], pytest.param(*UNSHOWN[3], marks=pytest.mark.slow)]
)
def test_a_sampled_page_refuses_what_a_choice_does_not_show(step, goal, case, monkeypatch):
    too_large_to_solve(monkeypatch)
    with pytest.raises(RuleError, match=f"may depend.*{case}.*must be sampled.*sees="):
        playtest(Game(step, 0), **goal)


@pytest.mark.slow
def test_with_runs_a_small_rule_is_refused_only_where_solving_refuses_it():
    def harmless(state, table):
        roll = table.roll("d6")
        table.tally("damage", roll + table.choose("bonus", [0, 1]))
        return state

    with pytest.raises(RuleError, match="Best play depends on something that the choice 'attack'"):
        playtest(Game(roll_first, 0), "damage", 4, runs=100)
    assert playtest(Game(harmless, 0), "damage", 1, runs=100).method == "sampled"


@pytest.mark.slow
def test_a_roll_that_is_shown_or_is_over_is_no_secret(monkeypatch):
    blows = [3, d(6)]

    def step(state, table):
        damage = table.choose("blow", blows)
        table.tally("damage", damage if isinstance(damage, int) else table.roll(damage))
        crit = table.roll("d20") == 20
        table.tally("damage", crit == table.choose("smite?", [False, True], crit=crit))
        table.tally("damage", -crit * table.choose("parry?", [0, 1], crit=crit))
        return 1 - state

    too_large_to_solve(monkeypatch)
    assert playtest(Game(step, 0), "damage", 2, against="parry?", runs=100).method == "sampled"


@pytest.mark.slow
@pytest.mark.parametrize(("step", "goal"), [case[:2] for case in UNSHOWN[:2]])
def test_play_that_is_learnt_at_an_open_table_sees_everything(step, goal):
    game = Game(step, 0, sees="all")
    report, best = playtest(game, **goal, runs=4_000), game.best(**goal).value
    assert report.skill["best"] == pytest.approx(float(best), abs=0.2)
    assert game.following(report.plan).expected(goal["name"], goal.get("steps")) == best


@pytest.mark.slow
@pytest.mark.parametrize("pace", [["walk", "run"], ["walk"]])
def test_learnt_play_remembers_what_the_turn_has_shown_it(pace, monkeypatch):
    def step(_, table):
        trap = table.roll({"left": 1, "right": 1})
        table.choose("pace", pace, trap=trap)
        return End("hurt" if table.choose("door", ["left", "right"]) == trap else "safe")

    too_large_to_solve(monkeypatch)
    assert playtest(Game(step, 0), ending="safe", runs=200).skill["best"] == 1


def test_each_version_is_labelled_by_its_own_method():
    games = {"a": Game(toll, 0, False, sees="state"), "b": Game(toll, 0, sees="state")}
    for order in (games, dict(reversed(games.items()))):
        versions = playtest(order, "coins", against="bandit")
        assert versions.method == "floats"
        assert 'In "a", the figures were worked out in floats' in words(versions)
        assert 'In "b", the figures are exact.' in words(versions)


def test_each_version_says_what_its_sides_see():
    games = {"open": Game(toll, 0, sees="all"), "secret": Game(toll, 0, sees="state")}
    page = words(playtest(games, "coins", against="bandit"))
    assert 'In "open", each sees everything that has happened.' in page
    assert 'In "secret", each sees the state as the turn began' in page
    assert '"show" gives way to a mix of "show" and "threaten" in 1 of them' in page
