"""Picking rows at random, each as likely as any other.

Where rows lie in numbered slots, as under a key of whole numbers, slots are drawn here and looked up. An
empty slot finds nothing, so gaps favour no row. Any other relation is counted, and then filtered.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sampling.allocation import random_positions
from trees.base.errors import InputError
from trees.base.progress import Progress
from trees.sources.sql.pieces import Piece, n_rows_in
from trees.sources.sql.reader import Reader
from trees.sources.sql.session import Slots, SqlColumn, fetch

_PROBES = 1_000
# With fewer of its slots filled, a table is quicker filtered.
_FEWEST_HITS = 20
# So many rows are counted, or looked up, in too short a time to weigh it.
_FEW = 100_000
# With many more, MySQL's optimiser runs out of its memory and reads the whole table.
_LOOKUPS_PER_QUERY = 10_000


class Picked(NamedTuple):
    """Random rows."""

    pieces: list[Piece]
    n_rows: int  # in the relation
    is_counted: bool  # or else `n_rows` is an estimate
    scans: int


class Picker:
    """Picks a relation's rows. With the same random numbers, an unchanged table gives the same rows."""

    def __init__(self, reader: Reader) -> None:
        self._reader, self._session, self._relation = reader, reader.session, reader.relation

    @cached_property
    def _probed(self) -> tuple[Slots, int] | None:
        """The best way to look rows up, with their estimated number."""
        for slots in self._session.slots(self._relation):
            probes = random_positions(slots.n, min(slots.n, _PROBES), np.random.default_rng(0))
            ((n_hits,),) = fetch(self._session, f"SELECT COUNT(*) {slots.rows_in(probes.tolist())}")
            if n_hits >= _FEWEST_HITS:
                return slots, round(slots.n * n_hits / len(probes))
        return None

    @property
    def guess(self) -> int | None:
        """At the number of rows, if that takes no pass."""
        return self._probed[1] if self._probed else None

    @cached_property
    def n_counted(self) -> int | None:
        """None where a guess will do, and counting would be slow."""
        if self.guess and self.guess > _FEW:
            return None
        return int(fetch(self._session, f"SELECT COUNT(*) FROM {self._relation.sql}")[0][0])

    @property
    def n_rows(self) -> int:
        """Counted or guessed."""
        if not (n_rows := self.guess if self.n_counted is None else self.n_counted):
            raise InputError("The table or query has no rows.")
        return n_rows

    def scan(self, columns: Sequence[SqlColumn], progress: Progress, stage: str) -> Iterator[Piece]:
        """Every row. With no guess at their number, progress only nears its end."""
        guess, n_rows = self.guess, 0
        progress(stage, 0.0)
        for piece in self._reader.scan(columns):
            n_rows += n_rows_in(piece)
            progress(stage, n_rows / (max(guess, n_rows) if guess else n_rows + 10 * _FEW))
            yield piece

    def picked(self, columns: Sequence[SqlColumn], chance: float, random: np.random.Generator) -> Picked:
        seed, scans = int(random.integers(2**31)), int(self.guess is None)
        if chance >= 1:
            pieces = list(self._reader.scan(columns))
            return Picked(pieces, sum(map(n_rows_in, pieces)), True, scans + 1)
        slots = self._probed[0] if self._probed else None
        if slots and chance * slots.n <= max(_FEW, self.n_rows / self._session.cost_of_a_lookup):
            n_slots = max(1, round(chance * slots.n))
            chance, numbers = n_slots / slots.n, random_positions(slots.n, n_slots, random).tolist()
            pieces = list(self._reader.few(columns, _lookups(slots, numbers, chance, seed)))
        else:
            dialect, scans = self._session.dialect, scans + 1
            pieces = list(
                self._reader.scan(columns, f"{dialect.random(seed)} < {dialect.number(chance)}", seed)
            )
        n_rows = self.n_counted or round(sum(map(n_rows_in, pieces)) / chance)
        return Picked(pieces, n_rows, self.n_counted is not None, scans)


def _lookups(slots: Slots, numbers: list[int], chance: float, seed: int) -> Iterator[str]:
    for start in range(0, len(numbers), _LOOKUPS_PER_QUERY):
        yield slots.rows_in(numbers[start : start + _LOOKUPS_PER_QUERY])
    if slots.others:
        yield slots.others(chance, seed)
