"""The forms of a node's panel: one edit, and a name."""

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
from trees.reports import wording
from trees.tree.nodes import Node, Tree

MAX_NAME = 80
_SPARE_GROUPS = 3
_WIDTH = 80


class NameForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME, required=False)

    def clean_name(self) -> str:
        words = self.cleaned_data["name"].split()
        return "".join(letter for letter in " ".join(words) if letter >= " ")


class EditForm(forms.Form):
    """Once valid it has the `edit`, and that in `words`. Regrouping starts from the node's present split."""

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
        return [(code, _shown(self._label(code)), child + 1) for code, child in self.child_of.items()]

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
        action = self.cleaned_data["action"]
        values: dict[str, Any] = {"action": action}
        if action == "split":
            predictor = self.tree.predictors[self.cleaned_data["predictor"]]
            values["predictor"], words = predictor.name, f"Split on {predictor.display_name}"
        elif action == "regroup":
            values, words = self._regrouped()
        else:
            words = "Pruned" if action == "prune" else "Grown on"
        try:
            self.edit = Edit(node=self.node.id, **values)
        except InputError as error:
            raise forms.ValidationError([problem.message for problem in error.problems]) from None
        place = wording.rule(self.tree, self.node, _WIDTH) if self.node.path else "the root"
        self.words = f"{words}, at {place}"

    def _regrouped(self) -> tuple[dict[str, Any], str]:
        if not (predictor := self.present):
            raise forms.ValidationError("This node has no split to regroup.")
        values, name = {"action": "split", "predictor": predictor.name}, predictor.display_name
        if predictor.level == "scale":
            cuts, missing = self.cleaned_data["cuts"], self.cleaned_data["missing"]
            points = wording.listed([value_label(cut, predictor.kind) for cut in cuts]) or "no point"
            joins = "apart" if missing is None else f"in interval {missing + 1}"
            words = f"Cut {name} at {points}" + (f", with missing {joins}" if self.has_missing else "")
            return values | {"cuts": cuts, "missing": missing}, words
        groups: dict[int, list[str | None]] = {}
        for code in self.child_of:
            groups.setdefault(self.cleaned_data[f"group-{code}"], []).append(self._label(code))
        listed = " | ".join(wording.shortened(list(map(_shown, each)), _WIDTH) for each in groups.values())
        return values | {"groups": list(groups.values())}, f"Regrouped {name} as {listed}"

    def _label(self, code: int) -> str | None:
        assert self.present
        return None if code == MISSING else self.present.labels[code]


def interval_words(cuts: Sequence[float], kind: Kind) -> list[str]:
    """The intervals that cut points make, for missing values to join."""
    points = [value_label(cut, kind) for cut in cuts]
    lows, highs = ["", *(f"over {point}" for point in points)], [*(f"up to {point}" for point in points), ""]
    return [" and ".join(filter(None, ends)) or "any value" for ends in zip(lows, highs, strict=True)]


def _shown(label: str | None) -> str:
    return "(missing)" if label is None else label
