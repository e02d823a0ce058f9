"""The ways to pay for a power."""

import itertools
from typing import NamedTuple

from .character import Character, State
from .feats import CombatImprovisation
from .powers import Power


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


def ways_to_pay(
    hero: Character, power: Power, price: int, state: State, advantage_tp: int
) -> tuple[Payment, ...]:
    """Every payment, the smallest offer first. A feat pays only for what it names (Clause 5)."""
    rules, share, spare_shares = hero.rules, 0, 0
    if hero.prayer and state.prayer in hero.prayer.prayers(power):  # Clause 12
        price -= rules.prayer_tp
    if hero.mana and hero.mana.helps(power):  # Clause 11
        price -= rules.mana_tp * state.counters
    if hero.primal and hero.primal.helps(power):  # Clauses 13 and 24
        share = hero.primal.share(rules)
        spare_shares = (state.hit_points - hero.primal.reserve) // share
    may_improvise = state.improvisations and CombatImprovisation().helps(power)

    offers = []
    for surges, points, shares, trade, improvise in itertools.product(
        range(state.surges + 1),
        range(state.action_points + 1),
        range(spare_shares + 1),
        [False, True] if advantage_tp else [False],  # Clause 10
        [False, True] if may_improvise else [False],  # Clause 15
    ):
        if rules.one_burn_per_power and surges + points > 1:  # Clause 19
            continue
        tp = surges * rules.surge_tp + points * rules.action_point_tp  # Clause 4
        tp += shares * rules.primal_tp + trade * advantage_tp + improvise * rules.improvisation_tp
        from_pool = max(price - tp, 0)  # Clause 22
        offers.append((tp, Payment(surges, points, shares * share, trade, improvise, from_pool)))
    return tuple(payment for _, payment in sorted(offers))


def debt(pool: int, from_pool: int) -> int:
    """The debt to roll for (Clause 6): none if the payment leaves the pool alone (Clause 8)."""
    return from_pool - pool if from_pool > pool and from_pool else 0
