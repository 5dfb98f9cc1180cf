"""The form that corrects how a file was read."""

from typing import Any, ClassVar, cast

from django import forms
from django.http import QueryDict

from trees.forms.fields import GeneratedForm
from trees.forms.labels import CodesField
from trees.models import Dataset
from trees.sources.options import ReadOptions

_OF_VALUES = ("decimal", "day_first", "missing")
_OF_CELLS = ("header", "header_row", "heading_rows", *_OF_VALUES)
_OPTIONS_OF = {
    "csv": ("encoding", "delimiter", *_OF_CELLS),
    "parquet": _OF_VALUES,
    "sqlite": ("sheet", *_OF_VALUES),
    **dict.fromkeys(("xlsx", "xls", "ods"), ("sheet", *_OF_CELLS)),
}


class ReadOptionsForm(GeneratedForm):
    """The reading options that apply to a dataset's format. What is left empty is decided from the file."""

    model = ReadOptions
    choice_labels: ClassVar = {".": "Point: 1.5", ",": "Comma: 1,5"}
    parsed: ReadOptions

    delimiter = forms.CharField(required=False, strip=False)
    header = forms.NullBooleanField(
        required=False,
        widget=forms.Select(choices=[("", "Automatic"), (True, "Has a header"), (False, "No header")]),
    )
    day_first = forms.NullBooleanField(
        required=False,
        widget=forms.Select(choices=[("", "Automatic"), (True, "Day first"), (False, "Month first")]),
    )
    missing = CodesField(required=False, help_text="For every column, with a comma and a space between them.")

    def __init__(self, data: QueryDict | None, dataset: Dataset) -> None:
        super().__init__(data, initial=_spell_tab(dataset.options))
        self.order_fields(ReadOptions.model_fields)
        marks = cast("forms.ChoiceField", self.fields["decimal"])
        marks.choices = [("", "Automatic"), *self.choice_labels.items()]
        decided = _spell_tab(dataset.preview.get("reading", {}))
        self.decided: list[str] = []  # how the file was last read
        if sheets := decided.get("sheets"):
            choices = [("", "First with data"), *((name, name) for name in sheets)]
            self.fields["sheet"] = forms.ChoiceField(required=False, choices=choices)
        if dataset.is_sqlite:
            self.fields["sheet"].label, self.fields["sheet"].help_text = "Table", ""
        # Until any other file has been read its format is unknown, and every option is offered.
        if kind := "sqlite" if dataset.is_sqlite else decided.get("format"):
            offered = _OPTIONS_OF.get(kind, ("encoding", *_OF_VALUES))
            self.fields = {name: field for name, field in self.fields.items() if name in offered}
        for name in filter(self.fields.__contains__, ("sheet", "encoding", "delimiter", "header_row")):
            self.fields[name].widget.attrs["placeholder"] = "Automatic"
            if decided.get(name):
                self.decided.append(f"{self[name].label} “{decided[name]}”")
        if "heading_rows" in self.fields:
            self.fields["heading_rows"].widget.attrs["placeholder"] = "Automatic"
            if (n_rows := decided.get("heading_rows", 1)) != 1:
                self.decided.append(f"{n_rows} heading rows" if n_rows else "No header")

    def clean_delimiter(self) -> str:
        """A space alone is a separator."""
        typed: str = self.cleaned_data["delimiter"]
        return typed.strip() or typed


def _spell_tab(options: dict[str, Any]) -> dict[str, Any]:
    return {name: "tab" if value == "\t" else value for name, value in options.items()}
