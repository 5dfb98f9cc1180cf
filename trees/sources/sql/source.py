"""A table or query as the source of a run, with the rows staying where they are."""

import shutil
import tempfile
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from time import perf_counter
from timeit import timeit
from typing import Any, Literal

import numpy as np

from trees.base.progress import Progress, no_progress
from trees.sources.columns import Field, Table
from trees.sources.costs import FetchCost
from trees.sources.inspection import describe, inspect_glimpse
from trees.sources.options import NO_OPTIONS, ReadOptions
from trees.sources.population import Glimpse, Part
from trees.sources.row_counters import with_counters_marked
from trees.sources.selection import Selection
from trees.sources.sql.asked_profile import AskingProfiler
from trees.sources.sql.catalogue import Catalogue
from trees.sources.sql.expressions import Term
from trees.sources.sql.picking import Picker
from trees.sources.sql.pool import Pool
from trees.sources.sql.population import SqlPopulation
from trees.sources.sql.profile import Profile, Profiler
from trees.sources.sql.reader import Reader, until_settled
from trees.sources.sql.selection import select_rows
from trees.sources.sql.session import Relation, Session, fetch
from trees.sources.sql.snapshot import preview, raw_table
from trees.sources.sql.spooled_population import SpooledPopulation
from trees.sources.sql.spooled_profile import SpooledProfiler
from trees.sources.sql.spooled_selection import select_spooled
from trees.sources.values.typing_step import type_table, unique_names
from trees.sources.variables import Coding

# The database counts the tables, a query for each level; or its rows are streamed once, and counted here.
Route = Literal["count", "stream"]

_PREVIEW_ROWS = 20_000
_TRIAL_VALUES = 200_000
# In the temporary files, as it came and coded.
_BYTES_A_TEXT, _BYTES_A_NUMBER = 3, 10


class SqlSource:
    """A table or query in a database as the source of a run. `route` forces a way to count it."""

    def __init__(
        self,
        session: Session,
        relation: Relation,
        options: ReadOptions = NO_OPTIONS,
        route: Route | None = None,
        progress: Progress = no_progress,
    ) -> None:
        names, renamed = unique_names([column.name for column in relation.columns])
        columns = tuple(
            column._replace(name=name) for column, name in zip(relation.columns, names, strict=True)
        )
        self._relation = relation._replace(columns=columns, notes=(*relation.notes, *renamed))
        self._session, self._route, self._options, self._progress = session, route, options, progress
        self._reader = Reader(session, self._relation)
        self._picker, self._catalogue = Picker(self._reader), Catalogue()
        self._profiler: Profiler = AskingProfiler(session, relation, options)
        self._seconds_a_column = 0.0  # of the pass that read the rows

    @cached_property
    def route(self) -> Route:
        """Rows are streamed unless they are too many for this machine."""
        if self._route or self._session.is_cluster:
            return self._route or "count"
        width = sum(
            _BYTES_A_TEXT if each.kind == "text" else _BYTES_A_NUMBER for each in self._relation.columns
        )
        fits = (self._picker.guess or 0) * width < shutil.disk_usage(tempfile.gettempdir()).free
        return "stream" if fits or not self._session.can_count else "count"

    @property
    def notes(self) -> Sequence[str]:
        return (*self._relation.notes, *self._profiler.notes)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self._relation.columns]

    def fields(self, names: Sequence[str] | None = None) -> Mapping[str, Field]:
        wanted, known = [column.name for column in self._reader.columns(names)], self._catalogue.named
        if absent := [name for name in wanted if name not in known]:
            self._catalogue.add(self._profile(absent))
        return {name: known[name].field for name in wanted}

    def _profile(self, names: Sequence[str], *, with_counts: bool = False) -> list[Profile]:
        reader, start = self._reader, perf_counter()
        if self.route == "count":
            reader.settle(reader.columns(names))
            return self._profiler.profile(reader.columns(names), with_counts=with_counts)
        # Two passes may give the rows in different orders, so each takes every column asked for so far.
        every = list(dict.fromkeys([*self._catalogue.named, *names]))

        self._profiler = until_settled(partial(self._spooled, every))
        profiles = self._profiler.profile(reader.columns(every), with_counts=with_counts)
        self._seconds_a_column = (perf_counter() - start) / len(every)
        return profiles

    def _spooled(self, names: Sequence[str]) -> SpooledProfiler:
        """Reads these columns into a temporary file."""
        columns = self._reader.columns(names)
        pieces = self._picker.scan(columns, self._progress, "Reading the rows")
        return SpooledProfiler(self._session.dialect, self._options, columns, pieces)

    def categories(self, name: str) -> Field:
        return self._catalogue.categories(name, self._profiler)

    def select(self, selection: Selection, part: Part | None = None) -> SqlPopulation | SpooledPopulation:
        if isinstance(self._profiler, SpooledProfiler):
            start = perf_counter()
            population = select_spooled(self._catalogue.pieces(self._profiler.spool), selection, part)[0]
            population.fetching = (
                (1 + len(selection.predictors)) * self._seconds_a_column + perf_counter() - start
            )
            return population

        def term(coding: Coding) -> Term:
            return Term(self._session.dialect, self._catalogue.given[coding.field], coding)

        n_rows = self._profiler.n_rows
        return SqlPopulation(select_rows(self._session, self._relation, n_rows, selection, part, term))

    @property
    def n_rows(self) -> int:
        """Roughly."""
        return self._picker.n_rows

    def pool(self, names: Sequence[str] | None, chance: float, random: np.random.Generator) -> Pool:
        """Its methods may raise MisreadError."""
        return Pool(self._reader, self._picker, names, chance, random, self._options)

    def glimpse(self, n_rows: int, names: Sequence[str] | None, random: np.random.Generator) -> Glimpse:
        def take() -> Glimpse:
            columns = self._reader.columns(names)
            picked = self._picker.picked(columns, n_rows / self.n_rows, random)
            table = type_table(raw_table(columns, picked.pieces, self._relation.notes), self._options)
            glimpse = Glimpse(table, picked.n_rows, picked.is_counted, picked.scans)
            return glimpse._replace(table=with_counters_marked(glimpse))

        return until_settled(take)

    @property
    def weight_cases(self) -> Mapping[str, str]:
        return {}

    def peek(self, names: Sequence[str], n_rows: int) -> Table:
        if isinstance(self._profiler, SpooledProfiler):
            return self._catalogue.peek(self._profiler.spool, names, n_rows)
        return self.glimpse(n_rows, names, np.random.default_rng(0)).table

    def is_slow(self, names: Sequence[str] | None) -> bool:
        if self._session.is_cluster:
            return True
        most = int(self._session.values_a_second / len(names or self._relation.columns))
        first = f"SELECT COUNT(*) FROM (SELECT 1 AS one FROM {self._relation.sql} LIMIT {most + 1}) t"
        return bool((self._picker.guess or fetch(self._session, first)[0][0]) > most)

    def preview(self) -> tuple[dict[str, Any], Mapping[str, Field]]:
        """What `inspect` says, but of some random rows, with the `cost` of fetching; and their fields."""
        start = perf_counter()
        glimpse = self.glimpse(_PREVIEW_ROWS, None, np.random.default_rng(0))
        cost = until_settled(partial(self._cost, glimpse, perf_counter() - start))
        return inspect_glimpse(glimpse) | {"cost": cost._asdict()}, glimpse.table.fields

    def _cost(self, glimpse: Glimpse, picking: float) -> FetchCost:
        """From the time that the glimpse took, and from fetching the first rows."""
        columns, n_rows = self._reader.columns(), glimpse.n_rows
        n_tried = min(n_rows, max(1_000, _TRIAL_VALUES // len(columns)))
        first = [f"FROM (SELECT * FROM {self._relation.sql} LIMIT {n_tried}) t"]
        trial = min(timeit(lambda: list(self._reader.few(columns, first)), number=1) for _ in range(2))
        return FetchCost.measured(
            n_rows, len(columns), trial / n_tried, picking, glimpse.table.n_rows, glimpse.scans
        )

    def inspect(self) -> dict[str, Any]:
        columns, profiles = [], self._profile(self.names, with_counts=True)
        self._catalogue.add(profiles)
        for profile in profiles:
            found, field, counts = profile.found, profile.field, None
            if found.counts is not None and field.labels is not None:
                counts = np.bincount(profile.codes + 1, found.counts, len(field.labels) + 1)[1:].astype(
                    np.int64
                )
            columns.append(describe(field, counts, np.array([found.low, found.high], float)))
        return {"rows": self._profiler.n_rows, "columns": columns, "notes": list(self.notes), "reading": {}}

    def head(self, n: int) -> list[list[str]]:
        return preview(self._session, self._relation, n)[1]
