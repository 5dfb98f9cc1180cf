"""A table or query as the source of a run, with the rows staying where they are."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from time import perf_counter
from typing import Any

import numpy as np

from trees.sources.columns import Field
from trees.sources.costs import FetchCost
from trees.sources.inspection import describe, inspect_glimpse
from trees.sources.options import NO_OPTIONS, ReadOptions
from trees.sources.population import Glimpse, Part
from trees.sources.selection import Selection
from trees.sources.sql.expressions import Term
from trees.sources.sql.population import Route, SqlPopulation
from trees.sources.sql.profile import Profile, Profiler, fetch
from trees.sources.sql.selection import select_rows
from trees.sources.sql.session import Relation, Session
from trees.sources.sql.snapshot import preview, take_snapshot
from trees.sources.values.typing_step import unique_names
from trees.sources.variables import Coding


class SqlSource:
    """A table or query in a database as the source of a run.

    `route` forces a way to count the full tree, which is otherwise chosen by its measured cost.
    """

    def __init__(
        self,
        session: Session,
        relation: Relation,
        options: ReadOptions = NO_OPTIONS,
        route: Route | None = None,
    ) -> None:
        names, renamed = unique_names([column.name for column in relation.columns])
        columns = tuple(
            column._replace(name=name) for column, name in zip(relation.columns, names, strict=True)
        )
        self._relation = relation._replace(columns=columns, notes=(*relation.notes, *renamed))
        self._session, self._route, self._options = session, route, options
        self._profiler = Profiler(session, relation, options)
        self._named: dict[str, Profile] = {}
        # By the identity of each field given out, since one column may be given both ways.
        self._profiles: dict[Field, Profile] = {}

    @property
    def notes(self) -> Sequence[str]:
        return (*self._relation.notes, *self._profiler.notes)

    def fields(self, names: Sequence[str] | None = None) -> Mapping[str, Field]:
        columns = self._relation.columns
        if names and set(names) <= {column.name for column in columns}:
            columns = tuple(column for column in columns if column.name in names)
        if absent := [column for column in columns if column.name not in self._named]:
            for profile in self._profiler.profile(absent):
                self._named[profile.field.name] = self._profiles[profile.field] = profile
        return {column.name: self._named[column.name].field for column in columns}

    def glimpse(self, n_rows: int, names: Sequence[str] | None, random: np.random.Generator) -> Glimpse:
        dialect, relation = self._session.dialect, self._relation
        chance = dialect.number(n_rows / max(1, self._n_rows))
        drawn = f"{relation.sql} WHERE {dialect.hashed(int(random.integers(2**31)), relation.key)} < {chance}"
        if not relation.key:
            drawn = f"{relation.sql} WHERE {dialect.random(int(random.integers(2**31)))} < {chance}"
        table = take_snapshot(self._session, relation._replace(sql=drawn), self._options)
        return Glimpse(table, self._n_rows, scans=1)

    @cached_property
    def _n_rows(self) -> int:
        return int(fetch(self._session, f"SELECT COUNT(*) FROM {self._relation.sql}")[0][0])

    def is_slow(self, names: Sequence[str] | None) -> bool:
        return self._n_rows * len(names or self._relation.columns) > 5_000_000

    def preview(self) -> tuple[dict[str, Any], Mapping[str, Field]]:
        """What `inspect` says, but of some random rows, with the `cost` of fetching; and their fields."""
        start = perf_counter()
        glimpse = self.glimpse(20_000, None, np.random.default_rng(0))
        table = glimpse.table
        a_column = (perf_counter() - start) / len(table.columns) * glimpse.n_rows / table.n_rows
        cost = FetchCost(glimpse.n_rows, 0.0, a_column / 4, a_column, 0.0)
        return inspect_glimpse(glimpse) | {"cost": cost._asdict()}, table.fields

    def categories(self, name: str) -> Field:
        profile = self._named[name]
        if profile.field.labels is None:
            profile = self._profiler.with_values(profile)
            self._profiles[profile.field] = profile
        return profile.field

    def select(self, selection: Selection, part: Part | None = None) -> SqlPopulation:
        def term(coding: Coding) -> Term:
            return Term(self._session.dialect, self._profiles[coding.field], coding)

        selected = select_rows(self._session, self._relation, self._profiler.n_rows, selection, part, term)
        return SqlPopulation(selected, self._route)

    def inspect(self) -> dict[str, Any]:
        columns = []
        for profile in self._profiler.profile(self._relation.columns, with_counts=True):
            found, field, counts = profile.found, profile.field, None
            if found.counts is not None and field.labels is not None:
                counts = np.bincount(profile.codes + 1, found.counts, len(field.labels) + 1)[1:].astype(
                    np.int64
                )
            columns.append(describe(field, counts, np.array([found.low, found.high], float)))
        return {"rows": self._profiler.n_rows, "columns": columns, "notes": list(self.notes), "reading": {}}

    def head(self, n: int) -> list[list[str]]:
        return preview(self._session, self._relation, n)[1]
