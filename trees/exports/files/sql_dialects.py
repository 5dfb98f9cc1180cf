"""How exported rules are spelt for each database."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from trees.sources.sql.literals import enclosed, escape_literal, hex_literal

# What some servers or their settings take for an escape, a variable or the end of the text.
_UNSAFE = re.compile(r"[\\\x00-\x1f\x7f]|\$\{")


def _quoted(text: str) -> str:
    return enclosed(text, "'")


def _mysql_text(text: str) -> str:
    return f"_utf8mb4 {hex_literal(text)}" if _UNSAFE.search(text) else f"_utf8mb4{_quoted(text)}"


def _postgresql_text(text: str) -> str:
    text = text.replace("\0", "\ufffd")  # which no column can hold
    return escape_literal(text) if "\\" in text else _quoted(text)


def _sqlite_text(text: str) -> str:
    return f"CAST({hex_literal(text)} AS TEXT)" if "\0" in text else _quoted(text)


def _spark_text(text: str) -> str:
    is_safe = "'" not in text and not _UNSAFE.search(text)
    return _quoted(text) if is_safe else f"CAST({hex_literal(text)} AS STRING)"


@dataclass(frozen=True)
class Dialect:
    """The templates take a column of any type, since the export does not know the table."""

    title: str
    mark: str  # around a name
    text: Callable[[str], str]
    as_text: str
    binary: str  # compared byte for byte, whatever the collation
    no_digit: str  # of `as_text`: blank, NaN, infinite, or a mark such as NA
    as_number: str
    as_date: str
    date: str = "TIMESTAMP '{}'"

    def name(self, name: str) -> str:
        return enclosed(name, self.mark)


DIALECTS = {
    "mysql": Dialect(
        "MySQL",
        "`",
        _mysql_text,
        as_text="CONVERT({} USING utf8mb4)",
        binary="CAST({} AS BINARY)",
        no_digit="{} NOT REGEXP '[0-9]'",
        as_number="{} + 0e0",
        as_date="CAST({} AS DATETIME(6))",
    ),
    "postgresql": Dialect(
        "PostgreSQL",
        '"',
        _postgresql_text,
        as_text="{}::text",
        binary='{} COLLATE "C"',
        no_digit="{} !~ '[0-9]'",
        as_number="{}::text::float8",
        as_date="{}::timestamp",
    ),
    "sqlite": Dialect(
        "SQLite",
        '"',
        _sqlite_text,
        as_text="CAST({} AS TEXT)",
        binary="{}",
        no_digit="{} NOT GLOB '*[0-9]*'",
        as_number="{} + 0",
        as_date="julianday({})",
        date="julianday('{}')",
    ),
    "spark": Dialect(
        "Spark",
        "`",
        _spark_text,
        as_text="CAST({} AS STRING)",
        binary="{} COLLATE UTF8_BINARY",
        no_digit="{} NOT RLIKE '[0-9]'",
        as_number="TRY_CAST({} AS DOUBLE)",
        as_date="TRY_CAST({} AS TIMESTAMP)",
    ),
}
