"""Sampled verdicts, held to games whose exact answers are known, and the choice of method."""

import pytest
from learnable import joust, standoff, tomb
from workloads import marks, spiral

from rpgrules import End, Game, RuleError, TooLarge, limits, playtest
from rpgrules.design.playtest.arguments import Question
from rpgrules.design.playtest.measuring.sampled import SampledGame
from rpgrules.design.playtest.measuring.ways_to_play import RANDOM, always, barring
from rpgrules.rule.words import Taken
from rpgrules.solve import precision
from rpgrules.solve.best.goals import Goal


def climb(dc=8, exact=True):
    def pitch(state, table):
        height, falls = state
        if table.check("d20", dc):
            table.tally("gems", 50 * table.chance(0.01))
            return End("top") if height == 2 else (height + 1, falls)
        return End("fell") if falls == 1 else (height, falls + 1)

    return Game(pitch, (0, 0), exact)


def brawl(**keywords):
    """One step has 20 ** 5 ways through it."""

    def melee(_, table):
        return End("won" if sum(table.roll("d20") for _ in range(5)) > 52 else "lost")

    return Game(melee, 0, **keywords)


def kinds(report):
    return {(each.kind, each.subject) for each in report.findings}


def text(report):
    return " ".join(repr(report).split())


@pytest.mark.slow
def test_intervals_hold_the_exact_answers_95_times_in_100():
    """Of 100 honest intervals, 88 or fewer hold it once in 200 tries."""
    game, other, goal = climb(), climb(9), Goal.of(End("top"))
    top, hits = game.endings().chance("top"), [0] * 4
    exact = top, game.length().mean(), game.expected("gems"), other.endings().chance("top") - top
    for seed in range(100):
        measured = SampledGame(game, Question(goal, runs=150, seed=seed))
        gap, games = measured.again(other).gain_over(measured), measured.outcomes()
        figures = measured.figure(), games.mean(None), games.mean("gems"), gap
        for place, (figure, truth) in enumerate(zip(figures, map(float, exact), strict=True)):
            hits[place] += not (figure.low > truth or figure.high < truth)
    assert min(hits) > 88


@pytest.mark.slow
def test_a_share_of_a_decision_has_an_interval_that_holds_it():
    def walk(steps, table):
        table.choose("way", ["left", "right", "on"] if steps % 2 else ["on"])
        return End() if table.chance(0.25) else steps + 1

    measured = SampledGame(Game(walk, 0), Question(Goal.of(End()), runs=4_000))
    assert set(measured.menus["way"]) == {("left", "right", "on"), ("on",)}
    among = [Taken("way", x) for x in ("left", "right", "on")]
    share = measured.outcomes(RANDOM).share(among[0], among)
    assert share.low < 1 / 7 < share.high < share.low + 0.02  # 3 steps in 7 are odd


def test_versions_are_compared_on_the_same_dice():
    goal = Goal.of(End("top"))
    measured = SampledGame(climb(), Question(goal, runs=2_000))
    gap, alone = measured.again(climb(9)).gain_over(measured), measured.figure()
    assert gap.high < 0 and gap.high - gap.low < 0.7 * (alone.high - alone.low)
    assert measured.again(climb()).gain_over(measured).value == 0


@pytest.mark.parametrize("seed", range(5))
def test_a_sound_rule_near_the_line_gets_no_finding(seed):
    game = climb(3)  # 94.77%, where over 95% is too easy
    assert not kinds(playtest(game, ending="top", runs=500, seed=seed))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "goal"),
    [
        (tomb, {"name": {"gold": 1, End("buried"): -20}}),
        (standoff, {"ending": "won"}),
        (joust, {"ending": "knight", "against": "swing"}),
    ],
)
def test_findings_and_figures_agree_with_the_solved_page(make, goal):
    solved, sampled = playtest(make(), **goal), playtest(make(), **goal, runs=10_000)
    assert (solved.method, sampled.method) == ("floats", "sampled")
    assert kinds(sampled) <= kinds(solved)
    known, measured = solved._measured, sampled._measured
    for key in known.options():
        for play in barring(key), always(key):
            gap = measured.gap(play)
            assert gap.low - 1e-6 <= known.gap(play).value <= gap.high + 1e-6, play


@pytest.mark.slow
def test_a_planted_flaw_is_found_and_the_plan_can_be_followed():
    def duel(left, table):
        die = table.choose("weapon", ["d6", "d8", "d4"])
        return End("lost") if not table.check(die, 2) else left - 1 if left else End("won")

    game = Game(duel, 2)
    report = playtest(game, ending="won", runs=5_000)
    assert kinds(report) == {("dominant option", ("weapon", "d8"))}
    assert game.following(report.plan).endings().chance("won") == game.best(ending="won").value
    assert "the best play found" in text(report)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("dice", "doubt"),
    [
        (["d4", "d20"], '"d20" at "weapon" may always be right'),
        (["d4", "d20", "1d20"], '"d4" at "weapon" may never be needed'),
    ],
)
def test_a_flaw_that_a_small_sample_cannot_settle_is_not_denied(dice, doubt):
    def duel(left, table):
        die = table.choose("weapon", dice)
        return End("lost") if not table.check(die, 3) else left - 1 if left else End("won")

    assert playtest(Game(duel, 2), ending="won").findings
    report = playtest(Game(duel, 2), ending="won", runs=200)
    assert not report.findings
    assert doubt in text(report) and "no sign of" not in text(report)


def test_the_method_goes_by_size_and_the_page_says_why():
    assert playtest(climb()).method == "exact"
    assert playtest(climb(exact=False)).method == "floats"
    assert "asked for" in text(playtest(climb(), runs=100))


@pytest.mark.slow
def test_larger_rules_get_floats_and_then_sampling():
    large = playtest(marks(1_000))
    assert large.method == "floats" and "too large for fractions" in text(large)
    huge = playtest(brawl(), ending="won")
    assert huge.method == "sampled" and "too many states and rolls" in text(huge)
    assert huge.skill["best"] == pytest.approx(0.5, abs=0.01)  # the mean is 52.5


def test_floats_that_cannot_keep_their_digits_give_way_to_sampling(monkeypatch):
    def imprecise(*_):
        raise RuleError("no digits") from precision.Imprecise()

    monkeypatch.setattr("rpgrules.odds_questions.OddsQuestions.endings", imprecise)
    report = playtest(climb(exact=False))
    assert report.method == "sampled" and "six digits" in text(report)


def test_a_seed_sets_the_page():
    one, again, other = (text(playtest(climb(), runs=500, seed=x)) for x in (1, 1, "other"))
    assert one == again != other


def test_games_that_do_not_end_are_given_up_and_the_page_says_so():
    def pit(trapped, table):
        return trapped or table.chance(0.25) or End("out")

    report = playtest(Game(pit, False), runs=400)
    assert ("stall", None) in kinds(report) and "given up after 200 steps" in text(report)
    assert "given up" not in text(playtest(spiral(), "successes", 5, runs=100))


def test_long_games_are_not_taken_for_endless_ones():
    def march(miles, table):
        return End("there") if miles > 1_000 else miles + table.roll("d4")

    assert ("stall", None) not in kinds(playtest(Game(march, 0), runs=100))


def test_a_misspelt_goal_is_named():
    with pytest.raises(RuleError, match=r"Played 100 times.*Did you mean 'top'"):
        playtest(climb(), ending="Top", runs=100)
    with pytest.raises(RuleError, match="Did you mean 'gems'"):
        playtest(climb(), "gem", runs=100)


@pytest.mark.parametrize("runs", [0, 1.5, "many", 10**9])
def test_bad_runs_are_refused(runs):
    with pytest.raises(ValueError, match="runs must be a whole number from 100"):
        playtest(climb(), runs=runs)


def test_a_game_with_secrets_is_never_sampled(monkeypatch):
    monkeypatch.setattr(limits, "paths", 100)
    with pytest.raises(TooLarge, match="secrets cannot be sampled"):
        playtest(brawl(sees="shown"), ending="won")
    with pytest.raises(TypeError, match="leave out runs"):
        playtest(brawl(sees="state"), ending="won", runs=100)
