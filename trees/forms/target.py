"""What the run form knows of the chosen target."""

from collections.abc import Mapping
from typing import Any, cast

from trees.base.errors import InputError
from trees.base.settings import ColumnSettings
from trees.base.variable import Level
from trees.forms.corrections import at_level, level_choices
from trees.models import Dataset
from trees.sources.variables import coding_for

_MEANINGS = {
    "nominal": "Classes in no order.",
    "ordinal": "Ordered classes. Only the kinds of CHAID use their order.",
    "scale": "A quantity, whose mean each segment predicts.",
}


class Target:
    """The run form's chosen target: its level, its classes, and any `problem` in coding it."""

    def __init__(self, dataset: Dataset, name: str, correction: Mapping[str, Any], level: str | None) -> None:
        """`level` is what the user chose in the form, if anything."""
        table = dataset.load_with_new()
        column = table.columns[name]
        default = ColumnSettings(**correction).stated_level or column.field.default_level(as_target=True)
        self.position = list(table.columns).index(name)
        self.levels = level_choices(column.field.kind, default)
        self.level = cast("Level", level) if level in dict(self.levels) else default
        self.meaning = _MEANINGS[self.level]
        self.correction = dict(correction) if self.level == default else at_level(correction, self.level)
        self.classes: tuple[str, ...] = ()
        self.problem = ""
        if self.level != "scale" and column.field.labels is None:
            if dataset.in_place:
                return  # only the database knows its values, so the run will check them
            from trees.sources.values.coding import as_categories  # Arrow is slow to import

            column = as_categories(column)
        try:
            coding = coding_for(column.field, self.level, ColumnSettings(**self.correction), as_target=True)
            self.classes = tuple(coding.variable.labels)
        except InputError as error:
            self.problem = str(error)
