"""An expression's tree as PMML's derived fields, which give the values that it has in memory.

Evaluators differ on missing values, so each operation is a field that is worked out only if its arguments are
known. A condition is a number that is never missing: FALSE, UNKNOWN or TRUE.
"""

from collections.abc import Collection, Mapping
from itertools import count
from xml.etree.ElementTree import Element

from trees.base.variable import Variable
from trees.exports import number_texts
from trees.exports.pmml.elements import append, apply, constant, new_element, typed
from trees.exports.value_tests import as_input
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
        self._faults: list[Element] = []  # for each text that is read as a number, whether it cannot be

    def column(self, name: str, node: Node, variable: Variable) -> None:
        """A field with a name of its own, of the variable's kind and without its missing codes."""
        field = self._field(as_type(node, "text") if node.type == "truth" else node)
        if variable.kind == "text":
            self._add(_ref(field), is_text=True, name=name)
            return
        wanted = as_input(variable)
        is_spelt = node.type == "text" and variable.kind == "number"
        field = self._read(field, wanted) if is_spelt else self._add(_ref(field), is_text=False)
        self._without(field, wanted.missing_numbers, name)

    def is_readable(self) -> Element | None:
        """A predicate that fails for a row with a text that could not be read as a number."""
        if not self._faults:
            return None
        field = self._add(apply("sum", constant(0), *self._faults), is_text=False)
        return new_element("SimplePredicate", field=field, operator="equal", value="0")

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
        field = column.name
        if column.type in ("text", "truth") or self._is_text[field]:
            field = self._read(
                field if self._is_text[field] else self._add(_ref(field), is_text=True), column
            )
        if column.type == "truth":
            known = apply("isNotMissing", _ref(field))
            return self._add(apply("if", known, _truth(_is(_ref(field), 1)), constant(1)), is_text=False)
        codes = column.missing_numbers
        return field if column.type == "text" or not codes else self._without(field, codes)

    def _read(self, field: str, column: Input) -> str:
        """What the texts of a field stand for."""
        known, value = apply("isNotMissing", _ref(field)), apply("trimBlanks", _ref(field))
        key = self._add(
            apply("if", known, value if column.keeps_case else apply("lowercase", value)), is_text=True
        )
        if column.type == "number":
            spelt = apply("if", known, apply("if", apply("not", _among(key, column.spellings)), value))
            mark = number_texts.written_mark(column) or "."
            value = _ref(self._number(self._add(spelt, is_text=True), mark))
        alike = column.spellings_by_value()
        gaps = alike.pop(None)
        ways = [(_among(key, texts), _ref(self._field(nodes.constant(v)))) for v, texts in alike.items()]
        given = _first_of(ways, None if column.type == "truth" else value)
        given = apply("if", apply("not", _among(key, gaps)), given)
        return self._add(apply("if", known, given), is_text=column.type == "text")

    def _number(self, field: str, mark: str) -> str:
        """Of a text such as `$1,200`, or of a double, which the evaluator has turned into a plain text."""

        def literal(text: str) -> Element:
            return _ref(self._field(nodes.constant(text)))

        def matches(pattern: str) -> Element:
            return apply("matches", _ref(field), literal(pattern))

        known, is_plain = apply("isNotMissing", _ref(field)), matches(number_texts.number_pattern(None))
        is_formatted = matches(number_texts.number_pattern(mark))
        # Some evaluators take an empty constant for missing, so an empty group stands in for it.
        decoration = literal(f"()(?:{number_texts.decoration_pattern(mark)})")
        bare = apply("replace", _ref(field), decoration, constant("$1"))
        bare = apply("replace", bare, constant(","), constant("."))
        signed = apply("if", matches(number_texts.NEGATIVE), apply("concat", literal("-"), bare), bare)
        is_good = apply("or", is_plain, is_formatted, matches(number_texts.NO_DIGIT))
        if mark == ",":  # `1.234` may be the data's own thousands, or a double
            is_in_doubt = apply("and", is_plain, is_formatted, matches("[.]"))
            is_good = apply("and", is_good, apply("not", is_in_doubt))
        self._faults.append(apply("if", known, apply("if", is_good, constant(0), constant(1)), constant(0)))
        text = _first_of([(is_plain, _ref(field)), (is_formatted, signed)], None)
        return self._add(_ref(self._add(apply("if", known, text), is_text=True)), is_text=False)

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
