"""A tree as SPSS syntax that adds the columns of a scored file to the open dataset."""

from collections.abc import Iterator, Mapping, Sequence

from trees.analysis.result import Result
from trees.base.variable import MISSING, SECONDS_A_DAY, Variable
from trees.exports.number_texts import written_mark
from trees.exports.spss.expressions import SpssWriter
from trees.exports.spss.names import DAY_ZERO, spss_names
from trees.exports.spss.text import among, as_days, command, comment, number, text
from trees.exports.value_tests import ValueTests, added_names, tests_by_node
from trees.expressions.nodes import Node
from trees.scoring.deriving import IN_BASE, routing_formulas
from trees.scoring.matching import Matcher
from trees.scoring.scored import NODE, PREDICTION, added_columns, outcomes
from trees.tree.routes import UNPLACED, Rule

_AT = "#node"  # a scratch variable, which SPSS does not keep


def spss_rules(result: Result) -> str:
    tree, formulas = result.tree, routing_formulas(result)
    has_base = formulas.where is not None
    own = [each.name for each in (*tree.predictors, tree.target)] + [each.name for each in result.inputs]
    own = [name for name in dict.fromkeys(own) if name not in result.settings.derived]
    in_spss = spss_names([*own, *added_names(tree, has_base)])
    names = dict(zip(own, in_spss, strict=False))
    added = dict(zip(added_columns(tree, has_base), in_spss[len(own) :], strict=True))

    writer = SpssWriter(names, filter(None, (formulas.where, *formulas.derived.values())))
    values = {
        variable.name: _value_of(variable, names, formulas.derived.get(variable.name), writer)
        for variable in tree.routed_by.values()
    }
    in_base = writer.of(formulas.where) if formulas.where else ""
    needed = [name for name in own if name in values or name in formulas.inputs]
    notes = [
        "Encoding: UTF-8",
        f"Adds {added[NODE]} and the tree's predictions of {tree.target.name} to the open dataset",
        "This tree was edited by hand" * bool(result.settings.edits),
        "This tree is a first look: an estimate from a few random rows" * result.is_first_look,
        f"Base: {result.base}" if result.base else "",
        *(f"{names[name]} is the column {name}" for name in needed if names[name] != name),
    ]
    parts = (
        [line for note in notes for line in comment(note)],
        list(map(command, writer.commands)),
        list(map(command, _routing(result, values))),
        list(map(command, (*_outputs(result, added, in_base), "EXECUTE"))),
    )
    return "\n\n".join("\n".join(lines) for lines in parts if lines) + "\n"


def _has_codes(variable: Variable) -> bool:
    """Whether its labels are the value labels of a numeric variable."""
    return variable.kind == "text" and any(not isinstance(v, str) for some in variable.stored for v in some)


def _value_of(variable: Variable, names: Mapping[str, str], derived: Node | None, writer: SpssWriter) -> str:
    """The variable that the rules test. A date is in days."""
    if derived is None:
        name = names[variable.name]
        return writer.new(as_days(name)) if variable.kind == "date" else name
    found = writer.plain(derived)
    if derived.type != "text" or variable.kind == "text":
        return found
    # Text that the tree took for numbers or dates. Without a digit it is a mark such as NA.
    if variable.kind == "date":
        read = as_days(f"NUMBER({found}, SDATE10)")
    else:
        mark = written_mark(variable)
        read = writer.as_number(found, mark) if mark else f"NUMBER({found}, F40.0)"
    return writer.new(read, f"INDEX({found}, '0123456789', 1) > 0")


def _routing(result: Result, values: Mapping[str, str]) -> Iterator[str]:
    """A node's children come after it, so one pass over the nodes takes a row all the way down."""
    yield f"COMPUTE {_AT} = 0"
    for at, split in tests_by_node(result).items():
        own = result.tree.nodes[at].split
        assert own
        ids = [*split.children, UNPLACED if len(split.rules) > 1 else split.default]
        for rule, tests in zip(own.route.rules, split.rules, strict=True):
            value = values[tests.variable.name]
            ways = _by_codes(value, tests, rule, ids) if _has_codes(tests.variable) else _ways(value, tests)
            yield f"DO IF ({_AT} = {at})"
            for i, (test, child) in enumerate([*ways, ("", tests.otherwise)]):
                if ways:
                    yield f"{'ELSE' if i else 'DO'} IF ({test})" if test else "ELSE"
                yield f"COMPUTE {_AT} = {at if child == UNPLACED else child}"
            yield from ["END IF"] * (2 if ways else 1)
        if len(split.rules) > 1:
            yield f"IF ({_AT} = {at}) {_AT} = {split.default}"


def _ways(value: str, tests: ValueTests) -> list[tuple[str, int]]:
    """In order, each test with its child. Missing comes first, as SPSS skips the rest at an unknown."""
    if tests.variable.kind == "text":
        shapes = ((f"LTRIM({value})", tests.exact), (f"LOWER(LTRIM({value}))", tests.lowered))
        return [
            (f"{value} = ''", tests.missing),
            *((among(key, map(text, some)), child) for key, found in shapes for child, some in found.items()),
        ]
    return [
        (f"MISSING({value})", tests.missing),
        *((among(value, map(number, some)), child) for child, some in tests.numbers.items()),
        *((f"{value} <= {number(top)}", child) for top, child in tests.steps),
    ]


def _by_codes(value: str, tests: ValueTests, rule: Rule, ids: Sequence[int]) -> list[tuple[str, int]]:
    children = rule.by_slot(tests.variable)
    codes: dict[int, list[str]] = {}
    for code, slot in sorted(Matcher(tests.variable).numbers.items()):
        codes.setdefault(tests.missing if slot == MISSING else ids[children[slot]], []).append(number(code))
    return [
        (f"MISSING({value})", tests.missing),
        *((among(value, some), child) for child, some in codes.items()),
    ]


def _outputs(result: Result, added: Mapping[str, str], in_base: str) -> Iterator[str]:
    tree, by_node = result.tree, outcomes(result.tree)
    for column, name in added.items():
        if column in (NODE, IN_BASE):
            yield f"COMPUTE {name} = {_AT if column == NODE else f'SUM({in_base}, 0)'}"
            yield f"FORMATS {name} (F8.0)"
            continue
        found = {leaf.id: by_node[column][leaf.id] for leaf in tree.leaves}
        if isinstance(by_node[column][0], str):
            yield f"STRING {name} (A{max(1, *(len(each.encode()) for each in found.values()))})"
            yield from (f"IF ({_AT} = {leaf}) {name} = {text(each)}" for leaf, each in found.items())
            continue
        is_date = column == PREDICTION and tree.target.kind == "date"
        for leaf, each in found.items():
            value = round((each - DAY_ZERO) * SECONDS_A_DAY) if is_date else each
            yield f"IF ({_AT} = {leaf}) {name} = {number(value)}"
        yield f"FORMATS {name} ({'DATETIME20' if is_date else 'F12.4'})"
