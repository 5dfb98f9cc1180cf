"""A session with PostgreSQL."""

import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import Any

import psycopg
from psycopg.adapt import Buffer, Loader

from trees.base.wording import quoted
from trees.sources.sql.address import DEFAULT_PORTS
from trees.sources.sql.engines.postgresql_dialect import PostgresqlDialect, quote, reading
from trees.sources.sql.engines.postgresql_pieces import Joined, copy_out, fetch_joined, parsed, parted
from trees.sources.sql.engines.relations import RelationalSession, rows_of, scrambled
from trees.sources.sql.engines.watched import BATCH_ROWS, Batch
from trees.sources.sql.pieces import Piece
from trees.sources.sql.session import Relation, Slots, SqlColumn
from trees.sources.sql.tls import authorities_file

_CONNECT_SECONDS = 10
_SSL_MODES = {"prefer": "prefer", "require": "require", "verify": "verify-full", "disable": "disable"}
_TABLES = """
    SELECT n.nspname, c.relname, pg_table_is_visible(c.oid), c.oid
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^(pg_|information_schema$)'
        AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')"""
_KEY = """
    SELECT a.attname FROM pg_index i
    JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = ANY(i.indkey)
    WHERE i.indisprimary AND i.indrelid = {:d} ORDER BY a.attnum"""
# The pages of an ordinary table, and of the long values that it keeps apart.
_PAGES = """
    SELECT pg_relation_size(c.oid) / current_setting('block_size')::int,
        coalesce(pg_relation_size(nullif(c.reltoastrelid, 0)), 0) / current_setting('block_size')::int
    FROM pg_class c JOIN pg_am a ON a.oid = c.relam
    WHERE c.oid = {:d} AND a.amname = 'heap' AND NOT c.relhassubclass"""
# With larger answers the server spends its time on fresh memory; with smaller, we do on each column.
_FEWEST_PAGES, _PAGES_A_COLUMN, _MOST_PAGES = 1_000, 12, 8_000
_PROBED_PAGES = 100
_PLACE_IN_PAGE = "get_byte(tidsend(t.ctid), 4) * 256 + get_byte(tidsend(t.ctid), 5)"


class _NumericLoader(Loader):
    def load(self, data: Buffer) -> int | float:
        digits = bytes(data)
        return int(digits) if digits.lstrip(b"-").isdigit() else float(digits)


def _start(seed: int | None) -> str:
    """What comes before each query. Parallel workers would hand over their rows in any order."""
    if seed is None:
        return "ROLLBACK TO s"
    in_order = "SET LOCAL max_parallel_workers_per_gather = 0"
    return f"ROLLBACK TO s; {in_order}; SELECT setseed({scrambled(seed) / 2**31})"


class PostgresqlSession(RelationalSession):
    """A `Session` on PostgreSQL."""

    dialect = PostgresqlDialect()
    cost_of_a_lookup = 30.0
    _grammar = "postgres"
    _connection: Any = None

    def _connect(self) -> None:
        address = self._address
        authorities = None
        if address.tls == "verify":
            usual = "" if address.ssl_ca else os.environ.get("PGSSLROOTCERT", "")
            authorities = usual if usual not in ("", "system") else authorities_file(address.ssl_ca)
        self._connection = connection = psycopg.connect(
            host=address.host,
            port=address.port or DEFAULT_PORTS["postgresql"],
            user=address.user,
            password=address.password,
            passfile=f"{os.devnull}/none",  # this machine's stored passwords are not for its web users
            dbname=address.database,
            sslmode=_SSL_MODES[address.tls],
            sslrootcert=authorities,
            connect_timeout=_CONNECT_SECONDS,
            client_encoding="utf8",
            application_name="chaidweb",
            autocommit=True,
            prepare_threshold=None,
        )
        connection.adapters.register_loader("numeric", _NumericLoader)
        settings = {
            "statement_timeout": f"{self._time_limit * 1000:.0f}",
            "standard_conforming_strings": "on",
            "extra_float_digits": "3",
            "timezone": "UTC",
            "synchronize_seqscans": "off",  # or a scan may start anywhere, and draw other rows
            "jit": "off",  # compiling a long CASE takes longer than running it
        }
        changes = "".join(f"SET LOCAL {name} = '{value}'; " for name, value in settings.items())
        # The first SELECT fixes the snapshot. Going back to the savepoint keeps it, and clears an error.
        connection.execute(f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {changes}SELECT 1; SAVEPOINT s")

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()

    def _interrupt(self) -> None:
        if self._connection:
            self._connection.cancel_safe(timeout=_CONNECT_SECONDS)

    def _stream(self, sql: str, seed: int | None) -> Generator[Batch, None, None]:
        self._connection.execute(_start(seed))
        # Not a server-side cursor, whose query would never run in parallel.
        with closing(self._connection.cursor().stream(sql, size=BATCH_ROWS)) as rows:
            while batch := list(islice(rows, BATCH_ROWS)):
                yield batch

    def scan(
        self, relation: Relation, columns: Sequence[SqlColumn], where: str, seed: int | None
    ) -> Iterator[Piece]:
        if relation.has_long_values:
            return self._copied(columns, rows_of(relation, where), seed)
        n_columns = len(relation.columns)
        n_pages = max(_FEWEST_PAGES, _PAGES_A_COLUMN * n_columns) * n_columns // len(columns)
        step = min(_MOST_PAGES, n_pages * (4 if where else 1))
        ranges = (
            f"t.ctid >= '({page},0)' AND t.ctid < '({page + step},0)'"
            for page in range(0, relation.n_pages, step)
        )
        return self._joined(columns, (rows_of(relation, pages, where) for pages in ranges), seed)

    def few(
        self, relation: Relation, columns: Sequence[SqlColumn], queries: Iterable[str]
    ) -> Iterator[Piece]:
        if relation.has_long_values:
            return (piece for rows in queries for piece in self._copied(columns, rows, None))
        return self._joined(columns, queries, None)

    def _joined(
        self, columns: Sequence[SqlColumn], queries: Iterable[str], seed: int | None
    ) -> Iterator[Piece]:
        def answers() -> Generator[Joined, None, None]:
            for i, rows in enumerate(queries):
                # A table that was never analysed might else be read whole for each query.
                start = f"{_start((seed or 0) * 2**31 + i)}; SET LOCAL enable_seqscan = off"
                if joined := fetch_joined(self._connection, columns, rows, start):
                    yield joined

        return (parted(columns, joined) for joined in self._taken(answers(), is_ahead=True))

    def _copied(self, columns: Sequence[SqlColumn], rows: str, seed: int | None) -> Iterator[Piece]:
        def answers() -> Generator[bytearray, None, None]:
            self._connection.execute(_start(seed))
            yield from copy_out(self._connection, columns, rows)

        return (parsed(columns, lines) for lines in self._taken(answers(), is_ahead=True))

    def slots(self, relation: Relation) -> Iterator[Slots]:
        """Without a key, a slot is a place in a page, up to the last that some random pages fill."""
        yield from super().slots(relation)
        if not relation.n_pages:
            return

        def on_pages(chance: float, seed: int) -> str:
            return f"FROM {relation.sql} TABLESAMPLE SYSTEM ({100 * chance!r}) REPEATABLE ({seed:d})"

        def rows_in(slots: Sequence[int]) -> str:
            places = ",".join([f'"({slot // n_places},{slot % n_places + 1})"' for slot in slots])
            return rows_of(relation, f"t.ctid = ANY('{{{places}}}'::tid[])")

        probed = on_pages(min(1.0, _PROBED_PAGES / relation.n_pages), 0)
        ((n_places,),) = self._rows(f"SELECT max({_PLACE_IN_PAGE}) {probed}")
        if n_places:
            # The rare rows beyond that place come a page at a time, with the same chance.
            beyond = f"WHERE {_PLACE_IN_PAGE} > {n_places}"
            yield Slots(relation.n_pages * n_places, rows_in, lambda *drawn: f"{on_pages(*drawn)} {beyond}")

    def _explain(self, error: Exception) -> str | None:
        if not isinstance(error, psycopg.Error):
            return None
        said = error.diag.message_primary or str(error).partition("\n")[0].rpartition("failed: ")[2]
        if not self._connection:  # libpq gives no code for a failure to connect
            if "password" in said:
                return self._refused
            if "database" in said and "does not exist" in said:
                return f"The database {quoted(self._address.database)} does not exist."
            if "certificate" in said and "FATAL" not in said:
                return self._untrusted(said)
            if "FATAL" not in said:
                return self._unreachable(said)
        elif self._connection.closed:
            return f"The connection to {self._address} was lost."
        if isinstance(error, psycopg.errors.QueryCanceled) and "timeout" in said:
            return self._too_slow
        if isinstance(error, psycopg.errors.UndefinedTable):
            return f"The {said}. It may have been dropped or renamed."
        return f"The database says: {said}"

    def tables(self) -> list[str]:
        return sorted(
            name if visible else f"{schema}.{name}" for schema, name, visible, _ in self._rows(_TABLES)
        )

    def _table(self, name: str) -> Relation:
        for schema, table, visible, oid in self._rows(_TABLES):
            if name == f"{schema}.{table}" or (visible and name == table):
                key = [column for (column,) in self._rows(_KEY.format(oid))]
                relation = self._described(f"{quote(schema)}.{quote(table)}", key)
                for n_pages, n_apart in self._rows(_PAGES.format(oid)):
                    relation = relation._replace(n_pages=n_pages, has_long_values=n_apart > _FEWEST_PAGES)
                return relation
        raise self._no_table(name)

    def _derived(self, select: str) -> Relation:
        return self._described(f"({select})", [])

    def _described(self, source: str, key: list[str]) -> Relation:
        def describe() -> Any:
            self._connection.execute("ROLLBACK TO s")
            # Binary results need the extended protocol, in which the server takes one statement only.
            return self._connection.execute(f"SELECT * FROM {source} AS t LIMIT 0", binary=True).description

        fields = self._alone(describe)
        names = [field.name for field in fields]
        aliases = [f"_{i}" for i in range(len(names))]  # a query's names may repeat
        types = {f"t.{alias}": self._type_name(f.type_code) for alias, f in zip(aliases, fields, strict=True)}
        readings = [
            reading(field.name, x, types[x], field.precision if field.scale == 0 else None)
            for field, x in zip(fields, types, strict=True)
        ]
        key = [f"t.{aliases[names.index(column)]}" for column in key]
        integers = [x if types[x] in ("int2", "int4", "int8") else None for x in types]
        return self._settled(f"{source} AS t({', '.join(aliases)})", names, readings, key, integers)

    def _type_name(self, oid: int) -> str:
        known = self._connection.adapters.types.get(oid)
        return str(known.name) if known and known.oid == oid else "text"
