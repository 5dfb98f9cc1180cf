"""The form of a column's own page."""

import hashlib
import json
from typing import Any

from django import forms
from django.http import QueryDict

from trees.base.settings import ColumnSettings
from trees.base.variable import number_label, value_label
from trees.forms.corrections import NOT_FOR, MissingField, left_out_of_order, level_choices
from trees.forms.fields import GeneratedForm
from trees.forms.labels import LabelChoicesField, on_one_line
from trees.forms.numbers import CutsField, ScoresField
from trees.models import Dataset
from trees.sources.variables import DEFAULT_INTERVALS, MAX_CLASSES


class ColumnForm(GeneratedForm):
    """Everything about one column. Once valid it has the `correction`."""

    model = ColumnSettings

    scores = ScoresField(required=False)

    def __init__(self, data: QueryDict | None, dataset: Dataset, column: dict[str, Any]) -> None:
        self.column = column
        self.source = dataset.load().columns[column["name"]].field
        labels = self.source.labels or ()
        self.labels = list(labels) if len(labels) <= MAX_CLASSES else []
        self.saved: dict[str, Any] = dataset.corrections.get(column["name"], {})
        super().__init__(data, initial=dict(self.saved))
        # Reading the file again can add labels, and take away some that may yet come back.
        self.order = list(dict.fromkeys([*self.saved.get("order", ()), *self.labels])) if self.labels else []
        levels = [("", f"Auto ({column['level']})"), *level_choices("number", "")]
        self.fields["level"] = forms.ChoiceField(
            choices=levels,
            required=False,
            help_text="Unordered, ordered, or a quantity. An order, scores or cut points settle it too.",
        )
        self.fields["level"].widget.attrs["data-auto"] = column["level"]
        self.fields["order"] = LabelChoicesField(zip(self.order, self.order, strict=True), required=False)
        self.fields["missing"] = MissingField(
            dataset, column, label="Also treat as missing", help_text=self._help_of("missing")
        )
        self.fields["intervals"].widget.attrs["placeholder"] = DEFAULT_INTERVALS
        help_text = f"{self._help_of('cuts')} A comma and a space go between them."
        if "min" in column:
            low, high = (value_label(column[key], column["kind"]) for key in ("min", "max"))
            help_text += f" The values run from {low} to {high}."
        self.fields["cuts"] = CutsField(
            column["kind"], label="Or cut points", required=False, help_text=help_text
        )

    @property
    def sent_name(self) -> str:
        return on_one_line(self.column["name"])

    @property
    def shown(self) -> str:
        """Stands for the correction that the page starts from, which another page may change meanwhile."""
        return hashlib.sha256(json.dumps(self.saved, sort_keys=True).encode()).hexdigest()[:16]

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The labels in their order, each with its count and score."""
        labels = {on_one_line(label): label for label in self.order}
        if self.is_bound:
            sent = self["order"].value()
            scores = dict(zip(sent, self["scores"].value(), strict=False))
        else:
            sent = list(labels)
            classes = [key for key, label in labels.items() if label not in self.saved.get("missing", ())]
            scores = dict(zip(classes, map(number_label, self.saved.get("scores", ())), strict=False))
        present, new = set(self.labels), set(left_out_of_order(self.saved, self.labels))
        return [
            {
                "label": label,
                "value": key,
                "count": self.column["counts"].get(label),
                "score": scores.get(key, ""),
                "is_new": label in new,
                "is_gone": label not in present,
            }
            for key in dict.fromkeys([*sent, *map(on_one_line, self.labels)])
            if (label := labels.get(key)) is not None
        ]

    @property
    def correction(self) -> dict[str, Any]:
        return dict(self.parsed.model_dump(mode="json", exclude_defaults=True))

    def ignored(self) -> tuple[str, ...]:
        return (*NOT_FOR.get(self._level, ()), *(["order"] if self._level == "nominal" else []))

    def values(self) -> dict[str, Any]:
        values = super().values()
        pairs = zip(values.get("order", ()), values.pop("scores", ()), strict=False)
        scores = [score for label, score in pairs if label not in values.get("missing", ())]
        if given := [score for score in scores if score is not None]:
            values["scores"] = given
        # The order is kept to say whose the scores are, or that text is meant to be in this order.
        elif values.get("order") == self.labels and not (self.column["kind"] == "text" and "level" in values):
            del values["order"]
        needs_level = bool(values.keys() - {"missing"})
        return values | {"level": self._level} if needs_level else values

    def clean(self) -> None:
        super().clean()
        if (
            not self.errors
            and self.data.get("shown", self.shown) != self.shown
            and self.correction != self.saved
        ):
            raise forms.ValidationError(
                "Another page has changed this column since you opened it. "
                "Save again to replace that change, or Cancel to keep it."
            )

    @property
    def _level(self) -> str:
        return str(self.data.get("level") or self.column["level"])

    def _help_of(self, name: str) -> str:
        return self.model.model_fields[name].description or ""
