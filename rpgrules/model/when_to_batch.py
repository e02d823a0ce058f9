"""When batches or a forecast are worth a try, by what finding a model's states has cost so far.

Work is counted in basic operations, each about a nanosecond. It is never timed, so a game is
walked in the same way on every machine.
"""

import math

_BATCH_FROM = 100_000_000  # a smaller game is done before numpy has loaded
_STAKE = 100_000_000  # what batches may lose before they pay, besides half the work so far
_SAMPLE_AFTER = 600_000_000
_SEARCH_AFTER = 2_000_000_000  # a forecast on arrays sees further, and may cost a third of this


class Effort:
    """Until a question is asked it wants neither, so a sub-rule's model never does."""

    def __init__(self, exact: bool) -> None:
        self.work = 0
        self.ways = 0
        """What counts towards `limits.transitions`."""
        self._exact = exact
        self._batch_from = self._asked_at = math.inf
        self._forecasts: set[bool] = set()  # made for this question: on arrays or not

    def add(self, ways: int, work: int) -> None:
        self.ways += ways
        self.work += work

    def begin_question(self) -> None:
        self._asked_at, self._forecasts = self.work, set()
        if self._batch_from == math.inf:
            self._batch_from = _BATCH_FROM

    def wants_batches(self, done: int, waiting: int, shapes: int) -> bool:
        """The less sure batches are to pay, the more work is done plainly first."""
        if 4 * shapes > done:  # each new shape takes a plain walk all the same
            caution = 20
        elif not self._exact:  # floats need numpy anyway
            caution = 1
        else:  # with most states still waiting, the game is far from found
            caution = 6 if waiting >= done else 20
        return self.work > self._batch_from * caution

    def stake(self) -> int:
        """What batches may cost, over and above a plain walk."""
        return self.work // 2 + _STAKE

    def leave_batches(self) -> None:
        self._batch_from = max(4 * self.work, _BATCH_FROM)

    def wants_forecast(self, on_arrays: bool) -> bool:
        due = self._asked_at + (_SEARCH_AFTER if on_arrays else _SAMPLE_AFTER)
        return self.work > due and on_arrays not in self._forecasts

    def pass_forecast(self, on_arrays: bool) -> None:
        self._forecasts.add(on_arrays)
