"""The fields that a source has given out, each with the profile that it came from."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from numpy.typing import NDArray

from trees.sources.columns import Field
from trees.sources.sql.profile import Profile, Profiler
from trees.sources.sql.spool import SpooledColumns
from trees.sources.sql.spooled_profile import data_of
from trees.sources.sql.spooled_selection import PieceSource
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

    def pieces(self, spool: SpooledColumns) -> list[PieceSource]:
        def load(piece: int, coding: Coding) -> NDArray[Any]:
            return data_of(self.given[coding.field], spool.part(coding.field.name, piece))

        return [PieceSource(size, partial(load, i)) for i, size in enumerate(spool.sizes)]
