"""A session with an SQLite file."""

import sqlite3
import time
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from random import Random
from typing import Any

from trees.sources.sql.engines.relations import FIRST_ROWS, RelationalSession
from trees.sources.sql.engines.watched import BATCH_ROWS, Batch
from trees.sources.sql.literals import double_literal, enclosed, hex_literal
from trees.sources.sql.session import Relation, Serial, SqlColumn

_INFINITY = "9e999"
_STEPS_BETWEEN_CHECKS = 100_000


class SqliteDialect:
    """SQLite's `Dialect`."""

    def text(self, value: str) -> str:
        return f"CAST({hex_literal(value)} AS TEXT)"

    def number(self, value: float) -> str:
        return double_literal(value)

    def bigint(self, expression: str) -> str:
        return expression

    def random(self, seed: int) -> str:
        return "chaidweb_random()"  # its own takes no seed

    def hashed(self, seed: int, expressions: Sequence[str]) -> str:
        raise NotImplementedError("An SQLite file's rows are dealt into folds here, once they are read.")


def _reading(name: str) -> SqlColumn:
    """Any column may hold anything, whatever its declared type. One with any text is text, as in a file."""
    x = "t." + enclosed(name, '"')
    is_long = f"typeof({x}) = 'integer' AND {x} NOT BETWEEN {1 - 2**53} AND {2**53 - 1}"
    finite = f"(CASE WHEN {x} > -{_INFINITY} AND {x} < {_INFINITY} THEN {x} + 0.0 END)"
    text = SqlColumn(name, "text", f"(CAST({x} AS TEXT) COLLATE BINARY)")
    return SqlColumn(name, "number", finite, x, f"typeof({x}) = 'text' OR ({is_long})", text)


class SqliteSession(RelationalSession):
    """A `Session` on an SQLite file."""

    dialect = SqliteDialect()
    can_count = False
    cost_of_a_lookup = 3.0
    values_a_second = 5e6
    _grammar = "sqlite"
    _random = Random()
    _deadline = 0.0
    _connection: Any = None

    def _connect(self) -> None:
        uri = f"{Path(self._address.database).as_uri()}?mode=ro&immutable={self._address.is_frozen:d}"
        self._connection = connection = sqlite3.connect(uri, uri=True, isolation_level=None)
        self._random = Random()
        connection.create_function("chaidweb_random", 0, self._random.random)
        # The first read fixes the state that all queries see.
        connection.executescript(
            "PRAGMA trusted_schema = OFF; PRAGMA query_only = ON; BEGIN; SELECT COUNT(*) FROM sqlite_master"
        )
        connection.set_progress_handler(lambda: time.monotonic() > self._deadline, _STEPS_BETWEEN_CHECKS)

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()

    def _interrupt(self) -> None:
        if self._connection:
            self._connection.interrupt()

    def _stream(self, sql: str, seed: int | None) -> Generator[Batch, None, None]:
        self._random.seed(seed)
        self._deadline = time.monotonic() + self._time_limit
        with closing(self._connection.execute(sql)) as cursor:
            while rows := cursor.fetchmany(BATCH_ROWS):
                yield rows

    def _explain(self, error: Exception) -> str | None:
        if not isinstance(error, sqlite3.Error):
            return None
        return self._too_slow if str(error) == "interrupted" else f"SQLite says: {error}"

    def tables(self) -> list[str]:
        listed = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
        return sorted(name for (name,) in self._rows(listed))

    def relation(self, table: str | None, query: str | None) -> Relation:
        """A file with one table needs no name for it."""
        names = [] if table or query else self.tables()
        return super().relation(names[0] if len(names) == 1 else table, query)

    def _table(self, name: str) -> Relation:
        if name not in self.tables():
            raise self._no_table(name)
        relation, text = self._described(enclosed(name, '"')), self.dialect.text(name)
        declared = self._rows(f"SELECT name, upper(type), pk FROM pragma_table_xinfo({text})")
        keys = [(column, kind) for column, kind, place in declared if place]
        # A table's own columns hide the names of its row numbers, and a view has none.
        free = {"rowid", "_rowid_", "oid"} - {column.lower() for column, _, _ in declared}
        numbered = f"SELECT 1 FROM sqlite_master WHERE name = {text} AND type = 'table' AND rootpage > 0"
        if not free or not self._rows(f"{numbered} AND sql NOT LIKE '%WITHOUT%ROWID%'"):
            return relation
        # A key of just this type is another name for the row's number.
        key = f"t.{min(free)}"
        value = _reading(keys[0][0]).sql if [kind for _, kind in keys] == ["INTEGER"] else ""
        ends = ", ".join(f"(SELECT {end}({key}) FROM {relation.sql})" for end in ("MIN", "MAX"))
        ((low, high),) = self._rows(f"SELECT {ends}")
        return relation if low is None else relation._replace(serial=Serial(key, value, low, high))

    def _derived(self, select: str) -> Relation:
        return self._described(f"({select})")

    def _described(self, source: str) -> Relation:
        def first_rows() -> tuple[Any, list[Any]]:
            self._deadline = time.monotonic() + self._time_limit
            cursor = self._connection.execute(f"SELECT * FROM {source} LIMIT {FIRST_ROWS}")
            return cursor.description, cursor.fetchall()

        fields, rows = self._alone(first_rows)
        names = [field[0] for field in fields]
        binary = {i for row in rows for i, value in enumerate(row) if isinstance(value, bytes)}
        readings = [None if i in binary else _reading(name) for i, name in enumerate(names)]
        return self._settled(f"{source} AS t", names, readings)
