"""A table's name or a query -> a relation, in the steps that all engines share."""

from abc import abstractmethod
from collections.abc import Sequence
from difflib import get_close_matches
from hashlib import sha256
from typing import NamedTuple

from trees.base.errors import InputError
from trees.base.wording import listed, quoted
from trees.sources.sql.session import Relation, Serial, SqlColumn
from trees.sources.sql.watched import WatchedSession

MICROSECONDS_A_DAY = "86400e6"
EXACT_DIGITS = 15  # a double holds every whole number of this many


class Reading(NamedTuple):
    """How to read a column. If any row meets the condition `unless`, the reading `instead` is used."""

    column: SqlColumn
    unless: str = ""
    instead: SqlColumn | None = None


def long_integers(name: str, reference: str, as_number: str, as_text: str) -> Reading:
    """Whole numbers that a double would round are codes and not amounts, as in files."""
    beyond = f"{reference} NOT BETWEEN {1 - 2**53} AND {2**53 - 1}"
    return Reading(SqlColumn(name, "number", as_number), beyond, SqlColumn(name, "text", as_text))


def scrambled(seed: int) -> int:
    """31 bits. The servers' generators start alike from seeds that are near each other."""
    return int.from_bytes(sha256(str(seed).encode()).digest()[:4]) >> 1


class RelationalSession(WatchedSession):
    """What the sessions of servers with a catalogue of tables share."""

    _grammar: str  # sqlglot's name for the dialect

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
            from trees.sources.sql.select_only import checked_select  # sqlglot is slow to import

            return self._derived(checked_select(query, self._grammar))
        if not table:
            raise InputError(f"Give a table or a query. {self._offer('')}")
        return self._table(table)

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
        readings: Sequence[Reading | None],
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
        doubtful = [reading for reading in usable if reading.unless]
        while doubtful:
            tests = [f"({reading.unless})" for reading in doubtful]
            met = self._rows(f"SELECT {', '.join(tests)} FROM {sql} WHERE {' OR '.join(tests)} LIMIT 1")
            if not met:
                break
            doubtful = [reading for reading, is_met in zip(doubtful, met[0], strict=True) if not is_met]
        columns = tuple(each.column if each in doubtful else each.instead or each.column for each in usable)
        left_out = [name for name, reading in zip(names, readings, strict=True) if not reading]
        notes = (f"Left out, for holding neither text, numbers nor dates: {listed(left_out)}.",)
        serial = None
        if len(key) == 1 and key[0] in integers and (numbers := readings[integers.index(key[0])]):
            ((low, high),) = self._rows(f"SELECT MIN({key[0]}), MAX({key[0]}) FROM {sql}")
            serial = None if low is None else Serial(key[0], numbers.column.sql, low, high)
        return Relation(sql, columns, tuple(key), notes if left_out else (), serial)
