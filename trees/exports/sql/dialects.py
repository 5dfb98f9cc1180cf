"""How exported rules are spelt for each database."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from trees.sources.sql.literals import double_literal, enclosed, escape_literal, hex_literal

# What some servers or their settings take for an escape, a variable or the end of the text.
_UNSAFE = re.compile(r"[\\\x00-\x1f\x7f]|\$\{")

# Money and intervals have no cast to a number that every other type has too. COALESCE sees through a domain.
_POSTGRESQL_NUMBER = """CASE pg_typeof(COALESCE({0}, NULL))
      WHEN 'money'::regtype THEN {0}::text::money::numeric::float8
      WHEN 'interval'::regtype THEN extract(epoch FROM {0}::text::interval)::float8
      ELSE {0}::text::float8
    END"""


def _quoted(text: str) -> str:
    return enclosed(text, "'")


def _mysql_text(text: str) -> str:
    return f"_utf8mb4 {hex_literal(text)}" if _UNSAFE.search(text) else f"_utf8mb4{_quoted(text)}"


def _postgresql_text(text: str) -> str:
    text = text.replace("\0", "\ufffd")  # which no column can hold
    return escape_literal(text) if "\\" in text else _quoted(text)


def _sqlite_text(text: str) -> str:
    return f"CAST({hex_literal(text)} AS TEXT)" if "\0" in text else _quoted(text)


def _sqlite_double(value: float) -> str:
    """SQLite misreads the last bit of about one shortest spelling in 10,000, but not of 17 digits."""
    return f"{value:.17g}"


def _spark_text(text: str) -> str:
    is_safe = "'" not in text and not _UNSAFE.search(text)
    return _quoted(text) if is_safe else f"CAST({hex_literal(text)} AS STRING)"


@dataclass(frozen=True)
class ExportDialect:
    """The templates take a column of any type, since the export does not know the table."""

    title: str
    mark: str  # around a name
    text: Callable[[str], str]
    as_text: str
    binary: str  # compared byte for byte, whatever the collation
    no_digit: str  # of `as_text`: blank, NaN, infinite, or a mark such as NA
    as_number: str
    as_date: str
    is_text: str
    text_as_number: str
    # For expressions, in which every number is a double and a date is the days since 1970:
    as_double: str
    as_days: str  # of `as_date`
    from_days: str
    like: str  # a text, for LIKE to match exactly; empty where GLOB must do
    matches: str = ""  # a text and a regular expression; empty where GLOB must do
    without: str = "REGEXP_REPLACE({}, {}, '')"  # all that matches
    constant: str = "{}"  # of a number with an exponent
    date_part: str = "EXTRACT({part} FROM {})"
    length: str = "LENGTH"
    has_concat: bool = False  # one that gives NULL for any NULL
    date: str = "TIMESTAMP '{}'"
    double: Callable[[float], str] = double_literal  # that a column is compared with
    zero_date: str = ""  # of `as_text`: a date with a zero for its month or day, which is missing
    reads_numbers_once: bool = False  # in a lateral join, because `as_number` is too long to repeat
    if_long: str = ""  # a comment at the head of a long query
    most_levels: int | None = None  # of a tree, in one nest of CASEs
    longest_name: int | None = None  # of a column
    counts_bytes: bool = False  # in a name's length, and not characters
    ignores_case: bool = True  # in names
    not_in_names: str = r"\x00"  # a pattern for one character

    def name(self, name: str) -> str:
        return enclosed(name, self.mark)


DIALECTS = {
    "mysql": ExportDialect(
        "MySQL",
        "`",
        _mysql_text,
        # COALESCE gives a BIT's digits and not its bytes, and an ENUM's text and not its position.
        as_text="CONVERT(COALESCE({}) USING utf8mb4)",
        binary="CAST({} AS BINARY)",
        no_digit="{} NOT REGEXP '[0-9]'",
        as_number="COALESCE({}) + 0e0",
        as_date="CAST({} AS DATETIME(6))",
        is_text="CHARSET({}) <> 'binary'",
        text_as_number="({} + 0e0)",
        matches="{} REGEXP {}",
        as_double="({} + 0e0)",
        as_days="(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', {}) / 864e8)",
        from_days="TIMESTAMPADD(MICROSECOND, ROUND({} * 864e5) * 1000, TIMESTAMP '1970-01-01 00:00:00')",
        like="{} COLLATE utf8mb4_bin",
        length="CHAR_LENGTH",
        has_concat=True,
        zero_date="{} REGEXP '^[0-9]+(-[0-9]+)?-00'",
        longest_name=64,
        not_in_names=r"[\x00\U00010000-\U0010ffff]",
    ),
    "postgresql": ExportDialect(
        "PostgreSQL",
        '"',
        _postgresql_text,
        as_text="{}::text",
        binary='{} COLLATE "C"',
        no_digit="{} !~ '[0-9]'",
        as_number=_POSTGRESQL_NUMBER,
        as_date="{}::timestamp",
        is_text="pg_typeof(COALESCE({}, NULL)) IN ('text'::regtype, 'varchar'::regtype, 'bpchar'::regtype)",
        text_as_number="{}::float8",
        matches='{} COLLATE "C" ~ {}',
        without="REGEXP_REPLACE({} COLLATE \"C\", {}, '', 'g')",
        as_double="({})::float8",
        as_days="(EXTRACT(EPOCH FROM {})::float8 / 86400)",
        from_days="(TIMESTAMP '1970-01-01' + ROUND({} * 864e5) * INTERVAL '1 millisecond')",
        like='{} COLLATE "C"',
        constant="'{}'::float8",
        reads_numbers_once=True,
        if_long="-- Run SET jit = off first, or PostgreSQL may spend minutes compiling this query.\n",
        longest_name=63,
        counts_bytes=True,
        ignores_case=False,
    ),
    "sqlite": ExportDialect(
        "SQLite",
        '"',
        _sqlite_text,
        as_text="CAST({} AS TEXT)",
        binary="{}",
        no_digit="{} NOT GLOB '*[0-9]*'",
        as_number="{} + 0",
        as_date="julianday({})",
        is_text="typeof({}) = 'text'",
        text_as_number="CAST({} AS REAL)",
        as_double="CAST({} AS REAL)",
        as_days="(ROUND(({} - 2440587.5) * 864e5) / 864e5)",
        from_days="strftime('%Y-%m-%d %H:%M:%f', {} + 2440587.5)",
        like="",
        date_part="strftime('{code}', {})",
        date="julianday('{}')",
        double=_sqlite_double,
        most_levels=5,  # before 3.46 its parser has 100 places: a level takes up to 7, and `$1,200` some 35
    ),
    "spark": ExportDialect(
        "Spark",
        "`",
        _spark_text,
        as_text="CAST({} AS STRING)",
        binary="{} COLLATE UTF8_BINARY",
        no_digit="{} NOT RLIKE '[0-9]'",
        as_number="TRY_CAST({} AS DOUBLE)",
        as_date="TRY_CAST({} AS TIMESTAMP)",
        is_text="typeof({}) RLIKE '^(string|varchar|char)'",
        text_as_number="TRY_CAST({} AS DOUBLE)",
        matches="{} RLIKE {}",
        as_double="CAST({} AS DOUBLE)",
        as_days="(timestampdiff(MICROSECOND, TIMESTAMP_NTZ '1970-01-01', CAST({} AS TIMESTAMP_NTZ)) / 864e8)",
        from_days="(TIMESTAMP_NTZ '1970-01-01' + INTERVAL '0.001' SECOND * ROUND({} * 864e5))",
        like="{} COLLATE UTF8_BINARY",
        not_in_names=r"\x00|\$(?=\{)",  # which would start a variable
    ),
}
