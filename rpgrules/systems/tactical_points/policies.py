"""Habits of play, for `day(...).following`. They pray for healing, and gather no mana."""

from rpgrules import Decision

from .payments import debt


def all_in(decision: Decision) -> object:
    """Try the strongest power every round, whatever the debt, and burn nothing."""
    return decision.options[0]


def burn_before_debt(decision: Decision) -> object:
    """Try the strongest power every round, with the smallest offer that leaves the least debt."""
    if decision.name == "payment":
        return min(decision.options, key=lambda way: debt(decision.state.pool, way.from_pool))
    return decision.options[0]
