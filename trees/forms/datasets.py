"""Forms that bring a file in, and correct how it was read."""

from typing import Any

from django import forms
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.http import QueryDict
from django.template.defaultfilters import filesizeformat

from trees.base.errors import InputError
from trees.forms.fields import show_beside_fields
from trees.forms.labels import CodesField
from trees.forms.numbers import WholeNumberField
from trees.models import Dataset
from trees.models.job import IN_VAIN
from trees.sources.options import ReadOptions

_OF_CELLS = ("header_row", "decimal", "day_first", "missing")
_OPTIONS_OF = {
    "csv": ("encoding", "delimiter", *_OF_CELLS),
    "parquet": _OF_CELLS[1:],
    **dict.fromkeys(("xlsx", "xls", "ods"), ("sheet", *_OF_CELLS)),
}


def too_large_message() -> str:
    return f"The file is larger than the limit of {filesizeformat(settings.MAX_UPLOAD_BYTES)}."


class UploadForm(forms.Form):
    file = forms.FileField(
        error_messages={"required": "Choose a file to upload.", "empty": "The file is empty."}
    )

    def clean_file(self) -> "UploadedFile[bytes]":
        file: UploadedFile[bytes] = self.cleaned_data["file"]
        if (file.size or 0) > settings.MAX_UPLOAD_BYTES:
            raise forms.ValidationError(too_large_message())
        return file


class ScoreForm(forms.Form):
    def __init__(self, data: QueryDict | None, datasets: QuerySet[Dataset]) -> None:
        super().__init__(data)
        stored = datasets.filter(in_place=False).exclude(status__in=IN_VAIN)
        self.fields["dataset"] = forms.ModelChoiceField(stored, empty_label="Choose a dataset")


class ReadOptionsForm(forms.Form):
    """What is left empty is decided from the file."""

    sheet = forms.CharField(required=False, strip=False)
    encoding = forms.CharField(required=False, help_text="Such as utf-8, cp1252 or cp949.")
    delimiter = forms.CharField(
        label="Separator", required=False, strip=False, help_text="One character, or “tab”."
    )
    header_row = WholeNumberField(required=False, help_text="The row with the column names, from 1.")
    decimal = forms.ChoiceField(
        label="Decimal mark",
        required=False,
        choices=[("", "Automatic"), (".", "Point: 1.5"), (",", "Comma: 1,5")],
    )
    day_first = forms.NullBooleanField(
        label="Dates such as 01/02/2024",
        required=False,
        widget=forms.Select(choices=[("", "Automatic"), (True, "Day first"), (False, "Month first")]),
    )
    missing = CodesField(
        label="Missing codes",
        required=False,
        help_text="For every column, with a comma and a space between them.",
    )

    parsed: ReadOptions  # once the form is valid

    def __init__(self, data: QueryDict | None, dataset: Dataset) -> None:
        super().__init__(data, initial=_spell_tab(dataset.options), label_suffix="")
        decided = _spell_tab(dataset.preview.get("reading", {}))
        self.decided: list[str] = []  # how the file was last read
        if sheets := decided.get("sheets"):
            choices = [("", "First with data"), *((name, name) for name in sheets)]
            self.fields["sheet"] = forms.ChoiceField(required=False, choices=choices)
        # Until a file has been read its format is unknown, and every option is offered.
        if kind := decided.get("format"):
            offered = _OPTIONS_OF.get(kind, ("encoding", *_OF_CELLS[1:]))
            self.fields = {name: field for name, field in self.fields.items() if name in offered}
        for name in filter(self.fields.__contains__, ("sheet", "encoding", "delimiter", "header_row")):
            self.fields[name].widget.attrs["placeholder"] = "Automatic"
            if decided.get(name):
                self.decided.append(f"{self[name].label} “{decided[name]}”")

    def clean_delimiter(self) -> str:
        """A space alone is a separator."""
        typed: str = self.cleaned_data["delimiter"]
        return typed.strip() or typed

    def clean(self) -> None:
        for name, value in list(self.cleaned_data.items()):
            try:
                ReadOptions.parse({name: value})
            except InputError as error:
                show_beside_fields(self, error)
        self.parsed = ReadOptions.parse(self.cleaned_data)


def _spell_tab(options: dict[str, Any]) -> dict[str, Any]:
    return {name: "tab" if value == "\t" else value for name, value in options.items()}
