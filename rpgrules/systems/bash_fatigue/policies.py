"""Habits of play, for `scene(...).following`."""

from collections.abc import Callable

from rpgrules import Decision, checks


def habit(rest_at: int | None = None, doubles: str = "keep hits") -> Callable[[Decision], object]:
    """A simple way to play: full rank, and Hero Points at once.

    The hero rests while short-term fatigue is `rest_at` or more; with None, never. On low doubles
    they always "keep", always "explode", or "keep hits": keep only dice that already succeed.
    """
    limit = None if rest_at is None else checks.whole("rest_at", rest_at, 1)
    doubles = checks.word("doubles", doubles, ("keep", "explode", "keep hits"))

    def policy(decision: Decision) -> object:
        if decision.name == "action" and limit and decision.state.fatigue >= limit:
            return "rest"
        if decision.name != "doubles":
            return decision.options[-1]
        if doubles == "keep hits":
            return "keep" if 2 * decision.seen["face"] >= decision.seen["needed"] else "explode"
        return doubles

    return policy
