"""A field for a condition or a formula, typed or clicked together; and the forms that save them."""

import json
from functools import cached_property
from typing import Any, NamedTuple, cast

from django import forms
from django.core.validators import ProhibitNullCharactersValidator
from django.http import QueryDict

from trees.base.errors import InputError
from trees.base.names import tidy
from trees.base.settings.preparation import MAX_CHARACTERS
from trees.forms.clicks.model import Condition, Formula, Offered
from trees.forms.clicks.writing import Writer
from trees.forms.labels import on_one_line
from trees.models import Dataset

MAX_NAME = 100


class Typed(NamedTuple):
    """What a builder sends. If it has `clicks`, which are JSON, they count and the text does not."""

    text: str
    clicks: str = ""


class BuilderWidget(forms.Widget):
    """Gathers both. templates/parts/builder.html draws them."""

    def value_from_datadict(self, data: Any, files: Any, name: str) -> Typed:
        return Typed(data.get(name, "").replace("\r\n", "\n"), data.get(f"{name}-clicks", ""))


class ExpressionField(forms.Field):
    """It cleans to the text, which is still to be checked. Its form must give it the `dataset`."""

    widget = BuilderWidget
    dataset: Dataset

    def __init__(self, *, is_condition: bool = True, **kwargs: Any) -> None:
        super().__init__(validators=[ProhibitNullCharactersValidator()], **{"required": False, **kwargs})
        self.is_condition = is_condition
        self.clicks: Condition | Formula | None = None  # those that it was last cleaned from

    @cached_property
    def columns(self) -> dict[str, Offered]:
        corrections = self.dataset.corrections
        return {
            each["name"]: Offered.of(each, corrections.get(each["name"], {})) for each in self.dataset.columns
        }

    def prepare_value(self, value: Any) -> Typed:
        return value if isinstance(value, Typed) else Typed(value or "")

    def to_python(self, value: Any) -> str:
        text: str = value.text.strip()
        if value.clicks:
            try:
                self.clicks = (Condition if self.is_condition else Formula)(**json.loads(value.clicks))
            except (InputError, ValueError, TypeError, RecursionError):
                raise forms.ValidationError("There are too many parts to click together. Type it.") from None
            text = Writer(self.columns).write(self.clicks)
        if len(text) > MAX_CHARACTERS:
            raise forms.ValidationError(f"It may have {MAX_CHARACTERS:,} characters, not {len(text):,}.")
        return text


class _SavingForm(forms.Form):
    """Its page may be an old one, so it sends the expression that it started from as `shown`."""

    key: str  # of its ExpressionField

    def __init__(self, data: QueryDict | None, dataset: Dataset, saved: str, **initial: str) -> None:
        super().__init__(data, initial={self.key: saved, **initial}, label_suffix="")
        self.shown = on_one_line(saved)
        self.expression = cast(ExpressionField, self.fields[self.key])
        self.expression.dataset = dataset

    def clean(self) -> None:
        is_stale = self.data.get("shown", self.shown) != self.shown
        if is_stale and not self.errors and on_one_line(self.cleaned_data[self.key]) != self.shown:
            raise forms.ValidationError(
                "Another page has changed this since you opened it. "
                "Save again to replace that change, or Cancel to keep it."
            )


class RowsForm(_SavingForm):
    """Which of a dataset's rows its new runs take."""

    key = "where"
    where = ExpressionField(label="Rows where")

    def __init__(self, data: QueryDict | None, dataset: Dataset) -> None:
        super().__init__(data, dataset, dataset.where)


class NewColumnForm(_SavingForm):
    """A derived column: the one that `was` so called, or else a further one."""

    key = "formula"
    name = forms.CharField(max_length=MAX_NAME, error_messages={"required": "Give the column a name."})
    formula = ExpressionField(
        label="Made as", is_condition=False, required=True, error_messages={"required": "Say how it is made."}
    )

    def __init__(self, data: QueryDict | None, dataset: Dataset, was: str) -> None:
        super().__init__(data, dataset, dict(dataset.derived).get(was, ""), name=was)

    def clean_name(self) -> str:
        return tidy(" ".join(self.cleaned_data["name"].split()))

    @property
    def order(self) -> list[str]:
        """As `Writer.order`, whether it was clicked or typed."""
        from trees.forms.clicks.reading import clicks_of  # sqlglot is slow to import

        clicks = clicks_of(self.cleaned_data["formula"], self.expression.columns, is_condition=False)
        return Writer(self.expression.columns).order(clicks)
