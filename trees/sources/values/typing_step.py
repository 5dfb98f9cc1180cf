"""The one typing step: raw columns of any format -> a table of text, numbers and dates."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trees.base.names import tidy
from trees.base.progress import Progress, no_progress
from trees.base.variable import MISSING, number_label
from trees.base.wording import listed, quoted
from trees.counting.codes import code_counts, recode
from trees.sources.cells import Cells, ReadAs
from trees.sources.columns import Column, Field, Table
from trees.sources.options import ReadOptions
from trees.sources.values.code_lists import are_code_lists, may_be_code_lists
from trees.sources.values.coding import coded_column, coded_numbers, number_column
from trees.sources.values.dates import FIRST_DAY, LAST_DAY, DayOrMonthError, read_dates
from trees.sources.values.decoding import raw_array
from trees.sources.values.describing import described, labelled_text
from trees.sources.values.labels import Labelling, label_values
from trees.sources.values.numbers import Numbers, doubt_note, read_numbers, stray_texts
from trees.sources.values.open_ends import is_open_end, rising_order
from trees.sources.values.raw import RawColumn, RawNumbers, RawTable, RawText
from trees.sources.variables import MAX_CATEGORIES

_MOST_CODES = 32_767


def type_table(
    raw: RawTable,
    options: ReadOptions,
    progress: Progress = no_progress,
    *,
    most_codes: int = _MOST_CODES,
    default_decimal: str | None = None,
    keep_cells: bool = False,
) -> Table:
    """Uses up `raw.columns`, so that each is freed once typed. Numbers are coded up to `most_codes`.

    `1,234` is read as the other columns suggest; failing that by `default_decimal`, or by the delimiter.
    """
    names, notes = unique_names(raw.names)
    cells = None
    if keep_cells:
        cells = Cells(pa.table(raw.cells or list(map(raw_array, raw.columns)), raw.names), raw.descriptions)
    raw.columns = [
        _without_unused(column) if isinstance(column, RawText) else column for column in raw.columns
    ]
    numbers = [_as_numbers(column, options) for column in raw.columns]
    doubtful, lists = _code_lists(raw.columns, numbers, options)
    # A few rows to be scored may not show that they hold lists, and must not overrule the tree's own mark.
    witnesses = [each for i, each in enumerate(numbers) if i not in (doubtful if default_decimal else lists)]
    shown = _decimal_shown([*witnesses, *(each for each in raw.columns if isinstance(each, RawNumbers))])
    decimal = shown or default_decimal or ("," if raw.reading.get("delimiter") == ";" else ".")

    columns: dict[str, Column] = {}
    names_by_note: dict[str, list[str]] = defaultdict(list)
    for position, name in enumerate(names):
        progress("Coding the columns", position / len(names))
        column, parsed = raw.columns.pop(0), numbers.pop(0)
        field, said = Field(name, "text", 0, None, level=column.level), list[str]()
        description = raw.descriptions[position] if raw.descriptions else None
        if isinstance(column, RawNumbers):
            typed = _from_numbers(field, column, options, most_codes, said)
        elif description and description.labels:
            typed = labelled_text(field, column, description, options, said)
        elif position in lists:
            said.append(
                "read as lists of codes, each list a category. "
                "If they are numbers, set the decimal mark to a comma."
            )
            typed = _from_text(field, column, options, decimal, said)
        elif parsed:
            field = replace(field, kind="number", notation=parsed.decimal)
            if parsed.ambiguous and (given := column.decimal or options.decimal):
                field = replace(field, notation=given)
            elif parsed.ambiguous:
                field = replace(field, notation=decimal, is_guessed=not shown)
                parsed = _read_in_doubt(field, column, parsed, options)
            typed = _from_parsed(field, column, parsed, options, said)
        else:
            typed = _from_text(field, column, options, options.decimal or decimal, said)
        if description and description.level == "nominal" and typed.field.has_open_ends:
            description = replace(description, level=None)  # which SPSS gives to all text by default
        columns[name] = described(typed, description, options, said) if description else typed
        for note in said:
            names_by_note[note].append(name)
    for note, group in names_by_note.items():
        notes.append(f"{'Columns' if len(group) > 1 else 'Column'} {listed(group)}: {note}")
    if cells is not None and "heading_rows" in raw.reading:
        fields = (column.field for column in columns.values())
        cells = replace(cells, read_as=[ReadAs(f.kind, f.notation, f.stored_missing) for f in fields])
    return Table(raw.n_rows, columns, (*raw.notes, *notes), raw.reading, cells)


def _as_numbers(column: RawColumn, options: ReadOptions) -> Numbers | None:
    """A text column's distinct values, if they are all numbers and the source gives them no order."""
    if isinstance(column, RawNumbers) or column.level == "ordinal":
        return None
    return read_numbers(column.values, column.decimal or options.decimal or ".", options.missing)


def _code_lists(
    columns: list[RawColumn], numbers: list[Numbers | None], options: ReadOptions
) -> tuple[set[int], set[int]]:
    """Of the columns that read as numbers with a decimal comma, those that may be lists, and that are."""
    doubtful = {
        i: column.values
        for i, (column, parsed) in enumerate(zip(columns, numbers, strict=True))
        if isinstance(column, RawText) and parsed and may_be_code_lists(column.values, parsed, options)
    }
    if options.decimal:
        return set(doubtful), set(doubtful)
    lists = {i for i, texts in doubtful.items() if are_code_lists(texts, options.missing)}
    others = [parsed for i, parsed in enumerate(numbers) if i not in lists]
    if _decimal_shown([*others, *(each for each in columns if isinstance(each, RawNumbers))]) == ",":
        lists = {i for i in lists if are_code_lists(doubtful[i], options.missing, beside_decimal_commas=True)}
    return set(doubtful), lists


def _decimal_shown(columns: list[Numbers | RawNumbers | None]) -> str | None:
    """The decimal mark that some columns prove, if none proves the other."""
    marks = {column.decimal for column in columns if column and column.decimal}
    return marks.pop() if len(marks) == 1 else None


def unique_names(given: list[str]) -> tuple[list[str], list[str]]:
    """Names that are neither empty nor repeated, and notes on those that had to change."""
    wanted = [tidy(name) for name in given]
    reserved, names, notes = set(wanted), dict[str, None](), []
    for position, (original, wish) in enumerate(zip(given, wanted, strict=True), 1):
        name = stem = wish or f"column_{position}"
        copy = 1
        while name in names or (name != wish and name in reserved):
            copy += 1
            name = f"{stem}_{copy}"
        names[name] = None
        if name != wish:
            why = f"repeats the name {quoted(original)}" if wish else "has no name"
            notes.append(f"Column {position} {why}, and is called {quoted(name)}.")
    if padded := [name for name in given if name.strip() not in (name, "")]:
        notes.append(f"Spaces around the column names {listed(padded)} were removed.")
    return list(names), notes


def _without_unused(column: RawText) -> RawText:
    # A few unused labels do no harm, and finding them takes a pass over the rows.
    if column.all_used or (len(column.values) <= 127 and len(column.codes) > 1000):
        return column
    used = code_counts(column.codes, len(column.values)) > 0
    codes = recode(column.codes, np.cumsum(used) - 1, int(used.sum()))
    return RawText(column.values.filter(used), codes, column.level)


def _read_in_doubt(field: Field, column: RawText, parsed: Numbers, options: ReadOptions) -> Numbers:
    """Numbers that could be read with either mark, by the field's, and with a note where it may surprise."""
    example, decimal = parsed.ambiguous or "", field.notation or "."
    if decimal == "." and "." in example and not field.is_guessed:
        return parsed
    parsed = read_numbers(column.values, decimal, options.missing) or parsed
    return replace(parsed, notes=(*parsed.notes, doubt_note(example, decimal)))


def _from_text(field: Field, column: RawText, options: ReadOptions, decimal: str, notes: list[str]) -> Column:
    ordered = column.level == "ordinal"
    try:
        if not ordered and (dates := read_dates(column.values, options.day_first, options.missing)):
            field = replace(field, kind="date", notation=dates.order)
            return _from_parsed(field, column, dates, options, notes)
    except DayOrMonthError as doubt:
        notes.append(str(doubt))
    found = label_values(
        column.values,
        lambda: code_counts(column.codes, len(column.values)) if column.counts is None else column.counts,
        missing=options.missing,
        ordered=ordered,
    )
    notes += found.notes
    if not ordered and len(found.labels) <= MAX_CATEGORIES and (order := rising_order(found.labels, decimal)):
        field, found = replace(field, notation=decimal), _reordered(found, order, notes)
    elif not ordered and (strays := stray_texts(column.values)):
        strays = [text for text in strays if not is_open_end(text)] or strays
        notes.append(
            f"mostly numbers, but read as text because of {listed(strays)}. "
            "Give such values as missing codes to read it as numbers."
        )
    field = replace(field, labels=found.labels, stored=found.stored, stored_missing=found.stored_missing)
    return coded_column(field, recode(column.codes, found.codes, len(found.labels)))


def _reordered(found: Labelling, order: list[int], notes: list[str]) -> Labelling:
    """Numbers with open ends, from low to high. The labels that the order lacks are missing."""
    labels = tuple(found.labels[code] for code in order)
    codes = np.full(len(found.labels) + 1, MISSING, np.int32)
    codes[order] = np.arange(len(order))
    ends = listed([label for label in labels if is_open_end(label)])
    notes.append(f"numbers with {ends}, read as categories in their order. Set the level to change that.")
    if marks := sorted(set(found.labels) - set(labels)):
        notes.append(f"{listed(marks)} read as missing.")
    stored = dict(found.stored)
    missing = [text for mark in marks for text in stored.pop(mark, (mark,))]
    return Labelling(labels, codes[found.codes], stored, (*found.stored_missing, *missing))


def _from_parsed(
    field: Field, column: RawText, parsed: Numbers, options: ReadOptions, notes: list[str]
) -> Column:
    field, values, _ = _blank_out(field, parsed.values, parsed, options, notes)
    if not column.all_used:
        values = np.where(code_counts(column.codes, len(values)) > 0, values, np.nan)
    return coded_numbers(field, values, column.codes, _MOST_CODES)


def _from_numbers(
    field: Field, column: RawNumbers, options: ReadOptions, most_codes: int, notes: list[str]
) -> Column:
    field = replace(field, kind=column.kind, notation=column.decimal)
    field, values, has_missing = _blank_out(field, column.values, column, options, notes)
    if column.codes is not None:
        return coded_numbers(field, np.asarray(values, np.float64), column.codes, _MOST_CODES)
    return number_column(field, values, len(values) if column.level else most_codes, has_missing=has_missing)


def _blank_out(
    field: Field, values: NDArray[Any], found: Numbers | RawNumbers, options: ReadOptions, notes: list[str]
) -> tuple[Field, NDArray[Any], bool]:
    """Turns missing codes and impossible values into NaN, and tells whether any value may be NaN."""
    with np.errstate(all="ignore"):
        # One sum is quicker than a mask of every row.
        has_missing = values.dtype.kind == "f" and not np.isfinite(np.einsum("i->", values))
    masks = [np.isinf(values)] if has_missing else []
    if field.kind == "number":
        masks += [values == code for code in numeric_codes(options.missing)]
    elif (beyond := (values < FIRST_DAY) | (values > LAST_DAY)).any():
        notes.append("dates outside the years 1 to 9999 read as missing.")
        values, has_missing = np.where(beyond, np.nan, values), True
    stored, shown = list(found.stored_missing), {str(text).strip() for text in found.stored_missing}
    for mask in masks:
        if mask.any():
            codes = np.unique(values[mask]).tolist()
            stored += [float(code) if np.isfinite(code) else str(code) for code in codes]
            shown.update(map(number_label, codes))
            values, has_missing = np.where(mask, np.nan, values), True
    notes += found.notes
    if found.is_formatted:
        field = replace(field, is_formatted=True)
    if shown := shown - {""}:
        notes.append(f"{listed(sorted(shown))} read as missing.")
    return replace(field, stored_missing=tuple(stored)) if stored else field, values, has_missing


def numeric_codes(missing: tuple[str, ...]) -> list[float]:
    return [float(code) for code in missing if code.removeprefix("-").replace(".", "", 1).isdecimal()]
