"""A tree as a PMML 4.4 TreeModel."""

from dataclasses import replace
from importlib.metadata import version
from xml.etree.ElementTree import Element, indent, tostring

from trees.analysis.result import Result
from trees.base.variable import Kind, Variable, number_label
from trees.exports.about import subtitle
from trees.exports.number_texts import written_mark
from trees.exports.pmml.elements import append, apply, checked, constant, new_element, typed
from trees.exports.pmml.expressions import PmmlWriter
from trees.exports.value_tests import SplitTests, ValueTests, added_names, as_input, tests_by_node
from trees.expressions import nodes
from trees.scoring.deriving import IN_BASE, routing_formulas
from trees.scoring.scored import added_columns, outcomes
from trees.tree.nodes import Node, Tree
from trees.tree.routes import UNPLACED


def pmml(result: Result) -> bytes:
    tree, formulas = result.tree, routing_formulas(result)
    target, predictors = tree.target, list(tree.routed_by.values())
    # The data's own columns: those that the tree tests, and those that only expressions read.
    fields = {each.name: each for each in predictors if each.name not in formulas.derived}
    for name, read in formulas.inputs.items():
        kind: Kind = read.type if read.type in ("number", "date") else "text"
        fields.setdefault(name, Variable(name, "scale", "text" if written_mark(read) else kind))
    # Numbers such as `$1,200` come in as strings, and the tree tests a field that reads them.
    read_as = {v.name: f"number({v.name})" for v in fields.values() if v.kind == "number" and written_mark(v)}
    fields |= {name: Variable(name, "nominal") for name in read_as}
    # A field cannot be both read and predicted.
    predicted = f"predicted({target.name})" if target.name in fields else target.name

    root = Element("PMML", xmlns="http://www.dmg.org/PMML-4_4", version="4.4")
    header = append(root, "Header", description=subtitle(result))
    append(header, "Application", name="chaidweb", version=version("chaidweb"))
    dictionary = append(root, "DataDictionary", numberOfFields=str(len(fields) + 1))
    described = append(dictionary, "DataField", name=predicted, **typed(is_text=target.level != "scale"))
    for label in target.labels:
        append(described, "Value", value=label)
    model = append(
        root,
        "TreeModel",
        functionName="regression" if target.level == "scale" else "classification",
        algorithmName=result.settings.growing.title,
        splitCharacteristic="multiSplit",
    )
    schema = append(model, "MiningSchema")
    append(schema, "MiningField", name=predicted, usageType="target")
    for field in fields.values():
        _describe(dictionary, field)
        append(schema, "MiningField", name=field.name, invalidValueTreatment="asIs")

    output, transformations = append(model, "Output"), append(model, "LocalTransformations")
    is_text = {name: each.kind == "text" for name, each in fields.items()}
    writer = PmmlWriter(transformations, is_text, {predicted, *fields, *formulas.derived})
    for each in predictors:
        if each.name in formulas.derived:
            writer.column(each.name, formulas.derived[each.name], each)
        elif each.name in read_as:
            writer.column(read_as[each.name], nodes.Node("input", "number", value=as_input(each)), each)
    _outputs(output, tree, writer.mark(formulas.where) if formulas.where else None)
    for predictor in (predictor for predictor in predictors if predictor.kind == "text"):
        source = predictor.name
        for function, name in zip(("trimBlanks", "lowercase"), _derived(predictor), strict=True):
            _derive(transformations, name, predictor, apply(function, new_element("FieldRef", field=source)))
            source = name

    predicates = {}
    for node, split in tests_by_node(result).items():
        rules = [_on_field(rule, read_as.get(rule.variable.name)) for rule in split.rules]
        if len(rules) == 1:
            predicates[node] = _predicates(rules[0])
        else:
            predicates[node] = _surrogates(node, replace(split, rules=rules), transformations)
    # Not at the root itself, whose predicate some evaluators ignore.
    if (is_readable := writer.is_readable()) is not None and predicates:
        predicates[0] = {child: _joined("and", [is_readable, test]) for child, test in predicates[0].items()}
    _node(model, tree, tree.root, Element("True"), predicates)
    if not len(transformations):
        model.remove(transformations)
    indent(root)
    document: bytes = tostring(root, "utf-8", xml_declaration=True)
    return document + b"\n"


def _on_field(rule: ValueTests, field: str | None) -> ValueTests:
    return replace(rule, variable=replace(rule.variable, name=field)) if field else rule


def _derived(predictor: Variable) -> tuple[str, str]:
    return f"trimBlanks({predictor.name})", f"lowercase({predictor.name})"


def _derive(transformations: Element, name: str, predictor: Variable, expression: Element) -> None:
    """A text that is missing where the predictor is, since JPMML's functions fail on a missing value."""
    is_known = apply("isNotMissing", new_element("FieldRef", field=predictor.name))
    derived = append(transformations, "DerivedField", name=name, **typed(is_text=True))
    derived.append(apply("if", is_known, expression))


def _describe(dictionary: Element, predictor: Variable) -> None:
    field = append(dictionary, "DataField", name=predictor.name, **typed(is_text=predictor.kind == "text"))
    if predictor.kind == "date":
        append(field, "Extension", name="unit", value="days since 1970-01-01")
    for number in () if predictor.kind == "text" else as_input(predictor).missing_numbers:
        append(field, "Value", value=number_label(number), property="missing")


def _outputs(output: Element, tree: Tree, in_base: Element | None) -> None:
    has_base = in_base is not None
    name_of = dict(zip(added_columns(tree, has_base), added_names(tree, has_base), strict=True))
    node, prediction, *others = name_of.values()
    append(output, "OutputField", name=node, feature="entityId", **typed(is_text=True))
    is_text = tree.target.level != "scale"
    append(output, "OutputField", name=prediction, feature="predictedValue", **typed(is_text=is_text))
    for name, label in zip(others, tree.target.labels, strict=False):
        append(output, "OutputField", name=name, feature="probability", value=label, **typed(is_text=False))
    by_node = outcomes(tree)
    for column, name in list(name_of.items())[2 + len(tree.target.labels) :]:
        field = append(
            output, "OutputField", name=name, feature="transformedValue", **typed(is_text=column != IN_BASE)
        )
        if column == IN_BASE and in_base is not None:
            field.append(in_base)
            continue
        # The decision, or the segment's name.
        mapping = append(field, "MapValues", outputColumn="name", dataType="string")
        append(mapping, "FieldColumnPair", field=node, column="node")
        table = append(mapping, "InlineTable")
        for leaf in tree.leaves:
            if text := by_node[column][leaf.id]:
                row = append(table, "row")
                append(row, "node").text, append(row, "name").text = str(leaf.id), checked(text)


def _node(
    parent: Element, tree: Tree, node: Node, predicate: Element, by_node: dict[int, dict[int, Element]]
) -> None:
    score, n = tree.prediction(node), node.summary.n
    element = append(
        parent,
        "Node",
        id=str(node.id),
        score=score if isinstance(score, str) else repr(float(score)),
        recordCount=number_label(n),
    )
    element.append(predicate)
    for label, count in zip(tree.target.labels, node.summary.counts, strict=True):
        shares = {"recordCount": number_label(count), "probability": number_label(count / (n or 1))}
        append(element, "ScoreDistribution", value=label, **shares)
    if node.children:
        for child, test in by_node[node.id].items():
            _node(element, tree, tree.nodes[child], test, by_node)


def _predicates(split: ValueTests) -> dict[int, Element]:
    """In the order in which they are tried. A comparison with a missing value fails."""
    name = split.variable.name
    tests: dict[int, list[Element]] = {}

    def add(child: int, field: str, operator: str, **value: str) -> None:
        tests.setdefault(child, []).append(
            new_element("SimplePredicate", field=field, operator=operator, **value)
        )

    for top, child in split.steps:
        add(child, name, "lessOrEqual", value=number_label(top))
        # A special code below the top may belong to a child that is tried later.
        below = (value for value, _ in split.variable.special if value <= top)
        if others := [value for value in below if value not in split.numbers.get(child, ())]:
            both = Element("CompoundPredicate", booleanOperator="and")
            both.append(tests[child].pop())
            for value in others:
                append(both, "SimplePredicate", field=name, operator="notEqual", value=number_label(value))
            tests[child].append(both)
    for child, numbers in split.numbers.items():
        for number in numbers:
            add(child, name, "equal", value=number_label(number))
    if split.variable.kind == "text":
        # Not an Array, whose quoting evaluators read in different ways.
        for field, groups in zip(_derived(split.variable), (split.exact, split.lowered), strict=True):
            for child, texts in groups.items():
                for text in texts:
                    add(child, field, "equal", value=text)
    add(split.missing, name, "isMissing")
    tests.pop(split.otherwise, None)
    return {child: _joined("or", some) for child, some in tests.items()} | {split.otherwise: Element("True")}


def _surrogates(node: int, split: SplitTests, transformations: Element) -> dict[int, Element]:
    """Of two children. The default comes last, and takes the rows that no rule sends to the other."""
    (child,) = set(split.children) - {split.default}
    chain = Element("CompoundPredicate", booleanOperator="surrogate")
    for rule in split.rules:
        name = rule.variable.name
        if len(rule.steps) == 1 and rule.numbers.keys() <= {UNPLACED}:
            ((top, low),) = rule.steps
            operator = "lessOrEqual" if low == child else "greaterThan"
            append(chain, "SimplePredicate", field=name, operator=operator, value=number_label(top))
        else:
            # Only a missing value moves on to the next surrogate, so an unplaced category must become one.
            name = f"child({node}, {name})"
            _derive(transformations, name, rule.variable, _child_id(rule))
            append(chain, "SimplePredicate", field=name, operator="equal", value=str(child))
    append(chain, "False")
    return {child: chain, split.default: Element("True")}


def _child_id(rule: ValueTests) -> Element:
    """An expression that is missing where the rule does not place a value."""
    name = rule.variable.name
    tests: list[tuple[Element, int]] = []
    if rule.variable.kind == "text":
        for field, groups in zip(_derived(rule.variable), (rule.exact, rule.lowered), strict=True):
            for child, texts in groups.items():
                # Not as Constants, in which some evaluators misread a character such as `<`.
                if matches := [new_element("NormDiscrete", field=field, value=text) for text in texts]:
                    tests.append((apply("greaterThan", apply("sum", *matches), constant(0)), child))
    ways = [("isIn", numbers, child) for child, numbers in rule.numbers.items() if child != UNPLACED]
    for function, values, child in (*ways, *(("lessOrEqual", [top], child) for top, child in rule.steps)):
        tests.append((apply(function, new_element("FieldRef", field=name), *map(constant, values)), child))
    rest = [] if rule.otherwise == UNPLACED else [constant(str(rule.otherwise))]
    for test, child in reversed(tests):
        rest = [apply("if", test, constant(str(child)), *rest)]
    return rest[0] if rest else Element("Constant", missing="true")


def _joined(operator: str, tests: list[Element]) -> Element:
    if len(tests) == 1:
        return tests[0]
    joined = Element("CompoundPredicate", booleanOperator=operator)
    joined.extend(tests)
    return joined
