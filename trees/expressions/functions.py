"""The language's functions, each written in the few operations of the tree."""

from collections.abc import Callable
from functools import partial, reduce
from typing import NamedTuple

from trees.expressions.errors import MistakeError
from trees.expressions.nodes import Node, Operation, Type, case, constant, number, truth
from trees.expressions.typing_rules import alike, as_type, chosen, compared

# Logarithms and powers differ in their last digit from one system to the next, which could move a row
# across a cut point. Rounded, they agree.
_DECIMALS = 12
_LONGEST_TEXT = 1_000_000


class Function(NamedTuple):
    """How to build it from its arguments. The last of `types` holds for any further ones; None takes any."""

    build: Callable[..., Node]
    types: tuple[Type | None, ...]
    usage: str
    least: int = 1
    most: int = 1


def negative(x: Node) -> Node:
    return constant(-x.value) if x.operation == "constant" and x.value else number("-", 0, x)


def towards_zero(x: Node, bias: float = 0) -> Node:
    return case(
        truth("<", x, 0),
        negative(number("floor", number("-", bias, x))),
        number("floor", number("+", x, bias) if bias else x),
    )


def remainder(x: Node, y: Node) -> Node:
    return number("-", x, number("*", y, towards_zero(number("/", x, y))))


def _whole(node: Node, least: int, most: int) -> int:
    if (
        node.operation != "constant"
        or node.value is None
        or node.value % 1
        or not least <= node.value <= most
    ):
        raise MistakeError(f"A whole number from {least:,} to {most:,} must be written out here.")
    return int(node.value)


def _round(x: Node, decimals: Node | None = None) -> Node:
    """Halves go away from zero."""
    if not (n := _whole(decimals, -15, 15) if decimals else 0):
        return towards_zero(x, 0.5)
    if n < 0:
        return number("*", towards_zero(number("/", x, 10**-n), 0.5), 10**-n)
    return number("/", towards_zero(number("*", x, 10**n), 0.5), 10**n)


def _rounded(x: Node) -> Node:
    return number("/", number("floor", number("+", number("*", x, 10**_DECIMALS), 0.5)), 10**_DECIMALS)


def _only_if(condition: Node, x: Node) -> Node:
    """A database would fail where memory gives NULL, so the tree itself keeps each function in its domain."""
    return case(condition, x, constant(None, "number"))


def _logarithm(operation: Operation, x: Node) -> Node:
    return _only_if(truth(">", x, 0), _rounded(number(operation, x)))


def _grown(exponent: Node, x: Node) -> Node:
    """`x`, whose size is e to that exponent. From about 3,000 up a double has no more decimals to round."""
    large = _only_if(truth("<", exponent, 709), x)
    return case(truth("<", exponent, -700), 0, truth("<", exponent, 8), _rounded(x), large)


def _power(x: Node, y: Node) -> Node:
    if y.operation == "constant" and y.value in (2, 3):
        return reduce(partial(number, "*"), [x] * int(y.value))
    of_zero = case(truth(">", y, 0), 0, _only_if(truth("=", y, 0), constant(1)))
    is_real = truth("or", truth(">", x, 0), truth("=", y, number("floor", y)))
    logarithm = _only_if(truth("<>", x, 0), number("ln", number("abs", x)))
    found = _grown(number("*", y, logarithm), number("power", x, y))
    return case(truth("=", x, 0), of_zero, _only_if(is_real, found))


def _extreme(operation: Operation, *values: Node) -> Node:
    """NULLs are passed over."""
    if len(values) == 1:
        return values[0]
    a, b = _extreme(operation, *values[: len(values) // 2]), _extreme(operation, *values[len(values) // 2 :])
    a, b = alike([a, b])
    return case(truth("or", compared(operation, a, b), truth("is null", b)), a, b)


def _coalesce(*values: Node) -> Node:
    return chosen("coalesce", alike(values), values)


def choice(conditions: list[Node], results: list[Node]) -> Node:
    """The last result is for rows that meet no condition."""
    *values, otherwise = alike(results)
    ways = [each for way in zip(conditions, values, strict=True) for each in way]
    return chosen("case", [*ways, otherwise], results)


def _day_of(moment: Node) -> Node:
    return Node("floor", "date", (moment,))


def _months(moment: Node) -> Node:
    return number("+", number("*", number("year", moment), 12), number("month", moment))


def _unit(node: Node, *units: str) -> str:
    unit = str(node.value).lower().removesuffix("s")
    if node.operation != "constant" or unit not in units:
        raise MistakeError(f"The unit must be {' or '.join(units)}.")
    return unit


def _datediff(*arguments: Node) -> Node:
    if len(arguments) == 2:
        return _datediff(constant("day"), *reversed(arguments))
    counts: dict[str, Callable[[Node], Node]]
    counts = {"day": _day_of, "month": _months, "year": partial(number, "year")}
    count = counts[_unit(arguments[0], *counts)]
    return number("-", count(as_type(arguments[2], "date")), count(as_type(arguments[1], "date")))


def _timestampdiff(unit: Node, start: Node, end: Node) -> Node:
    """Whole months or years, as an age is counted."""
    if (name := _unit(unit, "day", "month", "year")) == "day":
        return towards_zero(number("-", end, start))
    days = number("/", number("-", number("day", end), number("day", start)), 32)
    months = number("+", number("-", _months(end), _months(start)), days)
    return towards_zero(months if name == "month" else number("/", months, 12))


def _date_trunc(unit: Node, moment: Node) -> Node:
    if _unit(unit, "day", "month") == "day":
        return _day_of(moment)
    return Node("-", "date", (_day_of(moment), number("-", number("day", moment), 1)))


def _hour(moment: Node) -> Node:
    seconds = number("+", number("*", number("-", moment, _day_of(moment)), 86_400), 0.001)
    return number("floor", number("/", seconds, 3_600))


def _weekday(moment: Node) -> Node:
    days = number("+", _day_of(moment), 3)  # 1970 began on a Thursday
    return number("+", number("-", days, number("*", 7, number("floor", number("/", days, 7)))), 1)


def _text(operation: Operation, *arguments: Node) -> Node:
    return Node(operation, "text", arguments)


def _substring(text: Node, start: Node, length: Node | None = None) -> Node:
    bounds = _whole(start, 1, _LONGEST_TEXT), _whole(length, 1, _LONGEST_TEXT) if length else _LONGEST_TEXT
    return Node("substring", "text", (text,), bounds)


def _of_number(build: Callable[[Node], Node]) -> Function:
    return Function(build, ("number",), "x")


def _of_date(build: Callable[[Node], Node]) -> Function:
    return Function(build, ("date",), "date")


FUNCTIONS = {
    "ABS": _of_number(partial(number, "abs")),
    "FLOOR": _of_number(partial(number, "floor")),
    "CEIL": _of_number(lambda x: negative(number("floor", negative(x)))),
    "ROUND": Function(_round, ("number",), "x, decimals", 1, 2),
    "SQRT": _of_number(lambda x: _only_if(truth(">=", x, 0), number("sqrt", x))),
    "LN": _of_number(partial(_logarithm, "ln")),
    "LOG10": _of_number(partial(_logarithm, "log10")),
    "EXP": _of_number(lambda x: _grown(x, number("exp", x))),
    "POWER": Function(_power, ("number",), "x, y", 2, 2),
    "MOD": Function(remainder, ("number",), "x, y", 2, 2),
    "LEAST": Function(partial(_extreme, "<="), (None,), "x, y, ...", 2, 16),
    "GREATEST": Function(partial(_extreme, ">="), (None,), "x, y, ...", 2, 16),
    "COALESCE": Function(_coalesce, (None,), "x, y, ...", 2, 100),
    "NULLIF": Function(
        lambda x, y: choice([compared("=", x, y)], [constant(None), x]), (None,), "x, y", 2, 2
    ),
    "IF": Function(lambda test, *ways: choice([test], [*ways]), ("truth", None), "condition, x, y", 3, 3),
    "YEAR": _of_date(partial(number, "year")),
    "QUARTER": _of_date(lambda d: number("floor", number("/", number("+", number("month", d), 2), 3))),
    "MONTH": _of_date(partial(number, "month")),
    "DAY": _of_date(partial(number, "day")),
    "HOUR": _of_date(_hour),
    "ISODOW": _of_date(_weekday),
    "DATE": _of_date(_day_of),
    "DATE_TRUNC": Function(_date_trunc, (None, "date"), "'month', date", 2, 2),
    "DATEDIFF": Function(_datediff, (None,), "end, start", 2, 3),
    "TIMESTAMPDIFF": Function(_timestampdiff, (None, "date"), "year, start, end", 3, 3),
    "LOWER": Function(partial(_text, "lower"), ("text",), "text"),
    "UPPER": Function(partial(_text, "upper"), ("text",), "text"),
    "TRIM": Function(partial(_text, "trim"), ("text",), "text"),
    "LENGTH": Function(partial(number, "length"), ("text",), "text"),
    "LEFT": Function(lambda text, n: _substring(text, constant(1), n), ("text", "number"), "text, n", 2, 2),
    "SUBSTRING": Function(_substring, ("text", "number"), "text, start, length", 2, 3),
    "CONCAT": Function(partial(_text, "concat"), ("text",), "text, text, ...", 2, 100),
}
SYNONYMS = {
    "CEILING": "CEIL",
    "POW": "POWER",
    "IFNULL": "COALESCE",
    "NVL": "COALESCE",
    "IIF": "IF",
    "DATE_DIFF": "DATEDIFF",
    "SUBSTR": "SUBSTRING",
    "LEN": "LENGTH",
}
_TODAY = "It would give another tree each day. Write the date, as DATE '2024-01-31'."
_WEEKDAY = "Databases number the days differently. ISODOW(date) gives 1 for Monday to 7 for Sunday."
# What to do instead, for names that people try.
ADVICE = {
    "LOG": "Databases differ on its base. Write LN or LOG10.",
    "MIN": "For the smallest of a row's values, write LEAST.",
    "MAX": "For the largest of a row's values, write GREATEST.",
    **dict.fromkeys(("AVG", "MEAN", "SUM", "COUNT"), "An expression sees one row at a time."),
    **dict.fromkeys(("NOW", "TODAY", "GETDATE", "CURDATE", "CURRENT_DATE", "CURRENT_TIMESTAMP"), _TODAY),
    **dict.fromkeys(("WEEKDAY", "DAYOFWEEK", "DOW"), _WEEKDAY),
}
