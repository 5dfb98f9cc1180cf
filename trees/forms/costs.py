"""Misclassification costs in a form: three inputs for each kind of mistake."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import forms

from trees.forms.labels import on_one_line
from trees.forms.numbers import NumberField

# With more classes a grid is too wide to read, and the mistakes are listed instead.
MOST_GRID_CLASSES = 8
_PARTS = ("actual", "predicted", "cost")


class CostsWidget(forms.Widget):
    """Gathers the costs that were filled in. The template draws their inputs."""

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[dict[str, str]]:
        rows = zip(*(data.getlist(f"{name}-{part}") for part in _PARTS), strict=False)
        return [dict(zip(_PARTS, row, strict=True)) for row in rows if row[-1].strip()]


class CostsField(forms.Field):
    """The `costs` setting, checked against the target's `classes`."""

    widget = CostsWidget
    classes: Sequence[str] = ()

    def to_python(self, value: Any) -> list[dict[str, Any]]:
        labels = {on_one_line(label): label for label in self.classes}
        pairs = [(labels.get(cost["actual"]), labels.get(cost["predicted"])) for cost in value]
        if any(None in pair for pair in pairs):
            raise forms.ValidationError("Each cost needs an actual and a predicted class of this target.")
        if len(set(pairs)) < len(pairs):
            raise forms.ValidationError("The same mistake has two costs.")
        return [
            {"actual": actual, "predicted": predicted, "cost": NumberField().to_python(cost["cost"])}
            for (actual, predicted), cost in zip(pairs, value, strict=True)
        ]

    def prepare_value(self, value: Sequence[Mapping[str, Any]] | None) -> list[dict[str, str]]:
        return [
            {part: on_one_line(NumberField().prepare_value(item)) for part, item in cost.items()}
            for cost in value or ()
        ]


def cost_grid(classes: Sequence[str], costs: Sequence[Mapping[str, str]]) -> list[list[dict[str, str]]]:
    """A row for each actual class; none if there are too many."""
    if len(classes) > MOST_GRID_CLASSES:
        return []
    given = {(cost["actual"], cost["predicted"]): cost["cost"] for cost in costs}
    return [[{"actual": a, "predicted": p, "cost": given.get((a, p), "")} for p in classes] for a in classes]
