"""What one run on a stored table can keep for the next: its coded rows, and its sample."""

from collections.abc import Callable
from typing import Any, TypeVar

from trees.growing.settings import Settings

T = TypeVar("T")

# The settings that decide which rows take part, and how they are coded. The seed deals the hold-out.
_OF_THE_ROWS = {"target", "predictors", "columns", "frequency", "weight", "missing", "holdout", "seed"}


class Memo:
    """For one table that never changes. It keeps only the latest of each thing."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[Any, Any]] = {}

    def rows(self, settings: Settings, select: Callable[[], T]) -> T:
        include = _OF_THE_ROWS if settings.holdout else _OF_THE_ROWS - {"seed"}
        return self._get("rows", settings.model_dump(include=include), select)

    def sample(self, settings: Settings, draw: Callable[[], T]) -> T:
        """`settings` are those of the draw alone."""
        return self._get("sample", (self._kept["rows"][0], settings), draw)

    def _get(self, name: str, key: Any, make: Callable[[], T]) -> T:
        if name not in self._kept or self._kept[name][0] != key:
            self._kept.pop(name, None)  # first, so that the two are never in memory together
            self._kept[name] = (key, make())
        value: T = self._kept[name][1]
        return value
