"""The workloads in icepool, which has no choices.

Each has the quickest program that we found: its dice are built once, and its step is cached.
"""

import functools

import icepool
from icepool import Die, d


def spiral(rounds):
    two_dice = 2 @ d(6)

    @functools.cache
    def step(fatigue, successes):
        if fatigue >= 9:
            return fatigue - 1, successes
        passes = two_dice.quantity(">=", fatigue)
        outcomes = {(fatigue, successes + 1): passes, (fatigue + 3, successes): 36 - passes}
        return Die(outcomes).simplify()

    return _odds(icepool.map(step, (5, 0), star=True, repeat=rounds).marginals[1])


def marks(full, uneven=False):
    damages, gains, save = 2 @ d(6), d(8), d(20) + 2
    saves = functools.cache(lambda dc: (save >= dc).simplify())

    @functools.cache
    def step(hp, marks):
        if marks == 8:
            return hp, marks

        def hurt(damage):
            left, dc = max(hp - damage, 0), (10 if hp else 15) + uneven * marks
            if uneven and damage == 12:
                return left, marks + 1
            if damage > hp:
                return saves(dc).if_else((left, marks), (left, marks + 1))
            return left, marks

        healed = gains.map(lambda gain: (min(hp + gain, full), marks), star=False)
        return Die([healed, damages.map(hurt, star=False)], times=[1, 3]).simplify()

    return icepool.mean_time_to_absorb(step, (full, 0), star=True)


# icepool cuts explosions off. Each depth here is the least that gives the exact answer.


def _odds(die):
    return dict(zip(die.outcomes(), die.probabilities(), strict=True))


def mixed_pool():
    return _odds(icepool.Pool({icepool.d(n): 6 for n in (4, 6, 8, 10, 12)}).highest(10).sum())


def roll_and_keep():
    return icepool.d10.explode(depth=5).highest(12, 6).probability(">=", 60)


def ten_again():
    # The plain `100 @ die` takes dozens of times as long as clipping partial sums at the target.
    die = icepool.Die([0] * 7 + [1, 1, 1 + icepool.Again], again_depth=9)
    for copies in (2, 2, 5, 5):
        die = (copies @ die).clip(None, 10)
    return die.probability(">=", 10)


def sets():
    return _odds(icepool.d10.pool(20).all_counts(filter=2).map(len, star=False))


def scores():
    six = icepool.d6.highest(4, 3).pool(6).expand()
    return _odds(six.map(lambda each: each[-1] + each[-2] - each[0], star=False))


def cards():
    return _odds(icepool.Deck(range(1, 27), times=8).deal(30).highest(12).sum())
