"""What a statistics file says of a column, applied to it: title, value labels, level and missing codes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from trees.base.names import tidy
from trees.base.variable import MISSING, Level, number_label, value_label
from trees.base.wording import listed
from trees.counting.codes import recode
from trees.sources.cells import Description
from trees.sources.columns import FEW_VALUES, Column, Field
from trees.sources.options import ReadOptions
from trees.sources.values.coding import coded_column
from trees.sources.values.lazy_labels import FEW_LABELS
from trees.sources.values.numbers import is_number
from trees.sources.values.ordering import natural_key
from trees.sources.values.raw import RawText


def labelled_text(
    field: Field, column: RawText, description: Description, options: ReadOptions, notes: list[str]
) -> Column:
    """Text codes with value labels. They are taken as they are, since `m` and `M` may have two labels."""
    texts: list[str] = column.values.to_pylist()
    order = sorted(range(len(texts)), key=lambda i: natural_key(texts[i]))
    codes = recode(column.codes, np.argsort(order), len(texts))
    labels = {code: label for code, label in description.labels.items() if tidy(label)}
    return _with_labels(Column(field, codes), [texts[i] for i in order], labels, options, notes)


def described(column: Column, description: Description, options: ReadOptions, notes: list[str]) -> Column:
    field = column.field
    labels = {code: label for code, label in description.labels.items() if tidy(label)}
    level: Level | None
    if field.kind == "text":
        level = None if description.level == "scale" else description.level
    else:
        numbers = [] if field.numbers is None else field.numbers.tolist()
        used = {code: labels[code] for code in numbers if code in labels} if field.kind == "number" else {}
        level = _level(field, len(used), description.level, notes)
        is_scale = replace(field, level=level).default_level() == "scale"
        if used and is_scale:
            shown = [f"{number_label(code)} = {label}" for code, label in used.items()]
            notes.append(
                f"a scale, so the labelled codes {listed(shown)} count as numbers unless marked missing."
            )
        # Codes with one label become one category, which a scale's numbers must not.
        if used and not (is_scale and (len(numbers) > FEW_LABELS or len(set(used.values())) < len(used))):
            column = _with_labels(column, numbers, used, options, notes)
        elif field.kind == "number" and (kept := used if field.numbers is not None else labels):
            # The labels may yet show which numbers are special codes.
            stored = {tidy(label): (code,) for code, label in kept.items() if not is_number(label)}
            column = Column(replace(field, stored=stored), column.data)
    if declared := description.missing:
        shown = [_spelt(code) + (f" = {labels[code]}" if code in labels else "") for code in declared]
        notes.append(f"{listed(shown)} read as missing, as the file declares.")
    missing = (*declared, *column.field.stored_missing)
    return Column(
        replace(column.field, title=description.title, level=level, stored_missing=missing), column.data
    )


def _level(field: Field, n_labelled: int, stated: Level | None, notes: list[str]) -> Level | None:
    """The stated level, unless the values show it to be only the program's default. None leaves it open."""
    numbers = field.numbers
    if numbers is not None and n_labelled > max(1, 0.8 * len(numbers)):
        if stated == "scale":
            notes.append(
                "marked scale in the file, but read as nominal, since the values are labelled codes."
            )
        return "ordinal" if stated == "ordinal" else "nominal"
    if numbers is not None and len(numbers) <= FEW_VALUES:
        if stated == "scale" and len(numbers) == 2:
            notes.append("marked scale in the file, but read as categories, since there are two values.")
            return None
        return stated
    if stated not in ("nominal", "ordinal"):
        return stated
    if numbers is None or len(numbers) > FEW_LABELS or field.kind == "date" or (numbers % 1).any():
        notes.append(f"marked {stated} in the file, but read as scale, since the values look like amounts.")
        return "scale"
    return stated


def _spelt(code: str | float) -> str:
    return tidy(code) if isinstance(code, str) else value_label(code, "number")


def _with_labels(
    column: Column,
    values: Sequence[str | float],
    labels: Mapping[str | float, str],
    options: ReadOptions,
    notes: list[str],
) -> Column:
    """`values` holds what each of the column's codes stands for in the file."""
    taken = {tidy(labels[value]) for value in values if value in labels}
    groups: dict[str, list[str | float]] = {}
    missing: list[str | float] = []
    for value in values:
        label = tidy(labels[value]) if value in labels else _spelt(value)
        if not label or label in options.missing or _spelt(value) in options.missing:
            missing += [value] if value != "" else []
        else:
            clashes = value not in labels and label in taken
            groups.setdefault(f"{label} (no label)" if clashes else label, []).append(value)
    if shared := [label for label, group in groups.items() if len(group) > 1]:
        notes.append(f"codes that share a label were merged: {listed(shared)}.")
    if missing:
        notes.append(f"{listed([labels.get(value, _spelt(value)) for value in missing])} read as missing.")
    position = {value: code for code, group in enumerate(groups.values()) for value in group}
    new_codes = np.array([position.get(value, MISSING) for value in values], np.int32)
    field = replace(
        column.field,
        labels=tuple(groups),
        numbers=None if column.field.kind == "text" else np.array([group[0] for group in groups.values()]),
        stored={label: tuple(group) for label, group in groups.items()},
        stored_missing=(*column.field.stored_missing, *missing),
    )
    return coded_column(field, recode(column.data, new_codes, len(groups)))
