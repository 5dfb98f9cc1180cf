"""A dataset's columns as the user has set them up: corrections, words, new columns and the filter."""

from collections import ChainMap
from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from django.db import models, transaction

from trees.base.errors import InputError
from trees.base.settings import Preparation
from trees.models.dataset_source import DatasetSource
from trees.models.job import Job

if TYPE_CHECKING:
    from trees.sources.columns import Table
    from trees.sources.prepared.bench import Bench, NewColumns

# Of a dataset in place, at most so many random rows and values are kept, in this folder of its table's.
KEPT_ROWS, KEPT_VALUES = 10_000, 1_000_000
KEPT_FOLDER = "some-rows"


class DatasetColumns(Job, DatasetSource):
    """The part of a dataset that forms read and change. None of it needs the source to be read again."""

    corrections = models.JSONField(default=dict, blank=True)  # in the form of `Settings.columns`
    # By column, its `title` and `labels`. Unlike corrections, they hold for the runs there are already.
    words = models.JSONField(default=dict, blank=True)
    # What new runs start from: the setting `where`, and each new column's name and formula.
    where = models.TextField("rows where", blank=True)
    derived = models.JSONField("new columns", default=list, blank=True)  # pairs, as MySQL would sort keys
    preview = models.JSONField(default=dict, blank=True)  # what `inspect` says, and the first rows
    stored_claim = models.PositiveIntegerField(default=0, editable=False)  # the attempt whose table is in use

    class Meta(Job.Meta):
        abstract = True

    @property
    def columns(self) -> list[dict[str, Any]]:
        """What `inspect` found in each column, at the last reading; and then the new columns that work."""
        return [*self.preview.get("columns", ()), *(self._new_columns()[1] if self._has_new else ())]

    @property
    def broken_columns(self) -> Mapping[str, str]:
        """What is wrong with each new column that a new reading or a correction has broken."""
        return self._new_columns()[0].problems if self._has_new else {}

    @property
    def formulas(self) -> list[tuple[str, str, str]]:
        """Each new column's name, its formula, and what is wrong with it, if anything."""
        broken = self.broken_columns
        return [(name, formula, broken.get(name, "")) for name, formula in self.derived]

    @property
    def preparation(self) -> Preparation:
        """What a new run starts from."""
        working = tuple((name, formula) for name, formula, problem in self.formulas if not problem)
        return Preparation(self.where or None, working, missing=self._missing_codes)

    @property
    def where_problem(self) -> str:
        try:
            if self.where:
                self.bench(self.preparation)
        except InputError as error:
            return error.problems[0].message
        return ""

    @property
    def has_kept_rows(self) -> bool:
        return (self.stored_folder / KEPT_FOLDER).is_dir()

    @property
    def _has_new(self) -> bool:
        return bool(self.derived) and self.is_done

    @property
    def _missing_codes(self) -> tuple[tuple[str, tuple[str, ...]], ...]:
        return tuple(
            (name, tuple(each["missing"])) for name, each in self.corrections.items() if "missing" in each
        )

    def _new_columns(self) -> tuple["NewColumns", list[dict[str, Any]]]:
        pairs = tuple((name, formula) for name, formula in self.derived)
        return new_columns_in(self.stored_folder, Preparation(derived=pairs, missing=self._missing_codes))

    def bench(self, preparation: Preparation) -> "Bench":
        from trees.sources.prepared.bench import Bench

        return Bench(rows_to_try(self.stored_folder), preparation)

    def prepare(self, **where_or_derived: Any) -> None:
        self._change(self._row(), **where_or_derived)

    def as_in(self, settings: Mapping[str, Any], *, as_now: bool = False) -> Self:
        """A copy, not to be saved, with an earlier run's new columns too: as it had them, unless `as_now`."""
        other, now = copy(self), dict(self.derived)
        other.derived = list((now | settings.get("derived", {}) | (now if as_now else {})).items())
        return other

    @property
    def stored_folder(self) -> Path:
        return self._table_folder(self.stored_claim)

    def correct(self, changes: Mapping[str, Mapping[str, Any]]) -> None:
        """Replaces the corrections of just these columns. An empty one is taken away."""
        self._replace_entries("corrections", changes)

    def reword(self, changes: Mapping[str, Mapping[str, Any]]) -> None:
        """As `correct`, for titles and labels."""
        self._replace_entries("words", changes)

    def _replace_entries(self, field: str, changes: Mapping[str, Any]) -> None:
        with transaction.atomic():
            saved = self._row().select_for_update().values_list(field, flat=True).get()
            entries = {name: each for name, each in {**saved, **changes}.items() if each}
            self._change(self._row(), **{field: entries})

    def title_of(self, column: dict[str, Any]) -> str:
        return str(self.words.get(column["name"], {}).get("title", column["title"]))

    def level_of(self, column: dict[str, Any]) -> str:
        return str(self.corrections.get(column["name"], {}).get("level", column["level"]))

    def check_is_read(self) -> None:
        if self.is_unfinished:
            raise InputError("The dataset is being read. Try again when that has ended.")
        if not self.is_done:
            raise InputError(f"The dataset could not be read. {self.error or 'Its reading was cancelled.'}")

    def load(self) -> "Table":
        """What is stored here, for forms, with its rows unchecked. In place, there are no rows."""
        from trees.sources.store import load_table

        self.check_is_read()
        return load_table(self.stored_folder, check_rows=False)

    def load_with_new(self) -> "Table":
        """With the new columns too, which may have only some of the rows."""
        table = self.load()
        if not self.derived:
            return table
        return replace(table, columns=ChainMap(dict(self._new_columns()[0].columns), table.columns))  # type: ignore[arg-type]

    def _table_folder(self, claim: int) -> Path:
        return self.folder / f"table-{claim}"


def rows_to_try(stored_folder: Path) -> "Table":
    """In place there are none, unless some were kept."""
    from trees.sources.store import load_table

    kept = stored_folder / KEPT_FOLDER
    return load_table(kept if kept.is_dir() else stored_folder, check_rows=False)


@lru_cache(maxsize=2)
def new_columns_in(
    stored_folder: Path, preparation: Preparation
) -> tuple["NewColumns", list[dict[str, Any]]]:
    """With an entry for each, as a preview has them. A reading's folder never changes."""
    from trees.sources.columns import Table
    from trees.sources.inspection import inspect
    from trees.sources.prepared.bench import new_columns

    found, formulas = new_columns(rows_to_try(stored_folder), preparation), dict(preparation.derived)
    entries = [
        entry | {"formula": formulas[entry["name"]], "rows_seen": len(found.columns[entry["name"]].data)}
        for entry in inspect(Table(0, found.columns))["columns"]
    ]
    for entry in entries:
        if not entry["rows_seen"]:
            entry.pop("labels", None)  # they are not known
    return found, entries
