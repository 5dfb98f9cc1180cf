"""A tree as one SELECT that adds the columns of a scored file."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from trees.analysis.result import Result
from trees.analysis.scoring import PREDICTION, outcomes
from trees.chaid.errors import InputError
from trees.chaid.variable import value_label
from trees.exports.files.forks import Fork, added_names, forks
from trees.sources.sql.relations import double_literal

# What some servers or their settings take for an escape, a variable or the end of the text.
_UNSAFE = re.compile(r"[\\\x00-\x1f\x7f]|\$\{")


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _mysql_text(text: str) -> str:
    return f"_utf8mb4 X'{text.encode().hex()}'" if _UNSAFE.search(text) else f"_utf8mb4{_quoted(text)}"


def _postgresql_text(text: str) -> str:
    text = text.replace("\0", "\ufffd")  # which no column can hold
    return "E" + _quoted(text.replace("\\", "\\\\")) if "\\" in text else _quoted(text)


def _sqlite_text(text: str) -> str:
    return f"CAST(X'{text.encode().hex()}' AS TEXT)" if "\0" in text else _quoted(text)


def _spark_text(text: str) -> str:
    is_safe = "'" not in text and not _UNSAFE.search(text)
    return _quoted(text) if is_safe else f"CAST(X'{text.encode().hex()}' AS STRING)"


@dataclass(frozen=True)
class _Dialect:
    """The templates take a column of any type, since the export does not know the table."""

    mark: str
    text: Callable[[str], str]
    as_text: str
    binary: str  # compared byte for byte, whatever the collation
    no_digit: str  # of `as_text`: blank, NaN, infinite, or a mark such as NA
    as_number: str
    as_date: str
    date: str = "TIMESTAMP '{}'"

    def name(self, name: str) -> str:
        return self.mark + name.replace(self.mark, self.mark * 2) + self.mark


DIALECTS = {
    "mysql": _Dialect(
        "`",
        _mysql_text,
        as_text="CONVERT({} USING utf8mb4)",
        binary="CAST({} AS BINARY)",
        no_digit="{} NOT REGEXP '[0-9]'",
        as_number="{} + 0e0",
        as_date="CAST({} AS DATETIME(6))",
    ),
    "postgresql": _Dialect(
        '"',
        _postgresql_text,
        as_text="{}::text",
        binary='{} COLLATE "C"',
        no_digit="{} !~ '[0-9]'",
        as_number="{}::text::float8",
        as_date="{}::timestamp",
    ),
    "sqlite": _Dialect(
        '"',
        _sqlite_text,
        as_text="CAST({} AS TEXT)",
        binary="{}",
        no_digit="{} NOT GLOB '*[0-9]*'",
        as_number="{} + 0",
        as_date="julianday({})",
        date="julianday('{}')",
    ),
    "spark": _Dialect(
        "`",
        _spark_text,
        as_text="CAST({} AS STRING)",
        binary="{} COLLATE UTF8_BINARY",
        no_digit="{} NOT RLIKE '[0-9]'",
        as_number="TRY_CAST({} AS DOUBLE)",
        as_date="TRY_CAST({} AS TIMESTAMP)",
    ),
}


def sql_rules(result: Result, dialect: str, table: str) -> str:
    """`table` may have a schema before it, with a full stop between."""
    if dialect not in DIALECTS:
        raise InputError(f"There is no SQL dialect {dialect!r}. The dialects are {', '.join(DIALECTS)}.")
    if not all(parts := table.split(".")):
        raise InputError(f"{table!r} is not the name of a table.")
    sql, tree = DIALECTS[dialect], result.tree
    by_node = forks(tree)
    node, *names = map(sql.name, added_names(tree))

    def leaf_id(at: int, indent: str) -> str:
        if at not in by_node:
            return str(at)
        fork, inner = by_node[at], indent + "  "
        tests = _tests(sql, fork)
        children = [*(child for _, child in tests), fork.otherwise]
        repeated = [child for child in set(children) if child in by_node and children.count(child) > 1]
        if not repeated:
            ways = [(test, leaf_id(child, inner)) for test, child in tests]
            return _case("", ways, leaf_id(fork.otherwise, inner), indent)
        # The child is found first, since writing a subtree twice would double the text at each level.
        found = _case("", [(test, str(child)) for test, child in tests], str(fork.otherwise), inner)
        ways = [(str(child), leaf_id(child, inner)) for child in sorted(set(children) - {fork.otherwise})]
        return _case(f" ({found})", ways, leaf_id(fork.otherwise, inner), indent)

    def literal(column: str, value: str | float) -> str:
        if isinstance(value, str):
            return sql.text(value)
        is_date = column == PREDICTION and tree.target.kind == "date"
        return sql.text(value_label(value, "date")) if is_date else double_literal(value)

    added = [
        f"  CASE s.{node}\n"
        + "".join(f"    WHEN {leaf.id} THEN {literal(column, values[leaf.id])}\n" for leaf in tree.leaves)
        + f"  END AS {name}"
        for name, (column, values) in zip(names, outcomes(tree).items(), strict=True)
    ]
    heading = "-- This tree was edited by hand.\n" if result.settings.edits else ""
    return (
        f"{heading}SELECT\n  s.*,\n" + ",\n".join(added) + "\nFROM (\n  SELECT\n    t.*,\n"
        f"    {leaf_id(0, '    ')} AS {node}\n  FROM {'.'.join(map(sql.name, parts))} AS t\n) AS s\n"
    )


def _case(subject: str, ways: Sequence[tuple[str, str]], otherwise: str, indent: str) -> str:
    if not ways:
        return otherwise
    whens = "".join(f"{indent}  WHEN {test} THEN {outcome}\n" for test, outcome in ways)
    return f"CASE{subject}\n{whens}{indent}  ELSE {otherwise}\n{indent}END"


def _tests(sql: _Dialect, fork: Fork) -> list[tuple[str, int]]:
    """In order, each with the child that takes a row which passes it."""
    column = f"t.{sql.name(fork.variable.name)}"
    text, is_date = sql.as_text.format(column), fork.variable.kind == "date"
    value = (sql.as_date if is_date else sql.as_number).format(column)

    def number(value: float) -> str:
        if is_date:
            return sql.date.format(datetime(1970, 1, 1) + timedelta(days=value))
        return str(int(value)) if float(value).is_integer() and abs(value) < 2**53 else double_literal(value)

    def texts() -> Iterator[tuple[str, int]]:
        for shape, groups in (("TRIM({})", fork.exact), ("LOWER(TRIM({}))", fork.lowered)):
            for child, some in groups.items():
                yield _among(sql.binary.format(shape.format(text)), list(map(sql.text, some))), child

    if fork.variable.kind == "text":
        tests: dict[int, list[str]] = {fork.missing: [f"{column} IS NULL"]}
        for test, child in texts():
            tests.setdefault(child, []).append(test)
        return [
            (" OR ".join(some), child) for child, some in sorted(tests.items()) if child != fork.otherwise
        ]

    return [
        *texts(),
        (f"{column} IS NULL OR {sql.no_digit.format(text)}", fork.missing),
        *((_among(value, list(map(number, some))), child) for child, some in fork.numbers.items()),
        *((f"{value} <= {number(top)}", child) for top, child in fork.steps),
    ]


def _among(value: str, literals: Sequence[str]) -> str:
    return f"{value} IN ({', '.join(literals)})"
