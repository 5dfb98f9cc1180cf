"""A table's name or a query -> a relation, in the steps that all engines share."""

from abc import abstractmethod
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from difflib import get_close_matches
from hashlib import sha256

from trees.base.errors import InputError
from trees.base.wording import listed, quoted
from trees.sources.sql.engines.watched import WatchedSession
from trees.sources.sql.pieces import Piece, from_batches
from trees.sources.sql.session import Dialect, Relation, Serial, Slots, SqlColumn, doubts_confirmed

MICROSECONDS_A_DAY = "86400e6"
EXACT_DIGITS = 15  # a double holds every whole number of this many
FIRST_ROWS = 1_000  # which mostly settle how a doubtful column is read


def long_integers(number: SqlColumn, reference: str, as_text: str) -> SqlColumn:
    """Whole numbers that a double would round are codes and not amounts, as in files."""
    beyond = f"{reference} NOT BETWEEN {1 - 2**53} AND {2**53 - 1}"
    return number._replace(unless=beyond, instead=SqlColumn(number.name, "text", as_text))


def scrambled(seed: int) -> int:
    """31 bits. The servers' generators start alike from seeds that are near each other."""
    return int.from_bytes(sha256(str(seed).encode()).digest()[:4]) >> 1


def rows_of(relation: Relation, *conditions: str) -> str:
    """A FROM, and a WHERE if any of the conditions is not empty."""
    where = " AND ".join(filter(None, conditions))
    return f"FROM {relation.sql}" + (where and f" WHERE {where}")


def selecting(columns: Sequence[SqlColumn], rows: str) -> str:
    return f"SELECT {', '.join(column.bare or column.sql for column in columns)} {rows}"


class RelationalSession(WatchedSession):
    """What the sessions of servers with a catalogue of tables share."""

    _grammar: str  # sqlglot's name for the dialect
    dialect: Dialect
    can_count = True
    cost_of_a_lookup = 8.0
    values_a_second = 2e7

    @abstractmethod
    def tables(self) -> list[str]: ...

    @abstractmethod
    def _table(self, name: str) -> Relation: ...

    @abstractmethod
    def _derived(self, select: str) -> Relation: ...

    def relation(self, table: str | None, query: str | None) -> Relation:
        if table and query:
            raise InputError("Give either a table or a query, not both.")
        if query:
            from trees.sources.sql.engines.select_only import checked_select  # sqlglot is slow to import

            return self._derived(checked_select(query, self._grammar))
        if not table:
            raise InputError(f"Give a table or a query. {self._offer('')}")
        return self._table(table)

    def scan(
        self, relation: Relation, columns: Sequence[SqlColumn], where: str, seed: int | None
    ) -> Iterator[Piece]:
        return self._taken(self._pieces(columns, rows_of(relation, where), seed), is_ahead=True)

    def few(
        self, relation: Relation, columns: Sequence[SqlColumn], queries: Iterable[str]
    ) -> Iterator[Piece]:
        for rows in queries:
            yield from self._taken(self._pieces(columns, rows, None))

    def slots(self, relation: Relation) -> Iterator[Slots]:
        if (serial := relation.serial) and serial.high - serial.low < 2**52:

            def rows_in(slots: Sequence[int]) -> str:
                return rows_of(
                    relation, f"{serial.sql} IN ({','.join([str(serial.low + i) for i in slots])})"
                )

            yield Slots(serial.high - serial.low + 1, rows_in)

    def _pieces(
        self, columns: Sequence[SqlColumn], rows: str, seed: int | None
    ) -> Generator[Piece, None, None]:
        """By way of Python values, for want of a quicker way."""
        with closing(self._stream(selecting(columns, rows), seed)) as batches:
            yield from from_batches(batches, [column.kind == "text" for column in columns])

    def _offer(self, wanted: str) -> str:
        names = self.tables()
        if near := get_close_matches(wanted, names):
            return f"Did you mean {listed(near)}?"
        return f"The tables are {listed(names, 20)}." if names else "This user can see no tables there."

    def _no_table(self, name: str) -> InputError:
        return InputError(f"The table {quoted(name)} does not exist in {self._address}. {self._offer(name)}")

    def _settled(
        self,
        sql: str,
        names: Sequence[str],
        readings: Sequence[SqlColumn | None],
        key: Sequence[str] = (),
        integers: Sequence[str | None] = (),
    ) -> Relation:
        """`readings` has None for each column of a type that cannot be analysed.

        `key` refers to the columns of the primary key. `integers` refers to each column of an integer type,
        and has None for the others.
        """
        usable = [reading for reading in readings if reading]
        if not usable:
            raise InputError("No column holds text, numbers or dates.")
        met = doubts_confirmed(self, f"(SELECT * FROM {sql} LIMIT {FIRST_ROWS}) t", usable)
        columns = tuple(each.settled(is_met=True) if met.get(each.unless) else each for each in usable)
        left_out = [name for name, reading in zip(names, readings, strict=True) if not reading]
        notes = (f"Left out, for holding neither text, numbers nor dates: {listed(left_out)}.",)
        serial = None
        if len(key) == 1 and key[0] in integers and (numbers := readings[integers.index(key[0])]):
            ((low, high),) = self._rows(f"SELECT MIN({key[0]}), MAX({key[0]}) FROM {sql}")
            serial = None if low is None else Serial(key[0], numbers.sql, low, high)
        return Relation(sql, columns, tuple(key), notes if left_out else (), serial)
