"""A source with `where`, `derived` and `holdout_where` applied. A run sees only what is left."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from trees.base.settings import ColumnSettings, CommonSettings
from trees.expressions.facts import Facts
from trees.expressions.formulas import columns_used
from trees.sources.columns import Field, Table
from trees.sources.memory.source import MemorySource
from trees.sources.population import Glimpse, Part, Population, Source
from trees.sources.prepared.inputs import unmet_labels
from trees.sources.prepared.tables import HELD_OUT, columns_wanted, prepare_table
from trees.sources.selection import Selection
from trees.sources.variables import coding_for

# The most rows that a glimpse reads from a database, to find enough that meet a rare condition.
_MOST_GLIMPSED = 2_000_000


class PreparedSource:
    """Nothing is worked out until a run asks for it, so that the time is counted as the run's."""

    def __init__(
        self, whole: Source, settings: CommonSettings, make: Callable[[], tuple[Source, Facts]]
    ) -> None:
        self._whole, self._settings, self._make = whole, settings, make
        self.facts = Facts()  # known once it has been asked for fields or a glimpse

    @cached_property
    def rows(self) -> Source:
        rows, self.facts = self._make()
        return rows

    @property
    def notes(self) -> Sequence[str]:
        return self.rows.notes

    def fields(self, names: Sequence[str] | None = None) -> Mapping[str, Field]:
        return {name: field for name, field in self.rows.fields(names).items() if name != HELD_OUT}

    def glimpse(self, n_rows: int, names: Sequence[str] | None, random: np.random.Generator) -> Glimpse:
        return self.rows.glimpse(n_rows, list(self.fields(names)), random)

    def peek(self, names: Sequence[str], n_rows: int) -> Table:
        return self.rows.peek(names, n_rows)

    @property
    def weight_cases(self) -> Mapping[str, str]:
        return self._whole.weight_cases

    def is_slow(self, names: Sequence[str] | None) -> bool:
        own = [name for name in names or () if name not in self._settings.derived]
        return self._whole.is_slow(own or None)

    def categories(self, name: str) -> Field:
        return self.rows.categories(name)

    def select(self, selection: Selection, part: Part | None = None) -> Population:
        if part and not part.shares:
            field = self.rows.fields([HELD_OUT])[HELD_OUT]
            part = part._replace(marks=coding_for(field, "scale", ColumnSettings()))
        return self.rows.select(selection, part)


class PreparedDatabase(PreparedSource):
    """A glimpse of it prepares a glimpse of the whole, and so needs no pass. `names` are the relation's."""

    def __init__(
        self,
        whole: Source,
        names: Sequence[str],
        settings: CommonSettings,
        make: Callable[[], tuple[Source, Facts]],
    ) -> None:
        super().__init__(whole, settings, make)
        self._names = names

    def glimpse(self, n_rows: int, names: Sequence[str] | None, random: np.random.Generator) -> Glimpse:
        settings, n_read = self._settings, n_rows
        needed = {*columns_used(settings.preparation, self._names), *columns_wanted(settings, self._names)}
        while True:
            seen = self._whole.glimpse(n_read, [name for name in self._names if name in needed], random)
            table, tally, formulas = prepare_table(seen.table, settings, self._names)
            if 2 * tally.kept >= n_rows or seen.is_whole or n_read >= _MOST_GLIMPSED:
                break
            n_read = min(_MOST_GLIMPSED, n_read * n_rows // max(1, tally.kept))
        if not tally.kept:  # so only a pass can tell whether there are any
            return super().glimpse(n_rows, names, random)
        n_kept = round(tally.kept * seen.n_rows / tally.rows)
        is_counted = seen.is_whole or (seen.is_counted and not settings.where)
        self.facts = tally._replace(rows=seen.n_rows, kept=n_kept).facts(settings, formulas, is_counted)
        columns = {name: column for name, column in table.columns.items() if name != HELD_OUT}
        return Glimpse(replace(table, columns=columns), n_kept, is_counted, seen.scans)


def prepared_in_memory(table: Table, settings: CommonSettings) -> PreparedSource:
    def make() -> tuple[Source, Facts]:
        prepared, tally, formulas = prepare_table(table, settings)
        tally.check(settings, unmet_labels(formulas, table.fields) if not tally.kept else ())
        return MemorySource(prepared), tally.facts(settings, formulas)

    return PreparedSource(MemorySource(table), settings, make)
