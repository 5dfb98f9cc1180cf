"""The text of an expression -> the clicks that make it, so that a saved or typed one can be changed by them.

Each reading is only a guess. It is taken if writing it gives the same expression again.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from django.forms import ValidationError
from sqlglot import exp

from trees.base.errors import InputError
from trees.expressions.errors import MistakeError
from trees.expressions.parsing import CALL, name_of, parse
from trees.forms.clicks.model import Condition, Formula, Offered
from trees.forms.clicks.writing import Writer

Clicks = dict[str, Any]
_SIGNS: dict[type, str] = {exp.Div: "/", exp.Sub: "-", exp.Add: "+", exp.Mul: "*"}
_COMPARISONS: dict[type, str] = {exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
# What a guess raises where the expression has another shape.
_WRONG_GUESS = (LookupError, ValueError, AttributeError, ValidationError, InputError, MistakeError)


def clicks_of(text: str, columns: Mapping[str, Offered], *, is_condition: bool) -> Condition | Formula | None:
    """None if only typing can make it."""
    reader = _Reader(columns)
    guesses: list[Callable[[Any], Clicks]] = [_arithmetic, _of_dates, _bands, reader.groups, reader.cases]
    for guess in [reader.condition] if is_condition else guesses:
        with suppress(*_WRONG_GUESS):
            clicks = (Condition if is_condition else Formula)(**guess(parse(text)))
            if parse(Writer(columns).write(clicks)) == parse(text):
                return clicks
    return None


class _Reader:
    """The guesses that have conditions in them."""

    def __init__(self, columns: Mapping[str, Offered]) -> None:
        self._columns = columns

    def condition(self, tree: Any) -> Clicks:
        if not isinstance(tree, exp.And | exp.Or) or _takes_missing_too(tree):
            return {"tests": [self._test(tree)]}
        return {"join": tree.key.upper(), "tests": [self._test(each) for each in tree.flatten(unnest=False)]}

    def _test(self, tree: Any) -> Clicks:
        tree = tree.unnest()
        takes_missing = _takes_missing_too(tree)
        tree = tree.this if takes_missing else tree
        is_negated = isinstance(tree, exp.Not | exp.NEQ) or bool(tree.args.get("negate"))
        tree = tree.this if isinstance(tree, exp.Not) else tree
        name = name_of(tree.this)
        if isinstance(tree, exp.Is):
            return {"column": name, "test": "present" if is_negated else "missing"}
        if isinstance(tree, exp.Between):
            return {
                "column": name,
                "test": "between",
                "values": [_text(tree.args[k]) for k in ("low", "high")],
            }
        values: list[str | None] = [_text(each) for each in tree.expressions or [tree.expression]]
        if type(tree) in _COMPARISONS:
            return {"column": name, "test": _COMPARISONS[type(tree)], "values": values}
        if self._columns[name].has_missing and not takes_missing if is_negated else takes_missing:
            values.append(None)
        return {"column": name, "test": "is not" if is_negated else "is", "values": values}

    def groups(self, tree: Any) -> Clicks:
        ways = [(self._test(way.this), _text(way.args["true"])) for way in tree.args["ifs"]]
        rest = ways.pop()[1] if ways[-1][0]["test"] == "present" else ""
        groups = [(value, group) for test, group in ways for value in test["values"]]
        return {"kind": "groups", "column": ways[0][0]["column"], "groups": groups, "rest": rest}

    def cases(self, tree: Any) -> Clicks:
        ways = [self.condition(way.this) | {"then": _text(way.args["true"])} for way in tree.args["ifs"]]
        rest = tree.args.get("default")
        return {"kind": "cases", "ways": ways, "rest": _text(rest) if rest else ""}


def _takes_missing_too(tree: Any) -> bool:
    """Whether it is a list of values, and then `OR` the same column `IS NULL`."""
    if not (isinstance(tree, exp.Or) and isinstance(tree.this, exp.EQ | exp.NEQ | exp.In | exp.Not)):
        return False
    last = tree.expression
    return (
        isinstance(last, exp.Is) and not last.args.get("negate") and last.this == tree.this.find(exp.Column)
    )


def _text(tree: Any) -> str:
    if isinstance(tree, exp.Neg):
        return f"-{_text(tree.this)}"
    return str(tree.this)


def _second(tree: Any) -> Clicks:
    return {"other": name_of(tree)} if isinstance(tree, exp.Column) else {"fixed": _text(tree)}


def _arithmetic(tree: Any) -> Clicks:
    sign = _SIGNS[type(tree)]
    return {"kind": "arithmetic", "column": name_of(tree.this), "sign": sign, **_second(tree.expression)}


def _of_dates(tree: Any) -> Clicks:
    function = tree.name.removeprefix(CALL)
    if function == "DATEDIFF":
        end, start = tree.expressions
        return {"kind": "between", "column": name_of(start), **_second(end)}
    if function == "TIMESTAMPDIFF":
        unit, start, end = tree.expressions
        return {"kind": "between", "unit": unit.name, "column": name_of(start), **_second(end)}
    return {"kind": "part", "part": function, "column": name_of(tree.expressions[0])}


def _bands(tree: Any) -> Clicks:
    tests = [way.this for way in tree.args["ifs"][:-1]]
    cuts = ", ".join(_text(test.expression) for test in tests)
    return {"kind": "bands", "column": name_of(tests[0].this), "cuts": cuts}
