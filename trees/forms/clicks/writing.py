"""Clicks -> the text of an expression. What is not filled in raises a ValidationError that asks for it."""

from collections.abc import Mapping, Sequence

from django.forms import ValidationError

from trees.base.settings.values import MAX_INTERVALS
from trees.base.variable import Kind, number_label, value_label
from trees.base.wording import quoted
from trees.expressions.quoting import quote_name, quote_value
from trees.forms.clicks.model import Condition, Formula, Offered, Test
from trees.forms.numbers import CutsField, read_date, read_number
from trees.sources.variables import spelt_number

UNFINISHED = "unfinished"  # the code of an error that only asks for the next click


class Writer:
    """Writes expressions on one table's columns."""

    def __init__(self, columns: Mapping[str, Offered]) -> None:
        self._columns = columns

    def write(self, clicks: Condition | Formula) -> str:
        return self._condition(clicks) if isinstance(clicks, Condition) else self._formula(clicks)

    def order(self, clicks: Condition | Formula | None) -> list[str]:
        """The labels of bands, which would not sort so by themselves. Empty for anything else."""
        return list(self._bands(clicks)) if isinstance(clicks, Formula) and clicks.kind == "bands" else []

    def _bands(self, formula: Formula) -> dict[str, str]:
        """Each band's label, lowest first, with the end of its comparison."""
        field = CutsField(self._column(formula.column).kind)
        cuts = sorted(set(field.to_python(formula.cuts)))
        if not cuts:
            raise ValidationError("Give the cut points.", UNFINISHED)
        if len(cuts) > MAX_INTERVALS:
            raise ValidationError(f"Give at most {MAX_INTERVALS} cut points.")
        points = [self._amount(formula.column, cut) for cut in cuts]
        tests = [*(f"<= {point}" for point in points), f"> {points[-1]}"]
        return dict(zip(_interval_words(cuts, field.kind), tests, strict=True))

    def _condition(self, condition: Condition) -> str:
        tests = [self._test(test) for test in condition.tests if test.column]
        if len(tests) == 1:
            return " OR ".join(tests[0])
        return f" {condition.join} ".join(f"({' OR '.join(ways)})" if ways[1:] else ways[0] for ways in tests)

    def _test(self, test: Test) -> list[str]:
        """The ways in which a row can pass it."""
        column, name = self._column(test.column), quote_name(test.column)
        values = [value for value in test.values if value and value.strip()]
        is_missing_ticked = None in test.values
        if test.test in ("missing", "present"):
            return [f"{name} IS {'NOT ' * (test.test == 'present')}NULL"]
        if test.test in ("is", "is not") and not values and is_missing_ticked:
            return [f"{name} IS {'NOT ' * (test.test == 'is not')}NULL"]
        if len(values) < (2 if test.test == "between" else 1):
            raise ValidationError(f"Give a value for {quoted(test.column)}.", UNFINISHED)
        if test.test == "is":
            return [self._among(test.column, values), *[f"{name} IS NULL"] * is_missing_ticked]
        if test.test == "is not":
            # SQL would leave out the missing ones, which nobody means by "is not".
            keeps_missing = column.has_missing and not is_missing_ticked
            return [self._among(test.column, values, negated=True), *[f"{name} IS NULL"] * keeps_missing]
        ends = [self._value(test.column, value) for value in values]
        return [
            f"{name} BETWEEN {ends[0]} AND {ends[1]}"
            if test.test == "between"
            else f"{name} {test.test} {ends[0]}"
        ]

    def _among(self, name: str, values: Sequence[str], *, negated: bool = False) -> str:
        listed = ", ".join(self._value(name, value) for value in values)
        if len(values) == 1:
            return f"{quote_name(name)} {'<>' if negated else '='} {listed}"
        return f"{quote_name(name)} {'NOT ' * negated}IN ({listed})"

    def _value(self, name: str, text: str) -> str:
        column = self._column(name)
        if column.kind == "text" or text in column.values:
            return text if column.kind == "number" and _is_number(text) else quote_value(text)
        if column.kind == "date":
            return self._amount(name, read_date(text.strip()))
        return self._amount(name, float(read_number(text)))

    def _amount(self, name: str, amount: float) -> str:
        return quote_value(value_label(amount, "date") if self._column(name).kind == "date" else amount)

    def _column(self, name: str) -> Offered:
        if not name:
            raise ValidationError("Choose a column.", UNFINISHED)
        if name not in self._columns:
            raise ValidationError(f"There is no column {quoted(name)} any more. Choose another.")
        return self._columns[name]

    def _formula(self, formula: Formula) -> str:
        if formula.kind == "cases":
            return self._cases(formula)
        self._column(formula.column)
        name = quote_name(formula.column)
        match formula.kind:
            case "arithmetic":
                return f"{name} {formula.sign} {self._second(formula)}"
            case "between" if formula.unit == "day":
                return f"DATEDIFF({self._second(formula)}, {name})"
            case "between":
                return f"TIMESTAMPDIFF({formula.unit}, {name}, {self._second(formula)})"
            case "part":
                return f"{formula.part}({name})"
            case "bands":
                return _case(
                    [(f"{name} {test}", quote_value(band)) for band, test in self._bands(formula).items()]
                )
        return self._groups(formula)

    def _second(self, formula: Formula) -> str:
        if formula.other:
            return quote_name(formula.other)
        if not formula.fixed.strip():
            raise ValidationError("Choose the second column, or give a value in its place.", UNFINISHED)
        return self._value(formula.column, formula.fixed)

    def _groups(self, formula: Formula) -> str:
        column, name, rest = self._column(formula.column), quote_name(formula.column), formula.rest.strip()
        given = {value: group.strip() for value, group in formula.groups if group.strip()}
        if not given:
            raise ValidationError("Give the values that belong together the same group.", UNFINISHED)
        if not rest and column.kind != "text":  # the groups are text, so a number cannot stay as it is
            given |= {value: value for value in column.values if value not in given}
        members: dict[str, list[str]] = {}
        for value, group in given.items():
            members.setdefault(group, []).append(value)
        ways = [
            (self._among(formula.column, values), quote_value(group)) for group, values in members.items()
        ]
        if rest:
            return _case([*ways, (f"{name} IS NOT NULL", quote_value(rest))])
        return _case(ways, name if column.kind == "text" else "")

    def _cases(self, formula: Formula) -> str:
        ways = [(self._condition(way), way.then.strip()) for way in formula.ways]
        ways = [way for way in ways if any(way)]
        if not ways or not all(map(all, ways)):
            raise ValidationError("Give each case a condition and a value.", UNFINISHED)
        rest = formula.rest.strip()
        are_numbers = all(map(_is_number, [*(value for _, value in ways), rest or "0"]))
        spelt = str if are_numbers else quote_value
        return _case([(condition, spelt(value)) for condition, value in ways], rest and spelt(rest))


def _case(ways: Sequence[tuple[str, str]], otherwise: str = "") -> str:
    lines = [f"  WHEN {condition} THEN {value}" for condition, value in ways]
    return "\n".join(["CASE", *lines, *[f"  ELSE {otherwise}"] * bool(otherwise), "END"])


def _is_number(text: str) -> bool:
    return text != "nan" and number_label(spelt_number(text, "number")) == text


def _interval_words(cuts: Sequence[float], kind: Kind) -> list[str]:
    points = [value_label(cut, kind) for cut in cuts]
    lows, highs = ["", *(f"over {point}" for point in points)], [*(f"up to {point}" for point in points), ""]
    return [" and ".join(filter(None, ends)) or "any value" for ends in zip(lows, highs, strict=True)]
