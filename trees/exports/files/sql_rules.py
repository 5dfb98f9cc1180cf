"""A tree as one SELECT that adds the columns of a scored file."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from trees.analysis.result import Result
from trees.analysis.scoring import PREDICTION, outcomes
from trees.chaid.errors import InputError
from trees.chaid.variable import EPOCH, value_label
from trees.exports.files.forks import Fork, added_names, forks
from trees.exports.files.sql_dialects import DIALECTS, Dialect
from trees.sources.sql.literals import double_literal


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


def _tests(sql: Dialect, fork: Fork) -> list[tuple[str, int]]:
    """In order, each with the child that takes a row which passes it."""
    column = f"t.{sql.name(fork.variable.name)}"
    text, is_date = sql.as_text.format(column), fork.variable.kind == "date"
    value = (sql.as_date if is_date else sql.as_number).format(column)

    def number(value: float) -> str:
        if is_date:
            return sql.date.format(EPOCH + timedelta(days=value))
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
