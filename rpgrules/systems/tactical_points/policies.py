"""A habit of play, for `day(...).following`. It prays for healing, and gathers no mana."""

from rpgrules import Decision


def all_in(decision: Decision) -> object:
    """Try the strongest power every round, whatever the debt, and burn nothing."""
    return decision.options[0]
