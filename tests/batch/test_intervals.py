"""Intervals, against scipy's and by how often they hold the truth."""

import math

import numpy as np
import pytest
from scipy import stats

from rpgrules import End, Game
from rpgrules.play.intervals import mean, share
from rpgrules.views.result_to_data import read


@pytest.mark.parametrize(("count", "runs"), [(0, 2), (1, 2), (7, 50), (1, 10**6), (400_000, 10**6)])
def test_a_share_has_clopper_and_pearson_s_interval(count, runs):
    assert share(count, runs)[1:] == pytest.approx(stats.binomtest(count, runs).proportion_ci())


@pytest.mark.parametrize("runs", [2, 5, 1000])
def test_a_mean_s_interval_holds_student_s_and_little_more(runs):
    values = np.random.default_rng(1).normal(50, 1, runs)
    low, high = stats.t.interval(0.95, runs - 1, values.mean(), stats.sem(values))
    found = mean(values)
    assert found.low <= low + 1e-6 and found.high >= high - 1e-6
    assert found.high - found.low < 1.1 * (high - low)


@pytest.mark.parametrize("chance", [0.01, 0.03, 0.1])
def test_the_interval_of_a_rare_prize_holds_its_mean(chance):
    held = said = 0
    for wins in range(1, 100):  # with none, it says nothing
        found, p = mean([1000] * wins + [0] * (100 - wins)), stats.binom.pmf(wins, 100, chance)
        held, said = held + p * (found.low <= 1000 * chance <= found.high), said + p
    assert held / said > 0.95


def test_the_interval_of_a_skewed_total_holds_its_mean():
    totals = np.random.default_rng(1).geometric(0.1, (300, 20))
    assert sum(low <= 10 <= high for _, low, high in map(mean, totals)) > 0.92 * 300


@pytest.mark.parametrize(("usual", "note"), [(0, "never came up"), (5, "never varied")])
def test_a_tally_that_never_varied_says_so(usual, note):
    def step(_, table):
        table.tally("gold", 1000 if table.chance(0.001) else usual)
        return End()

    row = Game(step, 0).simulate(100, seed=1).loc["total gold"]
    assert row.estimate == usual and math.isnan(row.low) and math.isnan(row.high)
    assert row.note == note


def test_a_note_is_not_charted():
    frame = Game(lambda _, table: End(table.roll("d2")), 0).simulate(100, seed=1)
    assert "note" in frame
    assert len(read(frame).series) == 3


def test_games_that_all_went_the_distance_might_not_have():
    row = Game(lambda n, table: End() if table.chance(1e-6) else n, 0).simulate(100, 1, 5).iloc[0]
    assert 4.8 < row.low < row.estimate == row.high == 5
