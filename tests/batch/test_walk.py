"""The walk in batches: the very same model as the plain walk finds."""

import copy
import dataclasses
import itertools
import math

import pytest
from awkward import awkward_rule
from workloads import PARTY_TURNS, Fight, marks, pig

from rpgrules import Deck, End, Game, RuleError, TooLarge, limits
from rpgrules.batch.store import Store
from rpgrules.model import in_batches, when_to_batch
from rpgrules.model.size_forecast import excess
from rpgrules.model.walker import Walker


@pytest.fixture
def eager(monkeypatch):
    """Batches from the second state on, whatever they cost. It lists the states that they did."""
    done, commit = [], in_batches.Batches._commit

    def counting(self, rows, *rest):
        done.extend(rows)
        commit(self, rows, *rest)

    monkeypatch.setattr(in_batches.Batches, "_commit", counting)
    monkeypatch.setattr(when_to_batch, "_BATCH_FROM", 0)
    monkeypatch.setattr(when_to_batch, "_STAKE", 2 * 10**9)
    return done


def written_out(game, depth=None):
    model = game.model
    count, graph = model.reach(depth, choices=True), model.graph
    assert [model.number_of(state) for state in model.states] == [*range(len(model.states))]
    return {
        "count": (count, graph.first_choice),
        "states": repr(list(model.states)),
        "ends": repr(model.ends),
        "tallies": model.tallies,
        "shapes": repr(graph.shapes),
        "arrays": (graph.shape_of, graph.targets, graph.starts, graph.known),
        "seen": [repr(model.seen(number)) for number in range(count)],
    }


def plainly(make, depth=None):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(when_to_batch, "_BATCH_FROM", math.inf)
        return written_out(make(), depth)


@pytest.mark.parametrize(
    "seed", [*range(8), *(pytest.param(n, marks=pytest.mark.slow) for n in range(8, 80))]
)
def test_awkward_rules_have_the_same_model(seed, eager):
    def make():
        return Game(*awkward_rule(seed, choices=seed % 2)[:2])

    assert written_out(make()) == plainly(make), awkward_rule(seed, choices=seed % 2)[2]


def turns():
    def move(at, table):
        return at + table.roll("d4") * table.choose("pace", [1, 2], far=at // 10)

    return Game([move, lambda at, table: End(at) if at > 60 else at - table.check("d6", 5)], 0)


def spelt_two_ways():
    def step(state, table):
        at, flag = state
        roll = table.roll("d4")
        table.tally("true", flag is True)
        return End() if at > 99 else (at + roll, at % 3 == 0 if roll > 2 else at % 2)

    return Game(step, (0, 0))


def with_a_policy():
    return pig(12).following(lambda choice: "hold" if choice.state[3] > 5 else "roll", steps=30)


@pytest.mark.parametrize("depth", [None, 7])
@pytest.mark.parametrize("make", [lambda: marks(99), lambda: pig(12), turns, with_a_policy])
def test_ordinary_rules_are_found_in_batches(make, depth, eager):
    found = written_out(make(), depth)
    assert len(eager) == found["count"][0] - 1
    assert found == plainly(make, depth)


def test_equal_states_keep_the_spelling_that_is_met_first(eager):
    assert written_out(spelt_two_ways()) == plainly(spelt_two_ways)


def test_states_are_equal_by_their_own_lights(eager):
    @dataclasses.dataclass(frozen=True)
    class Place:
        at: int
        came_by: int = dataclasses.field(compare=False)

    def step(place, table):
        roll = table.roll("d3")
        return End() if place.at > 50 else Place(place.at + roll, roll)

    assert written_out(Game(step, Place(0, 0))) == plainly(lambda: Game(step, Place(0, 0)))


def test_the_rule_is_never_run_on_a_guess_or_past_the_steps_asked(eager):
    met = []

    def step(at, table):
        if at > 400 or at % 50 == 49:
            met.append(at)
        return at + 2 * table.roll("d2")

    assert Game(step, 0).after(100).mean() == 300
    assert len(eager) > 150 and not met


def test_a_rule_s_error_comes_from_the_first_state_that_has_one(eager):
    game = Game(lambda at, table: at + table.roll("d6") + 0 // (at - 300) // (at - 302), 0)
    for _ in range(2):
        with pytest.raises(ZeroDivisionError, match="in state 300"):
            game.endings()


def test_an_open_choice_is_refused_where_it_first_comes(eager):
    game = Game(lambda at, table: at + table.choose("pace", [1, 2][: 1 + (at > 200)]), 0)
    with pytest.raises(RuleError, match="In state 201, the player has the open choice"):
        game.endings()


@pytest.mark.parametrize(
    ("owner", "name"), [(Store, "_enter"), (in_batches.Batches, "_commit"), (Store, "state")]
)
def test_an_interrupted_walk_carries_on(owner, name, eager, monkeypatch):
    calls, method, game = itertools.count(), getattr(owner, name), marks(40)

    def interrupted(*arguments):
        if next(calls) in (3, 6):
            raise KeyboardInterrupt
        return method(*arguments)

    monkeypatch.setattr(owner, name, interrupted)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            game.model.reach(None)
    assert written_out(game) == plainly(lambda: marks(40))


def test_a_copy_of_a_half_explored_game_carries_on(eager):
    game = marks(99)
    game.after(5)
    assert written_out(copy.deepcopy(game)) == plainly(lambda: marks(99))


def test_a_large_game_has_its_published_answer():
    game = marks(300, exact=False)
    assert game.length().mean() == pytest.approx(94.8717453813) and game.model._batches


def test_a_small_game_is_walked_plainly():
    game = marks(30)
    assert game.model.reach(None) == 249 and not game.model._batches


def test_whether_a_game_can_be_explored_is_counted():
    growing = Game(lambda total, table: total + table.roll("d6"), 0).model
    assert growing.try_to_reach(20, seconds=0.05) and not growing.try_to_reach(None, seconds=0.05)
    assert marks(30).model.try_to_reach(None, 0.1) and not marks(30).model.try_to_reach(None, 0.001)


def dealing(cards):
    return Game(lambda deck, table: table.draw(deck)[1] if len(deck) else End(), Deck(range(cards)))


def test_a_game_of_numbers_that_is_far_too_large_is_refused_from_a_quick_search(monkeypatch):
    def wander(state, table):
        return tuple((at + table.roll("d3")) % size for at in state)

    monkeypatch.setattr(when_to_batch, "_SEARCH_AFTER", 15 * 10**7)
    monkeypatch.setattr(limits, "states", 30**3)
    size = 30
    assert Game(wander, (0, 0, 0)).model.reach(None) == 30**3
    size = 300
    with pytest.raises(TooLarge, match="A sample of its play"):
        Game(wander, (0, 0, 0)).endings()
    assert Game(wander, (0, 0, 0)).model.reach(10) == len(
        {at for n in range(10) for at in itertools.product(range(n, 3 * n + 1), repeat=3)}
    )


@pytest.mark.slow
def test_a_fight_that_a_plain_sample_passes_is_refused_once_batches_look_ahead():
    with pytest.raises(TooLarge, match="A sample of its play"):
        Game(PARTY_TURNS, Fight()).endings()


def test_a_game_of_cards_that_is_far_too_large_is_refused_from_a_sample(monkeypatch):
    monkeypatch.setattr(when_to_batch, "_SAMPLE_AFTER", 10**7)
    monkeypatch.setattr(limits, "states", 1000)
    with pytest.raises(TooLarge, match=r"A sample of its play .* simulate can sample it"):
        dealing(30).endings()
    assert excess(Walker(dealing(16).step), dealing(16).start, None) == limits.states
    monkeypatch.setattr(limits, "states", 2**16 + 1)  # it just fits
    assert excess(Walker(dealing(16).step), dealing(16).start, None) is None
    assert len(dealing(24).after(2)) == 24 * 23 // 2


def smiting(show=False):
    def attack(left, table):
        roll = table.roll("d20")
        if roll > 10:
            damage = table.roll("d4") // 2
            if table.choose("smite?", ["no", "yes"], **{"roll": roll} if show else {}) == "yes":
                damage += table.roll("d3") - 2
            left -= damage + (roll == 20 and left % 7 == 3)
        table.tally("rounds")
        return End() if left <= 0 else min(left, 30)

    return Game(attack, 30, sees="all")


def test_choices_that_look_and_go_on_alike_are_one():
    merged, apart = smiting(), smiting(show=True)
    assert merged.best("rounds", 9).value == apart.best("rounds", 9).value
    plan = merged.best("rounds", minimize=True)
    assert plan.value == apart.best("rounds", minimize=True).value
    assert [len(game.model.graph.choices_of(0)) for game in (merged, apart)] == [3, 30]
    assert smiting().following(plan).expected("rounds") == plan.value


@pytest.mark.parametrize("show", [False, True])
def test_a_roll_that_is_read_again_only_in_later_states_is_not_lost(show, eager):
    assert written_out(smiting(show)) == plainly(lambda: smiting(show))


def test_a_step_with_far_too_many_ways_is_refused_before_they_are_counted():
    def rolling(count):
        return Game(lambda _, table: End(sum(table.roll("d6") for _ in range(count))), 0)

    hopeless = rolling(12)
    with pytest.raises(TooLarge, match="too many ways"):
        hopeless.endings()
    assert len(hopeless.model._walker.results) < limits.paths / 2
    assert rolling(6).endings().mean() == 21
