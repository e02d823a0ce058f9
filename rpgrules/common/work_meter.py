"""The cost of stepping, counted as it goes, so that hopeless work is refused early."""

from rpgrules.common.limits import check_work, limits

# What things cost in basic operations, each about a nanosecond.
MOVE = 250
"""Carrying one weight along one transition, in Python."""
WORD = 5
"""Each 64 bits of that weight."""

TRIAL = 30
"""One part in this many of the limit is spent before a forecast is trusted: play may end early."""


class Meter:
    """Work in `rounds` rounds. Part of a round's cost grows as this `power` of the rounds done."""

    def __init__(
        self, what: str, rounds: int, power: int = 1, remedy: str = "Ask about fewer steps"
    ) -> None:
        self._what, self._rounds, self._power, self._remedy = what, rounds, power, remedy
        self._done = 0
        self._steady = self._growing = 0.0

    def add(self, steady: float, growing: float = 0) -> None:
        """Count one round."""
        self._done += 1
        self._steady += steady
        self._growing += growing
        if (self._steady + self._growing) * TRIAL > limits.work * 1e9:
            times = self._rounds / self._done
            forecast = self._steady * times + self._growing * times ** (self._power + 1)
            check_work(self._what, forecast, self._remedy)
