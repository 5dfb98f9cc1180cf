"""The forms for profits, and for the columns of a profile."""

from typing import Any

from django import forms
from django.http import QueryDict

from trees.analysis.labelling import labelled_tree
from trees.analysis.result import Result
from trees.base.settings.run import MAX_PROFIT
from trees.forms.labels import LabelChoicesField
from trees.forms.numbers import NumberField


class ProfitsForm(forms.Form):
    """A box for each class. `result` is not labelled."""

    cutoff = NumberField(
        label="Select at most (% of rows)",
        required=False,
        widget=forms.TextInput({"inputmode": "decimal", "placeholder": "What earns most"}),
    )

    def __init__(self, data: QueryDict | None, result: Result) -> None:
        super().__init__(data, label_suffix="")
        settings, self._classes = result.settings, result.tree.target.labels
        self._had_profits = bool(settings.profits)  # which empty boxes take away
        self.initial["cutoff"] = None if settings.cutoff is None else round(100 * settings.cutoff, 12)
        shown = labelled_tree(result.tree, settings).target.labels
        for code, label in enumerate(self._classes):
            self.fields[f"profit_{code}"] = NumberField(
                label=f"If it is “{shown[code]}”",
                required=False,
                initial=(settings.profits or {}).get(label),
                # A phone's keypad for numbers has no minus sign.
                widget=forms.TextInput({"placeholder": "0"}),
            )

    @property
    def profit_fields(self) -> list[forms.BoundField]:
        return [self[f"profit_{code}"] for code in range(len(self._classes))]

    @property
    def profits(self) -> dict[str, float]:
        given = (self.cleaned_data.get(field.name) for field in self.profit_fields)
        return {label: each for label, each in zip(self._classes, given, strict=True) if each is not None}

    def clean_cutoff(self) -> float | None:
        percent: float | None = self.cleaned_data["cutoff"]
        if percent is not None and not 0 <= percent <= 100:
            raise forms.ValidationError("Give a percentage from 0 to 100.")
        return None if percent is None else round(percent / 100, 14)

    def clean(self) -> dict[str, Any]:
        for field in self.profit_fields:
            if abs(self.cleaned_data.get(field.name) or 0) > MAX_PROFIT:
                self.add_error(field.name, f"It should be within ±{MAX_PROFIT:,.0f}. Use a larger unit.")
        if not (self._had_profits or self.profits or self.errors):
            self.add_error(self.profit_fields[0].name, "Say what a row of at least one class earns.")
        return self.cleaned_data


class ProfileForm(forms.Form):
    """The columns to profile."""

    columns = LabelChoicesField(required=False)

    def __init__(self, data: QueryDict, offered: dict[str, str]) -> None:
        super().__init__(data)
        self.fields["columns"].offer(list(offered.items()))  # type: ignore[attr-defined]
