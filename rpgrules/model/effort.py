"""When batches or a forecast are worth a try, by what finding a model's states has cost so far.

Work is counted in basic operations, each about a nanosecond. It is never timed, so a game is
walked in the same way on every machine.
"""

import math

_BATCH_FROM = 100_000_000  # a smaller game is done before numpy has loaded
_STAKE = 100_000_000  # what batches may lose before they pay, besides half the work so far
_FORECAST_AFTER = 600_000_000
_WIDE = 200  # states waiting at one time, that fill a batch with no guessing ahead


class Effort:
    """Until a question is asked it wants neither, so a sub-rule's model never does."""

    def __init__(self, exact: bool) -> None:
        self.work = 0
        self.ways = 0
        """What counts towards `limits.transitions`."""
        self._exact = exact
        self._batch_from = self._forecast_from = math.inf

    def add(self, ways: int, work: int) -> None:
        self.ways += ways
        self.work += work

    def begin_question(self) -> None:
        self._forecast_from = self.work + _FORECAST_AFTER
        if self._batch_from == math.inf:
            self._batch_from = _BATCH_FROM

    def wants_batches(self, done: int, waiting: int, shapes: int) -> bool:
        """The less sure batches are to pay, the more work is done plainly first."""
        if 4 * shapes > done:  # each new shape takes a plain walk all the same
            caution = 40
        elif not self._exact:  # floats need numpy anyway
            caution = 1
        else:
            caution = 6 if waiting >= _WIDE else 20
        return self.work > self._batch_from * caution

    def begin_batches(self) -> int:
        """Gives what they may cost, over and above a plain walk."""
        if self._forecast_from == math.inf:  # batches see further ahead than a plain sample
            self._forecast_from = self.work + _BATCH_FROM
        return self.work // 2 + _STAKE

    def leave_batches(self) -> None:
        self._batch_from = max(4 * self.work, _BATCH_FROM)
        self._forecast_from = min(self._forecast_from, self.work + _FORECAST_AFTER)

    def wants_forecast(self) -> bool:
        return self.work > self._forecast_from

    def pass_forecast(self) -> None:
        self._forecast_from = math.inf
