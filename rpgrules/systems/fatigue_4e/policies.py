"""Two habits, for `following`. Each plays a hero or a monster, and spends surges freely."""

from rpgrules import Decision


def cautious(decision: Decision) -> str | int:
    """A policy: take each extra action as soon as it is safe, and never act while Fatigued."""
    if decision.name == "standard action":
        return "skip" if decision.state.fatigued else "take"
    if decision.name == "monster's standard action":
        return "skip" if decision.state.monster_fatigued else "take"
    return int(decision.seen.get("safe", max(decision.options)))


def all_out(decision: Decision) -> str | int:
    """A policy: take every action on offer, at once."""
    return "take" if "take" in decision.options else int(max(decision.options))
