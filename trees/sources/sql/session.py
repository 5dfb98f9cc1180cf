"""What counting in place needs from a database: one unchanging view of it, and its way of writing SQL."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from trees.base.variable import Kind


class SqlColumn(NamedTuple):
    """A column of a relation, and how to read it."""

    name: str  # as in the database
    kind: Kind
    # An expression for its value, NULL where missing. Text compares and groups byte for byte. Numbers and
    # dates are finite doubles, the very ones that the same data would give in a file.
    sql: str


class Serial(NamedTuple):
    """A primary key of one column of whole numbers, by which rows can be looked up."""

    sql: str
    value: str  # its column's `sql`, unless that is read as text
    low: int
    high: int


class Relation(NamedTuple):
    """A table, view or query."""

    sql: str  # what follows FROM, with the alias `t`
    columns: tuple[SqlColumn, ...]
    key: tuple[str, ...] = ()  # expressions that together tell every row apart, if the table has a key
    notes: tuple[str, ...] = ()  # such as columns left out for their type
    serial: Serial | None = None


class Dialect(Protocol):
    """The few pieces of SQL that databases write differently."""

    def text(self, value: str) -> str:
        """A literal that equals a text column's `sql` just where the column holds this very text."""

    def number(self, value: float) -> str:
        """A literal of exactly this double."""

    def bigint(self, expression: str) -> str:
        """A whole number as a 64-bit integer, so that sums with it do not overflow."""

    def random(self, seed: int) -> str:
        """A double in [0, 1), drawn anew for each row, and the same way for the same seed and query."""

    def hashed(self, seed: int, expressions: Sequence[str]) -> str:
        """A double in [0, 1) that looks random, and depends only on the seed and these values."""


class Session(Protocol):
    """Read-only. All its queries see one state of the data. Faults arrive as InputError."""

    @property
    def dialect(self) -> Dialect: ...

    @property
    def is_cluster(self) -> bool:
        """Whether the data may be too large ever to pass through this machine."""

    def tables(self) -> list[str]:
        """The tables and views, named as `relation` takes them."""

    def relation(self, table: str | None, query: str | None) -> Relation: ...

    def batches(self, sql: str, *, seed: int | None = None) -> Iterator[Sequence[Sequence[Any]]]:
        """A query's rows, some thousands at a time, without holding them all.

        Values are None, int, float or str. `seed` is that of the query's `random`, if it has one.
        """
