"""The table of columns on a dataset's page.

The page may be an old one, reached with Back or left open in another tab. So it sends what it showed beside
what it holds, and only the difference is applied, to the column of that name.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from django import forms
from django.http import QueryDict

from trees.base.variable import value_label
from trees.base.wording import brief, quoted
from trees.forms.corrections import MissingField, at_level, left_out_of_order, level_choices
from trees.forms.labels import on_one_line
from trees.forms.numbers import CutsField
from trees.models import Dataset

SHOWN_CATEGORIES = 6
_KEY = re.compile(r"column-(\d{1,9})-(level|missing)")


class Change(NamedTuple):
    """What was typed into one field of one row, and what the page had shown there."""

    typed: str
    shown: str | None  # None if the sender does not say


class ColumnRowForm(forms.Form):
    """One column's row. Once valid, `correction` is what is saved now with the changes made to it."""

    def __init__(
        self, changes: Mapping[str, Change], dataset: Dataset, position: int, column: dict[str, Any]
    ):
        self.changes, self.column, self.position = changes, column, position
        self.saved: dict[str, Any] = dataset.corrections.get(column["name"], {})
        self.correction = self.saved
        self.title: str = dataset.title_of(column)
        self._labels: dict[str, str] = dataset.words.get(column["name"], {}).get("labels", {})
        self.shown_level = dataset.level_of(column)
        initial = {"level": self.saved.get("level", ""), "missing": self.saved.get("missing", [])}
        missing = MissingField(dataset, column)
        self.shown = initial | {"missing": missing.prepare_value(initial["missing"])}
        typed = self.shown | {name: change.typed for name, change in changes.items()}
        data = {f"column-{position}-{name}": text for name, text in typed.items()} if changes else None
        super().__init__(data, prefix=f"column-{position}", initial=initial)
        levels = [("", f"Auto ({column['level']})"), *level_choices(column["kind"], self.shown_level)]
        self.fields = {"level": forms.ChoiceField(choices=levels, required=False), "missing": missing}
        for name, words in (("level", "Level"), ("missing", "Missing codes")):
            self.fields[name].widget.attrs["aria-label"] = f"{words} of {brief(column['name'])}"

    @property
    def sent_name(self) -> str:
        return on_one_line(self.column["name"])

    @property
    def lacks_order(self) -> bool:
        """Text that the user made ordinal, and that is still in alphabetical order."""
        is_plain_text = self.column["kind"] == "text" and self.column["level"] != "ordinal"
        return is_plain_text and self.correction.get("level") == "ordinal" and "order" not in self.correction

    @property
    def new_labels(self) -> list[str]:
        return left_out_of_order(self.saved, list(self.column["counts"]))

    @property
    def details(self) -> list[str]:
        """What the column's page has set, besides the order."""
        details = [f"{self.saved['intervals']} intervals"] if "intervals" in self.saved else []
        for key, words, kind in (("cuts", "Cut at", self.column["kind"]), ("scores", "Scores", "number")):
            if key in self.saved:
                details.append(f"{words} {CutsField(kind).prepare_value(self.saved[key])}")
        return details

    @property
    def extremes(self) -> list[str]:
        """The least and the greatest value of a number or a date."""
        kind, ends = self.column["kind"], [self.column[key] for key in ("min", "max") if key in self.column]
        return [
            value_label(float(f"{end:.6g}") if kind == "number" and abs(end) < 1e5 else end, kind)
            for end in ends
        ]

    @property
    def categories(self) -> list[tuple[str, int]]:
        """The commonest ones; for an ordinal column the lowest, in their order."""
        counts = self.column["counts"]
        order = self.saved.get("order") or self.column.get("labels") or counts
        labels = [label for label in order if label in counts]
        if self.shown_level != "ordinal":
            labels.sort(key=lambda label: -counts[label])
        shown = [label for label in labels if label not in self.initial["missing"]][:SHOWN_CATEGORIES]
        worded = {value: f"{value} = {label}" for value, label in self._labels.items()}
        return [(worded.get(label, label), counts[label]) for label in shown]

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
        return "labels" in self.column or set(self.initial["missing"]) <= set(self.column["counts"])

    def clean(self) -> None:
        if self.errors:
            return
        level, missing = self.cleaned_data["level"], self.cleaned_data["missing"]
        if "scores" in self.saved and level == "ordinal" and set(missing) != set(self.initial["missing"]):
            self.add_error("missing", "This would change the classes that have scores. Do it under Edit.")
            return
        for name, change in self.changes.items():
            if change.shown not in (None, self.shown[name]) and self.cleaned_data[name] != self.initial[name]:
                now = quoted(self.shown[name]) if self.shown[name] else "the default"
                self.add_error(name, f"Another page has since saved {now} here. Save again to replace it.")
        correction = self.saved
        if level != self.initial["level"]:
            correction = at_level(self.saved, level) if level else {}
        self.correction = {key: value for key, value in (correction | {"missing": missing}).items() if value}
        if "codes" in self.saved:
            self.correction["codes"] = self.saved["codes"]


class ColumnRows:
    """The rows of one page of columns, with the changes that were sent."""

    def __init__(self, data: QueryDict, dataset: Dataset, page: Iterable[tuple[int, dict[str, Any]]]) -> None:
        self._data, self._columns = data, dataset.columns
        changes: dict[str, dict[str, Change]] = {}
        for key in filter(None, map(_KEY.fullmatch, data)):
            change = Change(str(data[key[0]]), data.get(f"{key[0]}-shown"))
            if change.typed != change.shown:
                changes.setdefault(self._name_at(key[1]), {})[key[2]] = change
        self.forms = [
            ColumnRowForm(changes.pop(on_one_line(column["name"]), {}), dataset, position, column)
            for position, column in page
        ]
        self.gone = list(changes)  # changed columns that a new reading has taken off this page

    @property
    def has_errors(self) -> bool:
        return bool(self.gone) or any(form.errors for form in self.forms)

    @property
    def corrections(self) -> dict[str, dict[str, Any]]:
        """Of the changed columns alone."""
        return {form.column["name"]: form.correction for form in self.forms if form.is_valid()}

    @property
    def to_edit(self) -> int | None:
        """The column whose Edit was pressed, or else one just made ordinal that needs an order."""
        pressed = self._name_at(self._data.get("edit", ""))
        found = [form for form in self.forms if form.sent_name == pressed]
        found += [form for form in self.forms if form.lacks_order and form.shown_level != "ordinal"]
        return found[0].position if found else None

    def _name_at(self, position: str) -> str:
        known = position.isdecimal() and len(position) < 10 and int(position) < len(self._columns)
        present = on_one_line(self._columns[int(position)]["name"]) if known else ""
        return self._data.get(f"column-{position}-name", present)
