"""Answers worked out while the reader is still reading, so that the next move finds them ready.

One thread does this, for one explorer at a time. It is stopped and waited for before any cell or
any request runs, so a user's code never runs in two threads at once.
"""

import contextlib
import functools
import threading
from collections.abc import Callable, Container, Iterable, Sequence
from typing import TypeVar

from rpgrules.common.progress import reporting

Job = TypeVar("Job")
_REST = 0.05  # seconds in which the browser draws the last answer, before work starts


class _Stopped(BaseException):
    """Raised inside a solver, which takes it as it would an interrupt."""


class _Worker(threading.Thread):
    def __init__(self, work: Callable[[Job], object], jobs: Iterable[Job]) -> None:
        super().__init__(daemon=True)
        self._tasks = ((job, functools.partial(work, job)) for job in jobs)
        self.stopping = threading.Event()
        self._job: object = None
        self.wanted: Container[object] = ()

    def run(self) -> None:
        self.stopping.wait(_REST)
        with contextlib.suppress(_Stopped), reporting(self._check, interval=0.005):
            for job, task in self._tasks:
                if self.stopping.is_set():
                    return
                self._job = job
                with contextlib.suppress(Exception):  # shown if the reader goes there
                    task()

    def _check(self, *_: object) -> None:
        if self.stopping.is_set() and self._job not in self.wanted:
            raise _Stopped


_worker: _Worker | None = None


def start(work: Callable[[Job], object], jobs: Sequence[Job]) -> None:
    """Call `work` on each job in turn, in place of what was being done."""
    global _worker
    stop(jobs[:2])
    _worker = _Worker(work, jobs)
    _worker.start()


def stop(wanted: Container[object] = ()) -> None:
    """Drop the job in hand, unless it is `wanted`: then it is finished."""
    if (worker := _worker) and worker is not threading.current_thread():
        worker.wanted = wanted
        worker.stopping.set()
        worker.join()
