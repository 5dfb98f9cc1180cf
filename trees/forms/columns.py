"""The form of a column's own page."""

import hashlib
import json
from typing import Any

from django import forms
from django.http import QueryDict

from trees.base.settings import ColumnSettings
from trees.base.settings.columns import WORDS
from trees.base.variable import number_label, value_label
from trees.base.wording import brief
from trees.forms.corrections import NOT_FOR, MissingField, left_out_of_order, level_choices
from trees.forms.fields import GeneratedForm
from trees.forms.labels import LabelChoicesField, on_one_line
from trees.forms.numbers import CutsField, ScoresField
from trees.forms.screening import SpecialCodesField
from trees.models import Dataset
from trees.sources.variables import DEFAULT_INTERVALS, MAX_CLASSES


class ColumnForm(GeneratedForm):
    """Everything about one column. Once valid it has the `correction`."""

    model = ColumnSettings

    scores = ScoresField(required=False)
    title = forms.CharField(required=False, help_text="What pages and documents call this column.")
    # A value and its label are sent in step.
    labelled = forms.Field(required=False, widget=forms.MultipleHiddenInput)
    labels = forms.Field(required=False, widget=forms.MultipleHiddenInput)

    def __init__(self, data: QueryDict | None, dataset: Dataset, column: dict[str, Any]) -> None:
        self.column = column
        self.source = dataset.load_with_new().columns[column["name"]].field
        labels = self.source.labels or ()
        self.categories = list(labels) if len(labels) <= MAX_CLASSES else []
        self.saved: dict[str, Any] = {
            **dataset.corrections.get(column["name"], {}),
            **dataset.words.get(column["name"], {}),
        }
        super().__init__(data, initial=dict(self.saved))
        # Reading the file again can add labels, and take away some that may yet come back.
        self.order = (
            list(dict.fromkeys([*self.saved.get("order", ()), *self.categories])) if self.categories else []
        )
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
        self.fields["title"].widget.attrs["placeholder"] = brief(column["title"] or column["name"])
        if column["kind"] == "number":
            self.fields["codes"] = SpecialCodesField()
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
        present, new = set(self.categories), set(left_out_of_order(self.saved, self.categories))
        return [
            {
                "label": brief(label),
                "value": key,
                "count": self.column["counts"].get(label),
                "score": scores.get(key, ""),
                "is_new": label in new,
                "is_gone": label not in present,
            }
            for key in dict.fromkeys([*sent, *map(on_one_line, self.categories)])
            if (label := labels.get(key)) is not None
        ]

    @property
    def label_rows(self) -> list[dict[str, Any]]:
        """The values, each with its count and the label that it is given."""
        given = self._typed_labels() if self.is_bound else self.saved.get("labels", {})
        counts = self.column["counts"]
        return [
            {"value": on_one_line(value), "count": counts.get(value), "label": given.get(value, "")}
            for value in self.categories
        ]

    def _typed_labels(self) -> dict[str, str]:
        """With the saved ones of values that the page did not list, which may come back to the data."""
        values = {on_one_line(value): value for value in self.categories}
        pairs = zip(self["labelled"].value(), self["labels"].value(), strict=False)
        typed = {values[sent]: text.strip() for sent, text in pairs if sent in values}
        return {value: text for value, text in {**self.saved.get("labels", {}), **typed}.items() if text}

    @property
    def correction(self) -> dict[str, Any]:
        return dict(self.parsed.model_dump(mode="json", exclude_defaults=True))

    def ignored(self) -> tuple[str, ...]:
        return (*NOT_FOR.get(self._level, ()), *(["order"] if self._level == "nominal" else []))

    def values(self) -> dict[str, Any]:
        values = super().values() | {"labels": self._typed_labels()}
        values.pop("labelled", None)
        pairs = zip(values.get("order", ()), values.pop("scores", ()), strict=False)
        scores = [score for label, score in pairs if label not in values.get("missing", ())]
        if given := [score for score in scores if score is not None]:
            values["scores"] = given
        # The order is kept to say whose the scores are, or that text is meant to be in this order.
        elif values.get("order") == self.categories and not (
            self.column["kind"] == "text" and "level" in values
        ):
            del values["order"]
        needs_level = bool(values.keys() - {"missing", "codes", *WORDS})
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
