"""How one field becomes a variable: its level, the order of its labels, and what counts as missing."""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Self

import numpy as np
from numpy.typing import NDArray

from trees.base.errors import InputError
from trees.base.names import NameIndex
from trees.base.settings import ColumnSettings
from trees.base.variable import EPOCH, MISSING, Kind, Level, Special, Variable, number_label
from trees.sources.columns import Field

DEFAULT_INTERVALS = 10
# Merging compares every pair of a nominal predictor's categories, in every node.
MAX_CATEGORIES = 5_000
MAX_CLASSES = 500


@dataclass(frozen=True)
class Coding:
    """How a field's data become a variable's. The arrays follow from the variable, and are not compared."""

    field: Field = dataclasses.field(compare=False)
    variable: Variable
    # Nominal or ordinal: the variable's code for each of the field's, and last MISSING.
    codes: NDArray[np.int32] | None = dataclasses.field(default=None, compare=False)
    # Scale, of a field with labels: the number for each code, NaN where it is missing, and last NaN.
    numbers: NDArray[np.float64] | None = dataclasses.field(default=None, compare=False)
    missing_numbers: tuple[float, ...] = ()  # scale, of a field without labels
    intervals: int | None = None  # scale: how many to cut; None once the variable has its cuts

    def with_cuts(self, cuts: Sequence[float]) -> Self:
        return replace(self, variable=replace(self.variable, cuts=tuple(cuts)), intervals=None)

    def without_special(self) -> Self:
        """A scale's, with its special codes as missing values. They take no part in finding cut points."""
        if not (values := [value for value, _ in self.variable.special]):
            return self
        numbers = self.numbers
        return replace(
            self,
            variable=replace(self.variable, special=()),
            numbers=None if numbers is None else np.where(np.isin(numbers, values), np.nan, numbers),
            missing_numbers=(*self.missing_numbers, *values) if numbers is None else (),
        )

    def code_table(self) -> NDArray[np.int32]:
        """`codes`, or for a scale variable with its cuts the interval of each of the field's codes."""
        if self.codes is not None:
            return self.codes
        assert self.numbers is not None
        intervals = np.searchsorted(self.variable.cuts, self.numbers)
        for code, (value, _) in enumerate(self.variable.special, self.variable.n_ordered):
            intervals[self.numbers == value] = code
        return np.where(np.isnan(self.numbers), MISSING, intervals).astype(np.int32)


def too_many_categories(field: Field) -> str | None:
    n_labels = 0 if field.labels is None else len(field.labels)
    return (
        f"it has {n_labels:,} categories, and the limit is {MAX_CATEGORIES:,}"
        if n_labels > MAX_CATEGORIES
        else None
    )


def coding_for(field: Field, level: Level, chosen: ColumnSettings, *, as_target: bool = False) -> Coding:
    variable = Variable(
        field.name,
        level,
        field.kind,
        field.title,
        stored_missing=field.stored_missing,
        notation=field.notation,
        is_formatted=field.is_formatted,
    )
    if level == "scale":
        return _scale_coding(field, variable, chosen)
    assert field.labels is not None
    if as_target and len(field.labels) > MAX_CLASSES:
        way_out = "Choose another target" + ("." if field.kind == "text" else ", or set its level to scale.")
        raise InputError(
            f"The target {field.name!r} has {len(field.labels):,} classes, "
            f"and the limit is {MAX_CLASSES}. {way_out}"
        )
    if reason := too_many_categories(field):
        way_out = "Group them first" if field.kind == "text" else "Set its level to scale"
        raise InputError(f"{field.name!r} cannot be a predictor: {reason}. {way_out}, or leave it out.")
    coding = _category_coding(field, variable, chosen)
    if not (as_target and level == "ordinal"):
        return coding
    n_classes = coding.variable.n_codes
    scores = chosen.scores or tuple(map(float, range(1, n_classes + 1)))
    if len(scores) != n_classes or (n_classes > 1 and len(set(scores)) == 1):
        raise InputError(
            f"The scores of {field.name!r} must be {n_classes} numbers, one for each class, not all equal."
        )
    return replace(coding, variable=replace(coding.variable, scores=scores))


def with_special(coding: Coding, values: Sequence[float]) -> Coding:
    """An ordered predictor's coding, with these numbers taken out of its order."""
    variable, field = coding.variable, coding.field
    if coding.codes is None:
        values = [value for value in sorted(set(values)) if value not in variable.stored_missing]
        special = tuple(Special(value, label_of(field, value)) for value in values)
        return replace(coding, variable=replace(variable, special=special))
    apart = [code for code, stored in enumerate(variable.stored) if stored[0] in values]
    order = [*(code for code in range(variable.n_codes) if code not in apart), *apart]
    variable = replace(
        variable,
        labels=tuple(variable.labels[code] for code in order),
        stored=tuple(variable.stored[code] for code in order),
        special=tuple(Special(float(variable.stored[code][0]), variable.labels[code]) for code in apart),
    )
    codes = np.append(np.argsort(order), MISSING).astype(np.int32)[coding.codes]
    return replace(coding, variable=variable, codes=codes)


def label_of(field: Field, value: float) -> str:
    """The value label that the file gives a number, or else the number."""
    return next((label for label, values in field.stored.items() if value in values), number_label(value))


def _stored(field: Field, code: int, label: str) -> tuple[str | float, ...]:
    return field.stored.get(label) or (label if field.numbers is None else float(field.numbers[code]),)


def spelt_number(text: str, kind: Kind) -> float:
    """The number or ISO date that a setting or label spells; NaN if it spells none."""
    try:
        if kind == "date":
            return (datetime.fromisoformat(text) - EPOCH) / timedelta(days=1)
        number = float(text)
    except (ValueError, TypeError):
        return math.nan
    return number if math.isfinite(number) else math.nan


def codes_meant_by(field: Field, texts: Sequence[str]) -> list[int | None]:
    """The code that each text means: as a label, a value that is stored for one, or the number it spells."""
    if not texts or field.labels is None:
        return [None] * len(texts)
    known: dict[str | float, int] = {label: code for code, label in enumerate(field.labels)}
    for code, label in enumerate(field.labels):
        for value in _stored(field, code, label):
            known.setdefault(value, code)
    lookup = NameIndex({value: code for value, code in known.items() if isinstance(value, str)})
    return [known.get(text, known.get(spelt_number(text, field.kind), lookup.find(text))) for text in texts]


def _declare_missing(field: Field, variable: Variable, chosen: ColumnSettings) -> tuple[set[int], Variable]:
    codes = {code for code in codes_meant_by(field, chosen.missing) if code is not None}
    if not chosen.missing:
        return codes, variable
    labels = field.labels or ()
    values = [value for code in sorted(codes) for value in _stored(field, code, labels[code])]
    # Those that this data lacks may yet turn up in data to be scored.
    for text in chosen.missing:
        number = math.nan if field.kind == "text" else spelt_number(text, field.kind)
        values.append(text if math.isnan(number) else number)
    return codes, replace(variable, stored_missing=tuple(dict.fromkeys([*variable.stored_missing, *values])))


def _category_coding(field: Field, variable: Variable, chosen: ColumnSettings) -> Coding:
    assert field.labels is not None
    missing, variable = _declare_missing(field, variable, chosen)
    spelt = tuple(field.labels)
    # A code of the field, or a label that the order lists though the data lacks it.
    kept: list[int | str] = [code for code in range(len(field.labels)) if code not in missing]
    if chosen.order:
        found = zip(chosen.order, codes_meant_by(field, chosen.order), strict=True)
        order = dict.fromkeys(
            text if code is None else code
            for text, code in found
            if code not in missing and text not in chosen.missing
        )
        if absent := [field.labels[int(code)] for code in kept if code not in order]:
            listed = ", ".join(map(repr, absent[:5])) + (", ..." if len(absent) > 5 else "")
            raise InputError(
                f"The order of {field.name!r} leaves out {listed}. List every label, or mark it missing."
            )
        kept = list(order)
    codes = np.full(len(field.labels) + 1, MISSING, np.int32)
    for new, old in enumerate(kept):
        if isinstance(old, int):
            codes[old] = new
    labels = tuple(old if isinstance(old, str) else spelt[old] for old in kept)
    stored = tuple((old,) if isinstance(old, str) else _stored(field, old, spelt[old]) for old in kept)
    return Coding(field, replace(variable, labels=labels, stored=stored), codes=codes)


def _scale_coding(field: Field, variable: Variable, chosen: ColumnSettings) -> Coding:
    missing, variable = _declare_missing(field, variable, chosen)
    variable = replace(variable, cuts=chosen.cuts or ())
    intervals = None if chosen.cuts else chosen.intervals or DEFAULT_INTERVALS
    if field.labels is None:
        declared = tuple(value for value in variable.stored_missing if not isinstance(value, str))
        return Coding(
            field, variable, missing_numbers=declared if chosen.missing else (), intervals=intervals
        )
    spelt = (
        field.numbers
        if field.numbers is not None
        else [spelt_number(text, "number") for text in field.labels]
    )
    numbers = np.append(spelt, np.nan)
    for code in np.flatnonzero(np.isnan(numbers[:-1])).tolist():
        if code not in missing:
            raise InputError(
                f"{field.name!r} must hold numbers, but has the value {field.labels[code]!r}. "
                "If that stands for no answer, mark it missing."
            )
    numbers[list(missing)] = np.nan
    if field.kind == "text":
        variable = replace(variable, kind="number")
    return Coding(field, variable, numbers=numbers, intervals=intervals)
