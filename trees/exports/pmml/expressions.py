"""An expression's tree as PMML's derived fields, which give the values that it has in memory.

Evaluators differ on missing values, so each operation is a field that is worked out only if its arguments are
known. A condition is a number that is never missing: FALSE, UNKNOWN or TRUE.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import count
from xml.etree.ElementTree import Element

from trees.exports.pmml.elements import append, apply, constant, new_element, typed
from trees.expressions import nodes
from trees.expressions.evaluation import FALSE, TRUE, UNKNOWN, like_pattern
from trees.expressions.nodes import Input, Node, case, number, truth
from trees.expressions.typing_rules import as_type

_FUNCTIONS = {
    "power": "pow",
    "=": "equal",
    "<>": "notEqual",
    "<": "lessThan",
    "<=": "lessOrEqual",
    ">": "greaterThan",
    ">=": "greaterOrEqual",
    "lower": "lowercase",
    "upper": "uppercase",
    "trim": "trimBlanks",
    "length": "stringLength",
}


class PmmlWriter:
    """Adds fields to `transformations`. `is_text` says how each of the data's own fields is declared."""

    def __init__(self, transformations: Element, is_text: Mapping[str, bool], taken: Collection[str]) -> None:
        self._transformations, self._is_text = transformations, is_text
        self._names = (name for i in count(1) if (name := f"step({i})") not in taken)
        self._fields: dict[Node, str] = {}
        self._zero = nodes.constant(0)

    def column(self, name: str, node: Node, *, is_text: bool, missing: Collection[float] = ()) -> None:
        """A field with a name of its own, in which the `missing` numbers are."""
        field = self._field(as_type(node, "text") if node.type == "truth" else node)
        if is_text:
            self._add(_ref(field), is_text=True, name=name)
        else:
            self._without(self._add(_ref(field), is_text=False), missing, name)

    def mark(self, condition: Node) -> Element:
        """1 where it is true, and else 0."""
        return _ref(self._field(case(condition, 1, 0)))

    def _add(self, expression: Element, *, is_text: bool, name: str | None = None) -> str:
        name = name or next(self._names)
        append(self._transformations, "DerivedField", name=name, **typed(is_text=is_text)).append(expression)
        return name

    def _field(self, node: Node) -> str:
        if node not in self._fields:
            if node.operation == "input":
                self._fields[node] = self._input(node.value)
            elif node.operation in ("year", "month", "day"):
                self._fields[node] = self._field(_calendar(node.operation, *node.arguments))
            elif node.operation == "derived":
                self._fields[node] = self._field(*node.arguments)
            else:
                self._fields[node] = self._add(self._expression(node), is_text=node.type == "text")
        return self._fields[node]

    def _text(self, text: str) -> Element:
        """Not a Constant, in which some evaluators misread a character such as `<`."""
        found = new_element("Discretize", field=self._field(self._zero), dataType="string")
        append(
            append(found, "DiscretizeBin", binValue=text), "Interval", closure="closedOpen", leftMargin="0"
        )
        return found

    def _expression(self, node: Node) -> Element:
        operation = node.operation
        if operation == "constant":
            if node.value is None:
                return apply("if", _is(constant(0), 1), constant("none" if node.type == "text" else 0))
            return self._text(node.value) if node.type == "text" else constant(node.value)
        fields = [self._field(each) for each in node.arguments]
        parts, first = list(map(_ref, fields)), _ref(fields[0])
        known = _all([apply("isNotMissing", _ref(field)) for field in fields])
        match operation:
            case "and" | "or":
                return first if len(parts) == 1 else apply("min" if operation == "and" else "max", *parts)
            case "not":
                return apply("-", constant(float(TRUE)), first)
            case "is null" if node.arguments[0].type == "truth":
                return _truth(_is(first, float(UNKNOWN)))
            case "is null":
                return _truth(apply("isMissing", first))
            case "number":
                return apply("if", apply("not", _is(first, float(UNKNOWN))), apply("/", first, constant(2)))
            case "case":
                ways = zip(parts[:-1:2], parts[1::2], strict=True)
                return _first_of([(_is(test, float(TRUE)), result) for test, result in ways], parts[-1])
            case "coalesce":
                return _first_of([(apply("isNotMissing", part), part) for part in parts[:-1]], parts[-1])
            case "/":
                found = apply("if", apply("not", _is(parts[1], 0)), apply("/", *parts))
            case "in" if node.arguments[0].type == "text":
                found = _among(fields[0], node.value)
            case "in":
                found = apply("isIn", first, *map(constant, node.value))
            case "like":
                found = apply("matches", first, _ref(self._field(nodes.constant(like_pattern(node.value)))))
            case "substring":
                # PMML's own fails on a text that is too short.
                pattern = f"(?s)^.{{0,{node.value[0] - 1}}}(.{{0,{node.value[1]}}}).*$"
                found = apply("replace", first, constant(pattern), constant("$1"))
            case "floor":
                # PMML's own gives an integer, which may have only 32 bits.
                whole = apply("rint", first)
                found = apply("if", apply("greaterThan", whole, first), apply("-", whole, constant(1)), whole)
            case _:
                found = apply(_FUNCTIONS.get(operation, operation), *parts)
        if node.type == "truth":
            return apply("if", known, _truth(found), constant(float(UNKNOWN)))
        return apply("if", known, found)

    def _input(self, column: Input) -> str:
        field, is_text = column.name, column.type == "text"
        if column.type in ("text", "truth") or self._is_text[field]:
            field = field if self._is_text[field] else self._add(_ref(field), is_text=True)
            known, trimmed = apply("isNotMissing", _ref(field)), apply("trimBlanks", _ref(field))
            folded = trimmed if column.keeps_case else apply("lowercase", trimmed)
            key = self._add(apply("if", known, folded), is_text=True)
            alike: dict[str | float | None, list[str]] = defaultdict(list)
            for spelling, value in column.spellings.items():
                alike[value].append(spelling)
            gaps = alike.pop(None)
            ways = [(_among(key, texts), _ref(self._field(nodes.constant(v)))) for v, texts in alike.items()]
            given = _first_of(ways, None if column.type == "truth" else trimmed)
            given = apply("if", apply("not", _among(key, gaps)), given)
            field = self._add(apply("if", known, given), is_text=is_text)
        if column.type == "truth":
            known = apply("isNotMissing", _ref(field))
            return self._add(apply("if", known, _truth(_is(_ref(field), 1)), constant(1)), is_text=False)
        codes = [code for code in column.missing if not isinstance(code, str)]
        return field if is_text or not codes else self._without(field, codes)

    def _without(self, field: str, codes: Collection[float], name: str | None = None) -> str:
        found = _ref(field)
        if codes:
            kept = apply("if", apply("isNotIn", found, *map(constant, codes)), found)
            found = apply("if", apply("isNotMissing", found), kept)
        return self._add(found, is_text=False, name=name)


def _ref(field: str) -> Element:
    return new_element("FieldRef", field=field)


def _is(value: Element, number: float) -> Element:
    return apply("equal", value, constant(number))


def _truth(test: Element) -> Element:
    return apply("if", test, constant(float(TRUE)), constant(float(FALSE)))


def _all(tests: list[Element]) -> Element:
    return tests[0] if len(tests) == 1 else apply("and", *tests)


def _among(field: str, texts: Collection[str]) -> Element:
    matches = [new_element("NormDiscrete", field=field, value=text) for text in texts]
    return apply("greaterThan", apply("sum", constant(0), *matches), constant(0))


def _first_of(ways: list[tuple[Element, Element]], otherwise: Element | None) -> Element:
    """Nested by halves, since a long list of ways would otherwise be too deep to read back."""
    if not ways:
        assert otherwise is not None
        return otherwise
    if len(ways) <= 8:
        rest = [_first_of(ways[1:], otherwise)] if ways[1:] or otherwise is not None else []
        return apply("if", *ways[0], *rest)
    early, late = ways[: len(ways) // 2], ways[len(ways) // 2 :]
    return apply(
        "if", apply("or", *(test for test, _ in early)), _first_of(early, None), _first_of(late, otherwise)
    )


def _calendar(part: str, moment: Node) -> Node:
    """By arithmetic, since PMML has no such functions. Years start in March here, so leap days come last."""

    def whole(x: Node, y: float) -> Node:
        return number("floor", number("/", x, y))

    quarters = number("+", number("*", number("floor", moment), 4), 4 * 719_468 + 3)  # of days, since year 0
    century = whole(quarters, 146_097)
    day_of_century = whole(number("-", quarters, number("*", century, 146_097)), 4)
    quarters = number("+", number("*", day_of_century, 4), 3)
    year = whole(quarters, 1_461)
    fifths = number("+", number("*", whole(number("-", quarters, number("*", year, 1_461)), 4), 5), 461)
    month = whole(fifths, 153)  # from 3 to 14
    is_next_year = case(truth(">", month, 12), 1, 0)
    return {
        "year": number("+", number("+", number("*", century, 100), year), is_next_year),
        "month": number("-", month, number("*", is_next_year, 12)),
        "day": number("+", whole(number("-", fifths, number("*", month, 153)), 5), 1),
    }[part]
