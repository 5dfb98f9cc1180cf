"""The part of the run form that follows the growing method: its defaults, and its priors by class."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import forms
from django.http import QueryDict

from trees.forms.labels import on_one_line
from trees.forms.numbers import NumberField
from trees.growing.methods import METHODS
from trees.growing.settings import METHOD_KEYS, default_of

BY_CLASS = "by-class"
# The settings whose default depends on the method.
VARYING = sorted({key for method in METHODS.values() for key in method.defaults})


def method_facts() -> dict[str, dict[str, Any]]:
    """For the page's script: each method's defaults, and which of the methods' settings it has."""
    return {
        name: {
            "defaults": {key: default_of(method, key) for key in VARYING},
            "has": {key: key in method.settings.model_fields for key in sorted(METHOD_KEYS)},
        }
        for name, method in METHODS.items()
    }


def with_defaults_switched(data: QueryDict) -> QueryDict:
    """What the page's script would have sent, where there was none to follow a change of method."""
    old, new = (METHODS.get(data.get(key, "")) for key in ("defaults_of", "method"))
    if not old or not new or old is new:
        return data
    data = data.copy()
    for key in VARYING:
        before, after = default_of(old, key), default_of(new, key)
        if isinstance(after, bool):
            if (key in data) == before:
                data.setlist(key, ["on"] * after)
        elif data.get(key, "").strip() == str(before):
            data[key] = str(after)
    data["defaults_of"], data["complexity"] = new.name, ""
    return data


class SharesWidget(forms.Widget):
    """Gathers what was typed for each class. The template draws the inputs."""

    def value_from_datadict(self, data: Any, files: Any, name: str) -> dict[str, str]:
        return dict(zip(data.getlist(f"{name}-class"), data.getlist(f"{name}-share"), strict=False))


class SharesField(forms.Field):
    """A number above 0 for each of the target's `classes`."""

    widget = SharesWidget
    classes: Sequence[str] = ()

    def to_python(self, value: Any) -> dict[str, float]:
        if not self.classes:
            raise forms.ValidationError("This target has no classes to give priors to.")
        typed = {label: value.get(on_one_line(label), "").strip().removesuffix("%") for label in self.classes}
        shares = {label: NumberField().to_python(text) or 0.0 for label, text in typed.items()}
        if min(shares.values()) <= 0:
            raise forms.ValidationError("Give a share above 0 for each class.")
        return shares

    def prepare_value(self, value: Mapping[str, Any] | None) -> dict[str, str]:
        return {on_one_line(label): NumberField().prepare_value(n) for label, n in (value or {}).items()}
