"""MySQL and MariaDB, made to store and compare as SQLite does, whatever the server's defaults."""

from typing import Any

from django.db.backends.mysql import base, schema
from pymysql.cursors import Cursor

from trees.base.errors import InputError

_ANY_CASE = "LIKE %s COLLATE utf8mb4_unicode_520_ci"
_ALWAYS_FITS = 2**18  # characters, of up to four bytes


class SizeCheckingCursor(Cursor):  # type: ignore[misc]
    """On too long a statement the server hangs up, which would look like an outage."""

    def execute(self, query: str, args: Any = None) -> int:
        statement = self.mogrify(query, args)
        if args and len(statement) > _ALWAYS_FITS:
            super().execute("SELECT @@max_allowed_packet")
            (limit,), size = self.fetchone(), len(statement.encode(errors="replace")) + 1
            if size >= limit:
                raise InputError(
                    f"Storing this takes {size / 2**20:.1f} MB at once, and the database accepts "
                    f"{limit >> 20} MB. Ask the administrator to raise its max_allowed_packet."
                )
        return int(super().execute(statement))


class SchemaEditor(schema.DatabaseSchemaEditor):
    # The usual collations take "Kim" for "kím", and any emoji for any other.
    sql_create_table = "CREATE TABLE %(table)s (%(definition)s) ENGINE InnoDB COLLATE utf8mb4_bin"


class DatabaseWrapper(base.DatabaseWrapper):
    SchemaEditorClass = SchemaEditor
    # MySQL's JSON type reorders keys and fills the sort buffer. MariaDB's stops at a depth of 32.
    _data_types = base.DatabaseWrapper._data_types | {"JSONField": "longtext"}  # type: ignore[attr-defined]
    operators = base.DatabaseWrapper.operators | dict.fromkeys(
        ("iexact", "icontains", "istartswith", "iendswith"), _ANY_CASE
    )

    def get_connection_params(self) -> dict[str, Any]:
        params = super().get_connection_params()
        password = params.get("password", "").encode()  # PyMySQL would take Latin-1
        return params | {"password": password, "cursorclass": SizeCheckingCursor}
