"""Small pieces of the page's wording."""

from collections.abc import Sequence

from rpgrules.common.outcomes import NEVER
from rpgrules.common.text import brief
from rpgrules.design.recording import Clock

ROWS = 12
"""In one table or list. The report's own members have the rest."""


def quoted(name: object) -> str:
    """One of the rule's own words."""
    return f'"{brief(name, str)}"'


def listing(words: Sequence[str], last: str = "and") -> str:
    shown = [*words[:ROWS], *([f"{len(words) - ROWS} more"] if words[ROWS:] else [])]
    return f" {last} ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def ending_name(result: object) -> str:
    if result is NEVER or result is Clock.STOPPED:
        return "(never ends)" if result is NEVER else "(still going)"
    return brief(result, str)
