"""A list whose items are made when they are asked for, and not kept."""

from collections.abc import Callable, Iterator
from typing import Generic, Protocol, TypeVar

T = TypeVar("T", covariant=True)


class Numbered(Protocol[T]):
    """What a list and a `Lazy` have in common."""

    def __len__(self) -> int: ...

    def __getitem__(self, number: int, /) -> T: ...

    def __iter__(self) -> Iterator[T]: ...


class Lazy(Generic[T]):
    """`item(0)` to `item(length - 1)`. The length may be a function, for a list that grows."""

    def __init__(self, length: int | Callable[[], int], item: Callable[[int], T]) -> None:
        self._length, self._item = length, item

    def __len__(self) -> int:
        return self._length() if callable(self._length) else self._length

    def __getitem__(self, number: int) -> T:
        return self._item(number)

    def __iter__(self) -> Iterator[T]:
        return map(self._item, range(len(self)))
