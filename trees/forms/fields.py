"""Forms for settings: their fields, defaults and checks come from the settings' own declarations."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Literal, Union, get_args, get_origin

from django import forms
from django.forms.utils import pretty_name
from pydantic.fields import FieldInfo

from trees.base.errors import InputError
from trees.base.settings import Strict
from trees.forms.numbers import NumberField, SizeField, WholeNumberField


def show_beside_fields(form: forms.Form, error: InputError, **fields: str) -> None:
    """`fields` names the form's field for a setting, where that is another."""
    for problem in error.problems:
        name = fields.get(problem.field or "", problem.field)
        form.add_error(name if name in form.fields else None, problem.message)


@contextmanager
def errors_beside_fields(form: forms.Form, **fields: str) -> Iterator[None]:
    """An InputError ends the block, and is shown in the form."""
    try:
        yield
    except InputError as error:
        show_beside_fields(form, error, **fields)


class GeneratedForm(forms.Form):
    """Has a field for each plain value of `model` that the subclass does not declare itself."""

    model: ClassVar[type[Strict]]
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
                    if isinstance(field, NumberField | WholeNumberField) and field.initial is not None:
                        field.widget.attrs["placeholder"] = field.prepare_value(field.initial)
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
        if not self.errors:
            with errors_beside_fields(self):
                self.parsed = self.model(**self.values())

    def _field_for(self, info: FieldInfo) -> forms.Field | None:
        if info.annotation == int | str:
            return SizeField(required=False)
        kind = _bare(info.annotation)
        if get_origin(kind) is Literal:
            values: Iterable[str] = get_args(kind)
            choices = [(value, self.choice_labels.get(value) or pretty_name(value)) for value in values]
            return forms.ChoiceField(choices=choices, required=False)
        if kind is str:
            return self.text_field()
        plain = {bool: forms.BooleanField, int: WholeNumberField, float: NumberField}
        return plain[kind](required=False) if kind in plain else None


def _bare(annotation: Any) -> Any:
    """The type without its `| None` and its constraints."""
    if get_origin(annotation) in (Union, UnionType, Annotated):
        return _bare(next(part for part in get_args(annotation) if part is not NoneType))
    return annotation
