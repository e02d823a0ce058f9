"""Habits for `following`. Neither drinks a potion."""

from rpgrules import Decision

from .play import ACT, FALL, LIE, STAY, WAIT, WAKE


def _first(decision: Decision, *liked: str) -> str:
    return next((option for option in liked if option in decision.options), decision.options[0])


def fight_on(decision: Decision) -> str:
    """Stay conscious, and act on every turn."""
    return _first(decision, STAY, WAKE, ACT)


def lie_down(decision: Decision) -> str:
    """Act while above 0, and at 0 keep still until healed."""
    return _first(decision, FALL, LIE, ACT if decision.seen.get("hp") else WAIT)
