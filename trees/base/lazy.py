"""A sequence whose items are made only when asked for."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar, overload

T = TypeVar("T")


class Lazy(Sequence[T]):
    """For when there may be very many, and few are wanted. It keeps none of them."""

    __slots__ = ("_item_at", "_positions")

    def __init__(self, length: int, item_at: Callable[[int], T]) -> None:
        self._positions = range(length)
        self._item_at = item_at

    def __len__(self) -> int:
        return len(self._positions)

    def __iter__(self) -> Iterator[T]:
        return map(self._item_at, self._positions)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[T, ...]: ...
    def __getitem__(self, index: int | slice) -> T | tuple[T, ...]:
        if isinstance(index, slice):
            return tuple(map(self._item_at, self._positions[index]))
        return self._item_at(self._positions[index])


class LazyTuple(Lazy[T]):
    """One that also compares, hashes, prints and pickles as the tuple of its items."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return repr(tuple(self))

    def __reduce__(self) -> tuple[type, tuple[tuple[T, ...]]]:
        return tuple, (tuple(self),)
