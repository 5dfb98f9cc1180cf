"""The fields that a source has given out, each with the profile that it came from."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trees.sources.columns import Column, Field, Table
from trees.sources.memory.source import peeked_rows
from trees.sources.sql.pieces import Values
from trees.sources.sql.profile import Profile, Profiler
from trees.sources.sql.spool import SpooledColumns
from trees.sources.sql.spooled_profile import data_of
from trees.sources.sql.spooled_selection import PieceSource
from trees.sources.values.raw import RawText
from trees.sources.variables import Coding


class Catalogue:
    """Profiles of whole columns."""

    def __init__(self) -> None:
        self.named: dict[str, Profile] = {}
        # By the identity of each field, since one column may be given both with labels and without.
        self.given: dict[Field, Profile] = {}

    def add(self, profiles: Iterable[Profile]) -> None:
        for profile in profiles:
            self.named[profile.field.name] = self.given[profile.field] = profile

    def categories(self, name: str, profiler: Profiler) -> Field:
        profile = self.named[name]
        if profile.field.labels is None:
            profile = profiler.with_values(profile)
            self.given[profile.field] = profile
        return profile.field

    def peek(self, spool: SpooledColumns, names: Sequence[str], n_rows: int) -> Table:
        """The rows that a table in memory would show."""
        starts = np.cumsum([0, *spool.sizes])
        rows = peeked_rows(int(starts[-1]), n_rows)
        by_piece = np.split(rows, rows.searchsorted(starts[1:-1]))

        def column(profile: Profile) -> Column:
            parts = zip(spool.parts(profile.field.name), by_piece, starts, strict=False)
            data = [data_of(profile, _taken(part, some - start)) for part, some, start in parts]
            return Column(profile.field, np.concatenate(data))

        return Table(len(rows), {name: column(self.named[name]) for name in names})

    def pieces(self, spool: SpooledColumns) -> list[PieceSource]:
        def load(piece: int, coding: Coding) -> NDArray[Any]:
            return data_of(self.given[coding.field], spool.part(coding.field.name, piece))

        return [PieceSource(size, partial(load, i)) for i, size in enumerate(spool.sizes)]


def _taken(part: Values, rows: NDArray[np.int64]) -> Values:
    return replace(part, codes=part.codes[rows]) if isinstance(part, RawText) else part[rows]
