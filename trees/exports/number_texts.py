"""Numbers that are stored as text, as patterns that databases and PMML evaluators all understand.

Scoring settles a column's decimal mark by looking at all of its values. Exported rules see one row at a time,
so they read numbers as the training data wrote them, and give no leaf to a row that has one in another way.
"""

from trees.base.variable import Variable
from trees.expressions.nodes import Input
from trees.sources.values.numbers import UNITS

SPACES = " \u00a0\u202f"
MINUS_SIGNS = "-(−–"  # accountants put a negative amount in brackets
NEGATIVE = f"(^|[^eE])[{MINUS_SIGNS}]"
NO_DIGIT = "^[^0-9]*$"
_EXPONENT = "([eE][-+]?[0-9]+)?"


def written_mark(column: Variable | Input) -> str | None:
    """The decimal mark of numbers that were formatted for people, as in `$1,200`. None for plain ones."""
    return (column.notation or ".") if column.is_formatted or column.notation == "," else None


def thousands_marks(mark: str) -> str:
    return ("," if mark == "." else ".") + "'’" + SPACES


def number_pattern(mark: str | None) -> str:
    """Matches the whole of a number with this decimal mark, or of a plain one."""
    if mark is None:
        return f"^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+){_EXPONENT} *$"
    unit = "|".join(UNITS).replace("$", "[$]")
    lakhs = "(,[0-9][0-9])*" if mark == "." else ""
    whole = f"([0-9]+|[1-9][0-9]?[0-9]?({lakhs}[{thousands_marks(mark)}][0-9]{{3}})+)"
    digits = f"({whole}([{mark}][0-9]*)?|[{mark}][0-9]+){_EXPONENT}"
    return f"^({unit}|[{MINUS_SIGNS}+{SPACES}])*{digits}({unit}|[-){SPACES}])*$"


def decoration_pattern(mark: str) -> str:
    """Matches all of such a number but its digits, its decimal mark and its exponent."""
    return f"^[^0-9{mark}]+|[^0-9]+$|[{thousands_marks(mark)}]"
