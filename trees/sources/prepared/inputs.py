"""Coded columns as the inputs of expressions, and their results as columns."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trees.base.names import find_name, tidy
from trees.base.settings import Preparation
from trees.base.variable import MISSING
from trees.base.wording import listed, quoted
from trees.counting.codes import code_counts, look_up, recode
from trees.expressions.evaluation import FALSE, TRUE, UNKNOWN, Evaluator, Texts, Values
from trees.expressions.formulas import Formulas, read_formulas
from trees.expressions.nodes import Input, Node
from trees.sources.columns import FEW_VALUES, Column, Field
from trees.sources.options import NO_OPTIONS
from trees.sources.values.dates import FIRST_DAY, LAST_DAY
from trees.sources.values.lazy_labels import FEW_LABELS
from trees.sources.values.numbers import read_numbers
from trees.sources.values.raw import RawColumn, RawNumbers, RawTable, RawText
from trees.sources.values.typing_step import type_table
from trees.sources.variables import MAX_CATEGORIES, codes_meant_by, spelt_number


def formulas_on(
    preparation: Preparation, fields: Mapping[str, Field], names: Sequence[str] | None = None
) -> Formulas:
    """`names` are all the data's columns, where `fields` has only those in use."""
    missing = {find_name(name, fields): codes for name, codes in preparation.missing}
    return read_formulas(
        preparation, names or list(fields), lambda name: input_of(fields[name], missing.get(name, ()))
    )


def unmet_labels(formulas: Formulas, fields: Mapping[str, Field]) -> list[str]:
    """A note on each text that a column is compared with but never holds, as after a slip in typing."""
    notes = []
    roots = filter(None, (formulas.where, *formulas.derived.values(), formulas.holdout))
    for node in (node for root in roots for node in root.walk() if node.operation == "in"):
        (subject,) = node.arguments
        subject = subject.arguments[0] if subject.operation == "lower" else subject
        if (subject.operation, subject.type) != ("input", "text"):
            continue
        labels = fields[subject.value.name].labels or ()
        if len(labels) <= MAX_CATEGORIES:
            known = {"", *map(subject.value.key, labels), *map(str.lower, labels)}
            if absent := [text for text in node.value if text not in known]:
                close = get_close_matches(absent[0], labels, n=1)
                hint = f" Did you mean {quoted(close[0])}?" if close else ""
                notes.append(f"No row has {listed(absent)} in {quoted(subject.value.name)}.{hint}")
    return list(dict.fromkeys(notes))


def input_of(field: Field, declared: Sequence[str] = ()) -> Input:
    """`declared` are the codes that the settings mark missing."""
    labels = field.labels or ()

    def stored(code: int) -> tuple[str | float, ...]:
        own = labels[code] if field.numbers is None else float(field.numbers[code])
        return field.stored.get(labels[code]) or (own,)

    gone = {code for code in codes_meant_by(field, declared) if code is not None}
    missing = [*field.stored_missing, *(value for code in sorted(gone) for value in stored(code))]
    for text in declared:
        number = np.nan if field.kind == "text" else spelt_number(text, field.kind)
        missing.append(text if np.isnan(number) else number)
    found = Input(
        field.name,
        field.kind,
        missing=tuple(dict.fromkeys(missing)),
        notation=field.notation,
        is_formatted=field.is_formatted,
    )
    if field.kind != "text":
        # Only so few are coded in every kind of source, unless they have value labels.
        is_listed = field.kind == "number" and len(labels) <= (FEW_LABELS if field.stored else FEW_VALUES)
        kept = [code for code in range(len(labels) * is_listed) if code not in gone]
        return replace(found, labels=tuple((value, labels[code]) for code in kept for value in stored(code)))
    texts = [label for code, label in enumerate(labels) if code not in gone]
    if texts and set(texts) <= {"True", "False"}:
        found = replace(found, type="truth")
    elif gone and texts and (numbers := read_numbers(pa.array(texts))):
        return replace(found, type="number", notation=numbers.decimal, is_formatted=numbers.is_formatted)
    respelt = tuple((value, label) for label, values in field.stored.items() for value in values)
    return replace(found, labels=respelt, keeps_case=len(set(map(str.lower, texts))) < len(texts))


def values_of(column: Column, wanted: Input) -> Values:
    field, data = column.field, column.data
    if field.kind != "text":
        numbers: NDArray[Any] = data if field.numbers is None else np.append(field.numbers, np.nan)
        if codes := [value for value in wanted.missing if not isinstance(value, str)]:
            numbers = np.where(np.isin(numbers, codes), np.nan, numbers)
        return numbers if field.numbers is None else look_up(numbers, data)
    labels, missing = list(field.labels or ()), set(wanted.missing)
    is_kept = np.array([not missing.issuperset(field.stored.get(each) or (each,)) for each in labels], bool)
    if wanted.type == "truth":
        truths = np.where(is_kept, [TRUE if each == "True" else FALSE for each in labels], UNKNOWN)
        return look_up(np.append(truths, UNKNOWN).astype(np.int8), data)
    if wanted.type == "text":
        return Texts(recode(data, np.where(is_kept, np.arange(len(labels)), MISSING), len(labels)), labels)
    read = read_numbers(pa.array(labels, pa.string()).filter(is_kept), wanted.notation or ".")
    numbers = np.full(len(labels) + 1, np.nan)
    numbers[:-1][is_kept] = read.values if read else np.nan
    return look_up(numbers, data)


def texts_of(codes: NDArray[Any], texts: Sequence[str], wanted: Input) -> Values:
    """Of text or truth values that are as the source spells them."""
    found = [wanted.spellings.get(wanted.key(text), tidy(text)) for text in texts]
    if wanted.type == "truth":
        truths = [TRUE if value == 1 else FALSE if value == 0 else UNKNOWN for value in found]
        return look_up(np.array([*truths, UNKNOWN]), codes)
    new_codes = np.array([MISSING if value is None else i for i, value in enumerate(found)], np.int32)
    return Texts(recode(codes, new_codes, len(found)), [str(value or "") for value in found])


def evaluator_of(n_rows: int, columns: Mapping[str, Column]) -> Evaluator:
    return Evaluator(n_rows, lambda wanted: values_of(columns[wanted.name], wanted))


def raw_result(evaluator: Evaluator, node: Node, rows: NDArray[np.intp] | None = None) -> RawColumn:
    """Its values in those rows, as a frame would hold them."""
    values = evaluator.values(node)
    data = values.codes if isinstance(values, Texts) else values
    data = data.copy() if rows is None else data.take(rows)
    if node.type == "truth":
        return only_used(["False", "True"], look_up(np.array([0, MISSING, 1], np.int8), data))
    if node.type == "text":
        return only_used(values.labels, data)
    data += 0.0  # which turns -0 into 0
    if node.type == "date":
        data[(data < FIRST_DAY) | (data > LAST_DAY)] = np.nan
    return RawNumbers(data, "date" if node.type == "date" else "number")


def used_codes(codes: NDArray[Any], n_codes: int) -> NDArray[np.bool_]:
    """The first rows mostly show them all, which spares a pass."""
    used = code_counts(codes[:8192], n_codes) > 0
    return used if used.all() else code_counts(codes, n_codes) > 0


def only_used(labels: Sequence[str], codes: NDArray[Any]) -> RawText:
    """With each label that has rows, once."""
    distinct: dict[str, int] = {}
    new_codes = np.full(len(labels), MISSING)
    for code in np.flatnonzero(used_codes(codes, len(labels))).tolist():
        new_codes[code] = distinct.setdefault(labels[code], len(distinct))
    return RawText(pa.array(list(distinct), pa.large_string()), recode(codes, new_codes, len(distinct)))


def typed(name: str, raw: RawColumn) -> Column:
    """As it would be in a frame."""
    n_rows = len(raw.codes if isinstance(raw, RawText) else raw.values)
    (column,) = type_table(
        RawTable(n_rows, [name], [raw]), NO_OPTIONS, most_codes=FEW_VALUES
    ).columns.values()
    return column
