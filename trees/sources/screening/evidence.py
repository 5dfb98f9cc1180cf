"""The rows that the rules go by."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from trees.sources.columns import Column, Table

# Every column is seen in a few rows, and one that raises a suspicion in more.
_FEW, _MORE = 2_000, 50_000

Peek = Callable[[Sequence[str], int], Table]  # as `Source.peek`


class Evidence:
    """Random rows of some columns, which are fetched only if a rule asks for them."""

    def __init__(self, peek: Peek, names: Sequence[str]) -> None:
        self._peek, self._names = peek, names

    @cached_property
    def few(self) -> Table:
        return self._peek(self._names, _FEW)

    def more(self, *names: str) -> Table:
        return self.few if self.few.n_rows < _FEW / 2 else self._peek(names, _MORE)


def values_of(column: Column) -> NDArray[np.float64]:
    """Its numbers, or the codes of its text; NaN where it is missing."""
    field = column.field
    if field.labels is None:
        return column.data
    if field.numbers is None or not len(field.numbers):
        return np.where(column.data < 0, np.nan, column.data)
    values = field.numbers.take(column.data)
    values[column.data < 0] = np.nan
    return values
