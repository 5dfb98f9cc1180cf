"""A session with an SQLite file."""

import sqlite3
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from trees.sources.sql.literals import double_literal, enclosed, hex_literal
from trees.sources.sql.relations import Reading, RelationalSession
from trees.sources.sql.session import Relation, SqlColumn
from trees.sources.sql.watched import BATCH_ROWS, Batch


class SqliteDialect:
    """SQLite's `Dialect`."""

    def text(self, value: str) -> str:
        return f"CAST({hex_literal(value)} AS TEXT)"

    def number(self, value: float) -> str:
        return double_literal(value)

    def bigint(self, expression: str) -> str:
        return expression

    def random(self, seed: int) -> str:
        return f"((random() & {2**53 - 1}) / {2**53}e0)"

    def hashed(self, seed: int, expressions: Sequence[str]) -> str:
        return f"((({expressions[0]} * 2654435761 + {seed}) % {2**32}) / {2**32}e0)"


class SqliteSession(RelationalSession):
    """A `Session` on an SQLite file."""

    dialect = SqliteDialect()
    _grammar = "sqlite"
    _connection: Any = None

    def _connect(self) -> None:
        uri = f"{Path(self._address.database).as_uri()}?mode=ro&immutable={self._address.is_frozen:d}"
        self._connection = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)
        self._connection.executescript("PRAGMA trusted_schema = OFF; PRAGMA query_only = ON; BEGIN")

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()

    def _interrupt(self) -> None:
        if self._connection:
            self._connection.interrupt()

    def _stream(self, sql: str, seed: int | None) -> Generator[Batch, None, None]:
        with closing(self._connection.execute(sql)) as cursor:
            while rows := cursor.fetchmany(BATCH_ROWS):
                yield rows

    def _explain(self, error: Exception) -> str | None:
        return f"SQLite says: {error}" if isinstance(error, sqlite3.Error) else None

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
        return self._described(enclosed(name, '"'), ["t.rowid"])

    def _derived(self, select: str) -> Relation:
        return self._described(f"({select})", [])

    def _described(self, source: str, key: list[str]) -> Relation:
        fields = self._alone(lambda: self._connection.execute(f"SELECT * FROM {source} LIMIT 0").description)
        names, readings = [field[0] for field in fields], []
        for name in names:
            x = "t." + enclosed(name, '"')
            text = SqlColumn(name, "text", f"(CAST({x} AS TEXT) COLLATE BINARY)")
            readings.append(Reading(SqlColumn(name, "number", f"({x} + 0.0)"), f"typeof({x}) = 'text'", text))
        return self._settled(f"{source} AS t", names, readings, key)
