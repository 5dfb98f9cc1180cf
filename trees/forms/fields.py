"""Form fields, and a form whose fields, defaults and checks come from a pydantic model."""

import csv
import io
import math
from collections.abc import Iterable, Mapping
from decimal import Decimal
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Literal, Union, get_args, get_origin

from django import forms
from django.forms.utils import pretty_name
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from trees.chaid.errors import InputError
from trees.chaid.variable import Kind, value_label
from trees.sources.variables import spelt_number

Choices = list[tuple[str, str]]


class LabelsField(forms.CharField):
    """Labels with commas between them. One that holds a comma goes in quotes."""

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list | tuple):
            return value
        text = io.StringIO()
        csv.writer(text, lineterminator="").writerow(value)
        return text.getvalue()

    def clean(self, value: Any) -> list[str]:
        try:
            labels = next(csv.reader([super().clean(value)], skipinitialspace=True), [])
        except csv.Error:
            raise forms.ValidationError("Give the values on one line, with commas between them.") from None
        return list(dict.fromkeys(filter(None, map(str.strip, labels))))


class NumbersField(forms.CharField):
    """Numbers with commas between them. Dates are typed as dates, and become days since 1970."""

    def __init__(self, kind: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.kind: Kind = "date" if kind == "date" else "number"
        if kind == "date":
            self.widget.attrs["placeholder"] = "YYYY-MM-DD, YYYY-MM-DD"

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list | tuple):
            return value
        return ", ".join(value_label(number, self.kind) for number in value)

    def clean(self, value: Any) -> list[float]:
        texts = super().clean(value).replace(";", ",").split(",")
        return [self._number(text.strip()) for text in texts if text.strip()]

    def _number(self, text: str) -> float:
        if math.isnan(number := spelt_number(text, self.kind)):
            wanted = "a date such as 2024-12-31" if self.kind == "date" else "a number"
            raise forms.ValidationError(f"“{text}” is not {wanted}.")
        return number


class ScoresField(forms.Field):
    """An input for each label; None where it is empty."""

    widget = forms.MultipleHiddenInput

    def clean(self, value: Any) -> list[float | None]:
        return [forms.FloatField(required=False).clean(text) for text in value or ()]


class PercentField(forms.DecimalField):
    """A share, shown and typed as a percentage."""

    def prepare_value(self, value: Any) -> Any:
        return f"{(Decimal(str(value)) * 100).normalize():f}" if isinstance(value, float) else value

    def clean(self, value: Any) -> float | None:
        percent = super().clean(value)
        if percent is not None and not 0 < percent <= 100:
            raise forms.ValidationError("Give a percentage above 0 and up to 100.")
        return None if percent is None else float(percent / 100)


class GeneratedForm(forms.Form):
    """Has a field for each plain value of `model` that the subclass does not declare itself."""

    model: ClassVar[type[BaseModel]]
    choice_labels: ClassVar[Mapping[str, str]] = {}
    parsed: Any  # the model's instance, once the form is valid

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""
        for name, info in self.model.model_fields.items():
            if field := self.fields.get(name) or self._field_for(info):
                field.label = field.label or info.title or pretty_name(name)
                field.help_text = field.help_text or info.description or ""
                if field.initial is None and not info.is_required():
                    field.initial = info.get_default(call_default_factory=True)
                self.fields[name] = field

    def text_field(self) -> forms.Field:
        return forms.CharField(required=False)

    def ignored(self) -> Iterable[str]:
        """The fields that do not apply, given the others. The page hides them."""
        return ()

    def values(self) -> dict[str, Any]:
        """What the model is made from. A field that is left empty takes its default."""
        return {name: value for name, value in self.cleaned_data.items() if value not in (None, "", [])}

    def clean(self) -> None:
        for unused in self.ignored():
            self.cleaned_data.pop(unused, None)
            self.errors.pop(unused, None)
        if self.errors:
            return
        try:
            self.parsed = self.model(**self.values())
        except InputError as error:
            for problem in error.problems:
                self.add_error(problem.field if problem.field in self.fields else None, problem.message)

    def _field_for(self, info: FieldInfo) -> forms.Field | None:
        kind = _bare(info.annotation)
        if get_origin(kind) is Literal:
            values: Iterable[str] = get_args(kind)
            choices = [(value, self.choice_labels.get(value) or pretty_name(value)) for value in values]
            return forms.ChoiceField(choices=choices, required=False)
        if kind is str:
            return self.text_field()
        plain = {bool: forms.BooleanField, int: forms.IntegerField, float: forms.FloatField}
        return plain[kind](required=False) if kind in plain else None


def _bare(annotation: Any) -> Any:
    """The type without its `| None` and its constraints."""
    if get_origin(annotation) in (Union, UnionType, Annotated):
        return _bare(next(part for part in get_args(annotation) if part is not NoneType))
    return annotation
