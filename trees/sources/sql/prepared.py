"""`where` and `derived` on a database. They are worked out here, piece by piece, as they are for a file.

No expression reaches the database, so its own ideas of division, NULL and letter case do not come into it.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from time import perf_counter

import numpy as np
from numpy.typing import NDArray

from trees.base.settings import CommonSettings
from trees.counting.codes import recode
from trees.expressions.evaluation import Evaluator
from trees.expressions.evaluation import Values as Evaluated
from trees.expressions.facts import Facts
from trees.expressions.formulas import Formulas, columns_used
from trees.expressions.nodes import Input
from trees.sources.columns import Column, Field
from trees.sources.options import NO_OPTIONS, ReadOptions
from trees.sources.population import Glimpse
from trees.sources.prepared.inputs import (
    formulas_on,
    raw_result,
    texts_of,
    unmet_labels,
    used_codes,
    values_of,
)
from trees.sources.prepared.tables import HELD_OUT, Tally, columns_wanted, leaks_of
from trees.sources.sql.pieces import Piece, Values
from trees.sources.sql.profile import MOST_LISTED, Profile
from trees.sources.sql.reader import until_settled
from trees.sources.sql.session import Dialect, SqlColumn
from trees.sources.sql.source import SqlSource
from trees.sources.sql.spool import SpooledColumns, as_numbers, coded
from trees.sources.sql.spooled_profile import SpooledProfiler, data_of
from trees.sources.values.raw import RawText


class PreparedRows(SqlSource):
    """The rows that `where` keeps, with the derived columns. Making one reads the relation, once."""

    def __init__(self, whole: SqlSource, settings: CommonSettings) -> None:
        super().__init__(whole._session, whole._relation, whole._options, "stream", whole._progress)
        start, names = perf_counter(), whole.names
        used, wanted = columns_used(settings.preparation, names), columns_wanted(settings, names)
        fetched = [name for name in names if name in used or name in wanted] or names[:1]
        profiler = until_settled(partial(self._spooled, fetched))
        columns = {column.name: column for column in self._reader.columns(fetched)}
        inputs = {each.field.name: each for each in profiler.profile([columns[name] for name in used])}
        columns |= {name: each.found.column for name, each in inputs.items()}  # text may have become numbers
        fields = {name: profile.field for name, profile in inputs.items()}
        formulas = formulas_on(settings.preparation, fields, names)
        unmet = unmet_labels(formulas, fields)
        self._relation = self._relation._replace(notes=(*unmet, *self._relation.notes))

        own = [columns[name] for name in wanted if name in columns]
        new = [_column_for(name, formulas) for name in wanted if name not in columns]
        new += [SqlColumn(HELD_OUT, "number", "")] if formulas.holdout else []
        tally = Counter[str]()

        def pieces() -> Iterator[Piece]:
            for i, size in enumerate(profiler.spool.sizes):
                self._progress("Preparing the rows", i / len(profiler.spool.sizes))
                evaluator = Evaluator(size, partial(_load, profiler.spool, i, inputs))
                rows = np.flatnonzero(evaluator.is_true(formulas.where) if formulas.where else np.ones(size))
                if not len(rows):
                    continue
                piece = [_in_rows(profiler.spool.part(each.name, i), each, rows) for each in own]
                derived = (formulas.derived[each.name] for each in new if each.name != HELD_OUT)
                raw = (raw_result(evaluator, node, rows) for node in derived)
                piece += [each if isinstance(each, RawText) else each.values for each in raw]
                if formulas.holdout:
                    piece.append(marks := evaluator.is_true(formulas.holdout)[rows].astype(float))
                    tally["tested"] += int(marks.sum())
                tally["kept"] += len(rows)
                yield piece
            counted().check(settings, unmet)

        def counted() -> Tally:
            return Tally(profiler.n_rows, tally["kept"], tally["tested"])

        self._profiler = _Profiler(self._session.dialect, self._options, own, new, pieces())
        leaks = leaks_of(settings, formulas, names)
        for profile in (*self._profiler.profile(own), *self._profiler.profile(new)):
            reason = leaks.get(profile.field.name, profile.field.why_unusable)
            self._catalogue.add([replace(profile, field=replace(profile.field, why_unusable=reason))])
        self._seconds_a_column = (perf_counter() - start) / (len(own) + len(new))
        self.facts: Facts = counted().facts(settings, formulas)

    def fields(self, names: Sequence[str] | None = None) -> Mapping[str, Field]:
        known = self._catalogue.named
        wanted = set(names) if names and known.keys() >= set(names) else known.keys()
        return {name: profile.field for name, profile in known.items() if name in wanted}

    def glimpse(self, n_rows: int, names: Sequence[str] | None, random: np.random.Generator) -> Glimpse:
        return Glimpse(self.peek(list(self.fields(names)), n_rows), self._profiler.n_rows, scans=1)


class _Profiler(SpooledProfiler):
    """The reading options, such as missing codes, are for the relation's own columns and not the new ones."""

    def __init__(
        self,
        dialect: Dialect,
        options: ReadOptions,
        own: Sequence[SqlColumn],
        new: Sequence[SqlColumn],
        pieces: Iterator[Piece],
    ) -> None:
        super().__init__(dialect, NO_OPTIONS, [*own, *new], pieces)
        self._options_of = {column.name: options for column in own}

    def profile(self, columns: Sequence[SqlColumn], *, with_counts: bool = False) -> list[Profile]:
        if not columns:
            return []
        self._options, before = self._options_of.get(columns[0].name, NO_OPTIONS), self.notes
        profiles = super().profile(columns, with_counts=with_counts)
        self.notes = before + self.notes if columns[0].name in self._options_of else before
        names = (column.name for column in columns)  # as they were given, and not tidied
        return [
            replace(p, field=replace(p.field, name=name)) for p, name in zip(profiles, names, strict=True)
        ]

    def with_values(self, profile: Profile) -> Profile:
        self._options = self._options_of.get(profile.field.name, NO_OPTIONS)
        return super().with_values(profile)


def _column_for(name: str, formulas: Formulas) -> SqlColumn:
    found = formulas.derived[name].type
    return SqlColumn(name, "date" if found == "date" else "number" if found == "number" else "text", "")


def _load(spool: SpooledColumns, piece: int, inputs: Mapping[str, Profile], wanted: Input) -> Evaluated:
    profile, part = inputs[wanted.name], spool.part(wanted.name, piece)
    if len(profile.codes) > MOST_LISTED:  # and so the field has only some of its labels
        texts = coded(part)
        return texts_of(texts.codes, texts.values.to_pylist(), wanted)
    return values_of(Column(profile.field, data_of(profile, part)), wanted)


def _in_rows(part: Values, column: SqlColumn, rows: NDArray[np.intp]) -> Values:
    if column.kind != "text":
        return as_numbers(part).take(rows)
    texts = coded(part)
    used = used_codes(codes := texts.codes.take(rows), len(texts.values))
    return RawText(texts.values.filter(used), recode(codes, used.cumsum() - 1, int(used.sum())))
