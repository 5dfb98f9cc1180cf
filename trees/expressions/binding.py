"""sqlglot's tree and a table's columns -> our typed tree. Whatever is not listed here is refused."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches

from sqlglot import exp

from trees.base.names import find_name, tidy
from trees.expressions.errors import ExpressionError, MistakeError, Written
from trees.expressions.functions import ADVICE, FUNCTIONS, SYNONYMS, choice, negative, remainder, towards_zero
from trees.expressions.nodes import Input, Node, Operation, Type, constant, number, truth
from trees.expressions.parsing import CALL, name_of, parse, span_of
from trees.expressions.quoting import quote_name
from trees.expressions.typing_rules import among, as_type, compared, folded, keeps_case, spelt_number

# With derived columns and functions written out, as an export has them.
MAX_SIZE, MAX_DEPTH = 5_000, 100
_TOO_LARGE = (
    f"The expression is too large: written out, it may have {MAX_SIZE:,} operations, {MAX_DEPTH} deep."
)
_COMPARISONS: dict[type, Operation] = {
    exp.EQ: "=",
    exp.NEQ: "<>",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.GT: ">",
    exp.GTE: ">=",
}
_WITH_UNIT = {("DATEDIFF", 3), ("TIMESTAMPDIFF", 3), ("DATE_TRUNC", 2)}


class Binder:
    """Reads expressions on one table. `describe` is asked only about the columns that they use."""

    def __init__(
        self, names: Collection[str], describe: Callable[[str], Input], derived: Mapping[str, str]
    ) -> None:
        self._names, self._describe, self._derived = [*names, *derived], describe, derived
        self._columns: dict[str, Node] = {}
        self._open: list[str] = []  # the derived columns that are being read

    def column(self, name: str) -> Node:
        if name in self._open:
            raise MistakeError(f"{name!r} is defined by way of itself.")
        if name not in self._columns and name in self._derived:
            self._open.append(name)
            node = self._whole(Written(self._derived[name], ("derived", name)), None)
            self._columns[name] = Node("derived", node.type, (node,), self._open.pop())
        elif name not in self._columns:
            found = self._describe(name)
            self._columns[name] = Node("input", found.type, value=found)
        return self._columns[name]

    def condition(self, text: str, setting: str) -> Node:
        return self._whole(Written(text, (setting,)), "truth")

    def _whole(self, written: Written, wanted: Type | None) -> Node:
        try:
            node = self._read(parse(written.text), wanted)
            return as_type(node, "number") if node.type == "null" else node
        except MistakeError as mistake:
            raise ExpressionError(written, mistake) from None
        except RecursionError:
            raise ExpressionError(written, MistakeError(_TOO_LARGE)) from None

    def _read(self, tree: exp.Expr, wanted: Type | None = None) -> Node:
        with _at(tree):
            node = self._node(tree)
            node = truth("not", node) if tree.args.get("negate") else node
            node = as_type(node, wanted) if wanted else node
            if node.size > MAX_SIZE or node.depth > MAX_DEPTH:
                raise MistakeError(_TOO_LARGE)
            return node

    def _node(self, tree: exp.Expr) -> Node:
        read = self._read
        if operation := _COMPARISONS.get(type(tree)):
            if type(tree.this) in _COMPARISONS or type(tree.expression) in _COMPARISONS:
                raise MistakeError("Compare two things at a time, as in age > 18 AND age < 65.")
            return compared(operation, read(tree.this), read(tree.expression))
        match tree:
            case exp.Paren():
                return read(tree.this)
            case exp.Column():
                return self._named(name_of(tree))
            case exp.Literal():
                return constant(tree.this if tree.is_string else spelt_number(tree.this))
            case exp.Null():
                return constant(None)
            case exp.Boolean():
                return truth("=", float(tree.this), 1)
            case exp.And() | exp.Or():
                parts = [read(each, "truth") for each in tree.flatten(unnest=False)]
                return truth("and" if isinstance(tree, exp.And) else "or", *parts)
            case exp.Not():
                return truth("not", read(tree.this, "truth"))
            case exp.Is() if isinstance(tree.expression, exp.Null):
                return truth("is null", read(tree.this))
            case exp.Is() if isinstance(tree.expression, exp.Boolean):
                known = Node("coalesce", "number", (as_type(read(tree.this, "truth"), "number"), constant(2)))
                return truth("=", known, float(tree.expression.this))
            case exp.In() if tree.expressions:
                return among(read(tree.this), [read(each) for each in tree.expressions])
            case exp.Between() if not tree.args.get("symmetric"):
                x, low, high = (read(tree.args[key]) for key in ("this", "low", "high"))
                return truth("and", compared(">=", x, low), compared("<=", x, high))
            case exp.Like() | exp.ILike():
                return self._like(tree)
            case exp.Neg():
                return negative(read(tree.this, "number"))
            case exp.Add() | exp.Sub():
                return _sum("+" if isinstance(tree, exp.Add) else "-", read(tree.this), read(tree.expression))
            case exp.Mul() | exp.Div() | exp.Mod():
                x, y = read(tree.this, "number"), read(tree.expression, "number")
                if isinstance(tree, exp.Mod):
                    return remainder(x, y)
                return number("*" if isinstance(tree, exp.Mul) else "/", x, y)
            case exp.DPipe():
                return self._call("CONCAT", [tree.this, tree.expression])
            case exp.Case():
                return self._case(tree)
            case exp.Interval():
                if tree.text("unit").upper() not in ("DAY", "DAYS"):
                    raise MistakeError("An interval is in days, as INTERVAL 30 DAY.")
                return read(tree.this, "number")
            case exp.Cast():
                return self._cast(tree)
            case exp.Extract():
                return self._call(tree.name.upper(), [tree.expression])
            case exp.Anonymous():
                return self._call(tree.name.removeprefix(CALL), tree.expressions)
        raise MistakeError("This is not part of the language of conditions and formulas.")

    def _named(self, name: str) -> Node:
        if (found := find_name(name, self._names)) is not None:
            return self.column(found)
        close = get_close_matches(name, self._names, n=1)
        advice = ADVICE.get(name.upper(), "Text goes in single quotes.")
        hint = f"Did you mean {quote_name(close[0])}?" if close else advice
        raise MistakeError(f"There is no column {name!r}. {hint}")

    def _like(self, tree: exp.Expr) -> Node:
        text, pattern = self._read(tree.this, "text"), self._read(tree.expression)
        if (pattern.operation, pattern.type) != ("constant", "text"):
            raise MistakeError("LIKE needs a pattern in quotes, such as 'A%'.")
        is_exact = keeps_case(text) and isinstance(tree, exp.Like)
        typed = tidy(pattern.value)
        return truth("like", folded(text, is_exact=is_exact), value=typed if is_exact else typed.lower())

    def _case(self, tree: exp.Case) -> Node:
        subject, conditions = tree.this and self._read(tree.this), []
        for way in tree.args["ifs"]:
            with _at(way.this):
                test = self._read(way.this, None if subject else "truth")
                conditions.append(compared("=", subject, test) if subject else test)
        results = [*(way.args["true"] for way in tree.args["ifs"]), tree.args.get("default") or exp.Null()]
        return choice(conditions, [self._read(each) for each in results])

    def _cast(self, tree: exp.Cast) -> Node:
        kinds, kind = exp.DataType, tree.to.this
        if kind in kinds.TEMPORAL_TYPES:
            moment = self._read(tree.this, "date")
            is_cut = tree.to.is_type("date") and moment.operation != "constant"
            return FUNCTIONS["DATE"].build(moment) if is_cut else moment
        if kind in kinds.TEXT_TYPES:
            return self._read(tree.this, "text")
        if kind not in kinds.NUMERIC_TYPES:
            raise MistakeError("A CAST is to INTEGER, DOUBLE, TEXT or DATE.")
        x = self._read(tree.this, "number")
        return towards_zero(x) if kind in kinds.INTEGER_TYPES else x

    def _call(self, name: str, given: list[exp.Expr]) -> Node:
        name = SYNONYMS.get(name, name)
        if name not in FUNCTIONS:
            hint = ADVICE.get(name) or f"The functions are {', '.join(sorted(FUNCTIONS))}."
            raise MistakeError(f"There is no function {name}. {hint}")
        build, types, usage, least, most = FUNCTIONS[name]
        if not least <= len(given) <= most:
            raise MistakeError(f"Write {name}({usage}).")
        unit = [constant(given[0].name)] if (name, len(given)) in _WITH_UNIT else []
        rest = list(enumerate(given))[len(unit) :]
        return build(*unit, *(self._read(each, types[min(i, len(types) - 1)]) for i, each in rest))


def _sum(operation: Operation, left: Node, right: Node) -> Node:
    """A date and some days give a date, and two dates give the days between them."""
    if operation == "-" and "date" in (left.type, right.type) and right.type in ("date", "text"):
        return number("-", as_type(left, "date"), as_type(right, "date"))
    if right.type == "date":
        left, right = right, left
    if left.type == "date":
        return Node(operation, "date", (left, as_type(right, "number")))
    return number(operation, as_type(left, "number"), as_type(right, "number"))


@contextmanager
def _at(tree: exp.Expr) -> Iterator[None]:
    try:
        yield
    except MistakeError as mistake:
        mistake.span = mistake.span or span_of(tree)
        raise
