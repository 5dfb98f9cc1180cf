"""Forms that bring a file in, and correct how it was read."""

from typing import Any, ClassVar, cast

from django import forms
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.http import QueryDict
from django.template.defaultfilters import filesizeformat

from trees.forms.fields import GeneratedForm
from trees.forms.labels import CodesField
from trees.models import Dataset
from trees.models.job import UNSUCCESSFUL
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
    """Takes a data file, up to the limit on size."""

    file = forms.FileField(
        error_messages={"required": "Choose a file to upload.", "empty": "The file is empty."}
    )

    def clean_file(self) -> "UploadedFile[bytes]":
        file: UploadedFile[bytes] = self.cleaned_data["file"]
        if (file.size or 0) > settings.MAX_UPLOAD_BYTES:
            raise forms.ValidationError(too_large_message())
        return file


class ScoreForm(forms.Form):
    """Chooses the dataset to which a tree is applied."""

    def __init__(self, data: QueryDict | None, datasets: QuerySet[Dataset]) -> None:
        super().__init__(data)
        stored = datasets.filter(in_place=False).exclude(status__in=UNSUCCESSFUL)
        self.fields["dataset"] = forms.ModelChoiceField(stored, empty_label="Choose a dataset")


class ReadOptionsForm(GeneratedForm):
    """Corrects how a file is read. What is left empty is decided from the file."""

    model = ReadOptions
    choice_labels: ClassVar = {".": "Point: 1.5", ",": "Comma: 1,5"}
    parsed: ReadOptions

    delimiter = forms.CharField(required=False, strip=False)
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


def _spell_tab(options: dict[str, Any]) -> dict[str, Any]:
    return {name: "tab" if value == "\t" else value for name, value in options.items()}
