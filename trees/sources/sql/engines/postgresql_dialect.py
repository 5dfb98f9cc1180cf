"""SQL as PostgreSQL takes it."""

from collections.abc import Sequence

from trees.sources.sql.engines.relations import EXACT_DIGITS, MICROSECONDS_A_DAY, long_integers, scrambled
from trees.sources.sql.literals import enclosed, escape_literal
from trees.sources.sql.session import SqlColumn


class PostgresqlDialect:
    """PostgreSQL's `Dialect`."""

    def text(self, value: str) -> str:
        if "\0" in value:  # which no column can hold
            return "NULL::text"
        return escape_literal(value)

    def number(self, value: float) -> str:
        return f"'{float(value)!r}'::float8"

    def bigint(self, expression: str) -> str:
        return f"CAST({expression} AS BIGINT)"

    def random(self, seed: int) -> str:
        return "random()"  # the session sets the seed

    def hashed(self, seed: int, expressions: Sequence[str]) -> str:
        bits = f"hashtextextended(ROW({', '.join(expressions)})::text, {scrambled(seed)})"
        return f"(({bits} & {2**53 - 1})::float8 / {2**53}::float8)"


def quote(name: str) -> str:
    return enclosed(name, '"')


def reading(name: str, x: str, type_name: str, whole_digits: int | None) -> SqlColumn | None:
    """`x` refers to the column. `whole_digits` is its precision, if it is declared to have no fraction."""
    if type_name == "bytea":
        return None
    # The cast drops a CHAR's padding and citext's folding.
    text = f'({x}::text COLLATE "C")'
    if type_name == "int8":
        return long_integers(SqlColumn(name, "number", f"{x}::float8"), x, text)
    if type_name == "bool":
        return SqlColumn(name, "text", f"(CASE WHEN {x} THEN 'True' WHEN NOT {x} THEN 'False' END)")
    # NaN sorts above every number. By way of text, a real's 0.1 becomes the double 0.1.
    numbers = {
        "int2": f"{x}::float8",
        "int4": f"{x}::float8",
        "float4": f"(CASE WHEN abs({x}) < 'Infinity' THEN {x}::text::float8 END)",
        "float8": f"(CASE WHEN abs({x}) < 'Infinity' THEN {x} END)",
        "numeric": f"(CASE WHEN abs({x}) < 1e308 THEN {x}::float8 END)",
        "money": f"{x}::numeric::float8",
        "interval": f"(CASE WHEN isfinite({x}) THEN extract(epoch FROM {x})::float8 END)",
    }
    if type_name == "numeric" and (whole_digits or 0) > EXACT_DIGITS:
        known = f"NULLIF({x}, 'NaN')"
        return long_integers(
            SqlColumn(name, "number", numbers[type_name]), known, f'({known}::text COLLATE "C")'
        )
    if type_name in numbers:
        return SqlColumn(name, "number", numbers[type_name])
    moment = f"(extract(epoch FROM {x}) * 1000000)::float8 / {MICROSECONDS_A_DAY}::float8"
    days = {"date": f"({x} - DATE '1970-01-01')::float8", "timestamp": moment, "timestamptz": moment}
    if type_name in days:
        return SqlColumn(name, "date", f"(CASE WHEN isfinite({x}) THEN {days[type_name]} END)")
    return SqlColumn(name, "text", text)
