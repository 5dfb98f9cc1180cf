"""Keeping what one piece of work can use for the next, such as a stored table's coded rows and sample."""

from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


class Memo:
    """For one table that never changes. It keeps the latest answer of each function.

    The arguments are the key, so a function must be told all that its answer depends on.
    """

    def __init__(self) -> None:
        self._kept: dict[str, tuple[tuple[Any, ...], Any]] = {}

    def call(self, function: Callable[..., T], *arguments: Any, role: str = "") -> T:
        """Answers in different roles are kept side by side."""
        name = function.__qualname__ + role
        if name not in self._kept or self._kept[name][0] != arguments:
            # What was made from the old answer goes with it, and first, so that two are never in memory.
            while name in self._kept:
                self._kept.popitem()
            self._kept[name] = (arguments, function(*arguments))
        answer: T = self._kept[name][1]
        return answer


class NoMemo(Memo):
    """Keeps nothing, for work whose answers would together be too large."""

    def call(self, function: Callable[..., T], *arguments: Any, role: str = "") -> T:
        return function(*arguments)
