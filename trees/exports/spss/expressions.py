"""An expression's tree as SPSS commands, each operation into a scratch variable of its own.

A number, a date (in days since 1970) and a truth value are numeric, and system-missing for NULL. SPSS
pads its strings and has no missing one, so a text is followed by `END`, and NULL is blank.
"""

from collections.abc import Iterable, Mapping, Sequence

from trees.base.errors import InputError
from trees.base.variable import SECONDS_A_DAY
from trees.exports.number_texts import MINUS_SIGNS, thousands_marks
from trees.exports.spss.names import DAY_ZERO
from trees.exports.spss.text import among, as_days, number, text
from trees.exports.value_tests import normal_forms
from trees.expressions.nodes import Input, Node
from trees.sources.values.numbers import UNITS

END = "\x1f"
WIDTH = 2000  # of a text, in bytes
# What each is in SPSS, and when it is defined. Beyond that SPSS would warn, or take 0 * NULL for 0.
_ARITHMETIC = {
    "+": ("{0} + {1}", ""),
    "-": ("{0} - {1}", ""),
    "*": ("{0} * {1}", "NMISS({0}, {1}) = 0"),
    "/": ("{0} / {1}", "{1} <> 0"),
    "abs": ("ABS({0})", ""),
    "floor": ("TRUNC({0}, 1, 0) - (TRUNC({0}, 1, 0) > {0})", ""),
    "sqrt": ("SQRT({0})", "{0} >= 0"),
    "ln": ("LN({0})", "{0} > 0"),
    "log10": ("LG10({0})", "{0} > 0"),
    "exp": ("EXP({0})", "{0} < 709.78"),
    "power": ("({0} + ({1} = 0) * ({0} = 0)) ** {1}", "NMISS({0}, {1}) = 0 AND ({0} > 0 OR "
              "({0} = 0 AND {1} >= 0) OR ({0} < 0 AND {1} = TRUNC({1}, 1, 0)))"),
    "not": ("NOT ({0} = 1)", ""),
    "number": ("{0}", ""),
}  # fmt: skip
_DATE_PARTS = {"year": "YEAR", "month": "MONTH", "day": "MDAY"}


class SpssWriter:
    """Gathers the `commands` that work out expressions. `names` are the columns' names in SPSS."""

    def __init__(self, names: Mapping[str, str], nodes: Iterable[Node]) -> None:
        self.commands: list[str] = []
        self._names, self._done, self._n_made = names, dict[Node, str](), 0
        # PSPP changes the case of A to Z only, so the other letters that matter are changed one by one.
        values = (each.value for node in nodes for each in node.walk())
        spelt = "".join(
            str([*each.spellings, *each.labels] if isinstance(each, Input) else each) for each in values
        )
        lowered = {letter for letter in spelt.lower() if not letter.isascii()}
        self._letters = sorted(each for each in lowered if each.upper() != each == each.upper().lower())

    def new(self, value: str, condition: str = "", *, is_text: bool = False) -> str:
        """A scratch variable, which is NULL unless the condition holds."""
        self._n_made += 1
        name = f"#v{self._n_made}"
        if is_text:
            self.commands.append(f"STRING {name} (A{WIDTH})")
        if condition:
            self._set(name, "''" if is_text else "$SYSMIS")
        self._set(name, value, condition)
        return name

    def plain(self, node: Node) -> str:
        """An expression for its value as a column would hold it: a truth value as text, and no `END`."""
        found = self.of(node)
        if node.type == "truth":
            words = self.new("'True'", f"{found} = 1", is_text=True)
            self._set(words, "'False'", f"{found} = 0")
            return words
        return self.new(_bare(found), is_text=True) if node.type == "text" else found

    def as_number(self, value: str, mark: str) -> str:
        """Of a `plain` text such as `$1,200`. SPSS warns of one that it cannot read."""
        bare = self.new(value, is_text=True)
        dropped = [*sorted(UNITS, key=len, reverse=True), ")", *thousands_marks(mark)[1:]]
        for old, new in (dict.fromkeys(dropped, "") | dict.fromkeys(MINUS_SIGNS[1:], "-")).items():
            self._set(bare, f"REPLACE(RTRIM({bare}), {text(old)}, {text(new)})")
        ends_in_minus = f"INDEX(CONCAT(RTRIM({bare}), ' '), '- ') > 1"
        self._set(bare, f"CONCAT('-', RTRIM(RTRIM({bare}), '-'))", ends_in_minus)
        group, end = text(thousands_marks(mark)[0]), f"INDEX(CONCAT(RTRIM({bare}), '{mark}'), '{mark}')"
        self._set(bare, f"REPLACE({bare}, {group}, '')", f"RINDEX({bare}, {group}) = {end} - 4")
        if mark == ",":
            self._set(bare, f"REPLACE({bare}, ',', '.')")
        return f"NUMBER({bare}, F40.0)"

    def of(self, node: Node) -> str:
        if node not in self._done:
            self._done[node] = self._made(node, [self.of(each) for each in node.arguments])
        return self._done[node]

    def _set(self, name: str, value: str, condition: str = "") -> None:
        self.commands.append(
            f"IF ({condition}) {name} = {value}" if condition else f"COMPUTE {name} = {value}"
        )

    def _made(self, node: Node, parts: list[str]) -> str:
        operation, is_text = node.operation, node.type == "text"
        if operation in _ARITHMETIC:
            return self.new(*(each.format(*parts) for each in _ARITHMETIC[operation]))
        match operation:
            case "constant":
                return self.new(_literal(node.value, is_text), is_text=is_text)
            case "input":
                return self._input(node.value)
            case "derived":
                return parts[0]
            case "case":
                found = self.new(parts[-1], is_text=is_text)
                for test, result in reversed(list(zip(parts[:-1:2], parts[1::2], strict=True))):
                    self._set(found, result, f"{test} = 1")
                return found
            case "coalesce":
                found = self.new(parts[0], is_text=is_text)
                for part in parts[1:]:
                    self._set(found, part, f"{found} = ''" if is_text else f"MISSING({found})")
                return found
        if node.arguments[0].type == "text":
            return self._on_text(node, parts)
        match operation:
            case "year" | "month" | "day":
                seconds = f"TRUNC({parts[0]} + {-DAY_ZERO}, 1, 0) * {SECONDS_A_DAY}"
                return self.new(f"XDATE.{_DATE_PARTS[operation]}({seconds})", f"{parts[0]} >= {DAY_ZERO + 1}")
            case "is null":
                return self.new(f"MISSING({parts[0]})")
            case "in":
                return self.new(among(parts[0], map(number, node.value)))
            case "and" | "or":
                parts = [f"({part} = 1)" for part in parts]
        return self.new("(" + f" {operation.upper()} ".join(parts) + ")")

    def _on_text(self, node: Node, parts: list[str]) -> str:
        first, known = parts[0], " AND ".join(f"{part} <> ''" for part in parts)
        match node.operation:
            case "is null":
                return self.new(f"({first} = '')")
            case "=" | "<>":
                return self.new(f"({first} {node.operation} {parts[1]})", known)
            case "in":
                return self.new(among(first, _forms(each + END for each in node.value)), known)
            case "like":
                return self._like(first, node.value)
            case "lower" | "upper":
                return self._in_case(first, is_lower=node.operation == "lower")
            case "trim":
                return self.new(f"CONCAT(LTRIM(RTRIM({_bare(first)})), {text(END)})", known, is_text=True)
            case "concat":
                return self.new(f"CONCAT({', '.join(map(_bare, parts))}, {text(END)})", known, is_text=True)
        return self._by_letters(first, node.value if node.operation == "substring" else None)

    def _in_case(self, value: str, *, is_lower: bool) -> str:
        found = self.new(f"{'LOWER' if is_lower else 'UPCASE'}({value})", is_text=True)
        for letter in self._letters:
            old, new = (letter.upper(), letter) if is_lower else (letter, letter.upper())
            self._set(found, f"REPLACE({found}, {text(old)}, {text(new)})")
        return found

    def _by_letters(self, value: str, span: Sequence[int] | None) -> str:
        """The length, or a substring. PSPP counts only bytes, so the loop finds those that start a letter."""
        n_letters = self.new("0", f"{value} <> ''")
        end = self.new(f"INDEX({value}, {text(END)})")
        bounds = {n: self.new(end) for n in ((span[0], span[0] + span[1]) if span else ())}
        self.commands.append(f"LOOP #byte = 1 TO {end} - 1")
        self.commands.append(f"DO IF (NOT RANGE(NUMBER(SUBSTR({value}, #byte, 1), PIB1), 128, 191))")
        self._set(n_letters, f"{n_letters} + 1")
        for n, bound in bounds.items():
            self._set(bound, "#byte", f"{n_letters} = {n}")
        self.commands += ["END IF", "END LOOP"]
        if not span:
            return n_letters
        start, stop = bounds[span[0]], bounds[span[0] + span[1]]
        found = self.new(text(END), f"{value} <> ''", is_text=True)
        self._set(
            found, f"CONCAT(SUBSTR({value}, {start}, {stop} - {start}), {text(END)})", f"{stop} > {start}"
        )
        return found

    def _like(self, value: str, pattern: str) -> str:
        if "_" in pattern:
            raise InputError(
                f"SPSS syntax has nothing for the _ in LIKE {pattern!r}. Use SUBSTRING, or % alone, instead."
            )
        found, rest = self.new("1", f"{value} <> ''"), self.new(value, is_text=True)
        for i, part in enumerate((pattern + END).split("%")):
            if part:
                place = f"INDEX({rest}, {text(part)})"
                self._set(found, "0", f"{found} = 1 AND {place} {'= 0' if i else '<> 1'}")
                if not part.endswith(END):
                    self._set(rest, f"SUBSTR({rest}, {place} + {len(part.encode())})", f"{found} = 1")
        return found

    def _input(self, column: Input) -> str:
        name, is_text = self._names[column.name], column.type == "text"
        gaps = list(map(number, column.missing_numbers))
        known = f"NOT {among(name, gaps)}" if gaps else f"NOT MISSING({name})"
        if column.type not in ("text", "truth"):
            return self.new(as_days(name) if column.type == "date" else name, known)
        codes = [(code, label) for code, label in column.labels if not isinstance(code, str)]
        if codes:  # a numeric variable with value labels
            plain = f"CONCAT(LTRIM(STRING({name}, F40.0)), {text(END)})" if is_text else name
            found = self.new(plain, known, is_text=is_text)
            for code, label in codes:
                value = label if is_text else float(label == "True")
                self._set(found, _literal(value, is_text), f"{name} = {number(code)} AND {known}")
            return found
        key = self.new(f"LTRIM({name})", is_text=True)
        found = self.new(f"CONCAT(RTRIM({key}), {text(END)})" if is_text else "$SYSMIS", is_text=is_text)
        key = key if column.keeps_case else self._in_case(key, is_lower=True)
        for meant, spellings in column.spellings_by_value().items():
            self._set(found, _literal(meant, is_text), among(key, _forms(spellings)))
        return found


def _literal(value: str | float | None, is_text: bool) -> str:
    if value is None:
        return "''" if is_text else "$SYSMIS"
    return text(value + END) if isinstance(value, str) else number(value)


def _bare(name: str) -> str:
    return f"REPLACE(RTRIM({name}), {text(END)}, '')"


def _forms(values: Iterable[str]) -> list[str]:
    return list(map(text, sorted(normal_forms(values))))
