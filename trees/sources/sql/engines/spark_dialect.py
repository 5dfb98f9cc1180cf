"""SQL as Spark takes it."""

import re
from collections.abc import Sequence

from trees.sources.sql.engines.relations import EXACT_DIGITS, MICROSECONDS_A_DAY, long_integers, scrambled
from trees.sources.sql.literals import double_literal, hex_literal
from trees.sources.sql.session import SqlColumn


class SparkDialect:
    """Spark's `Dialect`."""

    def text(self, value: str) -> str:
        return f"CAST({hex_literal(value)} AS STRING)"

    def number(self, value: float) -> str:
        return f"{double_literal(value)}D"

    def bigint(self, expression: str) -> str:
        return f"CAST({expression} AS BIGINT)"

    def random(self, seed: int) -> str:
        return f"rand({scrambled(seed)})"

    def hashed(self, seed: int, expressions: Sequence[str]) -> str:
        # The hash passes over a NULL, and so would not tell which of the values it was.
        values = "".join(f", {each}, isnull({each})" for each in expressions)
        return f"((xxhash64({scrambled(seed)}{values}) & {2**53 - 1}) / {2**53}D)"


def reading(name: str, x: str, type_name: str) -> SqlColumn | None:
    """`x` refers to the column, and `type_name` is as Spark prints it."""
    double, text = f"CAST({x} AS DOUBLE)", f"CAST({x} AS STRING)"
    if type_name == "binary":
        return None
    whole = re.fullmatch(r"decimal\((\d+),0\)", type_name)
    if type_name == "bigint" or (whole and int(whole[1]) > EXACT_DIGITS):
        return long_integers(SqlColumn(name, "number", double), x, text)
    if type_name == "boolean":
        return SqlColumn(name, "text", f"(CASE WHEN {x} THEN 'True' WHEN NOT {x} THEN 'False' END)")
    if type_name in ("tinyint", "smallint", "int") or type_name.startswith("decimal"):
        return SqlColumn(name, "number", double)
    if type_name in ("float", "double"):
        # NaN sorts above every number. By way of text, a float's 0.1 becomes the double 0.1.
        value = f"CAST({text} AS DOUBLE)" if type_name == "float" else x
        return SqlColumn(name, "number", f"IF(abs({x}) < double('inf'), {value}, NULL)")
    if type_name == "date":
        return SqlColumn(name, "date", f"CAST(unix_date({x}) AS DOUBLE)")
    if type_name.startswith("timestamp"):
        days = f"(unix_micros(CAST({x} AS TIMESTAMP_LTZ)) / {MICROSECONDS_A_DAY}D)"
        return SqlColumn(name, "date", days)
    return SqlColumn(name, "text", x if type_name == "string" else f"({text} COLLATE UTF8_BINARY)")
