"""Forms that bring a file in, and correct how it was read."""

from typing import Any

from django import forms
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict
from django.template.defaultfilters import filesizeformat

from trees.chaid.errors import InputError
from trees.chaid.variable import value_label
from trees.forms.fields import LabelsField
from trees.models import Dataset
from trees.sources.options import ReadOptions

SHOWN_CATEGORIES = 6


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


class ReadOptionsForm(forms.Form):
    """What is left empty is decided from the file."""

    encoding = forms.CharField(required=False, help_text="Such as utf-8, cp1252 or cp949.")
    delimiter = forms.CharField(label="Separator", required=False, help_text="One character, or “tab”.")
    header_row = forms.IntegerField(required=False, help_text="The line with the column names, from 1.")
    decimal = forms.ChoiceField(
        label="Decimal mark",
        required=False,
        choices=[("", "Automatic"), (".", "Point: 1.5"), (",", "Comma: 1,5")],
    )
    day_first = forms.NullBooleanField(
        label="Dates such as 01/02/2024",
        widget=forms.Select(choices=[("", "Automatic"), (True, "Day first"), (False, "Month first")]),
    )
    missing = LabelsField(
        label="Missing codes", required=False, help_text="For every column, with commas between them."
    )

    parsed: ReadOptions  # once the form is valid

    def __init__(self, data: QueryDict | None, dataset: Dataset) -> None:
        super().__init__(data, initial=_spell_tab(dataset.options), label_suffix="")
        decided = _spell_tab(dataset.preview.get("reading", {}))
        self.decided: list[str] = []  # how the file was last read
        for name in ("encoding", "delimiter", "header_row"):
            self.fields[name].widget.attrs["placeholder"] = "Automatic"
            if decided.get(name):
                self.decided.append(f"{self[name].label} “{decided[name]}”")

    def clean(self) -> None:
        for name, value in list(self.cleaned_data.items()):
            try:
                ReadOptions.parse({name: value})
            except InputError as error:
                self.add_error(name, str(error).replace(name, "This", 1))
        self.parsed = ReadOptions.parse(self.cleaned_data)


def _spell_tab(options: dict[str, Any]) -> dict[str, Any]:
    return {name: "tab" if value == "\t" else value for name, value in options.items()}


class ColumnForm(forms.Form):
    """One row of the preview."""

    level = forms.ChoiceField()
    missing = LabelsField(required=False)

    def __init__(self, data: QueryDict | None, dataset: Dataset, position: int, column: dict[str, Any]):
        self.column = column
        self.correction: dict[str, Any] = dataset.corrections.get(column["name"], {})
        initial = {"level": dataset.level_of(column), "missing": self.correction.get("missing", [])}
        super().__init__(data, prefix=f"column-{position}", initial=initial)
        levels = ["nominal", "ordinal"] if column["kind"] == "text" else ["nominal", "ordinal", "scale"]
        self.fields["level"].choices = [(level, level.capitalize()) for level in levels]  # type: ignore[attr-defined]
        for name, words in (("level", "Level"), ("missing", "Missing codes")):
            self.fields[name].widget.attrs["aria-label"] = f"{words} of {column['name']}"

    @property
    def extremes(self) -> list[str]:
        """The least and the greatest value of a number or a date."""
        kind = self.column["kind"]
        return [value_label(self.column[key], kind) for key in ("min", "max") if key in self.column]

    @property
    def categories(self) -> list[tuple[str, int]]:
        """The commonest ones; for an ordinal column the lowest, in their order."""
        counts = self.column["counts"]
        labels = [label for label in self.column.get("labels") or counts if label in counts]
        if self.initial["level"] != "ordinal":
            labels.sort(key=lambda label: -counts[label])
        shown = [label for label in labels if label not in self.initial["missing"]][:SHOWN_CATEGORIES]
        return [(label, counts[label]) for label in shown]

    @property
    def more_categories(self) -> int:
        counts = self.column["counts"]
        declared = sum(label in counts for label in self.initial["missing"])
        return int(self.column["distinct"]) - declared - len(self.categories)

    @property
    def n_missing(self) -> int:
        counts = self.column["counts"]
        return int(self.column["missing"] + sum(counts.get(label, 0) for label in self.initial["missing"]))

    @property
    def n_missing_is_exact(self) -> bool:
        """The preview holds the counts of the commonest values only."""
        return set(self.initial["missing"]) <= set(self.column["counts"])

    def clean_missing(self) -> list[str]:
        codes: list[str] = self.cleaned_data["missing"]
        counts = self.column["counts"]
        if len(counts) == self.column["distinct"] and (unknown := [c for c in codes if c not in counts]):
            raise forms.ValidationError(f"This column has no value “{unknown[0]}”.")
        return codes

    def clean(self) -> None:
        if self.errors:
            return
        level = self.cleaned_data["level"]
        # The inferred level is not stated, since a column of 0 and 1 has another one as a target.
        changes = {**self.cleaned_data, "level": level if level != self.column["level"] else None}
        self.correction = {key: value for key, value in (self.correction | changes).items() if value}
