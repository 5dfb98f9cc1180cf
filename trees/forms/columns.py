"""Forms that correct a column: one row of the preview, and the column's own page."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.http import QueryDict

from trees.chaid.errors import InputError
from trees.chaid.settings import ColumnSettings
from trees.chaid.variable import number_label, value_label
from trees.forms.fields import Choices, GeneratedForm, LabelsField, NumbersField, ScoresField
from trees.models import Dataset
from trees.sources.columns import Field
from trees.sources.variables import DEFAULT_INTERVALS, MAX_CLASSES, codes_meant_by, coding_for

SHOWN_CATEGORIES = 6
_NOT_FOR = {
    "nominal": ("scores", "cuts", "intervals"),
    "ordinal": ("cuts", "intervals"),
    "scale": ("order", "scores"),
}


def at_level(correction: Mapping[str, Any], level: str) -> dict[str, Any]:
    """The correction with this level stated, less what the level has no use for."""
    return {key: value for key, value in correction.items() if key not in _NOT_FOR[level]} | {"level": level}


def level_choices(kind: str, current: str) -> Choices:
    """Text becomes a scale only on the column's page, where its words can be marked missing."""
    return [
        (level, level.capitalize())
        for level in _NOT_FOR
        if level != "scale" or kind != "text" or current == level
    ]


def _labels_meant_by(field: Field, texts: list[str]) -> list[str]:
    """A value with a label may be typed as its code."""
    assert field.labels is not None
    labels = []
    for text, code in zip(texts, codes_meant_by(field, texts), strict=True):
        if code is None:
            raise forms.ValidationError(f"This column has no value “{text}”.")
        labels.append(field.labels[code])
    return list(dict.fromkeys(labels))


class ColumnRowForm(forms.Form):
    """One row of the preview."""

    level = forms.ChoiceField(required=False)
    missing = LabelsField(required=False)

    def __init__(self, data: QueryDict | None, dataset: Dataset, position: int, column: dict[str, Any]):
        self.dataset, self.column, self.position = dataset, column, position
        self.saved: dict[str, Any] = dataset.corrections.get(column["name"], {})
        self.correction = self.saved
        self.shown_level = dataset.level_of(column)
        initial = {"level": self.saved.get("level", ""), "missing": self.saved.get("missing", [])}
        super().__init__(data, prefix=f"column-{position}", initial=initial)
        levels = [("", f"Auto ({column['level']})"), *level_choices(column["kind"], self.shown_level)]
        self.fields["level"].choices = levels  # type: ignore[attr-defined]
        for name, words in (("level", "Level"), ("missing", "Missing codes")):
            self.fields[name].widget.attrs["aria-label"] = f"{words} of {column['name']}"

    @property
    def lacks_order(self) -> bool:
        """Text that the user made ordinal, and that is still in alphabetical order."""
        is_plain_text = self.column["kind"] == "text" and self.column["level"] != "ordinal"
        return is_plain_text and self.correction.get("level") == "ordinal" and "order" not in self.correction

    @property
    def details(self) -> list[str]:
        """What the column's page has set, besides the order."""
        details = [f"{self.saved['intervals']} intervals"] if "intervals" in self.saved else []
        for key, words, kind in (("cuts", "Cut at", self.column["kind"]), ("scores", "Scores", "number")):
            if key in self.saved:
                details.append(f"{words} {NumbersField(kind).prepare_value(self.saved[key])}")
        return details

    @property
    def extremes(self) -> list[str]:
        """The least and the greatest value of a number or a date."""
        kind, ends = self.column["kind"], [self.column[key] for key in ("min", "max") if key in self.column]
        return [
            value_label(float(f"{end:.6g}") if kind == "number" and abs(end) < 1e5 else end, kind)
            for end in ends
        ]

    @property
    def categories(self) -> list[tuple[str, int]]:
        """The commonest ones; for an ordinal column the lowest, in their order."""
        counts = self.column["counts"]
        order = self.saved.get("order") or self.column.get("labels") or counts
        labels = [label for label in order if label in counts]
        if self.shown_level != "ordinal":
            labels.sort(key=lambda label: -counts[label])
        shown = [label for label in labels if label not in self.initial["missing"]][:SHOWN_CATEGORIES]
        return [(label, counts[label]) for label in shown]

    @property
    def more_categories(self) -> int:
        counts = self.column["counts"]
        declared = sum(label in counts for label in self.initial["missing"])
        return int(self.column["distinct"]) - declared - len(self.categories)

    @property
    def n_missing(self) -> int:
        counts = self.column["counts"]
        return int(self.column["missing"] + sum(counts.get(label, 0) for label in self.initial["missing"]))

    @property
    def n_missing_is_exact(self) -> bool:
        """The preview holds the counts of the commonest values only."""
        return set(self.initial["missing"]) <= set(self.column["counts"])

    def clean_missing(self) -> list[str]:
        texts: list[str] = self.cleaned_data["missing"]
        # A page has many rows, so the stored table is opened only for what the preview cannot tell.
        if set(texts) <= set(self.column["counts"]):
            return texts
        field = self.dataset.load().columns[self.column["name"]].field
        return texts if field.labels is None else _labels_meant_by(field, texts)

    def clean(self) -> None:
        if self.errors:
            return
        level, missing = self.cleaned_data["level"], self.cleaned_data["missing"]
        correction = (at_level(self.saved, level) if level else {}) | {"missing": missing}
        if "scores" in correction and set(missing) != set(self.initial["missing"]):
            self.add_error("missing", "This would change the classes that have scores. Do it under Edit.")
        self.correction = {key: value for key, value in correction.items() if value}


class ColumnForm(GeneratedForm):
    """Everything about one column."""

    model = ColumnSettings

    level = forms.ChoiceField(choices=level_choices("number", ""))
    order = forms.MultipleChoiceField(required=False)
    scores = ScoresField(required=False)
    missing = LabelsField(label="Also treat as missing", required=False)

    def __init__(self, data: QueryDict | None, dataset: Dataset, column: dict[str, Any]) -> None:
        self.column = column
        self.source = dataset.load().columns[column["name"]].field
        labels = self.source.labels or ()
        self.labels = list(labels) if len(labels) <= MAX_CLASSES else []
        saved = dataset.corrections.get(column["name"], {})
        super().__init__(data, initial={**saved, "level": dataset.level_of(column)})
        self.fields["order"].choices = [(label, label) for label in self.labels]  # type: ignore[attr-defined]
        self.fields["cuts"] = NumbersField(column["kind"], label="Or cut points", required=False)
        self.fields[
            "cuts"
        ].help_text = f"{self.model.model_fields['cuts'].description} Commas go between them."
        self.fields["intervals"].widget.attrs["placeholder"] = DEFAULT_INTERVALS
        if "min" in column:
            low, high = (value_label(column[key], column["kind"]) for key in ("min", "max"))
            self.fields["cuts"].help_text += f" The values run from {low} to {high}."

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The labels in their order, each with its count and score."""
        order = self["order"].value() or self.labels
        if self.is_bound:
            scores = dict(zip(order, self["scores"].value(), strict=False))
        else:
            classes = [label for label in order if label not in self.initial.get("missing", ())]
            scores = dict(zip(classes, map(number_label, self.initial.get("scores", ())), strict=False))
        # Reading the file again can add labels and take some away.
        known = set(self.labels)
        return [
            {"label": label, "count": self.column["counts"].get(label), "score": scores.get(label, "")}
            for label in dict.fromkeys([*order, *self.labels])
            if label in known
        ]

    def ignored(self) -> tuple[str, ...]:
        level = self.data.get("level", "")
        return (*_NOT_FOR.get(level, ()), *(["order"] if level == "nominal" else []))

    def clean_missing(self) -> list[str]:
        texts: list[str] = self.cleaned_data["missing"]
        if self.source.labels is None:
            for text in texts:
                NumbersField(self.column["kind"]).clean(text)
            return texts
        return _labels_meant_by(self.source, texts)

    def values(self) -> dict[str, Any]:
        values = super().values()
        pairs = zip(values.get("order", ()), values.pop("scores", ()), strict=False)
        scores = [score for label, score in pairs if label not in values.get("missing", ())]
        if given := [score for score in scores if score is not None]:
            values["scores"] = given
        if self.column["kind"] != "text" and values.get("order") == self.labels:
            del values["order"]
        return values

    def clean(self) -> None:
        super().clean()
        if self.errors or (self.source.labels is None and self.parsed.level != "scale"):
            return
        try:
            coding_for(self.source, self.parsed.level, self.parsed, as_target=bool(self.parsed.scores))
        except InputError as error:
            self.add_error("scores" if self.parsed.scores else "level", str(error))
