"""What columns hold, found in their spooled rows a piece at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trees.base.variable import DAY_FIRST
from trees.counting.codes import code_counts, look_up, recode
from trees.sources.columns import FEW_VALUES, Column, Field, Table
from trees.sources.options import ReadOptions
from trees.sources.sql.pieces import Piece, Values
from trees.sources.sql.profile import MOST_LISTED, Found, Profile, Profiler
from trees.sources.sql.session import Dialect, SqlColumn
from trees.sources.sql.spool import SpooledColumns, as_numbers, coded
from trees.sources.values.raw import RawTable, RawText
from trees.sources.values.typing_step import numeric_codes, type_table

# A range of whole numbers is checked off in windows of so many.
_WINDOW = 1 << 26


class _NotNumbersError(Exception):
    """A text column's later values are unlike its first."""


class SpooledProfiler(Profiler):
    """Makes one pass over some columns, and keeps their rows."""

    def __init__(
        self, dialect: Dialect, options: ReadOptions, columns: Sequence[SqlColumn], pieces: Iterable[Piece]
    ) -> None:
        super().__init__(dialect, options)
        codes = numeric_codes(options.missing)

        def blanked(piece: Piece) -> Piece:
            return [
                values
                if isinstance(values, RawText) or column.kind == "date"
                else np.where(np.isin(values, codes), np.nan, values)
                for column, values in zip(columns, piece, strict=True)
            ]

        self.spool = SpooledColumns(
            [column.name for column in columns], map(blanked, pieces) if codes else pieces
        )
        self.n_rows = sum(self.spool.sizes)
        self._parsed: dict[str, Field] = {}  # of text that was rewritten as numbers or dates

    def _look_at(self, found: Sequence[Found], with_counts: bool) -> None:
        for each in found:
            self._survey(each)
            if len(each.values or ()) > MOST_LISTED:
                self._parse(each)
            if with_counts and each.values is not None:
                self._list_values(each)

    def _survey(self, found: Found) -> None:
        is_text, found.n_present = found.column.kind == "text", 0
        most, distinct, ends = MOST_LISTED if is_text else FEW_VALUES, dict[Any, None](), list[float]()
        has_many = False
        for part in self.spool.parts(found.column.name):
            if isinstance(part, RawText):
                found.n_present += int(np.count_nonzero(part.codes >= 0))
                if len(distinct) <= most:
                    distinct |= dict.fromkeys(part.values[: most + 1].to_pylist())
                numbers = np.empty(0) if is_text else part.values.to_numpy()
            else:
                found.n_present += len(part) - int(np.count_nonzero(np.isnan(part)))
                numbers, has_many = part, True
            if len(numbers):
                ends += [np.fmin.reduce(numbers), np.fmax.reduce(numbers)]
        if ends:
            found.low, found.high = float(np.fmin.reduce(ends)), float(np.fmax.reduce(ends))
        found.values = (
            list(distinct)[: most + 1] if is_text or not (has_many or len(distinct) > most) else None
        )

    def _parse(self, found: Found) -> None:
        """Text with too many values to list may yet be numbers or dates, which need no list."""
        name, options = found.column.name, self._options
        first = _typed(name, pa.array(found.values), options)
        field = first.columns[name].field
        found.is_text = True
        if field.kind == "text":
            return
        if field.notation:
            is_date = field.kind == "date"
            options = options.replace(
                **{"day_first": field.notation == DAY_FIRST} if is_date else {"decimal": field.notation}
            )
        missing = dict.fromkeys(field.stored_missing)

        def parts() -> Iterator[Values]:
            for part in map(coded, self.spool.parts(name)):
                # With a value that is known to fit, so that a part of only blanks does too.
                known = pa.array([(found.values or [])[int(np.nanargmax(numbers_in(first.columns[name])))]])
                texts = pa.concat_arrays([part.values, known.cast(part.values.type)])
                column = _typed(name, texts, options).columns[name]
                if column.field.kind != field.kind:
                    raise _NotNumbersError
                missing.update(dict.fromkeys(column.field.stored_missing))
                yield look_up(np.append(numbers_in(column)[:-1], np.nan), part.codes)

        try:
            self.spool.rewrite(name, parts())
        except _NotNumbersError:
            return
        self._parsed[name] = replace(field, stored_missing=tuple(missing))
        found.column, found.is_text = SqlColumn(name, field.kind, ""), False
        self._survey(found)

    def _finished(self, found: Found, field: Field, codes: NDArray[Any]) -> Profile:
        profile = super()._finished(found, field, codes)
        if not (parsed := self._parsed.get(found.column.name)):
            return profile
        kept = {
            key: getattr(parsed, key) for key in ("notation", "is_guessed", "is_formatted", "stored_missing")
        }
        return replace(profile, field=replace(profile.field, **kept))

    def _counted(self, found: Found) -> Mapping[Any, int]:
        counts: Counter[Any] = Counter()
        for part in map(coded, self.spool.parts(found.column.name)):
            values, sizes = part.values[: MOST_LISTED + 1], code_counts(part.codes, len(part.values))
            counts.update(dict(zip(values.to_pylist(), sizes.tolist(), strict=False)))
            if len(counts) > MOST_LISTED:
                return dict(counts.most_common(MOST_LISTED + 1))
        return counts

    def _is_every_number(self, found: Found) -> bool:
        if found.n_present < self.n_rows or found.low is None or found.low % 1:
            return False
        for start in range(0, self.n_rows, _WINDOW):
            seen = np.zeros(min(_WINDOW, self.n_rows - start), bool)
            for part in map(as_numbers, self.spool.parts(found.column.name)):
                offsets = part - (found.low + start)
                if ((places := offsets.astype(np.int64)) != offsets).any():
                    return False
                seen[places if len(seen) == self.n_rows else places[(places >= 0) & (places < len(seen))]] = (
                    True
                )
            if not seen.all():
                return False
        return True


def data_of(profile: Profile, values: Values) -> NDArray[Any]:
    """As in a `Column` of the profile's field."""
    if profile.field.labels is None:
        return as_numbers(values)
    part = coded(values)
    new_codes = np.array([profile.code_of.get(value, -1) for value in part.values.to_pylist()], np.int32)
    return recode(part.codes, new_codes, len(profile.field.labels))


def numbers_in(column: Column) -> NDArray[np.float64]:
    numbers = column.field.numbers
    return column.data if numbers is None else look_up(np.append(numbers, np.nan), column.data)


def _typed(name: str, texts: pa.Array, options: ReadOptions) -> Table:
    return type_table(RawTable(len(texts), [name], [RawText(texts, np.arange(len(texts)))]), options)
