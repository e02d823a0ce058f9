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
