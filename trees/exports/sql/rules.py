"""A tree as one SELECT that adds the columns of a scored file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from trees.analysis.result import Result
from trees.base.errors import InputError
from trees.base.settings import MAX_DEPTH
from trees.base.variable import EPOCH, value_label
from trees.exports.number_texts import written_mark
from trees.exports.sql.dialects import DIALECTS, ExportDialect
from trees.exports.sql.expressions import SqlWriter
from trees.exports.sql.names import column_names, derived_name
from trees.exports.sql.numbers import as_number
from trees.exports.value_tests import SplitTests, ValueTests, as_input, tests_by_node
from trees.expressions.formulas import Formulas
from trees.scoring.deriving import IN_BASE, routing_formulas
from trees.scoring.scored import NODE, PREDICTION, added_columns, outcomes
from trees.sources.sql.literals import double_literal
from trees.tree.nodes import Tree
from trees.tree.routes import UNPLACED

# SQLite's functions take at most 127 arguments, and 100 in some builds.
_MOST_ARGUMENTS = 100
_MANY_RULES = 50


def sql_rules(result: Result, dialect: str, table: str) -> str:
    """`table` may have a schema before it, with a full stop between."""
    if dialect not in DIALECTS:
        raise InputError(f"There is no SQL dialect {dialect!r}. The dialects are {', '.join(DIALECTS)}.")
    if not all(parts := table.split(".")):
        raise InputError(f"{table!r} is not the name of a table.")
    sql, tree = DIALECTS[dialect], result.tree
    formulas, writer = routing_formulas(result), SqlWriter(sql)
    has_base = formulas.where is not None
    name_of = dict(zip(added_columns(tree, has_base), column_names(sql, tree, has_base), strict=True))
    node = sql.name(name_of.pop(NODE))

    def literal(column: str, value: str | float) -> str:
        if isinstance(value, str):
            return sql.text(value)
        is_date = column == PREDICTION and tree.target.kind == "date"
        return sql.text(value_label(value, "date")) if is_date else double_literal(value)

    by_node = outcomes(tree)

    def value(column: str) -> str:
        if column == IN_BASE and formulas.where:
            return f"CASE WHEN {replace(writer, table='s').of(formulas.where)} THEN 1 ELSE 0 END"
        ways = [(str(leaf.id), literal(column, by_node[column][leaf.id])) for leaf in tree.leaves]
        return f"CASE s.{node}\n" + "".join(f"    WHEN {at} THEN {then}\n" for at, then in ways) + "  END"

    added = [f"  {value(column)} AS {sql.name(name)}" for column, name in name_of.items()]
    rows = f"{'.'.join(map(sql.name, parts))} AS t"
    if formulas.derived:
        derived = (
            f"{writer.column(each)} AS {derived_name(sql, name)}" for name, each in formulas.derived.items()
        )
        rows = "(\n    SELECT\n      " + ",\n      ".join(["t.*", *derived]) + f"\n    FROM {rows}\n  ) AS t"
    heading = "-- This tree was edited by hand.\n" if result.settings.edits else ""
    if result.is_first_look:
        heading = "-- This tree is a first look: an estimate from a few random rows.\n"
    if result.base:
        # On one line, and without what some clients would take for a variable or the end of the query.
        heading += "-- Base: " + re.sub(r"[\x00-\x1f;\\$]", " ", str(result.base)) + "\n"
    if sum(len(each.split.route.rules) for each in tree.nodes if each.split) > _MANY_RULES:
        heading += sql.if_long
    return (
        f"{heading}SELECT\n  s.*,\n" + ",\n".join(added) + "\nFROM (\n  SELECT\n    t.*,\n"
        f"    {_checked_leaf_id(sql, result, formulas, '    ')} AS {node}\n"
        f"  FROM {rows}\n{_numbers_join(sql, tree)}) AS s\n"
    )


def _checked_leaf_id(sql: ExportDialect, result: Result, formulas: Formulas, indent: str) -> str:
    """NULL for a row with a number or a date that is written in a way that the rules cannot read."""
    columns = {name: each for name, each in formulas.inputs.items() if each.type in ("number", "date")}
    for variable in result.tree.routed_by.values():
        derived = formulas.derived.get(variable.name)
        if variable.kind != "text" and (not derived or derived.type == "text"):
            columns[variable.name] = as_input(variable)
    ways = [(SqlWriter(sql).is_unreadable(column), "NULL") for column in columns.values()]
    return _case("", ways, _leaf_id(sql, result, indent + "  " * bool(ways)), indent)


def _leaf_id(sql: ExportDialect, result: Result, indent: str) -> str:
    """A tree too deep for one nest of CASEs goes in stages, each from the node that the last one reached."""
    tree, by_node, levels = result.tree, tests_by_node(result), sql.most_levels or MAX_DEPTH

    def reached(at: int, levels: int, indent: str) -> str:
        if at not in by_node or not levels:
            return str(at)
        split, inner = by_node[at], indent + "  "
        below = {child: reached(child, levels - 1, inner) for child in split.children}
        if len(split.rules) == 1:
            tests, otherwise = _tests(sql, split.rules[0]), split.rules[0].otherwise
            children = [*(child for _, child in tests), otherwise]
            if not any(child in by_node and children.count(child) > 1 for child in below):
                return _case("", [(test, below[child]) for test, child in tests], below[otherwise], indent)
        # The child is found first, since writing a subtree twice would double the text at each level.
        ways = [(str(child), rest) for child, rest in below.items() if child != split.default]
        return _case(f" {_child_id(sql, split, inner)}", ways, below[split.default], indent)

    so_far = reached(0, levels, indent)
    for depth in range(levels, max(len(leaf.path) for leaf in tree.leaves), levels):
        ends = [n for n in tree.nodes if len(n.path) == depth or (len(n.path) < depth and not n.children)]
        ways = [(str(end.id), reached(end.id, levels, indent + "  ")) for end in ends]
        so_far = _case(f" ({so_far})", ways, "NULL", indent)
    return so_far


def _child_id(sql: ExportDialect, split: SplitTests, indent: str) -> str:
    """By the first rule that places the row; NULL if none does."""

    def outcome(child: int) -> str:
        return "NULL" if child == UNPLACED else str(child)

    def first_of(some: Sequence[str]) -> str:
        return f"COALESCE({', '.join(some)})" if len(some) > 1 else f"({some[0]})"

    found = [
        _case(
            "", [(test, outcome(child)) for test, child in _tests(sql, rule)], outcome(rule.otherwise), indent
        )
        for rule in split.rules
    ]
    while len(found) > _MOST_ARGUMENTS:
        found = [first_of(found[i : i + _MOST_ARGUMENTS]) for i in range(0, len(found), _MOST_ARGUMENTS)]
    return first_of(found)


def _numbers_join(sql: ExportDialect, tree: Tree) -> str:
    """The table `n`, of the numeric predictors as doubles."""
    marks = {sql.name(v.name): written_mark(v) for v in tree.routed_by.values() if v.kind == "number"}
    if not (sql.reads_numbers_once and marks):
        return ""
    numbers = ",\n".join(f"    {as_number(sql, f't.{name}', mark)} AS {name}" for name, mark in marks.items())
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
    value = sql.as_date.format(column) if is_date else as_number(sql, column, written_mark(split.variable))
    if sql.reads_numbers_once and not is_date:
        value = f"n.{sql.name(split.variable.name)}"

    def number(value: float) -> str:
        if is_date:
            return sql.date.format(_moment(value))
        return str(int(value)) if float(value).is_integer() and abs(value) < 2**53 else sql.double(value)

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


def _moment(days: float) -> datetime:
    """A midpoint can fall a hair short of a whole second, which rounding must not put on its lower side."""
    moment = EPOCH + timedelta(days=days)
    is_beyond = not moment.microsecond and (moment - EPOCH) / timedelta(days=1) > days
    return moment - timedelta(milliseconds=is_beyond)  # the finest step that SQLite knows


def _among(value: str, literals: Sequence[str]) -> str:
    return f"{value} IN ({', '.join(literals)})"
