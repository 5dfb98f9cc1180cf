"""The one way in which forms read typed numbers. Text that reads two ways is refused, with both readings.

Their boxes are plain text boxes: a browser sends a number box that it cannot read as empty, and drops commas.
"""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from django import forms

from trees.base.variable import Kind, number_label, value_label
from trees.base.wording import quoted
from trees.sources.variables import spelt_number

# By decimal mark. Thousands may be set apart by the other mark, a space or an apostrophe.
_NOTATIONS = {
    mark: re.compile(
        rf"[+-]?(?=[{mark}]?\d)(\d*|[1-9]\d?\d?(?P<gap>[{other} '])\d{{3}}((?P=gap)\d{{3}})*)"
        rf"([{mark}]\d*)?([eE][+-]?\d{{1,3}})?"
    )
    for mark, other in (".,", ",.")
}
_AS_TYPESET = str.maketrans("−’\u00a0\u2009\u202f\t", "-'    ")
# The pages themselves write 1.125, but never 1.500; and nobody writes twenty as 20,000.
_FIRST_READING_IS_MEANT = re.compile(r"[+-]?\d+(\.\d\d[1-9]|,000)")
_PADDED = re.compile(r"0\d")


def readings_of(text: str, *, whole: bool = False) -> list[Decimal]:
    """Each number that the text may mean."""
    text, found = text.translate(_AS_TYPESET).strip(), []
    for mark, notation in _NOTATIONS.items():
        if match := notation.fullmatch(text):
            number = Decimal(text.replace(match["gap"] or " ", "").replace(mark, "."))
            if math.isfinite(number) and number not in found and not (whole and number != int(number)):
                found.append(number)
    return found[:1] if _FIRST_READING_IS_MEANT.fullmatch(text) else found


def read_number(text: str, *, whole: bool = False) -> Decimal:
    readings = readings_of(text, whole=whole)
    if not readings:
        raise forms.ValidationError(f"{quoted(text)} is not a {'whole ' * whole}number.")
    if len(readings) > 1:
        raise _doubt(text, readings)
    return readings[0]


def read_numbers(text: str, *, whole: bool = False) -> list[Decimal]:
    """A semicolon, or a comma and a space, always separates. A lone comma or space may be in a number."""
    numbers = []
    for item in filter(None, (part.strip(", ") for part in re.split(r";|,\s", text.translate(_AS_TYPESET)))):
        readings, pieces = readings_of(item, whole=whole), _pieces(item)
        if not pieces or (readings and ";" in text):
            numbers.append(read_number(item, whole=whole))
        elif readings:
            raise _doubt(item, readings, pieces)
        else:
            numbers += (number for piece in pieces for number in read_numbers(piece, whole=whole))
    return numbers


def _pieces(item: str) -> list[str]:
    """What it holds if its spaces, or else its commas, separate. None starts as 000 does."""
    pieces = item.split() if " " in item else item.split(",")
    return pieces if len(pieces) > 1 and not any(map(_PADDED.match, pieces)) else []


def _doubt(text: str, readings: Sequence[Decimal], pieces: Sequence[str] = ()) -> forms.ValidationError:
    ways = " or ".join(number_label(float(number)) for number in readings)
    if pieces:
        ways += f" for one number, or {quoted(', '.join(pieces))} for {len(pieces)}"
    return forms.ValidationError(f"{quoted(text)} can be read in more than one way. Write {ways}.")


class NumberField(forms.Field):
    """A number, with a point or a comma for decimals."""

    widget = forms.TextInput({"inputmode": "decimal"})

    def prepare_value(self, value: Any) -> Any:
        return number_label(value) if isinstance(value, float) else value

    def to_python(self, value: Any) -> float | None:
        return float(read_number(value)) if value and value.strip() else None


class WholeNumberField(forms.IntegerField):
    """A whole number, whose thousands may be set apart."""

    widget = forms.TextInput({"inputmode": "numeric"})

    def to_python(self, value: Any) -> int | None:
        text = "" if value is None else str(value).strip()
        return int(read_number(text, whole=True)) if text else None


class SizeField(NumberField):
    """A number of rows, or a percentage of them."""

    widget = forms.TextInput()  # a phone's keypad for numbers has no percent sign

    def to_python(self, value: Any) -> Any:
        text = "" if value is None else str(value).strip()
        if text.endswith("%"):
            return f"{read_number(text.removesuffix('%') or text):f}%"
        return int(read_number(text, whole=True)) if text else None


class PercentField(NumberField):
    """A share, shown and typed as a percentage."""

    def __init__(self, *, may_be_all: bool = True, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.may_be_all = may_be_all

    def prepare_value(self, value: Any) -> Any:
        return _percentage(value) if isinstance(value, float) else value

    def to_python(self, value: Any) -> float | None:
        text = (value or "").strip()
        return _share(read_number(text.removesuffix("%") or text), self.may_be_all) if text else None


class PercentsField(forms.Field):
    """Several shares, shown and typed as percentages."""

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(map(_percentage, value)) if isinstance(value, list | tuple) else value

    def to_python(self, value: Any) -> list[float]:
        return [_share(percent, True) for percent in read_numbers((value or "").replace("%", ", "))]


def _percentage(share: float) -> str:
    return f"{(Decimal(str(share)) * 100).normalize():f}"


def _share(percent: Decimal, may_be_all: bool) -> float:
    if not (0 < percent < 100 or (percent == 100 and may_be_all)):
        raise forms.ValidationError(
            f"Give a percentage above 0 and {'up to' if may_be_all else 'below'} 100."
        )
    return float(percent / 100)


class WholeNumbersField(forms.Field):
    """A list of whole numbers."""

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(map(str, value)) if isinstance(value, list | tuple) else value

    def to_python(self, value: Any) -> list[int]:
        return list(map(int, read_numbers(value or "", whole=True)))


class CutsField(forms.Field):
    """Cut points. Dates are typed as dates, and become days since 1970."""

    def __init__(self, kind: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.kind: Kind = "date" if kind == "date" else "number"
        if kind == "date":
            self.widget.attrs["placeholder"] = "YYYY-MM-DD, YYYY-MM-DD"

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list | tuple):
            return value
        return ", ".join(value_label(number, self.kind) for number in value)

    def to_python(self, value: Any) -> list[float]:
        if self.kind == "number":
            return list(map(float, read_numbers(value or "")))
        return [read_date(text.strip()) for text in re.split("[,;]", value or "") if text.strip()]


def read_date(text: str) -> float:
    if math.isnan(days := spelt_number(text, "date")):
        raise forms.ValidationError(f"{quoted(text)} is not a date such as 2024-12-31.")
    return days


class ScoresField(forms.Field):
    """An input for each label; None where it is empty."""

    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[float | None]:
        return [NumberField().to_python(text) for text in value or ()]
