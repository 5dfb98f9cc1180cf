"""The forms in a node's panel, each of which makes one edit."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import QueryDict

from trees.base.errors import InputError
from trees.base.settings import Cost, Edit
from trees.base.variable import MISSING, Variable
from trees.forms.costs import CostsField, cost_grid
from trees.forms.labels import on_one_line
from trees.forms.numbers import CutsField
from trees.tree.nodes import Node, Tree

_ACTIONS = ("split", "regroup", "prune", "grow", "grow-level", "costs")
_SPARE_COSTS = 3


class EditForm(forms.Form):
    """Once valid it has the `edit` of one node.

    To regroup, categories come as `group-CODE`. A scale has `cuts` as typed, or each `cut` as charted, and
    `missing` and `special-N` give an interval from 0, or else a negative number for a branch apart.
    """

    action = forms.ChoiceField(choices=[(name, name) for name in _ACTIONS])
    below = forms.ChoiceField(choices=[(name, name) for name in ("keep", "regrow", "leaves")], required=False)

    def __init__(self, data: QueryDict, tree: Tree, node: Node) -> None:
        super().__init__(data)
        self._values, self.tree, self.node = data, tree, node
        if data.get("action") == "costs":
            self.fields["costs"] = costs = CostsField(required=False)
            costs.classes = tree.target.labels
        elif data.get("action") in ("split", "regroup"):
            self.fields["predictor"] = forms.IntegerField(
                min_value=0,
                max_value=len(tree.predictors) - 1,
                required=data["action"] == "split" or not node.split,
                error_messages={"required": "Choose a predictor."},
            )

    def clean(self) -> None:
        if self.errors:
            return
        try:
            self.edit = Edit(node=self.node.id, **self._asked(self.cleaned_data["action"]))
        except InputError as error:
            raise forms.ValidationError([problem.message for problem in error.problems]) from None

    def _asked(self, action: str) -> dict[str, Any]:
        if action == "grow-level":
            return {"action": "grow", "below": "keep", "levels": 1}
        if action == "costs":
            return {"action": action, "costs": self.cleaned_data["costs"]}
        if action in ("prune", "grow"):
            return {"action": action}
        position = self.cleaned_data["predictor"]
        self.position: int = self.node.split.predictor if position is None and self.node.split else position
        predictor = self.tree.predictors[self.position]
        values = {"action": "split", "predictor": predictor.name, "below": self.cleaned_data["below"] or None}
        if action == "split":
            return values
        return values | (self._cuts(predictor) if predictor.level == "scale" else self._groups(predictor))

    def _number(self, name: str) -> int | None:
        number: int | None = forms.IntegerField(required=False).clean(self._values.get(name))
        return number

    def _cuts(self, predictor: Variable) -> dict[str, Any]:
        cuts = CutsField(predictor.kind, required=False).clean(self._values.get("cuts"))
        cuts += map(forms.FloatField().clean, self._values.getlist("cut"))
        asked: dict[str | None, int | None] = {
            each.label: self._number(f"special-{i}") for i, each in enumerate(predictor.special)
        }
        asked[None] = self._number("missing")
        children = {
            label: min(child, len(cuts)) if child >= 0 else len(cuts) - child
            for label, child in asked.items()
            if child is not None and (child >= 0 or list(asked.values()).count(child) > 1)
        }
        return {"cuts": cuts, "missing": children.pop(None, None), "codes": children or None}

    def _groups(self, predictor: Variable) -> dict[str, Any]:
        groups: dict[int, list[str | None]] = {}
        for code, label in (*enumerate(predictor.labels), (MISSING, None)):
            if f"group-{code}" in self._values:
                groups.setdefault(self._number(f"group-{code}") or 0, []).append(label)
        return {"groups": list(groups.values())}


def costs_context(tree: Tree, shown: Sequence[str]) -> dict[str, Any]:
    """The tree's present costs, to be changed. `shown` are its classes in the user's words."""
    classes = [on_one_line(label) for label in tree.target.labels]
    costs = CostsField().prepare_value(
        [each.model_dump() for each in Cost.listed(tree.costs, tree.target.labels)]
    )
    words = dict(zip(classes, shown, strict=True))
    grid = [cell for row in cost_grid(classes, costs) for cell in row if cell["actual"] != cell["predicted"]]
    return {
        "classes": list(words.items()),
        "fixed": [cell | {"words": (words[cell["actual"]], words[cell["predicted"]])} for cell in grid],
        "free": [] if grid else [*costs, *[{}] * _SPARE_COSTS],
    }
