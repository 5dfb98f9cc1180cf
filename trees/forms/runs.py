"""The form that starts a run."""

from collections.abc import Mapping
from typing import Any, ClassVar

from django import forms
from django.http import QueryDict

from trees.chaid.settings import Settings
from trees.forms.fields import Choices, GeneratedForm, PercentField
from trees.models import Dataset

USUAL_RATE = 0.1
_OTHER_ROLES = ("target", "frequency", "weight")
_IN_VIEW = ("target", "predictors", "rate", "full")


class RunForm(GeneratedForm):
    model = Settings
    choice_labels: ClassVar[Mapping[str, str]] = {
        "chaid": "CHAID",
        "exhaustive": "Exhaustive CHAID",
        "likelihood-ratio": "Likelihood ratio",
        "park-cho": "Park and Cho (2004)",
        "category": "Keep as a category",
        "drop": "Drop the row",
        "grow": "Grow it too, and compare",
        "skip": "Skip it",
    }

    target = forms.ChoiceField(error_messages={"required": "Choose the column to explain."})
    predictors = forms.MultipleChoiceField(required=False, help_text="The columns that may split a node.")
    rate = PercentField(
        label="Sample rate (%)",
        initial=USUAL_RATE,
        required=False,
        help_text="Leave it empty to grow the full tree alone.",
    )

    def __init__(self, data: QueryDict | None, dataset: Dataset, earlier: Mapping[str, Any]) -> None:
        """`earlier` holds the settings of a run to start from, if any."""
        self.dataset = dataset
        self.earlier = earlier
        self.usable = [column["name"] for column in dataset.columns if not column["flaw"]]
        super().__init__(data, initial={**earlier, "predictors": earlier.get("predictors") or self.usable})
        self.fields["target"].choices = [("", "Choose a column"), *self._columns()]  # type: ignore[attr-defined]
        self.fields["predictors"].choices = self._columns()  # type: ignore[attr-defined]
        self.fields["full"].label = "Full tree"

    def text_field(self) -> forms.Field:
        """A setting that is free text names a column."""
        return forms.ChoiceField(choices=[("", "None"), *self._columns()], required=False)

    @property
    def further_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in _IN_VIEW]

    @property
    def further_fields_matter(self) -> bool:
        """Whether one of them has an error, or another value than its default."""
        return any(field.errors or field.initial != field.field.initial for field in self.further_fields)

    @property
    def predictor_boxes(self) -> list[dict[str, Any]]:
        """For the template to draw: Django's widget takes ten times as long over thousands of columns."""
        chosen = set(self["predictors"].value() or ())
        return [
            {**column, "level": self.dataset.level_of(column), "checked": column["name"] in chosen}
            for column in self.dataset.columns
        ]

    def clean_predictors(self) -> list[str] | None:
        taken = {self.data.get(role) for role in _OTHER_ROLES}
        chosen = [name for name in self.cleaned_data["predictors"] if name not in taken]
        if not chosen:
            raise forms.ValidationError("Choose at least one predictor besides the target.")
        # Left to the default, the result says which columns were left out and why.
        return None if chosen == [name for name in self.usable if name not in taken] else chosen

    def values(self) -> dict[str, Any]:
        kept = {name: value for name, value in self.earlier.items() if name not in self.fields}
        values = kept | super().values() | {"columns": self.dataset.corrections}
        if "rate" not in values:
            values.pop("full", None)
        return values

    def _columns(self) -> Choices:
        return [(column["name"], column["name"]) for column in self.dataset.columns]
