"""Values, counts and figures in words, for messages, notes and reports alike."""

import math
import re
from collections.abc import Sequence
from hashlib import sha256

_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
# Control characters, line separators, marks that reverse the direction of what follows, and what XML forbids.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]")

# Of a name or label, on a page or in a document. SPSS's longest variable label fits.
LONGEST_TEXT = 300


def brief(text: str) -> str:
    """A longer text is cut, and ends in a mark that tells it from others that begin alike."""
    if len(text) <= LONGEST_TEXT:
        return text
    mark = sha256(text.encode(errors="replace")).hexdigest()[:10]
    return f"{text[:100]}… #{mark}"


def quoted(value: object) -> str:
    text = " ".join(str(value).splitlines())
    return f"“{text}”" if len(text) <= 60 else f"“{text[:59]}…”"


def listed(values: Sequence[object], most: int = 5) -> str:
    shown = ", ".join(quoted(value) for value in values[:most])
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"


def count(value: float) -> str:
    """Whole rows; a sum of weights, or of parts of rows, is rounded, but some is not shown as none."""
    return f"{value:.1g}" if 0.001 < value <= 0.5 else f"{value:,.0f}"


def counted(value: float, noun: str) -> str:
    return f"{count(value)} {noun}{'' if round(value) == 1 else 's'}"


def size_limit(size: int | str) -> str:
    """`min_parent` or `min_child`."""
    return f"{size} of the rows" if isinstance(size, str) else counted(size, "row")


def number(value: float, unit: float | None = None) -> str:
    """To the fourth significant digit of `unit`, by default the value itself, or to a whole number."""
    if math.isinf(value):
        return "∞"
    magnitude = math.floor(math.log10(abs(unit or value or 1)))
    if not -5 < magnitude < 15:
        return f"{value:.4g}"
    text = f"{value:z,.{max(0, 3 - magnitude)}f}"
    return text.rstrip("0").removesuffix(".") if "." in text else text


def p_value(log_p: float) -> str:
    """Such as `p = 0.012` or `p = 3.1×10⁻⁸⁴⁰`, which no float could hold."""
    if log_p == -math.inf:
        return "p = 0"
    if log_p >= math.log(0.001):
        return f"p = {min(math.exp(log_p), 1):.3f}"
    exponent, fraction = divmod(log_p / math.log(10), 1)
    mantissa, carry = f"{10**fraction:.1e}".split("e")
    return f"p = {mantissa}×10{str(int(exponent) + int(carry)).translate(_SUPERSCRIPT)}"


def printable(line: str) -> str:
    """The line with whatever could steer a terminal spelled out, as in `\\x1b`."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], line)
