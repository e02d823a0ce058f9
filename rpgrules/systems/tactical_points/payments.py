"""The ways to pay for a power, and which of them are worth a thought."""

import functools
import itertools
import operator
from collections.abc import Callable
from typing import Any, NamedTuple


class Funds(NamedTuple):
    """A number for each thing that can be turned into TP."""

    surges: int
    action_points: int
    shares: int
    """Of hit points, for Primal Energy."""
    advantage: int
    improvisation: int


class Payment(NamedTuple):
    """What the player offers, and the TP left for the pool to cover. It prints in words."""

    surges: int
    action_points: int
    hit_points: int
    advantage: bool
    improvisation: bool
    from_pool: int

    def __repr__(self) -> str:
        counted = zip(self, ("surge", "action point", "hit point"), strict=False)
        parts = [f"{n} {thing}{'s' * (n > 1)}" for n, thing in counted if n]
        parts += ["advantage"] * self.advantage + ["improvisation"] * self.improvisation
        return " + ".join(parts + ["pool"] * bool(self.from_pool)) or "free"


@functools.lru_cache(maxsize=4096)
def _offers(owed: int, rates: Funds, stock: Funds, wasteful: bool) -> list[tuple[Funds, int]]:
    """Each offer with the TP that it raises, the smallest first."""
    enough = (rate and -(-owed // rate) for rate in rates)
    most = stock if wasteful else map(min, stock, enough)
    offers = map(Funds._make, itertools.product(*(range(n + 1) for n in most)))
    raised = ((offer, sum(map(operator.mul, offer, rates))) for offer in offers)
    return sorted(raised, key=operator.itemgetter(1))


def payments(
    owed: int, rates: Funds, stock: Funds, share: int, upshot: Callable[[int], Any] | None
) -> list[Payment]:
    """The ways to pay `owed` TP from a `stock` of things that give TP at `rates`.

    TP beyond the cost are lost. `upshot(from_pool)` is all that matters about the pool's part: an
    offer is left out if it has the same upshot with one thing fewer. With None, all are listed.
    """
    ways = []
    for offer, raised in _offers(owed, rates, stock, upshot is None):
        rest = max(owed - raised, 0)
        with_less = (
            max(owed - raised + rate, 0) for n, rate in zip(offer, rates, strict=True) if n
        )
        if upshot is None or upshot(rest) not in map(upshot, with_less):
            surges, points, shares, advantage, improvisation = offer
            ways.append(
                Payment(surges, points, shares * share, bool(advantage), bool(improvisation), rest)
            )
    return ways
