"""The form that starts an experiment."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.http import QueryDict

from sampling.allocation import rounded_share
from trees.analysis.experiment_plan import DEFAULT_RATES, ExperimentPlan
from trees.forms.fields import errors_beside_fields
from trees.forms.labels import LabelChoiceField
from trees.forms.numbers import PercentsField, WholeNumberField, WholeNumbersField
from trees.forms.runs import RunForm
from trees.growing.methods import METHODS
from trees.growing.settings import Settings, default_of, overridden
from trees.models import Dataset

_DESIGNS = {"balanced": "Balanced", "paper": "The paper's", "simple": "Simple random"}


class ExperimentForm(forms.Form):
    """Once valid it has the `settings` of its trees, and the `plan` of what varies."""

    method = forms.ChoiceField(choices=[(name, RunForm.choice_labels[name]) for name in METHODS])
    max_depth = WholeNumberField(
        label="Greatest depth", required=False, help_text="Empty takes the method’s own default."
    )
    by = forms.ChoiceField(
        label="What to vary",
        initial="rate",
        widget=forms.RadioSelect,
        choices=[("rate", "Sample rate"), ("predictors", "Number of predictors"), ("rows", "Number of rows")],
    )
    counts = WholeNumbersField(
        label="Numbers to try",
        required=False,
        help_text="The strongest predictors, or random rows. Leave it empty for all, half, and so on.",
    )
    rates = PercentsField(label="Sample rates (%)", help_text="A comma and a space go between them.")
    designs = forms.MultipleChoiceField(
        choices=list(_DESIGNS.items()),
        initial=list(_DESIGNS),
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one design."},
    )
    repeats = WholeNumberField(
        label="Draws of each", initial=5, help_text="Several draws show how much is chance."
    )

    def __init__(self, data: QueryDict | None, dataset: Dataset, earlier: Mapping[str, Any]) -> None:
        """`earlier` holds a run's settings, or an experiment's with its plan. What has no field is kept."""
        rates = [rate for rate in DEFAULT_RATES if rounded_share(rate, dataset.n_rows or 0)]
        super().__init__(data, initial={"rates": rates, **earlier}, label_suffix="")
        if earlier and earlier["max_depth"] == default_of(METHODS[earlier["method"]], "max_depth"):
            self.initial["max_depth"] = None
        names = [column["name"] for column in dataset.as_in(earlier).columns]
        kept = {name: value for name, value in earlier.items() if name in Settings.model_fields}
        if earlier:  # which may be older than the dataset's choice of rows and its new columns
            kept = {"where": None, "derived": {}} | kept
        columns = kept.get("columns", dataset.corrections)
        self.base = kept | {"columns": {name: columns[name] for name in names if name in columns}}
        offered = [earlier["target"]] if earlier else names
        self.fields["target"] = LabelChoiceField(
            [("", "Choose a column"), *zip(offered, offered, strict=True)],
            error_messages={"required": "Choose the column to explain."},
        )

    def clean(self) -> None:
        if self.data.get("by") == "rate":  # the page then hides them
            self.errors.pop("counts", None)
            self.cleaned_data["counts"] = []
        if self.errors:
            return
        varied = {
            name: value for name, value in self.cleaned_data.items() if name in ExperimentPlan.model_fields
        }
        fixed = {name: value for name, value in self.cleaned_data.items() if name not in varied}
        with errors_beside_fields(self, rate="rates"):
            self.settings = Settings.parse(overridden(self.base, fixed))
            self.plan = ExperimentPlan.parse(varied, self.settings)
