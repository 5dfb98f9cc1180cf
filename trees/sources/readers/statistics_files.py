"""Files of SPSS, Stata and SAS -> raw columns, with what the file says about each."""

import io
import math
import re
import struct
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyreadstat
from numpy.typing import NDArray

from trees.base.errors import InputError
from trees.base.progress import Progress
from trees.base.variable import SECONDS_A_DAY
from trees.sources.cells import Description
from trees.sources.limits import check_size, check_width
from trees.sources.options import ReadOptions
from trees.sources.readers.statistics_dates import as_days
from trees.sources.values.dates import FIRST_DAY, LAST_DAY
from trees.sources.values.decoding import number_array
from trees.sources.values.raw import RawColumn, RawNumbers, RawTable, raw_text

_PROGRAMS = {"sav": "SPSS", "dta": "Stata", "sas7bdat": "SAS", "xport": "SAS"}
# pyreadstat makes an object of every cell, so a large file is read a few columns at a time.
_CELLS_PER_PASS, _MOST_PASSES = 4_000_000, 12
# Offsets in an SPSS file: a number that shows the byte order, the weight variable, and the first record.
_SAV_LAYOUT, _SAV_WEIGHT, _SAV_HEADER = 64, 76, 176
_MOST_CODES_LISTED = 100
_TIME = re.compile("TIME|HHMM|TOD", re.I)  # the formats of SPSS and SAS that show seconds as a time of day


def read_statistics(
    content: bytes, kind: str, options: ReadOptions, progress: Progress, *, keep_cells: bool
) -> RawTable:
    _, about = _read_cells(content, kind, options, metadataonly=True)
    names: list[str] = about.column_names
    check_width(len(names))
    n_cells = about.number_rows * len(names) if about.number_rows else len(content) // 8
    check_size(n_cells)
    n_passes = min(max(n_cells, 0) // _CELLS_PER_PASS + 1, _MOST_PASSES)
    step = math.ceil(len(names) / n_passes) or 1
    raw = RawTable(0, names, [], reading={"format": kind})
    if encoding := options.encoding or about.file_encoding:
        raw.reading["encoding"] = encoding
    for start in range(0, len(names), step):
        progress("Reading the rows", start / len(names))
        some = names[start : start + step]
        cells, found = _read_cells(content, kind, options, usecols=some if n_passes > 1 else None)
        for name in some:
            raw.n_rows = len(cells[name])
            if keep_cells:
                raw.cells.append(_as_written(cells[name], name, found, _PROGRAMS[kind]))
            column, description = _column(cells.pop(name), name, found, _PROGRAMS[kind])
            raw.columns.append(column)
            raw.descriptions.append(description)
    if not raw.n_rows:
        raise InputError("The file has no rows of data.")
    if kind == "sav" and (weight := _weight_variable(content, about)):
        weights = raw.columns[names.index(weight)]
        is_whole = isinstance(weights, RawNumbers) and not (weights.values % 1 > 0).any()
        raw.reading["frequency" if is_whole else "weight"] = weight
    return raw


def _weight_variable(content: bytes, about: Any) -> str | None:
    """That of SPSS's Weight Cases, which pyreadstat does not give. The header has its record's number."""
    order = "<" if content[_SAV_LAYOUT] else ">"
    (position,) = struct.unpack_from(f"{order}i", content, _SAV_WEIGHT)
    # Text takes several records, and a number one.
    numeric = (name for name in about.column_names if about.readstat_variable_types[name] != "string")
    offset, name = _SAV_HEADER, None
    for _ in range(position):
        record, width, has_label, n_missing = struct.unpack_from(f"{order}4i", content, offset)
        if record != 2:
            return None
        name, offset = next(numeric, None) if width == 0 else None, offset + 32
        if has_label:
            offset += 4 + -(-struct.unpack_from(f"{order}i", content, offset)[0] // 4) * 4
        offset += 8 * abs(n_missing)
    return name


def _read_cells(
    content: bytes, kind: str, options: ReadOptions, **choices: Any
) -> tuple[dict[str, Any], Any]:
    if kind != "xport":
        choices["user_missing"] = True
    try:
        parsed: tuple[dict[str, Any], Any] = getattr(pyreadstat, f"read_{kind}")(
            io.BytesIO(content),
            encoding=options.encoding,
            disable_datetime_conversion=True,  # which overflows on extreme dates
            output_format="dict",
            **choices,
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        if isinstance(error, UnicodeError) or re.search("encoding|character set", str(error)):
            raise InputError(
                f"The text in the {_PROGRAMS[kind]} file cannot be decoded. "
                "Set the encoding it was saved in, such as utf-8, cp1252 or cp949."
            ) from error
        raise InputError(f"The {_PROGRAMS[kind]} file is damaged or incomplete ({error}).") from error
    return parsed


def _column(cells: list[Any], name: str, about: Any, program: str) -> tuple[RawColumn, Description]:
    level = about.variable_measure.get(name)
    description = Description(
        title=" ".join((about.column_names_to_labels.get(name) or "").split()),
        level=level if level in ("nominal", "ordinal", "scale") else None,
        labels=about.variable_value_labels.get(name, {}),
    )
    ranges = [(each["lo"], each["hi"]) for each in about.missing_ranges.get(name, ())]
    if program == "SPSS":
        display = about.original_variable_types.get(name) or ""
        description = replace(description, ranges=tuple(ranges), display=display)
    if (stored_type := about.readstat_variable_types[name]) == "string":
        codes = tuple(low for low, _ in ranges)
        if codes:
            cells = [None if cell in codes else cell for cell in cells]
        return raw_text(pa.array(cells, pa.large_string())), replace(description, missing=codes)

    tags = tuple(f".{tag}" for tag in about.missing_user_values.get(name, ()))
    values = _numbers(cells, has_tags=bool(tags))
    description = replace(description, missing=(*tags, *_blank_ranges(values, ranges)))
    days = as_days(values, program, about.original_variable_types.get(name) or "")
    if days is not None:
        return RawNumbers(days, "date"), description
    is_short = stored_type == "float" or not ((np.abs(values) > 2**24) | (values % 1 > 0)).any()
    return RawNumbers(values.astype(np.float32) if is_short else values), description


def _as_written(cells: list[Any], name: str, about: Any, program: str) -> pa.Array:
    """Codes, the missing ones among them. Dates and times are such, unless one is out of range."""
    if (stored_type := about.readstat_variable_types[name]) == "string":
        return pa.array(cells, pa.large_string())
    has_tags = name in about.missing_user_values
    values = _numbers(cells, has_tags=has_tags)
    display = about.original_variable_types.get(name) or ""
    days = as_days(values, program, display)
    if days is not None and not ((days < FIRST_DAY) | (days > LAST_DAY)).any():
        array = number_array(days, "date")
    elif _TIME.match(display) and not ((values < 0) | (values >= SECONDS_A_DAY)).any():
        array = number_array(np.floor(values * 1e6 + 0.5), "number").cast(pa.time64("us"))
    else:
        array = number_array(values, "number")
        if stored_type == "float" and array.type == pa.float64():
            array = array.cast(pa.float32())
    if has_tags:
        tags = pa.array([f".{cell}" if type(cell) is str else None for cell in cells], pa.string())
        return pc.coalesce(tags, array.cast(pa.string()))
    return array


def _numbers(cells: list[Any], *, has_tags: bool) -> NDArray[np.float64]:
    """NaN for the tags `.a` to `.z`, with which Stata and SAS mark kinds of missing."""
    return np.array([None if type(cell) is str else cell for cell in cells] if has_tags else cells, float)


def _blank_ranges(values: NDArray[np.float64], ranges: list[tuple[float, float]]) -> list[float]:
    """Makes the values in the ranges NaN, and gives them with the whole numbers of any narrow range."""
    codes: set[float] = set()
    for low, high in ranges:
        inside = ~((values < low) | (values > high) | np.isnan(values))  # an open end may be NaN
        codes.update(np.unique(values[inside]).tolist())
        values[inside] = np.nan
        if high - low <= _MOST_CODES_LISTED:
            codes.update([low, high, *np.arange(np.ceil(low), high).tolist()])
    return sorted(code + 0.0 for code in codes if math.isfinite(code))
