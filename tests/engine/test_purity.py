"""A rule that depends on more than its state and its table is refused, and never answered."""

import collections
import copy
import dataclasses
import functools
import itertools
import random
import secrets
import traceback
import types
from fractions import Fraction

import numpy
import pandas
import pytest

from rpgrules import End, Game, RuleError, d, playtest, pool

private, modern = random.Random(1), numpy.random.default_rng(1)
helpers = types.ModuleType("helpers")  # as if from a file of the user's own
helpers.coin = lambda coins=random.Random(2): coins.random() < 0.5
DRAWS = [
    lambda: random.random() < 0.5,
    lambda: random.random() < 1e-15,
    lambda: random.Random().random() < 1e-15,
    lambda: numpy.random.rand() < 1e-15,
    lambda: numpy.random.default_rng().random() < 1e-15,
    lambda: pandas.Series([False] * 9 + [True]).sample(weights=[1] * 9 + [0]).item(),
    lambda: private.random() < 1e-15,
    lambda: helpers.coin(),
    lambda: modern.integers(10**15) == 1,
    lambda: secrets.randbelow(10**15) == 1,
]


def two_ways(_, table):
    return End(table.choose("do", ["fight", "run"]))


@pytest.mark.parametrize("draw", [*DRAWS, itertools.cycle([True, False, False]).__next__])
def test_other_randomness_is_refused_every_time(draw):
    def step(n, table):
        return End(bool(draw())) if n == 9 else n + 1

    chosen = Game(two_ways, 3).following(lambda decision: decision.options[bool(draw())])
    for ask in [Game(step, 0).endings, chosen.endings, lambda: Game(step, 9).paths()] * 2:
        with pytest.raises(RuleError, match="no random numbers"):
            ask()


@pytest.mark.parametrize("draw", DRAWS)
def test_and_in_a_function_of_dice(draw):
    for ask in (d(6).map, d(6).given, d(6).then, pool("2d6").map):
        with pytest.raises(ValueError, match="draws random numbers"):
            ask(lambda _: bool(draw()) or 1)


def test_a_step_that_counts_in_an_outside_variable_is_refused():
    hp = 9

    def step(state, table):
        nonlocal hp
        hp -= table.roll("d4")
        return End() if hp <= 0 else state

    with pytest.raises(RuleError, match="keep whatever changes in the state"):
        Game(step, 0).length()


def test_a_log_and_a_cache_are_harmless_even_if_games_share_them():
    log, memo = [], {}

    def step(n, table):
        log.append(n)
        return End() if table.roll(memo.setdefault(n, d(2))) == 1 else (n + 1) % 3

    first, second = Game(step, 0), Game(step, 1)
    assert first.length().mean() == second.length().mean() == first.length().mean() == 2


class Logged:
    def __init__(self):
        self.dc, self.log, self.runs, self.itself = 11, [], 0, [self]

    def step(self, n, table):
        self.log.append({"state": n})
        self.runs += 1
        return End(table.check("d20", self.dc))


@pytest.mark.parametrize("made", [lambda x: x.step, lambda x: lambda n, table: x.step(n, table)])
def test_a_setting_is_watched_though_a_log_is_kept_beside_it(made):
    rules = Logged()
    first, second, unasked = (Game(made(rules), n) for n in range(3))
    assert first.endings()[True] == second.endings()[True] == Fraction(1, 2)
    rules.log.clear()
    rules.runs = 0
    assert second.play(1).states[0] == first.length().mean() == 1
    rules.dc = 16
    assert Game(made(rules), 0).endings()[True] == Fraction(1, 4)
    for game in (first, unasked):
        with pytest.raises(RuleError, match="has changed"):
            game.endings()


def test_and_so_is_a_table_that_grows_as_it_is_read():
    bonus = collections.defaultdict(int, {1: 2})
    game = Game(lambda _, table: End(bonus[table.roll("d4")]), 0)
    assert game.endings().mean() == game.endings().mean() == Fraction(1, 2)
    bonus[2] = 10
    with pytest.raises(RuleError, match="uses bonus, which has changed"):
        game.endings()


RULE = """
DC = 11
def bonus(): return 0
def step(n, table):
    dc = DC + bonus() + TABLE["dc"] + ARRAY[0] + FRAME.dc[0] + Sheet.dc + ROWS[900] + Made().dc
    return End(table.check("d20", int(dc))) if n == 999 else n + 1
"""
CHANGES = {
    "DC": "DC = 16",
    "bonus": "def bonus(): return 5",
    "TABLE": "TABLE['dc'] = 5",
    "ARRAY": "ARRAY[0] = 5",
    "FRAME": "FRAME.loc[0, 'dc'] = 5",
    "Sheet.dc": "Sheet.dc = 5",
    "ROWS": "ROWS[900] = 5",
    "BUILT": "BUILT = 5",
}


def notebook():
    names = {"__name__": "__main__", "End": End, "TABLE": {"dc": 0}, "ARRAY": numpy.zeros(2)}
    names |= {"FRAME": pandas.DataFrame({"dc": [0]}), "ROWS": [0] * 1000}
    exec("BUILT = 0\nclass Made:\n def __init__(self): self.dc = BUILT", names)
    exec("class Sheet: dc = 0" + RULE, names)
    return names


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_after_the_game_is_made_is_refused_by_name(name):
    names = notebook()
    unasked, asked = Game(names["step"], 0), Game(names["step"], 0)
    plan = asked.best(ending=True)
    exec(CHANGES[name], names)
    new = Game(names["step"], 0)
    for ask in (
        unasked.endings,
        asked.endings,
        plan.game.endings,
        plan.table,
        lambda: asked.simulate(2, 1),
        lambda: asked.play(1),
        lambda: playtest({"before": unasked, "after": new}, ending=True),
    ):
        with pytest.raises(RuleError, match=rf"uses {name}, which has changed.*Game again"):
            ask()
    assert (plan.value, new.endings()[True]) == (Fraction(1, 2), Fraction(1, 4))


def test_running_a_cell_again_is_no_change_nor_is_a_name_that_the_rule_does_not_read():
    names = notebook()
    game = Game(names["step"], 0)
    exec("\n\n" + RULE + "dc = check = 4\nTABLE = {'dc': 0}\nFRAME = FRAME.copy()", names)
    assert copy.deepcopy(game).endings()[True] == game.endings()[True] == Fraction(1, 2)


CACHED = """
import functools
DC = 11
@functools.cache
def target(): return DC
@functools.lru_cache(maxsize=4)
def harder(by): return target() + by
def step(n, table): return End(table.check("d20", harder(0)))
"""


def test_a_cached_helper_gives_no_answer_from_before_a_change():
    names = notebook()
    exec(CACHED, names)
    first, unasked = Game(names["step"], 0), Game(names["step"], 0)
    assert first.endings()[True] == Game(names["step"], 1).endings()[True] == Fraction(1, 2)
    names["DC"] = 16
    assert Game(names["step"], 0).endings()[True] == Fraction(1, 4)
    names["DC"] = 11
    assert unasked.endings()[True] == Fraction(1, 2)


def test_but_it_keeps_its_answers_while_nothing_changes():
    names = notebook()
    exec(CACHED, names)
    for start in range(3):
        Game(names["step"], start).endings()
    assert names["harder"].cache_info()[:2] == (5, 1)


def test_a_helper_may_be_defined_after_the_game():
    game = Game(lambda _, table: End(later(table)), 0)

    def later(table):
        return table.roll("d2")

    assert game.endings() == d(2)


def test_lambdas_made_in_a_loop():
    games = [Game(lambda _, table: End(table.check("d20", dc)), 0) for dc in (11, 16)]  # noqa: B023
    with pytest.raises(RuleError, match="uses dc, which has changed"):
        games[0].endings()
    assert games[1].endings()[True] == Fraction(1, 4)


@dataclasses.dataclass(slots=True)
class Slotted:
    dc: int = 11


@pytest.mark.parametrize("settings", [Slotted(), types.ModuleType("mine"), types.SimpleNamespace()])
def test_a_changed_setting_in_a_step_a_turn_or_a_policy(settings):
    def turn(rules, n, table):
        return End(table.check("d20", rules.dc))

    settings.dc = 11
    step = functools.partial(turn, settings)
    games = [
        Game(step, 0),
        Game(Game([step, step], 0).step, 0),
        Game(two_ways, 0).following(lambda decision: decision.options[settings.dc > 11]),
    ]
    settings.dc = 16
    for game in games:
        with pytest.raises(RuleError, match="make the Game again"):
            game.endings()


def test_a_mistake_shows_the_rules_own_lines():
    def step(n, table):
        return End(table.choose("do", [1, 2]) // n)

    for ask in (lambda: Game(step, 0).best(ending=1), lambda: playtest(Game(step, 0), ending=1)):
        with pytest.raises(ZeroDivisionError) as caught:
            ask()
        names = [frame.name for frame in traceback.extract_tb(caught.value.__traceback__)]
        assert names[-1] == "step" and len(names) <= 4
