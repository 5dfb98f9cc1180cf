"""Names and values as an expression spells them, and an expression as a page shows it."""

import re
from datetime import date

from trees.base.variable import number_label

# A column with one of these names needs quotes. Any other word of SQL, such as `default`, does not.
KEYWORDS = frozenset(
    {"AND", "AS", "BETWEEN", "CASE", "ELSE", "END", "FALSE", "FROM", "ILIKE", "IN", "IS", "LIKE", "NOT"}
    | {"NULL", "OR", "SELECT", "THEN", "TRUE", "WHEN"}
)
_SIGNS = {">=": "≥", "<=": "≤", "<>": "≠", "!=": "≠", "==": "="}
_QUOTED = r"""'[^']*'|"[^"]*"|`[^`]*`|\[[^]]*]"""


def quote_name(name: str) -> str:
    is_plain = re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) and name.upper() not in KEYWORDS
    return name if is_plain else '"' + name.replace('"', '""') + '"'


def quote_value(value: str | float | bool | date | None) -> str:
    if value is None or isinstance(value, bool):
        return "NULL" if value is None else str(value).upper()
    if isinstance(value, date):
        return f"DATE '{value}'"
    return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else number_label(value)


def for_reading(text: str) -> str:
    """On one line, and with ≥ for >=. It can be typed back in."""
    signs = re.sub(f"{_QUOTED}|{'|'.join(_SIGNS)}", lambda found: _SIGNS.get(found[0], found[0]), text)
    return " ".join(signs.split())
