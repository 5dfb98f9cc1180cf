"""An expression's tree as SQL, which gives the values that it has in memory."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from trees.exports.number_texts import written_mark
from trees.exports.sql.dialects import ExportDialect
from trees.exports.sql.numbers import as_number, is_no_iso_date, is_no_number
from trees.exports.value_tests import ASCII_LOWER, normal_forms
from trees.expressions.nodes import Input, Node

_FUNCTIONS = {"abs", "sqrt", "ln", "log10", "exp", "power", "coalesce", "lower", "upper", "trim"}


@dataclass(frozen=True)
class SqlWriter:
    """Writes on the columns of `table`. Every number, and every date, is a double."""

    sql: ExportDialect
    table: str = "t"

    def column(self, node: Node) -> str:
        """In the type that a table's column would have."""
        found = self.of(node)
        if node.type == "truth":
            return f"CASE {found} WHEN TRUE THEN 'True' WHEN FALSE THEN 'False' END"
        return self.sql.from_days.format(found) if node.type == "date" else found

    def of(self, node: Node) -> str:
        """It needs no brackets around it."""
        sql, operation = self.sql, node.operation
        parts = [self.of(each) for each in node.arguments]
        is_on_text = bool(parts) and node.arguments[0].type == "text"
        if operation in _FUNCTIONS:
            return f"{operation.upper()}({', '.join(parts)})"
        match operation:
            case "constant" if node.value is None:
                return sql.as_text.format("NULL") if node.type == "text" else sql.as_double.format("NULL")
            case "constant":
                return self._value(node.value)
            case "input":
                return self._input(node.value)
            case "derived":
                return parts[0]
            case "+" | "-" if node.arguments[0].operation in ("+", "-"):
                return f"({parts[0][1:-1]} {operation} {parts[1]})"  # a long sum would nest too deeply
            case "/":
                return f"({parts[0]} / NULLIF({parts[1]}, 0))"
            case "floor":
                return sql.as_double.format(f"FLOOR({parts[0]})")
            case "year" | "month" | "day":
                day = sql.from_days.format(f"FLOOR({parts[0]})")
                code = {"year": "%Y", "month": "%m", "day": "%d"}[operation]
                return sql.as_double.format(sql.date_part.format(day, part=operation.upper(), code=code))
            case "=" | "<>" if is_on_text:
                return f"({sql.binary.format(parts[0])} {operation} {sql.binary.format(parts[1])})"
            case "in" if is_on_text:
                return f"({self._among(parts[0], node.value, node.arguments[0].operation == 'lower')})"
            case "in":
                return f"({parts[0]} IN ({', '.join(map(self._value, node.value))}))"
            case "like":
                return self._like(parts[0], node.value, node.arguments[0].operation == "lower")
            case "not":
                return f"(NOT {parts[0]})"
            case "is null":
                return f"({parts[0]} IS NULL)"
            case "number":
                return f"CASE {parts[0]} WHEN TRUE THEN {self._value(1)} WHEN FALSE THEN {self._value(0)} END"
            case "case":
                return _case(zip(parts[:-1:2], parts[1::2], strict=True), parts[-1])
            case "concat":
                return f"CONCAT({', '.join(parts)})" if sql.has_concat else f"({' || '.join(parts)})"
            case "length":
                return sql.as_double.format(f"{sql.length}({parts[0]})")
            case "substring":
                return f"SUBSTR({parts[0]}, {node.value[0]}, {node.value[1]})"
        return "(" + f" {operation.upper()} ".join(parts) + ")"

    def is_unreadable(self, column: Input) -> str:
        """Whether a column of numbers or dates holds a text that the database would misread."""
        sql, raw = self.sql, f"{self.table}.{self.sql.name(column.name)}"
        text = sql.as_text.format(raw)
        is_date = column.type == "date"
        tests = [
            sql.is_text.format(raw),
            f"NOT ({sql.no_digit.format(text)})",
            is_no_iso_date(sql, text) if is_date else is_no_number(sql, text, written_mark(column)),
        ]
        if known := [spelling for spelling in column.spellings if any(map(str.isdigit, spelling))]:
            tests.append(f"NOT ({self._among(f'LOWER(TRIM({text}))', known, is_lowered=True)})")
        return " AND ".join(tests)

    def _value(self, value: str | float) -> str:
        if isinstance(value, str):
            return self.sql.text(value)
        text = self.sql.double(float(value))
        return self.sql.constant.format(text if "e" in text.lower() else text + "e0")

    def _among(self, text: str, values: Iterable[str], is_lowered: bool) -> str:
        forms = normal_forms(values)
        if is_lowered:  # some databases lower only A to Z
            cases = (str.upper, str.title, str.capitalize)
            cased = {change(form) for form in forms for change in cases}
            forms |= {form.translate(ASCII_LOWER) for form in cased if form.lower() in forms}
        return f"{self.sql.binary.format(text)} IN ({', '.join(map(self.sql.text, sorted(forms)))})"

    def _like(self, text: str, pattern: str, is_lowered: bool) -> str:
        for letter in sorted({c for c in pattern if is_lowered and not c.isascii()}):
            if letter.upper() != letter == letter.upper().lower():
                text = f"REPLACE({text}, {self.sql.text(letter.upper())}, {self.sql.text(letter)})"
        if self.sql.like:
            return (
                f"({self.sql.like.format(text)} LIKE {self.sql.text(pattern.replace('!', '!!'))} ESCAPE '!')"
            )
        glob = re.sub(r"[*?[]", r"[\g<0>]", pattern).replace("%", "*").replace("_", "?")
        return f"({text} GLOB {self.sql.text(glob)})"

    def _input(self, column: Input) -> str:
        sql, raw = self.sql, f"{self.table}.{self.sql.name(column.name)}"
        text = sql.as_text.format(raw)
        key = f"TRIM({text})" if column.keeps_case else f"LOWER(TRIM({text}))"
        alike = column.spellings_by_value()
        if column.type != "text":  # a text without a digit is missing anyway
            alike[None] = [spelling for spelling in alike[None] if any(map(str.isdigit, spelling))]
        ways = [
            (
                self._among(key, spellings, not column.keeps_case),
                "NULL" if value is None else self._value(value),
            )
            for value, spellings in alike.items()
            if spellings
        ]
        if column.type == "text":
            return _case(ways, f"TRIM({text})")
        if column.type == "truth":
            return f"({_case(ways, 'NULL')} = 1)"
        gaps = [sql.no_digit.format(text)]
        if column.type == "date":
            value = sql.as_days.format(sql.as_date.format(raw))
            gaps += [sql.zero_date.format(text)] if sql.zero_date else []
        else:
            on_one_line = replace(sql, as_number=re.sub(r"\n +", " ", sql.as_number))
            value = sql.as_double.format(as_number(on_one_line, raw, written_mark(column)))
        ways.append((" OR ".join(gaps), "NULL"))
        if codes := list(map(self._value, column.missing_numbers)):
            ways.append((f"{value} IN ({', '.join(codes)})", "NULL"))
        return _case(ways, value)


def _case(ways: Iterable[tuple[str, str]], otherwise: str) -> str:
    return f"CASE {''.join(f'WHEN {test} THEN {result} ' for test, result in ways)}ELSE {otherwise} END"
