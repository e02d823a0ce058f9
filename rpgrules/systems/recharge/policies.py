"""A habit of play, for `following`."""

from rpgrules import Decision

from .rules import ATTACK, DODGE, NO_REACTION, THEN


def eager(decision: Decision) -> str:
    """Use the first ability on offer, actions before bonus actions, and never Dodge."""
    bold: list[str] = [option for option in decision.options if DODGE not in option.split(THEN)]
    return next((option for option in bold if option not in (ATTACK, NO_REACTION)), bold[0])
