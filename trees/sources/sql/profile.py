"""What a relation's columns hold. Their distinct values go through the same typing step as a file's."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trees.base.errors import InputError
from trees.base.variable import Level
from trees.sources.columns import FEW_VALUES, Field
from trees.sources.options import ReadOptions
from trees.sources.sql.session import Dialect, SqlColumn
from trees.sources.values.coding import why_unusable
from trees.sources.values.raw import RawColumn, RawNumbers, RawTable, RawText
from trees.sources.values.typing_step import numeric_codes, type_table

# Well above the limit on a predictor's categories, since spellings may still merge.
MOST_LISTED = 20_000


@dataclass(eq=False)
class Found:
    """One column, as far as it has been looked at."""

    column: SqlColumn
    n_present: int = 0
    low: float | None = None  # of numbers and dates
    high: float | None = None
    values: list[Any] | None = None  # distinct; None for numbers with many
    counts: NDArray[np.int64] | None = None  # the rows with each value, if they were counted
    is_text: bool = False  # even if the values listed all spell numbers or dates


@dataclass(frozen=True, eq=False)
class Profile:
    """A database column, typed: its field, and the values from which that was made."""

    found: Found
    field: Field
    codes: NDArray[Any]  # the field's code for each of the values found

    @cached_property
    def code_of(self) -> dict[Any, int]:
        return dict(zip(self.found.values or (), self.codes.tolist(), strict=True))


class Profiler(ABC):
    """Types columns from what its subclass finds in them."""

    def __init__(self, dialect: Dialect, options: ReadOptions) -> None:
        self._dialect, self._options = dialect, options
        self.n_rows = 0
        self.notes: tuple[str, ...] = ()

    @abstractmethod
    def _look_at(self, found: Sequence[Found], with_counts: bool) -> None:
        """Fills them in, and sets `n_rows`."""

    @abstractmethod
    def _counted(self, found: Found) -> Mapping[Any, int]:
        """The rows with each value. It may stop once it has more than MOST_LISTED."""

    @abstractmethod
    def _is_every_number(self, found: Found) -> bool:
        """Whether it has each whole number of its range, which is as long as the relation."""

    def profile(self, columns: Sequence[SqlColumn], *, with_counts: bool = False) -> list[Profile]:
        found = [Found(self._without_missing_codes(column)) for column in columns]
        self._look_at(found, with_counts)
        profiles = self._typed(found)
        # Counts decide which spelling names a label, and how many rows a missing code has.
        unsure = [
            p.found for p in profiles if p.found.counts is None and (p.field.stored or (p.codes < 0).any())
        ]
        for each in unsure:
            self._list_values(each)
        return self._typed(found) if unsure else profiles

    def with_values(self, profile: Profile) -> Profile:
        """Of a number column with many values."""
        found, notes = replace(profile.found), self.notes
        self._list_values(found)
        if found.values is None:
            raise InputError(
                f"{profile.field.name!r} has over {MOST_LISTED:,} values. Set its level to scale."
            )
        (listed,), self.notes = self._typed([found]), notes
        return replace(listed, field=replace(listed.field, name=profile.field.name))

    def _without_missing_codes(self, column: SqlColumn) -> SqlColumn:
        codes = ", ".join(map(self._dialect.number, numeric_codes(self._options.missing)))
        if column.kind != "number" or not codes:
            return column
        return column._replace(sql=f"CASE WHEN {column.sql} IN ({codes}) THEN NULL ELSE {column.sql} END")

    def _list_values(self, found: Found) -> None:
        counts = self._counted(found)
        if len(counts) <= MOST_LISTED:
            found.n_present = sum(counts.values())
        elif found.column.kind != "text":
            found.values = None
            return
        found.values = commonest_first(counts)
        found.counts = np.array([counts[value] for value in found.values], np.int64)

    def _typed(self, found: Sequence[Found]) -> list[Profile]:
        raw = RawTable(self.n_rows, [each.column.name for each in found], [_raw(each) for each in found])
        table = type_table(raw, self._options)
        self.notes = table.notes
        typed = zip(found, table.columns.values(), strict=True)
        return [self._finished(each, column.field, column.data) for each, column in typed]

    def _finished(self, found: Found, field: Field, codes: NDArray[Any]) -> Profile:
        """The field was typed from each value once, so what depends on the rows is set here."""
        n_missing = self.n_rows - found.n_present
        if found.values is None:
            missing = tuple(numeric_codes(self._options.missing)) if field.kind == "number" else ()
            field, codes = replace(field, labels=None, numbers=None, stored_missing=missing), codes[:0]
        elif found.counts is not None:
            n_missing += int(found.counts[codes < 0].sum())
        n_distinct = FEW_VALUES + 1 if field.labels is None else len(field.labels)
        reason = why_unusable(field.kind, n_distinct, self.n_rows, n_missing, self._counts_rows(found, field))
        if len(codes) > MOST_LISTED:
            reason = f"it is text with over {MOST_LISTED:,} different values"
            field = replace(field, level=None)
        return Profile(found, replace(field, n_missing=n_missing, why_unusable=reason), codes)

    def _counts_rows(self, found: Found, field: Field) -> bool:
        if field.numbers is not None:
            return (
                len(field.numbers) == self.n_rows == np.ptp(field.numbers) + 1
                and not (field.numbers % 1).any()
            )
        if found.low is None or found.high is None or found.high - found.low + 1 != self.n_rows:
            return False
        return self._is_every_number(found)


def commonest_first(counts: Mapping[Any, int]) -> list[Any]:
    """SQL's CASE tries the values in this order."""
    return sorted(counts.keys() - {None}, key=lambda value: (-counts[value], value))


def _raw(found: Found) -> RawColumn:
    if found.column.kind != "text":
        numbers = [found.low, found.high] if found.values is None else found.values
        return RawNumbers(np.array(numbers or [np.nan], float), found.column.kind)
    texts = pa.array(found.values, pa.string())
    level: Level | None = "ordinal" if found.is_text else None  # which is never taken for numbers
    return RawText(texts, np.arange(len(texts), dtype=np.int16), level, counts=found.counts)
