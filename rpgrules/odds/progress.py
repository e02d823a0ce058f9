"""A progress bar for work that turns out to be long."""

import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

T = TypeVar("T")
PATIENCE = 2.0
"""Seconds before the bar appears."""


def progress(items: Iterable[T], label: str) -> Iterator[T]:
    """The items. Quick work pays for neither the bar nor the import of tqdm."""
    rest, deadline = iter(items), time.monotonic() + PATIENCE
    for done, item in enumerate(rest, 1):
        yield item
        if time.monotonic() > deadline:
            from tqdm import tqdm

            total = len(items) if isinstance(items, Sized) else None
            yield from tqdm(rest, label, total, leave=False, mininterval=0.5, initial=done)
