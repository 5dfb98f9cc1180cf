"""Fields for labels and column names, which may hold anything: commas, quotes, line breaks."""

import csv
import re
from collections.abc import Iterable
from typing import Any

from django import forms

from trees.base.wording import brief, quoted
from trees.forms.numbers import readings_of

Choices = list[tuple[str, str]]

_SIGNS = str.maketrans("\n\r\0", "␊␍␀")
_IN_QUOTES = re.compile(r'"[^"]*"')


def on_one_line(label: str) -> str:
    """A label as a form carries it. Browsers rewrite or drop line breaks, so signs stand for them.

    A very long one is cut, so a form must look up what it is sent among the labels that it offered.
    """
    return brief(label).translate(_SIGNS)


class LabelChoiceField(forms.ChoiceField):
    """One of the labels on offer. It cleans to the label itself, line breaks and all."""

    default_error_messages = {"invalid_choice": "“%(value)s” is not on offer. Choose again."}  # noqa: RUF012

    def __init__(self, choices: Iterable[tuple[str, str]] = (), **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.offer(choices)

    def offer(self, choices: Iterable[tuple[str, str]]) -> None:
        choices = list(choices)
        self._labels = {on_one_line(label): label for label, _ in choices}
        self.choices = [(on_one_line(label), brief(words)) for label, words in choices]

    def meant_by(self, sent: str) -> str:
        return self._labels.get(sent, sent)

    def prepare_value(self, value: Any) -> Any:
        return on_one_line(value) if isinstance(value, str) else value

    def to_python(self, value: Any) -> Any:
        return self.meant_by(value or "")

    def valid_value(self, value: str) -> bool:
        return on_one_line(value) in self._labels


class LabelChoicesField(LabelChoiceField, forms.MultipleChoiceField):
    """Several of the labels, in the order in which they are sent."""

    def prepare_value(self, value: Any) -> list[str]:
        return list(map(on_one_line, value or ()))

    def to_python(self, value: Any) -> list[str]:
        return list(map(self.meant_by, value or ()))


class CodesField(forms.Field):
    """Typed values with commas between them. One that holds a comma goes in quotes."""

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list | tuple):
            return value
        texts = list(map(on_one_line, value))
        if re.search('[,"]', "".join(texts)) or self._doubtful(", ".join(texts)):
            texts = ['"' + text.replace('"', '""') + '"' for text in texts]
        return ", ".join(texts)

    def to_python(self, value: Any) -> list[str]:
        text = (value or "").strip()
        try:
            found = next(csv.reader([text], skipinitialspace=True, strict=True), [])
        except csv.Error:
            raise forms.ValidationError(
                "Give the values on one line, with a comma straight after each, and close every quote."
            ) from None
        if doubtful := self._doubtful(text):
            raise forms.ValidationError(
                f"{quoted(doubtful)} can be read as one value or as several. "
                'Put each value in quotes, with commas between them: "9,5" or "9", "5".'
            )
        return list(dict.fromkeys(filter(None, map(str.strip, found))))

    def _doubtful(self, text: str) -> str | None:
        """A part of the text, outside quotes, that may be meant otherwise than it was divided."""
        for item in re.split(r",\s", _IN_QUOTES.sub("", text)):
            pieces = re.split(r"[;\s]+", item.strip())
            if ("," in item and readings_of(item)) or (len(pieces) > 1 and all(map(readings_of, pieces))):
                return item
        return None
