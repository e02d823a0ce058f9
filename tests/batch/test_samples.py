"""The sampler: the same results on arrays as plainly, and the right ones."""

import random
from collections import Counter

import numpy as np
import pytest
from awkward import awkward_rule
from workloads import marks, party_by_turns, pig

from rpgrules import End, Game, RuleError, TooLarge, limits
from rpgrules.play import one_turn, samples
from rpgrules.play.open_choices import at_random, numbers_of
from rpgrules.play.samples import sample


def both_ways(monkeypatch, play):
    """What `play()` gives on arrays and plainly, and the turns that were played on arrays."""
    arrived, arrive = [], one_turn.TurnPlayer._arrive

    def counting(self, games, *rest):
        arrived.append(len(games))
        arrive(self, games, *rest)

    monkeypatch.setattr(one_turn.TurnPlayer, "_arrive", counting)
    monkeypatch.setattr(samples, "_FEW", 2)
    monkeypatch.setattr(one_turn, "TRACE", 20_000)
    monkeypatch.setattr(samples, "_MANY", 20)
    batched = play()
    monkeypatch.setattr(samples, "_MANY", 10**9)
    return batched, play(), sum(arrived)


def written_out(games):
    tallies = {name: totals.tolist() for name, totals in games.tallies.items()}
    return games.lengths.tolist(), repr(games.endings), games.ending.tolist(), tallies, games.taken


@pytest.mark.parametrize(
    "seed", [*range(12), *(pytest.param(n, marks=pytest.mark.slow) for n in range(12, 100))]
)
def test_awkward_rules_play_the_same_on_arrays(seed, monkeypatch):
    def play():
        step, start, _ = awkward_rule(seed, choices=seed % 2)
        asked = {}

        def chooser(at):
            for row, game in enumerate(at.games.tolist()):
                known = {label: x[row] for label, x in at.numbers.items() if x[row]}
                totals = {name: x[row] for name, x in at.tallies.items() if x[row]}
                assert (game, at.step, at.turn, at.nth) not in asked
                asked[game, at.step, at.turn, at.nth] = at.name, at.options, known, totals
            return at_random(at)

        games = sample(step, start, 300, seed, 3, turns=2, chooser=chooser, counting=True)
        assert all(games.tallies[option].sum() == count for option, count in games.taken.items())
        return written_out(games), asked

    batched, plain, _ = both_ways(monkeypatch, play)
    assert batched == plain, awkward_rule(seed, choices=seed % 2)[2]


def test_an_ordinary_fight_is_played_on_arrays(monkeypatch):
    game = party_by_turns()
    batched, plain, on_arrays = both_ways(
        monkeypatch, lambda: sample(game.step, game.start, 999, 1)
    )
    assert written_out(batched) == written_out(plain)
    assert on_arrays > 0.8 * plain.lengths.sum()


def test_the_mean_length_is_the_exact_one():
    game = marks(30)
    lengths = sample(game.step, game.start, 20_000, seed=1).lengths
    assert abs(lengths.mean() - 29.4128612149) < 3 * lengths.std() / 20_000**0.5


def test_dice_are_fair_and_independent_within_a_turn_and_between_turns():
    def step(rolls, table):
        rolls += (table.roll("d3"), table.roll("d3"))
        return End(rolls) if len(rolls) == 4 else rolls

    counts = np.bincount(sample(step, (), 81_000, "any text").ending)
    assert len(counts) == 81 and ((counts - 1000) ** 2 / 1000).sum() < 125  # chi-squared, 0.1%


def test_a_game_has_the_same_dice_whatever_is_played_beside_it():
    game = marks(10)
    every = sample(game.step, game.start, 500, 7).lengths
    assert sample(game.step, game.start, 3, 7, first=400).lengths.tolist() == [*every[400:403]]
    assert sample(game.step, game.start, 500, 8).lengths.tolist() != every.tolist()


def test_a_chooser_is_shown_what_a_policy_is():
    def step(state, table):
        roll = table.roll("d6")
        keep = table.choose("keep?", ["no", "yes"], roll=roll, mood="glad" if roll > 5 else "sad")
        return End(roll) if keep == "yes" else state

    shown = Counter()

    def policy(decision):
        shown[frozenset(numbers_of(decision).items())] = 0
        return "yes" if decision.seen["roll"] > 4 else "no"

    def chooser(at):
        assert at.steps_left == 3 - at.step
        for row in range(len(at.games)):
            shown[frozenset((k, x[row]) for k, x in at.numbers.items() if x[row])] += 1
        return at.numbers["seen.roll"] > 4

    Game(step, (2, True)).following(policy).endings()
    games = sample(step, (2, True), 1000, 1, steps=3, chooser=chooser)
    assert len(shown) == 6 and all(shown.values())
    assert games.taken["keep?", "yes"] == (games.ended_in(End(5)) | games.ended_in(End(6))).sum()
    assert games.taken.total() == shown.total() == games.lengths.sum()


@pytest.mark.parametrize("runs", [2, 1000])
def test_an_open_choice_needs_a_chooser(runs):
    with pytest.raises(RuleError, match="open choice 'first'"):
        pig(10).simulate(runs, seed=1)


def test_a_rule_that_draws_its_own_random_numbers_is_refused():
    generator = random.Random(1)
    with pytest.raises(RuleError, match="draws random numbers"):
        Game(lambda n, table: End(n + (generator.random() < 0.5)), 0).simulate(2000, 1)


def test_a_rule_that_keeps_a_log_is_given_ints_and_run_for_every_game():
    log = []

    def step(n, table):
        log.append(n + table.roll("d6"))
        return End()

    sample(step, 0, 1000, 1)
    assert len(log) >= 1000 and {type(entry) for entry in log} == {int}


def test_a_rare_error_is_the_rule_s_own():
    def step(n, table):
        return End(n // (table.roll("d100") - 17))

    with pytest.raises(ZeroDivisionError):
        sample(step, 5, 5000, 1)


def test_numbers_that_outgrow_an_int64_stay_right():
    def step(state, table):
        n, left = state
        return (n * 1000 + table.roll("d2") // 3, left - 1) if left else End(n)

    assert sample(step, (1, 10), 1000, 1).endings == [End(10**30)]


def test_a_few_games_that_never_end_are_refused(monkeypatch):
    def step(stuck, table):
        return 1 if stuck or table.chance(0.01) else End()

    monkeypatch.setattr(limits, "work", 1)
    monkeypatch.setattr(limits, "steps", 2000)
    with pytest.raises(TooLarge, match="has not ended"):
        sample(step, 0, 100_000, 1)
