"""A tree as a PMML 4.4 TreeModel."""

import re
from importlib.metadata import version
from xml.etree.ElementTree import Element, indent, tostring

from trees.analysis.result import Result
from trees.base.errors import InputError
from trees.base.variable import MISSING, Variable, number_label
from trees.exports.about import subtitle
from trees.exports.value_tests import SplitTests, ValueTests, added_names, tests_by_node
from trees.scoring.matching import Matcher
from trees.tree.nodes import Node, Tree
from trees.tree.routes import UNPLACED

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def pmml(result: Result) -> bytes:
    tree = result.tree
    target, predictors = tree.target, list(tree.routed_by.values())
    root = Element("PMML", xmlns="http://www.dmg.org/PMML-4_4", version="4.4")
    _add(
        _add(root, "Header", description=subtitle(result)),
        "Application",
        name="chaidweb",
        version=version("chaidweb"),
    )

    dictionary = _add(root, "DataDictionary", numberOfFields=str(len(predictors) + 1))
    described = _add(dictionary, "DataField", name=target.name, **_typed(is_text=target.level != "scale"))
    for label in target.labels:
        _add(described, "Value", value=label)
    for predictor in predictors:
        _describe(dictionary, predictor)

    model = _add(
        root,
        "TreeModel",
        functionName="regression" if target.level == "scale" else "classification",
        algorithmName=result.settings.growing.title,
        splitCharacteristic="multiSplit",
    )
    schema = _add(model, "MiningSchema")
    _add(schema, "MiningField", name=target.name, usageType="target")
    for predictor in predictors:
        _add(schema, "MiningField", name=predictor.name, invalidValueTreatment="asIs")
    _outputs(_add(model, "Output"), tree)
    transformations = _add(model, "LocalTransformations")
    for predictor in (predictor for predictor in predictors if predictor.kind == "text"):
        source = predictor.name
        for function, name in zip(("trimBlanks", "lowercase"), _derived(predictor), strict=True):
            _derive(transformations, name, predictor, _apply(function, _element("FieldRef", field=source)))
            source = name
    predicates = {
        node: _predicates(split.rules[0])
        if len(split.rules) == 1
        else _surrogates(node, split, transformations)
        for node, split in tests_by_node(result).items()
    }
    if not len(transformations):
        model.remove(transformations)
    _node(model, tree, tree.root, Element("True"), predicates)
    indent(root)
    document: bytes = tostring(root, "utf-8", xml_declaration=True)
    return document + b"\n"


def _element(tag: str, /, **attributes: str) -> Element:
    return Element(tag, {key: _checked(value) for key, value in attributes.items()})


def _checked(text: str) -> str:
    if _NOT_XML.search(text):
        raise InputError(f"PMML cannot hold {text!r}, which has a control character.")
    return text


def _add(parent: Element, tag: str, /, **attributes: str) -> Element:
    parent.append(element := _element(tag, **attributes))
    return element


def _typed(*, is_text: bool) -> dict[str, str]:
    return {
        "optype": "categorical" if is_text else "continuous",
        "dataType": "string" if is_text else "double",
    }


def _derived(predictor: Variable) -> tuple[str, str]:
    return f"trimBlanks({predictor.name})", f"lowercase({predictor.name})"


def _apply(function: str, *arguments: Element) -> Element:
    applied = Element("Apply", function=function)
    applied.extend(arguments)
    return applied


def _constant(value: str | float) -> Element:
    constant = Element("Constant", dataType="string" if isinstance(value, str) else "double")
    constant.text = value if isinstance(value, str) else number_label(value)
    return constant


def _derive(transformations: Element, name: str, predictor: Variable, expression: Element) -> None:
    """A text that is missing where the predictor is, since JPMML's functions fail on a missing value."""
    is_known = _apply("isNotMissing", _element("FieldRef", field=predictor.name))
    derived = _add(transformations, "DerivedField", name=name, **_typed(is_text=True))
    derived.append(_apply("if", is_known, expression))


def _describe(dictionary: Element, predictor: Variable) -> None:
    field = _add(dictionary, "DataField", name=predictor.name, **_typed(is_text=predictor.kind == "text"))
    if predictor.kind == "date":
        _add(field, "Extension", name="unit", value="days since 1970-01-01")
    if predictor.kind != "text":
        for number, code in Matcher(predictor).numbers_at_either_precision.items():
            if code == MISSING:
                _add(field, "Value", value=number_label(number), property="missing")


def _outputs(output: Element, tree: Tree) -> None:
    node, prediction, *others = added_names(tree)
    _add(output, "OutputField", name=node, feature="entityId", **_typed(is_text=True))
    is_text = tree.target.level != "scale"
    _add(output, "OutputField", name=prediction, feature="predictedValue", **_typed(is_text=is_text))
    for name, label in zip(others, tree.target.labels, strict=False):
        _add(output, "OutputField", name=name, feature="probability", value=label, **_typed(is_text=False))
    for name in others[len(tree.target.labels) :]:  # the segments' names, if there are any
        field = _add(output, "OutputField", name=name, feature="transformedValue", **_typed(is_text=True))
        mapping = _add(field, "MapValues", outputColumn="name", dataType="string")
        _add(mapping, "FieldColumnPair", field=node, column="node")
        table = _add(mapping, "InlineTable")
        for leaf in (leaf for leaf in tree.leaves if leaf.name):
            row = _add(table, "row")
            _add(row, "node").text, _add(row, "name").text = str(leaf.id), _checked(leaf.name)


def _node(
    parent: Element, tree: Tree, node: Node, predicate: Element, by_node: dict[int, dict[int, Element]]
) -> None:
    score, n = tree.prediction(node), node.summary.n
    element = _add(
        parent,
        "Node",
        id=str(node.id),
        score=score if isinstance(score, str) else repr(float(score)),
        recordCount=number_label(n),
    )
    element.append(predicate)
    for label, count in zip(tree.target.labels, node.summary.counts, strict=True):
        shares = {"recordCount": number_label(count), "probability": number_label(count / (n or 1))}
        _add(element, "ScoreDistribution", value=label, **shares)
    if node.children:
        for child, test in by_node[node.id].items():
            _node(element, tree, tree.nodes[child], test, by_node)


def _predicates(split: ValueTests) -> dict[int, Element]:
    """In the order in which they are tried. A comparison with a missing value fails."""
    name = split.variable.name
    tests: dict[int, list[Element]] = {}

    def add(child: int, field: str, operator: str, **value: str) -> None:
        tests.setdefault(child, []).append(
            _element("SimplePredicate", field=field, operator=operator, **value)
        )

    for top, child in split.steps:
        add(child, name, "lessOrEqual", value=number_label(top))
        # A special code below the top may belong to a child that is tried later.
        below = (value for value, _ in split.variable.special if value <= top)
        if others := [value for value in below if value not in split.numbers.get(child, ())]:
            both = Element("CompoundPredicate", booleanOperator="and")
            both.append(tests[child].pop())
            for value in others:
                _add(both, "SimplePredicate", field=name, operator="notEqual", value=number_label(value))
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
    return {child: _either(some) for child, some in tests.items()} | {split.otherwise: Element("True")}


def _surrogates(node: int, split: SplitTests, transformations: Element) -> dict[int, Element]:
    """Of two children. The default comes last, and takes the rows that no rule sends to the other."""
    (child,) = set(split.children) - {split.default}
    chain = Element("CompoundPredicate", booleanOperator="surrogate")
    for rule in split.rules:
        name = rule.variable.name
        if len(rule.steps) == 1 and rule.numbers.keys() <= {UNPLACED}:
            ((top, low),) = rule.steps
            operator = "lessOrEqual" if low == child else "greaterThan"
            _add(chain, "SimplePredicate", field=name, operator=operator, value=number_label(top))
        else:
            # Only a missing value moves on to the next surrogate, so an unplaced category must become one.
            name = f"child({node}, {name})"
            _derive(transformations, name, rule.variable, _child_id(rule))
            _add(chain, "SimplePredicate", field=name, operator="equal", value=str(child))
    _add(chain, "False")
    return {child: chain, split.default: Element("True")}


def _child_id(rule: ValueTests) -> Element:
    """An expression that is missing where the rule does not place a value."""
    name = rule.variable.name
    tests: list[tuple[Element, int]] = []
    if rule.variable.kind == "text":
        for field, groups in zip(_derived(rule.variable), (rule.exact, rule.lowered), strict=True):
            for child, texts in groups.items():
                # Not as Constants, in which some evaluators misread a character such as `<`.
                if matches := [_element("NormDiscrete", field=field, value=text) for text in texts]:
                    tests.append((_apply("greaterThan", _apply("sum", *matches), _constant(0)), child))
    ways = [("isIn", numbers, child) for child, numbers in rule.numbers.items() if child != UNPLACED]
    for function, values, child in (*ways, *(("lessOrEqual", [top], child) for top, child in rule.steps)):
        tests.append((_apply(function, _element("FieldRef", field=name), *map(_constant, values)), child))
    rest = [] if rule.otherwise == UNPLACED else [_constant(str(rule.otherwise))]
    for test, child in reversed(tests):
        rest = [_apply("if", test, _constant(str(child)), *rest)]
    return rest[0] if rest else Element("Constant", missing="true")


def _either(tests: list[Element]) -> Element:
    if len(tests) == 1:
        return tests[0]
    either = Element("CompoundPredicate", booleanOperator="or")
    either.extend(tests)
    return either
