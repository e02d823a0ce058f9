"""The workloads in icepool, which has no choices."""

import icepool
from icepool import Die, d


def spiral(rounds):
    def step(fatigue, successes):
        if fatigue >= 9:
            return fatigue - 1, successes
        passed = (2 @ d(6) >= fatigue).simplify()
        return passed.if_else((fatigue, successes + 1), (fatigue + 3, successes))

    successes = icepool.map(step, (5, 0), star=True, repeat=rounds).marginals[1]
    return dict(zip(successes.outcomes(), successes.probabilities(), strict=True))


def marks(full, uneven=False):
    def step(hp, marks):
        if marks == 8:
            return hp, marks

        def hurt(damage):
            left, dc = max(hp - damage, 0), (10 if hp else 15) + uneven * marks
            if uneven and damage == 12:
                return left, marks + 1
            if damage > hp:
                return (d(20) + 2 >= dc).if_else((left, marks), (left, marks + 1))
            return left, marks

        healed = d(8).map(lambda gain: (min(hp + gain, full), marks))
        return Die([healed, (2 @ d(6)).map(hurt)], times=[1, 3]).simplify()

    return icepool.mean_time_to_absorb(step, (full, 0), star=True)


# icepool cuts explosions off. Each depth here is the least that gives the exact answer.


def _odds(die):
    return dict(zip(die.outcomes(), die.probabilities(), strict=True))


def mixed_pool():
    return _odds(icepool.Pool({icepool.d(n): 6 for n in (4, 6, 8, 10, 12)}).highest(10).sum())


def roll_and_keep():
    return icepool.d10.explode(depth=5).highest(12, 6).probability(">=", 60)


def ten_again():
    die = icepool.Die([0] * 7 + [1, 1, 1 + icepool.Again], again_depth=9)
    return (100 @ die).probability(">=", 10)


def sets():
    return _odds(icepool.d10.pool(20).all_counts(filter=2).map(len, star=False))


def scores():
    six = icepool.d6.highest(4, 3).pool(6).expand()
    return _odds(six.map(lambda each: each[-1] + each[-2] - each[0], star=False))


def cards():
    return _odds(icepool.Deck(range(1, 27), times=8).deal(30).highest(12).sum())
