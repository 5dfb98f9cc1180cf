"""A tree as one SELECT that adds the columns of a scored file."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from trees.analysis.result import Result
from trees.base.errors import InputError
from trees.base.settings import MAX_DEPTH
from trees.base.variable import EPOCH, value_label
from trees.exports.sql_dialects import DIALECTS, ExportDialect
from trees.exports.sql_names import column_names
from trees.exports.value_tests import ValueTests, tests_by_node
from trees.scoring.scored import PREDICTION, outcomes
from trees.sources.sql.literals import double_literal
from trees.tree.nodes import Tree


def sql_rules(result: Result, dialect: str, table: str) -> str:
    """`table` may have a schema before it, with a full stop between."""
    if dialect not in DIALECTS:
        raise InputError(f"There is no SQL dialect {dialect!r}. The dialects are {', '.join(DIALECTS)}.")
    if not all(parts := table.split(".")):
        raise InputError(f"{table!r} is not the name of a table.")
    sql, tree = DIALECTS[dialect], result.tree
    node, *names = map(sql.name, column_names(sql, tree))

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
    if result.is_first_look:
        heading = "-- This tree is a first look: an estimate from a few random rows.\n"
    return (
        f"{heading}SELECT\n  s.*,\n" + ",\n".join(added) + "\nFROM (\n  SELECT\n    t.*,\n"
        f"    {_leaf_id(sql, tree, '    ')} AS {node}\n"
        f"  FROM {'.'.join(map(sql.name, parts))} AS t\n{_numbers_join(sql, tree)}) AS s\n"
    )


def _leaf_id(sql: ExportDialect, tree: Tree, indent: str) -> str:
    """A tree too deep for one nest of CASEs goes in stages, each from the node that the last one reached."""
    by_node, levels = tests_by_node(tree), sql.most_levels or MAX_DEPTH

    def reached(at: int, levels: int, indent: str) -> str:
        if at not in by_node or not levels:
            return str(at)
        split, inner = by_node[at], indent + "  "
        tests = _tests(sql, split)
        children = [*(child for _, child in tests), split.otherwise]
        below = {child: reached(child, levels - 1, inner) for child in sorted(set(children))}
        if not any(child in by_node and children.count(child) > 1 for child in below):
            return _case("", [(test, below[child]) for test, child in tests], below[split.otherwise], indent)
        # The child is found first, since writing a subtree twice would double the text at each level.
        found = _case("", [(test, str(child)) for test, child in tests], str(split.otherwise), inner)
        ways = [(str(child), rest) for child, rest in below.items() if child != split.otherwise]
        return _case(f" ({found})", ways, below[split.otherwise], indent)

    so_far = reached(0, levels, indent)
    for depth in range(levels, max(len(leaf.path) for leaf in tree.leaves), levels):
        ends = [n for n in tree.nodes if len(n.path) == depth or (len(n.path) < depth and not n.children)]
        ways = [(str(end.id), reached(end.id, levels, indent + "  ")) for end in ends]
        so_far = _case(f" ({so_far})", ways, "NULL", indent)
    return so_far


def _numbers_join(sql: ExportDialect, tree: Tree) -> str:
    """The table `n`, of the numeric predictors as doubles."""
    names = [sql.name(variable.name) for variable in tree.routed_by.values() if variable.kind == "number"]
    if not (sql.reads_numbers_once and names):
        return ""
    numbers = ",\n".join(f"    {sql.as_number.format(f't.{name}')} AS {name}" for name in names)
    return f"  CROSS JOIN LATERAL (SELECT\n{numbers}\n  ) AS n\n"


def _case(subject: str, ways: Sequence[tuple[str, str]], otherwise: str, indent: str) -> str:
    if not ways:
        return otherwise
    whens = "".join(f"{indent}  WHEN {test} THEN {outcome}\n" for test, outcome in ways)
    return f"CASE{subject}\n{whens}{indent}  ELSE {otherwise}\n{indent}END"


def _tests(sql: ExportDialect, split: ValueTests) -> list[tuple[str, int]]:
    """In order, each with the child that takes a row which passes it."""
    column = f"t.{sql.name(split.variable.name)}"
    text, is_date = sql.as_text.format(column), split.variable.kind == "date"
    value = (sql.as_date if is_date else sql.as_number).format(column)
    if sql.reads_numbers_once and not is_date:
        value = f"n.{sql.name(split.variable.name)}"

    def number(value: float) -> str:
        if is_date:
            return sql.date.format(EPOCH + timedelta(days=value))
        return str(int(value)) if float(value).is_integer() and abs(value) < 2**53 else double_literal(value)

    def texts() -> Iterator[tuple[str, int]]:
        for shape, groups in (("TRIM({})", split.exact), ("LOWER(TRIM({}))", split.lowered)):
            for child, some in groups.items():
                yield _among(sql.binary.format(shape.format(text)), list(map(sql.text, some))), child

    if split.variable.kind == "text":
        tests: dict[int, list[str]] = {split.missing: [f"{column} IS NULL"]}
        for test, child in texts():
            tests.setdefault(child, []).append(test)
        return [
            (" OR ".join(some), child) for child, some in sorted(tests.items()) if child != split.otherwise
        ]

    gaps = [f"{column} IS NULL", sql.no_digit.format(text), sql.zero_date.format(text) if is_date else ""]
    return [
        *texts(),
        (" OR ".join(filter(None, gaps)), split.missing),
        *((_among(value, list(map(number, some))), child) for child, some in split.numbers.items()),
        *((f"{value} <= {number(top)}", child) for top, child in split.steps),
    ]


def _among(value: str, literals: Sequence[str]) -> str:
    return f"{value} IN ({', '.join(literals)})"
