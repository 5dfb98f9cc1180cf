"""MySQL and MariaDB, made to store and compare as SQLite does, whatever the server's defaults."""

from django.db.backends.mysql import base, schema

_ANY_CASE = "LIKE %s COLLATE utf8mb4_unicode_520_ci"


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
