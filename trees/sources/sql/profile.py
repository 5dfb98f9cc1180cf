"""What a relation's columns hold, found without fetching its rows.

The first rows suggest each column's values, and one pass checks them all. Only a column with others
has its values listed by the database. Distinct values then go through the same typing step as a file's.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trees.base.errors import InputError
from trees.sources.columns import FEW_VALUES, Field
from trees.sources.options import ReadOptions
from trees.sources.sql.session import Relation, Session, SqlColumn
from trees.sources.values.coding import why_unusable
from trees.sources.values.raw import RawColumn, RawNumbers, RawTable, RawText
from trees.sources.values.typing_step import numeric_codes, type_table

# Well above the limit on a predictor's categories, since spellings may still merge.
MOST_LISTED = 20_000
_FIRST_ROWS = 2_000
# A row is checked against its column's values one by one, so more than this are quicker listed.
_MOST_CHECKED = 40
# PostgreSQL gives at most 1,664 values in a row.
_COLUMNS_PER_PASS = 400


@dataclass(eq=False)
class Found:
    """One column, as far as it has been looked at."""

    column: SqlColumn
    n_present: int = 0
    low: float | None = None  # of numbers and dates
    high: float | None = None
    values: list[Any] | None = None  # distinct; None for numbers with many
    counts: NDArray[np.int64] | None = None  # the rows with each value, if they were counted


@dataclass(frozen=True, eq=False)
class Profile:
    """A database column, typed: its field, and the values from which that was made."""

    found: Found
    field: Field
    codes: NDArray[Any]  # the field's code for each of the values found


def fetch(session: Session, sql: str) -> list[Sequence[Any]]:
    return [row for batch in session.batches(sql) for row in batch]


class Profiler:
    """Asks a database what a relation's columns hold."""

    def __init__(self, session: Session, relation: Relation, options: ReadOptions) -> None:
        self._session, self._from, self._options = session, relation.sql, options
        self._serial = relation.serial
        self.n_rows = 0
        self.notes: tuple[str, ...] = ()

    def profile(self, columns: Sequence[SqlColumn], *, with_counts: bool = False) -> list[Profile]:
        found = [Found(self._without_missing_codes(column)) for column in columns]
        for start in range(0, len(found), _COLUMNS_PER_PASS):
            self._look_at(found[start : start + _COLUMNS_PER_PASS], with_counts)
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
        codes = ", ".join(map(self._session.dialect.number, numeric_codes(self._options.missing)))
        if column.kind != "number" or not codes:
            return column
        return column._replace(sql=f"CASE WHEN {column.sql} IN ({codes}) THEN NULL ELSE {column.sql} END")

    def _look_at(self, found: Sequence[Found], with_counts: bool) -> None:
        selected = ", ".join(each.column.sql for each in found)
        first = fetch(self._session, f"SELECT {selected} FROM {self._from} LIMIT {_FIRST_ROWS}")
        if not first:
            raise InputError("The table or query has no rows.")
        seen = [Counter(values) for values in zip(*first, strict=True)]
        asked = [self._questions(each.column, values) for each, values in zip(found, seen, strict=True)]
        questions = ["COUNT(*)", *(question for some in asked for question in some.values())]
        (row,) = fetch(self._session, f"SELECT {', '.join(questions)} FROM {self._from}")
        answers = iter(row)
        self.n_rows = int(next(answers))
        for each, values, some in zip(found, seen, asked, strict=True):
            said = dict(zip(some, answers, strict=False))
            each.n_present = int(said.get("present", self.n_rows))
            each.low, each.high = said.get("low"), said.get("high")
            if each.column.kind != "text" and len(values.keys() - {None}) > FEW_VALUES:
                continue
            each.values = _commonest_first(values)
            if with_counts or said.get("seen", 0) < each.n_present:
                self._list_values(each)
            if "present" not in said and len(each.values) > MOST_LISTED:  # so not all were counted
                ((each.n_present,),) = fetch(
                    self._session, f"SELECT COUNT({each.column.sql}) FROM {self._from}"
                )

    def _questions(self, column: SqlColumn, seen: Counter[Any]) -> dict[str, str]:
        """Its rows with a value already seen; those with any value; and for numbers, their range.

        Each costs time for every row, so a text column is presumed full if its first rows are.
        """
        dialect, is_text, x = self._session.dialect, column.kind == "text", column.sql
        values, questions = _commonest_first(seen), {}
        if 0 < len(values) <= (_MOST_CHECKED if is_text else FEW_VALUES):
            known = ", ".join(map(dialect.text if is_text else dialect.number, values))
            questions["seen"] = f"COUNT(CASE WHEN {x} IN ({known}) THEN 1 END)"
        if None in seen or not is_text or not questions:
            questions["present"] = f"COUNT({x})"
        return questions if is_text else questions | {"low": f"MIN({x})", "high": f"MAX({x})"}

    def _list_values(self, found: Found) -> None:
        sql = found.column.sql
        query = f"SELECT {sql}, COUNT(*) FROM {self._from} WHERE {sql} IS NOT NULL GROUP BY 1"
        counts = {row[0]: row[1] for row in fetch(self._session, f"{query} LIMIT {MOST_LISTED + 1}")}
        if len(counts) <= MOST_LISTED:
            found.n_present = sum(counts.values())
        elif found.column.kind != "text":
            found.values = None
            return
        found.values = _commonest_first(counts)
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
        return Profile(found, replace(field, n_missing=n_missing, why_unusable=reason), codes)

    def _counts_rows(self, found: Found, field: Field) -> bool:
        if field.numbers is not None:
            return (
                len(field.numbers) == self.n_rows == np.ptp(field.numbers) + 1
                and not (field.numbers % 1).any()
            )
        if found.low is None or found.high is None or found.high - found.low + 1 != self.n_rows:
            return False
        sql = found.column.sql
        if self._serial and sql == self._serial.value:
            return True
        ((n_whole,),) = fetch(
            self._session, f"SELECT COUNT(DISTINCT {sql}) FROM {self._from} WHERE {sql} = FLOOR({sql})"
        )
        return int(n_whole) == self.n_rows


def _commonest_first(counts: Mapping[Any, int]) -> list[Any]:
    """SQL's CASE tries the values in this order."""
    return sorted(counts.keys() - {None}, key=lambda value: (-counts[value], value))


def _raw(found: Found) -> RawColumn:
    if found.column.kind != "text":
        numbers = [found.low, found.high] if found.values is None else found.values
        return RawNumbers(np.array(numbers or [np.nan], float), found.column.kind)
    texts = pa.array(found.values, pa.string())
    return RawText(texts, np.arange(len(texts), dtype=np.int16), counts=found.counts)
