"""A session with MySQL or MariaDB."""

import ssl
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from typing import Any

import pymysql
from pymysql.constants import CR, ER
from pymysql.constants import FIELD_TYPE as TYPE
from pymysql.converters import encoders
from pymysql.cursors import SSCursor

from trees.base.wording import quoted
from trees.sources.sql.address import DEFAULT_PORTS, Address
from trees.sources.sql.engines.mysql_dialect import DECIMALS, INTEGERS, MysqlDialect, quote, reading
from trees.sources.sql.engines.relations import RelationalSession, selecting
from trees.sources.sql.engines.watched import BATCH_ROWS, Batch
from trees.sources.sql.pieces import Piece
from trees.sources.sql.session import Relation, SqlColumn
from trees.sources.sql.tls import authorities_file

_CONNECT_SECONDS = 10
_TIMED_OUT = (1969, 3024)  # MariaDB's code and MySQL's
_NO_PASSWORD_SIGN_IN, _PLUGIN_NOT_LOADED = 1698, 1524
# Modes that say what a user's query means. The others would change what ours mean.
_KEPT_MODES = {"ANSI_QUOTES", "PIPES_AS_CONCAT"}
_ENGINE_WITHOUT_SNAPSHOTS = """
    SELECT engine FROM information_schema.tables
    WHERE table_schema = DATABASE() AND table_name = CONVERT({} USING utf8mb4)
        AND engine IN ('MyISAM', 'MRG_MyISAM', 'Aria', 'MEMORY', 'CSV')"""
_DECODERS: dict[int, Callable[[bytes], Any]] = {
    **dict.fromkeys(range(256), bytes.decode),
    **dict.fromkeys(INTEGERS, int),
    **dict.fromkeys((TYPE.FLOAT, TYPE.DOUBLE), float),
    **dict.fromkeys(DECIMALS, lambda digits: float(digits) if b"." in digits else int(digits)),
}


def _tls_options(address: Address) -> dict[str, Any]:
    if address.tls == "verify":
        return {
            "ssl_ca": authorities_file(address.ssl_ca),
            "ssl_verify_cert": True,
            "ssl_verify_identity": True,
        }
    if address.tls == "require":
        return {"ssl": {"verify_mode": False}}
    return {"ssl_disabled": address.tls == "disable"}


class MysqlSession(RelationalSession):
    """A `Session` on MySQL or MariaDB."""

    dialect = MysqlDialect()
    _grammar = "mysql"
    _connection: Any = None

    def _new_connection(self) -> Any:
        address = self._address
        return pymysql.connect(
            host=address.host,
            port=address.port or DEFAULT_PORTS["mysql"],
            user=address.user,
            password=address.password.encode(),
            database=address.database,
            charset="utf8mb4",
            use_unicode=False,
            conv={**encoders, **_DECODERS},
            connect_timeout=_CONNECT_SECONDS,
            read_timeout=_CONNECT_SECONDS,  # a server of another kind may never greet us
            **_tls_options(address),
        )

    def _connect(self) -> None:
        connection = self._new_connection()
        self._connection, connection._read_timeout = connection, self._time_limit + _CONNECT_SECONDS
        with connection.cursor() as cursor:
            cursor.execute("SELECT VERSION(), @@sql_mode")
            version, modes = cursor.fetchone()
            limit = f"max_execution_time = {self._time_limit * 1000:.0f}"
            if "MariaDB" in version:
                limit = f"max_statement_time = {self._time_limit:f}"
            cursor.execute(
                f"SET {limit}, sql_mode = '{','.join(_KEPT_MODES.intersection(modes.split(',')))}', "
                f"time_zone = '+00:00', sql_select_limit = {2**64 - 1}, net_write_timeout = 3600"
            )
            cursor.execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            cursor.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT")

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()

    def _interrupt(self) -> None:
        if self._connection:
            with self._new_connection() as other, other.cursor() as cursor:
                cursor.execute(f"KILL QUERY {self._connection.thread_id():d}")

    def _stream(self, sql: str, seed: int | None) -> Generator[Batch, None, None]:
        cursor = self._connection.cursor(SSCursor)
        cursor.execute(sql)
        while len(rows := cursor.fetchmany(BATCH_ROWS)) == BATCH_ROWS:
            try:
                yield rows
            except GeneratorExit:
                with suppress(pymysql.MySQLError):
                    self._interrupt()
                with suppress(pymysql.MySQLError):
                    cursor.close()  # reads what was already on its way
                # The driver would otherwise wait for the end of a result that the error has ended.
                cursor._result.unbuffered_active = False
                raise
        if rows:
            yield rows

    def _pieces(
        self, columns: Sequence[SqlColumn], rows: str, seed: int | None
    ) -> Generator[Piece, None, None]:
        from trees.sources.sql.engines.mysql_pieces import read_pieces  # it needs numba, which pages do not

        return read_pieces(self._connection, selecting(columns, rows), self._interrupt)

    def _explain(self, error: Exception) -> str | None:
        if isinstance(error, RuntimeError) and "pynacl" in str(error):
            return "This account signs in by ed25519, which needs a package. Run: pip install pynacl"
        if not isinstance(error, pymysql.MySQLError):
            return None
        code, said = error.args[0], error.args[-1]
        if code in _TIMED_OUT:
            return self._too_slow
        if code in (ER.ACCESS_DENIED_ERROR, _NO_PASSWORD_SIGN_IN):
            return self._refused
        if code == _PLUGIN_NOT_LOADED and not self._connection:  # which MySQL 8.4 also says of unknown users
            return f"{self._refused} Or the account needs a plugin that the server has off ({said})."
        if code in (ER.BAD_DB_ERROR, ER.DBACCESS_DENIED_ERROR) and not self._connection:
            return f"The database {quoted(self._address.database)} does not exist, or is closed to this user."
        if code == ER.DUP_FIELDNAME:
            return f"{said}: give each column of the query its own name, with AS."
        if code == ER.NO_SUCH_TABLE:
            return f"{said}. It may have been dropped or renamed."
        if code in (CR.CR_CONN_HOST_ERROR, CR.CR_SERVER_LOST) and not self._connection:
            cause = getattr(error, "original_exception", "no MySQL server answers there")
            if isinstance(cause, ssl.SSLCertVerificationError):
                return self._untrusted(cause.verify_message)
            return self._unreachable(cause)
        if code in (0, CR.CR_SERVER_LOST, CR.CR_SERVER_GONE_ERROR):
            return f"The connection to {self._address} was lost."
        return f"The database says: {said}"

    def tables(self) -> list[str]:
        return sorted(name for (name,) in self._rows("SHOW TABLES"))

    def _table(self, name: str) -> Relation:
        if name not in self.tables():
            raise self._no_table(name)
        indexes = self._rows(f"SHOW KEYS FROM {quote(name)}")
        relation = self._described(quote(name), [index[4] for index in indexes if index[2] == "PRIMARY"])
        for (engine,) in self._rows(_ENGINE_WITHOUT_SNAPSHOTS.format(self.dialect.text(name))):
            note = f"This table's engine, {engine}, keeps no snapshots: it must not change while it is read."
            relation = relation._replace(notes=(*relation.notes, note))
        return relation

    def _derived(self, select: str) -> Relation:
        return self._described(f"({select})", [])

    def _described(self, source: str, key_names: list[str]) -> Relation:
        empty = f"SELECT * FROM {source} AS t LIMIT 0"

        def describe() -> Any:
            with self._connection.cursor() as cursor:
                cursor.execute(empty)
                return cursor.description

        fields = self._alone(describe)
        names = [field[0] for field in fields]
        asked = ", ".join(f"CHARSET(t.{quote(name)})" for name in names)
        # The outer join gives one row without reading any.
        (charsets,) = self._rows(f"SELECT {asked} FROM (SELECT 1) AS one LEFT JOIN ({empty}) AS t ON FALSE")
        readings = [
            reading(name, type_code, length, scale, charset)
            for (name, type_code, _, length, _, scale, _), charset in zip(fields, charsets, strict=True)
        ]
        # A YEAR takes 24 for 2024.
        integers = [f"t.{quote(f[0])}" if f[1] in INTEGERS and f[1] != TYPE.YEAR else None for f in fields]
        key = [f"t.{quote(name)}" for name in key_names]
        # Invisible columns of the key are named, or a later `SELECT *` would lose them.
        if invisible := [quote(name) for name in key_names if name not in names]:
            source = f"(SELECT *, {', '.join(invisible)} FROM {source})"
        return self._settled(f"{source} AS t", names, readings, key, integers)
