"""The form in a node's panel that makes one edit."""

import json
from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import QueryDict
from django.urls import reverse

from trees.base.errors import InputError
from trees.base.settings import Edit
from trees.base.variable import MISSING, Kind, value_label
from trees.forms.numbers import CutsField
from trees.operations.nodes import shown_label
from trees.tree.nodes import Node, Tree

_SPARE_GROUPS = 3


class EditForm(forms.Form):
    """Once valid it has the `edit` of one node. Regrouping starts from the node's present split."""

    action = forms.ChoiceField(choices=[(name, name) for name in ("split", "regroup", "prune", "grow")])

    def __init__(self, data: QueryDict | None, tree: Tree, node: Node) -> None:
        super().__init__(data)
        self.tree, self.node = tree, node
        self.branches = [child.path[-1] for child in node.children]
        self.child_of = {code: i for i, branch in enumerate(self.branches) for code in branch.codes}
        self.present = tree.predictors[node.split.predictor] if node.split else None
        action = data.get("action") if data else "regroup"
        if action == "split":
            self.fields["predictor"] = forms.IntegerField(
                min_value=0,
                max_value=len(tree.predictors) - 1,
                error_messages={"required": "Choose a predictor."},
            )
        elif action == "regroup" and self.present and self.present.level == "scale":
            cuts = [b.interval[1] for b in self.branches if b.interval and b.interval[1] is not None]
            self.fields["cuts"] = CutsField(self.present.kind, initial=cuts, required=False)
            self.fields["cuts"].widget.attrs |= {
                "data-intervals": json.dumps(interval_words(cuts, self.present.kind)),
                "data-url": reverse("intervals", query={"kind": self.present.kind}),
            }
            self.fields["missing"] = forms.IntegerField(min_value=0, required=False)
        elif action == "regroup":
            self.fields |= {f"group-{code}": forms.IntegerField() for code in self.child_of}

    @property
    def categories(self) -> list[tuple[int, str, int]]:
        """Each one's code, label and group, counted from 1."""
        return [(code, shown_label(self._label(code)), child + 1) for code, child in self.child_of.items()]

    @property
    def group_numbers(self) -> range:
        return range(1, min(len(self.child_of), len(self.branches) + _SPARE_GROUPS) + 1)

    @property
    def has_missing(self) -> bool:
        return MISSING in self.child_of

    @property
    def missing_joins(self) -> int | None:
        """The interval that missing values are in; None if they have a branch of their own."""
        child = self.child_of[MISSING]
        return child if self.branches[child].interval else None

    def clean(self) -> None:
        if self.errors:
            return
        values: dict[str, Any] = {"action": self.cleaned_data["action"]}
        if values["action"] == "split":
            values["predictor"] = self.tree.predictors[self.cleaned_data["predictor"]].name
        elif values["action"] == "regroup":
            values = self._regrouped()
        try:
            self.edit = Edit(node=self.node.id, **values)
        except InputError as error:
            raise forms.ValidationError([problem.message for problem in error.problems]) from None

    def _regrouped(self) -> dict[str, Any]:
        if not self.present:
            raise forms.ValidationError("This node has no split to regroup.")
        values = {"action": "split", "predictor": self.present.name}
        if self.present.level == "scale":
            return {**values, "cuts": self.cleaned_data["cuts"], "missing": self.cleaned_data["missing"]}
        groups: dict[int, list[str | None]] = {}
        for code in self.child_of:
            groups.setdefault(self.cleaned_data[f"group-{code}"], []).append(self._label(code))
        return {**values, "groups": list(groups.values())}

    def _label(self, code: int) -> str | None:
        assert self.present
        return None if code == MISSING else self.present.labels[code]


def interval_words(cuts: Sequence[float], kind: Kind) -> list[str]:
    """The intervals that cut points make, for missing values to join."""
    points = [value_label(cut, kind) for cut in cuts]
    lows, highs = ["", *(f"over {point}" for point in points)], [*(f"up to {point}" for point in points), ""]
    return [" and ".join(filter(None, ends)) or "any value" for ends in zip(lows, highs, strict=True)]
