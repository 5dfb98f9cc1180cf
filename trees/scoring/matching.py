"""Which of a variable's codes a value of new data stands for. Scoring, SQL and PMML all go by this."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trees.base.errors import InputError
from trees.base.names import NameIndex
from trees.base.variable import DAY_FIRST, MISSING, Variable, number_label, value_label
from trees.base.wording import quoted
from trees.counting.codes import Codes, code_counts, code_type, look_up
from trees.sources.columns import Column, Field
from trees.sources.values.coding import as_categories
from trees.sources.values.dates import DayOrMonthError, is_date, read_dates
from trees.sources.values.labels import is_likely_a_typo, is_short_code
from trees.sources.values.numbers import is_missing_mark, is_number, read_numbers
from trees.sources.variables import spelt_number

_TRUTHS = {"False": 0.0, "True": 1.0}
# A number of up to this many digits may well have been meant as it stands.
_ORDINARY_DIGITS = 10


def _is_cased_code(key: str, spellings: set[str]) -> bool:
    """Whether a label is a short code, such as `Aa`, that the training data wrote in only one case."""
    is_code = is_short_code(key, {*spellings, key, key.upper()})
    return is_code and len(spellings) == 1 and not is_likely_a_typo(key, spellings)


def at_other_precision(value: float) -> float:
    """The same single-precision number, read the other way: 0.1 for 0.10000000149, and the reverse.

    Any other number comes back as it is. So does a whole one, which would turn into an ordinary value.
    """
    if value.is_integer() or not abs(value) < 2**24:
        return value
    single = np.float32(value)
    wide, printed = float(single), float(str(single))
    return printed if value == wide else wide if value == printed else value


def _is_ordinary(value: float) -> bool:
    return float(f"{value:.{_ORDINARY_DIGITS}g}") == value


@dataclass(frozen=True)
class Matcher:
    """Gives the values of new data the codes of one of a tree's variables."""

    variable: Variable
    cuts_are_values: bool = False  # of the training data, and not typed or worked out

    @property
    def unseen(self) -> int:
        """The code of a value that the variable does not know, and that has no place in its order."""
        return self.variable.n_codes

    def _known(self) -> Iterator[tuple[str | float, int]]:
        """Each value with its code. Of two claims to one value, the earlier is the stronger."""
        yield from ((label, code) for code, label in enumerate(self.variable.labels))
        yield from ((value, code) for code, values in enumerate(self.variable.stored) for value in values)
        yield from ((value, MISSING) for value in ("", *self.variable.stored_missing))

    @cached_property
    def numbers(self) -> dict[float, int]:
        known = list(self._known())
        found = {value: code for value, code in reversed(known) if not isinstance(value, str)}
        spelt: dict[float, set[int]] = defaultdict(set)
        is_boolean = set(self.variable.labels) <= _TRUTHS.keys()
        has_codes = set(found.values()) - {MISSING}
        for text, code in known:
            if isinstance(text, str) and code not in has_codes:
                truth = _TRUTHS.get(text) if is_boolean else None
                spelt[self._as_typed(text) if truth is None else truth].add(code)
        sure = {n: codes.pop() for n, codes in spelt.items() if len(codes) == 1 and not math.isnan(n)}
        return {float(number): code for number, code in (sure | found).items()}

    def _as_typed(self, text: str) -> float:
        """The number that a label such as `10%` becomes in data that has only such labels."""
        number = spelt_number(text, self.variable.kind)
        if self.variable.kind == "text" and math.isnan(number) and is_number(text):
            read = read_numbers(pa.array([text]))
            return float(read.values[0]) if read else number
        return number

    @cached_property
    def numbers_at_either_precision(self) -> dict[float, int]:
        """`numbers`, and the same as a single-precision column gives them."""
        if self.variable.kind != "number":
            return self.numbers
        return {at_other_precision(number): code for number, code in self.numbers.items()} | self.numbers

    @cached_property
    def spellings(self) -> dict[str, int]:
        found: dict[str, int] = {}
        for value, code in self._known():
            if isinstance(value, str):
                found.setdefault(value, code)
        if self.variable.kind == "text":
            for number, code in self.numbers.items():
                found.setdefault(number_label(number), code)
        elif self.variable.labels == ("0", "1"):
            found |= {text: int(truth) for text, truth in _TRUTHS.items()}
        return found

    @cached_property
    def lookup(self) -> NameIndex:
        return NameIndex(self.spellings, case_matters=_is_cased_code)

    @cached_property
    def steps(self) -> tuple[list[float], list[int]] | None:
        """Where numbers have an order: rising tops, and the code up to each top and last above them all."""
        if self.variable.level == "scale":
            return list(self.variable.cuts), list(range(self.variable.n_ordered))
        if self.variable.level == "nominal" or self.variable.kind == "text":
            return None
        tops = sorted(number for number, code in self.numbers.items() if 0 <= code < self.variable.n_ordered)
        codes = [self.numbers[top] for top in tops]
        in_order = codes and codes in (sorted(codes), sorted(codes, reverse=True))
        return (tops[:-1], codes) if in_order else None

    @cached_property
    def twins(self) -> list[tuple[float, float]]:
        """Rising cut points, each with its reading at the other precision, where that lies above it.

        Such a twin counts as on the cut point. 4000000.75 has none, since 4000000.8 is an ordinary value.
        """
        if not self.cuts_are_values or self.variable.kind != "number":
            return []
        pairs = ((float(cut), at_other_precision(float(cut))) for cut in self.variable.cuts)
        return [(cut, twin) for cut, twin in pairs if twin > cut and not all(map(_is_ordinary, (cut, twin)))]

    def codes(self, column: Column) -> tuple[Codes, int]:
        """Each row's category, and the number of rows with a value that the variable has not seen."""
        self._check_notation(column.field)
        column = as_categories(column)
        table, numbers = self._look_up(column.field)
        is_new = table == self.unseen
        n_new = int(code_counts(column.data, len(table))[is_new].sum()) if is_new.any() else 0
        if self.steps:
            tops, steps = self.steps
            placed = is_new & ~np.isnan(numbers)
            table[placed] = np.array(steps)[np.searchsorted(tops, numbers[placed])]
        table = np.append(table, MISSING).astype(code_type(self.unseen + 1))
        return look_up(table, column.data), n_new

    def values(self, column: Column) -> NDArray[np.float64]:
        """Each row's number on a scale, NaN where it is missing."""
        self._check_notation(column.field)
        amounts = self._on_cuts(self._amounts(column))
        return amounts if column.field.labels is None else look_up(amounts, column.data)

    def _amounts(self, column: Column) -> NDArray[np.float64]:
        """By row; or, of a column with labels, by code and last for MISSING."""
        field = column.field
        if field.labels is None or field.numbers is not None:
            self._check_kind(column)
            values = column.data if field.numbers is None else np.append(field.numbers, np.nan)
        else:
            table, values = self._look_up(field)
            strays = np.isnan(values) & (table != MISSING) & (code_counts(column.data, len(table)) > 0)
            if strays.any():
                raise InputError(
                    f"{field.name!r} must hold {self.variable.kind}s, but has the value "
                    f"{quoted(field.labels[int(strays.argmax())])}. "
                    "If that stands for no answer, give it as a missing code."
                )
            values = np.append(np.where(table == MISSING, np.nan, values), np.nan)
        missing = list(self.numbers_at_either_precision)  # a scale knows no other numbers
        return np.where(np.isin(values, missing), np.nan, values) if missing else values

    def _check_notation(self, field: Field) -> None:
        """A dataset is read before any tree meets it, so its guess may go against the training data."""
        guess, known = field.notation, self.variable.notation
        if field.is_guessed and self.variable.kind == "number" and known not in (None, guess):
            raise InputError(
                f"The numbers in {field.name!r} can be read in two ways. The decimal mark was taken to be "
                f"{guess!r}, but the tree's data had {known!r}. Set it among this table's reading options."
            )

    def _check_kind(self, column: Column) -> None:
        if column.field.kind != self.variable.kind and column.field.n_missing < len(column.data):
            raise InputError(
                f"{column.field.name!r} holds {column.field.kind}s, "
                f"but the tree was grown on {self.variable.kind}s."
            )

    def _on_cuts(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """With each twin as its cut point, unless the column has both and so tells them apart."""
        cuts, twins = np.array(self.twins).reshape(-1, 2).T
        rows = np.flatnonzero(np.isin(values, twins))
        if not len(rows):
            return values
        meant = cuts[twins.searchsorted(values[rows])]
        is_alone = ~np.isin(meant, np.unique(values[np.isin(values, cuts)]))
        values = values.copy()
        values[rows[is_alone]] = meant[is_alone]
        return values

    def _look_up(self, field: Field) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        """For each of the field's codes: the variable's, and the number that it stands for, or NaN."""
        assert field.labels is not None
        numbers: NDArray[Any]
        if field.numbers is None:
            numbers = self._read(field.name, field.labels)
        elif (field.kind == "date") == (self.variable.kind == "date"):
            numbers = field.numbers
        else:
            numbers = np.full(len(field.labels), np.nan)
        table, by_number = [], self.numbers_at_either_precision
        for label, number in zip(field.labels, numbers.tolist(), strict=True):
            # A bare number is a code, even where another code's value label is spelt like it.
            is_bare = (
                field.kind == "number" and not math.isnan(number) and label == value_label(number, "number")
            )
            claims = [by_number.get(number)] if is_bare else []
            claims += map(
                self.lookup.find, (label, *(v for v in field.stored.get(label, ()) if isinstance(v, str)))
            )
            claims.append(by_number.get(number))
            if self.variable.kind != "text" and is_missing_mark(label):
                claims.append(MISSING)
            table.append(next((code for code in claims if code is not None), self.unseen))
        return np.array(table, np.int32), numbers

    def _read(self, name: str, labels: Sequence[str]) -> NDArray[np.float64]:
        """The number or date that each text spells, NaN for none."""
        is_dated, texts = self.variable.kind == "date", list(labels)
        numbers = np.array([spelt_number(text, self.variable.kind) for text in texts], float)
        if self.variable.kind == "text":
            return numbers
        likely = [i for i, text in enumerate(texts) if (is_date if is_dated else is_number)(text)]
        notation = self.variable.notation
        if notation != "," and not np.isnan(numbers[likely]).any():
            return numbers
        day_first = notation == DAY_FIRST if notation else None
        some = pa.array([texts[i] for i in likely], pa.string())
        try:
            read = read_dates(some, day_first) if is_dated else read_numbers(some, notation or ".")
        except DayOrMonthError:
            raise InputError(
                f"In the dates of {name!r} either the day or the month could come first. "
                "Say which comes first among the table's reading options or, in a frame, give real dates.",
                "day_first",
            ) from None
        if read:
            numbers[likely] = read.values
        return numbers
