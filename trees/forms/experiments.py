"""The form that starts an experiment."""

import re
from collections.abc import Mapping
from typing import Any, get_args

from django import forms
from django.http import QueryDict

from trees.analysis.sweep_plan import USUAL_RATES, SweepPlan
from trees.chaid.errors import InputError
from trees.chaid.settings import MAX_DEPTH, Settings
from trees.forms.fields import PercentField
from trees.forms.runs import RunForm
from trees.models import Dataset

_METHODS = get_args(Settings.model_fields["method"].annotation)
_DESIGNS = {"balanced": "Balanced", "paper": "The paper's", "simple": "Simple random"}


class ExperimentForm(forms.Form):
    target = forms.ChoiceField(error_messages={"required": "Choose the column to explain."})
    method = forms.ChoiceField(choices=[(name, RunForm.choice_labels[name]) for name in _METHODS])
    max_depth = forms.IntegerField(
        label="Greatest depth",
        initial=Settings.model_fields["max_depth"].default,
        min_value=0,
        max_value=MAX_DEPTH,
    )
    by = forms.ChoiceField(
        label="What to vary",
        initial="rate",
        widget=forms.RadioSelect,
        choices=[("rate", "Sample rate"), ("predictors", "Number of predictors"), ("rows", "Number of rows")],
    )
    counts = forms.CharField(
        label="Numbers to try",
        required=False,
        help_text="The strongest predictors, or random rows. Leave it empty for all, half, and so on.",
    )
    rates = forms.CharField(
        label="Sample rates (%)",
        initial=", ".join(f"{100 * rate:g}" for rate in USUAL_RATES),
        help_text="With commas between them.",
    )
    designs = forms.MultipleChoiceField(
        choices=list(_DESIGNS.items()),
        initial=list(_DESIGNS),
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one design."},
    )
    repeats = forms.IntegerField(
        label="Draws of each", initial=5, min_value=1, help_text="Several draws show how much is chance."
    )

    def __init__(self, data: QueryDict | None, dataset: Dataset, earlier: Mapping[str, Any]) -> None:
        """`earlier` holds a run's settings, which are kept where the form has no field for them."""
        super().__init__(data, initial=dict(earlier), label_suffix="")
        self.base = dict(earlier) or {"columns": dataset.corrections}
        names = [earlier["target"]] if earlier else [column["name"] for column in dataset.columns]
        self.fields["target"].choices = [("", "Choose a column"), *zip(names, names, strict=True)]  # type: ignore[attr-defined]

    def clean_rates(self) -> list[float | None]:
        return [PercentField().clean(text) for text in re.findall(r"[^\s,;%]+", self.cleaned_data["rates"])]

    def clean_counts(self) -> list[int]:
        if self.data.get("by") == "rate":
            return []
        # A comma before exactly three digits marks thousands.
        typed = re.sub(r",(?=\d{3}\b)", "", self.cleaned_data["counts"])
        return [forms.IntegerField(min_value=1).clean(text) for text in re.findall(r"[^\s,;]+", typed)]

    def clean(self) -> None:
        if self.errors:
            return
        varied = {name: value for name, value in self.cleaned_data.items() if name in SweepPlan.model_fields}
        fixed = {name: value for name, value in self.cleaned_data.items() if name not in varied}
        try:
            self.settings = Settings.parse(self.base | fixed)
            self.plan = SweepPlan.parse(varied, self.settings)
        except InputError as error:
            raise forms.ValidationError(str(error)) from None
