"""Rows as an SPSS file, with the codes, labels and missing values that their source had."""

import math
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trees.base.errors import InputError
from trees.base.progress import Progress
from trees.base.variable import SECONDS_A_DAY
from trees.base.wording import quoted
from trees.exports.rows.typed_cells import as_doubles, holds_text, in_seconds, typed_columns
from trees.exports.spss.names import DAY_ZERO, cut, spss_names
from trees.sources.cells import Cells, Description
from trees.sources.values.arrow_columns import as_text

_LONGEST_TEXT, _LONGEST_TITLE, _LONGEST_LABEL = 32_767, 255, 120  # bytes
_MOST_CODES = 3  # that can be declared missing
_INSTEAD = "Write a .csv or .parquet file instead."
_NONE = Description("", None, {})


@dataclass
class _Variable:
    """A column as SPSS holds it: doubles or text."""

    values: NDArray[Any]
    display: str = ""
    labels: dict[Any, str] = field(default_factory=dict)
    missing: list[Any] = field(default_factory=list)  # codes, and ranges as pyreadstat takes them


def write_sav(file: BinaryIO, cells: Cells, progress: Progress) -> None:
    import pandas as pd
    import pyreadstat

    own = cells.columns.column_names
    names, variables, titles, levels = spss_names(own), {}, {}, {}
    for position, (name, column) in enumerate(zip(names, typed_columns(cells), strict=True)):
        progress("Writing the rows", position / len(names) / 2)
        about = cells.descriptions[position] if position < len(cells.descriptions) else _NONE
        variables[name] = variable = _variable(own[position], column, about)
        if position < len(cells.read_as) and variable.display.startswith("F"):
            variable.missing = _declarable(variable.values, cells.read_as[position].stored_missing)
        titles[name] = cut(about.title or own[position] * (own[position] != name), _LONGEST_TITLE)
        levels[name] = about.level or ("unknown" if variable.display else "nominal")
    with TemporaryDirectory() as folder:
        path = Path(folder, "rows.sav")
        try:
            pyreadstat.write_sav(
                pd.DataFrame({name: each.values for name, each in variables.items()}, copy=False),
                path,
                column_labels={name: title for name, title in titles.items() if title},
                variable_value_labels={name: each.labels for name, each in variables.items() if each.labels},
                missing_ranges={name: each.missing for name, each in variables.items() if each.missing},
                variable_format={name: each.display for name, each in variables.items() if each.display},
                variable_measure=levels,
                row_compress=True,
            )
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
            raise InputError(f"These rows cannot be written as an SPSS file ({error}). {_INSTEAD}") from error
        with path.open("rb") as written:
            shutil.copyfileobj(written, file)


def _variable(name: str, column: pa.ChunkedArray, about: Description) -> _Variable:
    kind = column.type
    if pa.types.is_boolean(kind):  # as text, which is how the tree and its syntax have it
        return _Variable(_texts(name, pc.if_else(column, "True", "False")))
    if pa.types.is_temporal(kind):
        found = _moments(column)
        if not about.display:  # another program's codes count from another day
            return found
    elif (numbers := as_doubles(column)) is not None:
        found = _Variable(values := _array(numbers), _display(values))
    elif tagged := _tagged(column, about):
        return tagged
    else:
        found = _Variable(_texts(name, column))
    is_text = not found.display
    found.display = found.display and (about.display or found.display)
    found.labels = {
        code: cut(label, _LONGEST_LABEL)
        for code, label in about.labels.items()
        if isinstance(code, str) == is_text
    }
    found.missing = [low if low == high else {"lo": low, "hi": high} for low, high in about.ranges]
    return found


def _array(numbers: pa.ChunkedArray) -> NDArray[np.float64]:
    values = np.asarray(numbers.to_numpy(), float)
    return np.where(np.isfinite(values), values, np.nan)


def _display(values: NDArray[np.float64]) -> str:
    """With the decimals that the numbers have, up to four."""
    known = values[~np.isnan(values)].clip(-1e15, 1e15)
    decimals = next((n for n in range(4) if (known.round(n) == known).all()), 4)
    width = len(f"{-np.abs(known).max(initial=0):.{decimals}f}")
    return f"F{max(width, 8)}.{decimals}"


def _moments(column: pa.ChunkedArray) -> _Variable:
    """In seconds. A time with a zone is in UTC, as the tree has it."""
    kind, types = column.type, pa.types
    is_span = types.is_time(kind) or types.is_duration(kind)
    if not types.is_duration(kind):
        column = column.cast(pa.time64("us") if is_span else pa.timestamp("us"), safe=False)
    seconds = _array(in_seconds(column))
    if is_span:
        return _Variable(seconds, "TIME8" if types.is_time(kind) else _display(seconds))
    return _Variable(seconds - DAY_ZERO * SECONDS_A_DAY, "SDATE10" if types.is_date(kind) else "DATETIME20")


def _texts(name: str, column: pa.ChunkedArray) -> NDArray[Any]:
    texts = as_text(column).fill_null("")
    if (pc.max(pc.binary_length(texts)).as_py() or 0) > _LONGEST_TEXT:
        raise InputError(
            f"SPSS holds texts of up to {_LONGEST_TEXT:,} bytes, and column {quoted(name)} has a longer one. "
            + _INSTEAD
        )
    return np.asarray(texts.to_numpy(zero_copy_only=False), object)


def _tagged(column: pa.ChunkedArray, about: Description) -> _Variable | None:
    """Stata's and SAS's `.a` to `.z`, which SPSS lacks, become missing codes above all the numbers."""
    tags = [code for code in about.missing if isinstance(code, str)]
    if about.ranges or not tags or not holds_text(column):
        return None
    places = pc.index_in(column, pa.array(tags, column.type))
    try:
        values = _array(pc.if_else(places.is_valid(), None, column).cast(pa.float64()))
    except pa.ArrowInvalid:  # dates
        return None
    labels = {float(code): label for code, label in about.labels.items() if not isinstance(code, str)}
    first = 10.0 ** math.ceil(math.log10(np.nanmax([np.nanmax(values, initial=9), *labels]) + 1)) + 1
    labels |= {first + i: about.labels.get(tag[1:], tag) for i, tag in enumerate(tags)}
    values = np.where(places.is_valid(), first + places.fill_null(0).to_numpy(), values)
    labels = {code: cut(label, _LONGEST_LABEL) for code, label in labels.items()}
    return _Variable(values, _display(values), labels, [{"lo": first, "hi": first + len(tags) - 1}])


def _declarable(values: NDArray[np.float64], missing: tuple[str | float, ...]) -> list[Any]:
    """The codes that a text file was read with: one by one, or as a range that holds no other value."""
    codes = sorted({float(code) for code in missing if not isinstance(code, str)})
    if len(codes) <= _MOST_CODES:
        return codes
    is_clear = np.isin(values[(values >= codes[0]) & (values <= codes[-1])], codes).all()
    return [{"lo": codes[0], "hi": codes[-1]}] if is_clear else codes[:_MOST_CODES]
