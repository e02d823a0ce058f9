"""The ways to pay for a power."""

import itertools
import operator
from collections.abc import Iterable
from typing import NamedTuple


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


class Bill(NamedTuple):
    """TP that are `owed`, and a `stock` of things that give TP at `rates`."""

    owed: int
    rates: Funds
    stock: Funds
    share: int
    """The hit points in one share."""
    one_burn: bool
    """Whether one surge or one action point is the most that may be burnt."""

    def raised(self, offer: Iterable[int]) -> int:
        return sum(map(operator.mul, offer, self.rates))

    def offers(self, most: Iterable[int]) -> list[Funds]:
        """Every offer with up to `most` of each thing, the smallest first."""
        offers = map(Funds._make, itertools.product(*(range(n + 1) for n in most)))
        allowed = (x for x in offers if not self.one_burn or x.surges + x.action_points <= 1)
        return sorted(allowed, key=self.raised)

    def payment(self, offer: Funds) -> Payment:
        """The pool covers what the offer does not. TP beyond the cost are lost."""
        surges, points, shares, advantage, improvisation = offer
        rest = max(self.owed - self.raised(offer), 0)
        hit_points = shares * self.share
        return Payment(surges, points, hit_points, bool(advantage), bool(improvisation), rest)


def debt(pool: int, from_pool: int) -> int:
    """The debt to roll for. There is none if the payment leaves the pool alone."""
    return from_pool - pool if from_pool > pool and from_pool else 0
