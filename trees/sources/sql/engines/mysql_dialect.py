"""SQL as MySQL and MariaDB take it."""

from collections.abc import Sequence

from pymysql.constants import FIELD_TYPE as TYPE

from trees.sources.sql.engines.relations import EXACT_DIGITS, MICROSECONDS_A_DAY, long_integers, scrambled
from trees.sources.sql.literals import double_literal, enclosed, hex_literal
from trees.sources.sql.session import SqlColumn

INTEGERS = (TYPE.TINY, TYPE.SHORT, TYPE.INT24, TYPE.LONG, TYPE.LONGLONG, TYPE.YEAR)
DECIMALS = (TYPE.DECIMAL, TYPE.NEWDECIMAL)
_STRINGS = (TYPE.VARCHAR, TYPE.VAR_STRING, TYPE.STRING, TYPE.BLOB)
_UTF8 = ("utf8", "utf8mb3", "utf8mb4")


class MysqlDialect:
    """The `Dialect` of MySQL and MariaDB."""

    def text(self, value: str) -> str:
        return hex_literal(value)

    def number(self, value: float) -> str:
        return double_literal(value)

    def bigint(self, expression: str) -> str:
        return f"CAST({expression} AS SIGNED)"

    def random(self, seed: int) -> str:
        return f"RAND({scrambled(seed)})"

    def hashed(self, seed: int, expressions: Sequence[str]) -> str:
        values = "".join(f", IFNULL(CAST({each} AS BINARY), X'FE')" for each in expressions)
        # MySQL 9.6 has neither MD5 nor SHA1.
        return f"(CONV(LEFT(SHA2(CONCAT_WS(X'FF', {seed:d}{values}), 256), 13), 16, 10) / {2**52}e0)"


def quote(name: str) -> str:
    return enclosed(name, "`")


def reading(name: str, type_code: int, length: int, scale: int, charset: str) -> SqlColumn | None:
    x = f"t.{quote(name)}"
    number = SqlColumn(name, "number", f"({x} + 0e0)", x if type_code in (*INTEGERS, TYPE.DOUBLE) else "")
    if type_code in (TYPE.TINY, TYPE.BIT) and length == 1:
        # BOOLEAN is another name for TINYINT(1), in which people also keep one-digit scores.
        truth = SqlColumn(name, "text", f"CAST(IFNULL(ELT({x} + 1, 'False', 'True'), {x} + 0) AS BINARY)")
        return (
            truth._replace(unless=f"{x} NOT IN (0, 1)", instead=number) if type_code == TYPE.TINY else truth
        )
    if type_code == TYPE.LONGLONG or (type_code in DECIMALS and not scale and length > EXACT_DIGITS):
        return long_integers(number, x, f"CAST({x} AS BINARY)")
    if type_code == TYPE.BIT and length > 53:
        return long_integers(number, f"CAST({x} AS UNSIGNED)", f"CAST(CAST({x} AS UNSIGNED) AS BINARY)")
    if type_code in (*INTEGERS, *DECIMALS, TYPE.DOUBLE, TYPE.BIT):
        return number
    if type_code == TYPE.FLOAT:
        return SqlColumn(name, "number", _shortest(x))
    # Both functions give NULL for a date with a zero in it.
    if type_code in (TYPE.DATE, TYPE.NEWDATE):
        return SqlColumn(name, "date", f"(TO_DAYS({x}) - 719528e0)")
    if type_code in (TYPE.DATETIME, TYPE.TIMESTAMP):
        days = f"(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', {x}) / {MICROSECONDS_A_DAY})"
        return SqlColumn(name, "date", days)
    if charset == "binary" and type_code not in (TYPE.TIME, TYPE.JSON, TYPE.NULL):
        return None
    utf8 = x if charset in _UTF8 else f"CONVERT({x} USING utf8mb4)"
    return SqlColumn(name, "text", f"CAST({utf8} AS BINARY)", x if type_code in _STRINGS else "")


def _shortest(x: str) -> str:
    """The double with the fewest digits that stands for this FLOAT. The server prints only six."""
    *tried, last = (f"ROUND({x} + 0e0, {n - 1} - FLOOR(LOG10(ABS({x}))))" for n in (6, 7, 8, 9))
    cases = " ".join(f"WHEN CAST({each} AS FLOAT) = {x} THEN {each}" for each in tried)
    return f"(CASE WHEN {x} = 0 THEN 0e0 {cases} ELSE {last} END)"
