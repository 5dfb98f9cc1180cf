"""The values of an expression, for columns in memory. The exports must agree with this."""

import re
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from trees.base.variable import MISSING
from trees.expressions.nodes import Input, Node

# In this order AND is the minimum and OR the maximum, as SQL's logic of three values has it.
FALSE, UNKNOWN, TRUE = np.int8(0), np.int8(1), np.int8(2)
_DAYS = -719_162, 2_932_896  # of the years 1 to 9999


class Texts(NamedTuple):
    """Each row's position in `labels`, or MISSING. Labels may repeat."""

    codes: NDArray[Any]
    labels: Sequence[str]

    def each(self, function: Callable[[str], Any], null: Any) -> NDArray[Any]:
        found: NDArray[Any] = np.array([*map(function, self.labels), null], type(null)).take(self.codes)
        return found


# Numbers and dates are doubles with NaN for NULL, and conditions are int8. A constant is held just once.
Values = Any  # an array, or Texts

_ARITHMETIC: dict[str, np.ufunc] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "abs": np.abs,
    "floor": np.floor,
    "sqrt": np.sqrt,
    "ln": np.log,
    "log10": np.log10,
    "exp": np.exp,
    "power": np.power,
}
_COMPARISONS = {
    "=": np.equal,
    "<>": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}
_ON_TEXT: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "upper": str.upper,
    "trim": lambda text: text.strip(" "),
}


class Evaluator:
    """For the rows of one table, whose columns `load` gives."""

    def __init__(self, n_rows: int, load: Callable[[Input], Values]) -> None:
        self._n_rows, self._load = n_rows, load
        self._columns: dict[Node, Values] = {}

    def values(self, node: Node) -> Values:
        """One for each row."""
        with np.errstate(all="ignore"):
            found = self._of(node)
        if isinstance(found, Texts):
            return found._replace(codes=np.broadcast_to(found.codes, self._n_rows))
        return np.broadcast_to(found, self._n_rows)

    def is_true(self, condition: Node) -> NDArray[np.bool_]:
        found: NDArray[np.bool_] = self.values(condition) == TRUE
        return found

    def _of(self, node: Node) -> Values:
        if node.operation in ("input", "derived"):
            if node not in self._columns:
                self._columns[node] = self._of(*node.arguments) if node.arguments else self._load(node.value)
            return self._columns[node]
        if node.operation == "constant":
            if node.type == "text":
                return Texts(np.array([MISSING if node.value is None else 0], np.int8), [node.value or ""])
            return np.array([np.nan if node.value is None else node.value])
        return _apply(node, [self._of(each) for each in node.arguments])


def _apply(node: Node, arguments: list[Values]) -> Values:
    operation, first = node.operation, arguments[0]
    if operation in _ARITHMETIC:
        found = _ARITHMETIC[operation](*arguments)
        found[np.isinf(found)] = np.nan
        return found
    if operation in _COMPARISONS:
        if isinstance(first, Texts):
            arguments = [np.where(codes < 0, np.nan, codes) for codes in _in_common(arguments)[0]]
        return _truths(_COMPARISONS[operation](*arguments), np.isnan(arguments[0]), np.isnan(arguments[1]))
    if operation in _ON_TEXT:
        return Texts(first.codes, list(map(_ON_TEXT[operation], first.labels)))
    match operation:
        case "and" | "or":
            return reduce(np.minimum if operation == "and" else np.maximum, arguments)
        case "not":
            return TRUE - first
        case "is null":
            return _truths(_is_null(first))
        case "number":
            return np.array([0, np.nan, 1]).take(first)
        case "in" if isinstance(first, Texts):
            listed = set(node.value)
            return first.each(lambda text: TRUE * (text in listed), UNKNOWN)
        case "in":
            return _truths(np.isin(first, node.value), np.isnan(first))
        case "like":
            pattern = re.compile(like_pattern(node.value))
            return first.each(lambda text: TRUE * bool(pattern.match(text)), UNKNOWN)
        case "length":
            return first.each(len, np.nan)
        case "substring":
            start, length = node.value
            return Texts(first.codes, [text[start - 1 : start - 1 + length] for text in first.labels])
        case "concat":
            return reduce(_joined, arguments)
        case "case":
            return _first_of([each == TRUE for each in arguments[:-1:2]], [*arguments[1::2], arguments[-1]])
        case "coalesce":
            return _first_of([~_is_null(each) for each in arguments[:-1]], arguments)
    return _calendar(operation, first)


def like_pattern(pattern: str) -> str:
    """As a regular expression, for Java too. Its atomic groups keep many `%` from taking ages."""

    def part(text: str) -> str:
        return "".join("." if c == "_" else "\\" + c if c in r"\.^$*+?()[]{}|" else c for c in text)

    first, *rest = map(part, pattern.split("%"))
    middle = "".join(f"(?>.*?{each})" for each in rest[:-1])
    return f"(?s)^{first}{middle}{'.*' + rest[-1] if rest else ''}(?!.)"


def _truths(holds: NDArray[np.bool_], *unknowns: NDArray[np.bool_]) -> NDArray[np.int8]:
    found = holds.view(np.int8) * TRUE
    for unknown in unknowns:
        if unknown.any():
            found = found * ~unknown + unknown
    return found


def _is_null(values: Values) -> NDArray[np.bool_]:
    found: NDArray[np.bool_]
    if isinstance(values, Texts):
        found = values.codes < 0
    else:
        found = values == UNKNOWN if values.dtype == np.int8 else np.isnan(values)
    return found


def _in_common(columns: Sequence[Texts]) -> tuple[list[NDArray[Any]], list[str]]:
    """Their codes in one list of labels."""
    known = {text: i for i, text in enumerate(dict.fromkeys(t for each in columns for t in each.labels))}
    null = np.int8(MISSING) if len(known) < 64 else np.int32(MISSING)
    return [each.each(known.__getitem__, null) for each in columns], list(known)


def _first_of(tests: list[NDArray[np.bool_]], results: list[Values]) -> Values:
    is_text = isinstance(results[0], Texts)
    arrays, labels = _in_common(results) if is_text else (results, [])
    found = arrays[-1]
    for test, values in zip(reversed(tests), reversed(arrays[:-1]), strict=True):
        # Arithmetic has no branch to mispredict, but NaN would spread through it.
        found = found + test * (values - found) if is_text else np.where(test, values, found)
    return Texts(found, labels) if is_text else found


def _joined(left: Texts, right: Texts) -> Texts:
    width, is_null = len(right.labels), (left.codes < 0) | (right.codes < 0)
    keys = np.where(is_null, MISSING, left.codes.astype(np.int64) * width + right.codes)
    pairs = np.unique(keys[~is_null])
    labels = [left.labels[pair // width] + right.labels[pair % width] for pair in pairs.tolist()]
    return Texts(np.where(is_null, MISSING, pairs.searchsorted(keys)), labels)


def _calendar(part: str, moments: NDArray[np.float64]) -> NDArray[np.float64]:
    """Worked out once for each day in their range, which is quicker than for each row."""
    days = np.floor(moments)
    is_known = (days >= _DAYS[0]) & (days <= _DAYS[1])
    if not is_known.any():
        return np.full(len(days), np.nan)
    low, high = int(max(np.fmin.reduce(days), _DAYS[0])), int(min(np.fmax.reduce(days), _DAYS[1]))
    dates = np.arange(low, high + 1).astype("M8[D]")
    months = dates.astype("M8[M]")
    table = {
        "year": months.astype(np.int64) // 12 + 1970,
        "month": months.astype(np.int64) % 12 + 1,
        "day": (dates - months).astype(np.int64) + 1,
    }[part]
    return np.append(table, np.nan).take(np.where(is_known, days - low, MISSING).astype(np.intp))
