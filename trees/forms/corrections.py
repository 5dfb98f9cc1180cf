"""What the forms that correct a column share. A correction is a column's entry in the `columns` setting."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from django import forms

from trees.base.variable import number_label
from trees.base.wording import quoted
from trees.forms.labels import Choices, CodesField, on_one_line
from trees.forms.numbers import read_date, read_number, readings_of
from trees.models import Dataset
from trees.sources.columns import Field
from trees.sources.variables import MAX_CLASSES, codes_meant_by, too_many_categories

NOT_FOR = {
    "nominal": ("scores", "cuts", "intervals"),
    "ordinal": ("cuts", "intervals"),
    "scale": ("order", "scores"),
}


def at_level(correction: Mapping[str, Any], level: str) -> dict[str, Any]:
    """The correction with this level stated, less what the level has no use for."""
    return {key: value for key, value in correction.items() if key not in NOT_FOR[level]} | {"level": level}


def level_choices(kind: str, current: str) -> Choices:
    """Text becomes a scale only on the column's page, where its words can be marked missing."""
    return [
        (level, level.capitalize())
        for level in NOT_FOR
        if level != "scale" or kind != "text" or current == level
    ]


def left_out_of_order(correction: Mapping[str, Any], labels: Sequence[str]) -> list[str]:
    """Labels that have come into the data since the order was set."""
    placed = {*correction.get("order", labels), *correction.get("missing", ())}
    return [label for label in labels if label not in placed]


class MissingField(CodesField):
    """One column's missing codes. Each must be in the column, unless it was saved before it left the data."""

    def __init__(self, dataset: Dataset, column: Mapping[str, Any], **kwargs: Any) -> None:
        super().__init__(required=False, **kwargs)
        self._dataset, self._column = dataset, column
        saved = dataset.corrections.get(column["name"], {}).get("missing", ())
        self._known = {on_one_line(label): label for label in (*column["counts"], *saved)}

    @cached_property
    def _source(self) -> Field:
        """A page has many rows, so the stored table is opened only for what the preview cannot tell."""
        return self._dataset.load_with_new().columns[self._column["name"]].field

    def to_python(self, value: Any) -> list[str]:
        codes = super().to_python(value)
        return list(dict.fromkeys(self._known.get(code) or self._label_of(code) for code in codes))

    def _doubtful(self, text: str) -> str | None:
        """Where the preview has all of the column's values, only one of those can be another reading."""
        for item in (text, *re.split(r",\s", text)):
            spellings = (item, *(number_label(float(number)) for number in readings_of(item)))
            if "," in item and '"' not in item and any(map(self._known.__contains__, spellings)):
                return item
        return None if "labels" in self._column else super()._doubtful(text)

    def _label_of(self, text: str) -> str:
        """A value with a label may be typed as its code, and a line break as a space."""
        field = self._source
        if field.labels is None:
            if field.kind == "date":
                read_date(text)
                return text
            return number_label(float(read_number(text)))
        if field.kind == "text" and too_many_categories(field):  # to go through in a request
            return text
        spellings = [text]
        if field.kind == "number" and len(numbers := readings_of(text)) == 1:
            spellings.append(number_label(float(numbers[0])))
        for code in codes_meant_by(field, spellings):
            if code is not None:
                return field.labels[code]
        for label in field.labels[:MAX_CLASSES]:
            if text in (on_one_line(label), " ".join(label.split())):
                return label
        raise forms.ValidationError(f"This column has no value {quoted(text)}.")
