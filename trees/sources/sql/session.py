"""What working in place needs from a database: one unchanging view of it, and its way of writing SQL."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from trees.base.variable import Kind
from trees.sources.sql.pieces import Piece


class SqlColumn(NamedTuple):
    """A column of a relation, and how to read it."""

    name: str  # as in the database
    kind: Kind
    # An expression for its value, NULL where missing. Text compares and groups byte for byte. Numbers and
    # dates are finite doubles, the very ones that the same data would give in a file.
    sql: str
    bare: str = ""  # an expression that is quicker to fetch, and arrives as the same values
    # The column is doubtful: if any row meets this condition, it must be read as `instead`.
    unless: str = ""
    instead: "SqlColumn | None" = None

    def settled(self, is_met: bool) -> "SqlColumn":
        right = self.instead if is_met and self.instead else self
        return SqlColumn(self.name, right.kind, right.sql, "" if right is self else right.bare)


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
    n_pages: int = 0  # of a PostgreSQL table whose rows can be found by their place on disk
    has_long_values: bool = True  # for all that is known


class Slots(NamedTuple):
    """Numbered places, each of which holds one row or none. Its functions give a FROM and a WHERE."""

    n: int
    rows_in: Callable[[Sequence[int]], str]
    others: Callable[[float, int], str] | None = None  # rows in no slot, each with a chance, by a seed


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

    @property
    def can_count(self) -> bool:
        """Whether its dialect has all that counting there takes."""

    @property
    def cost_of_a_lookup(self) -> float:
        """In rows passed over."""

    @property
    def values_a_second(self) -> float:
        """Roughly, that it can send."""

    def tables(self) -> list[str]:
        """The tables and views, named as `relation` takes them."""

    def relation(self, table: str | None, query: str | None) -> Relation: ...

    def batches(self, sql: str, *, seed: int | None = None) -> Iterator[Sequence[Sequence[Any]]]:
        """A query's rows, some thousands at a time, without holding them all.

        Values are None, int, float or str. `seed` is that of the query's `random`, if it has one.
        """

    def scan(
        self, relation: Relation, columns: Sequence[SqlColumn], where: str, seed: int | None
    ) -> Iterator[Piece]:
        """One pass, for the rows that meet a condition if there is one. No piece is empty."""

    def few(
        self, relation: Relation, columns: Sequence[SqlColumn], queries: Iterable[str]
    ) -> Iterator[Piece]:
        """As `scan`, for each of some FROM and WHERE clauses that find at most some thousands of rows."""

    def slots(self, relation: Relation) -> Iterator[Slots]:
        """The ways to look rows up, best first."""


def fetch(session: Session, sql: str) -> list[Sequence[Any]]:
    return [row for batch in session.batches(sql) for row in batch]


def doubts_confirmed(session: Session, rows: str, columns: Iterable[SqlColumn]) -> dict[str, bool]:
    """Whether any of the rows, given as what follows FROM, meets each doubtful column's `unless`."""
    if not (doubts := [column.unless for column in columns if column.unless]):
        return {}
    tests = ", ".join(f"MAX(CASE WHEN {doubt} THEN 1 ELSE 0 END)" for doubt in doubts)
    return dict(zip(doubts, map(bool, fetch(session, f"SELECT {tests} FROM {rows}")[0]), strict=True))
