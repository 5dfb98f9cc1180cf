"""How texts, numbers, comments and long commands are spelt in SPSS syntax."""

import re
import textwrap
from collections.abc import Iterable

from trees.base.variable import SECONDS_A_DAY, number_label
from trees.exports.spss.names import DAY_ZERO

_LINE = 100  # bytes to aim at. SPSS reads at most 251, which a piece of 40 letters always fits in
_PIECES = re.compile(r"[\x00-\x1f\x7f]|[^\x00-\x1f\x7f]{1,40}")
_WORDS = re.compile(r"(?:'[^']*'|[^\s'])+")


def text(value: str) -> str:
    """In pieces that are joined by `+`. A control character, which could end the line, goes in hex."""
    pieces = (
        f"X'{ord(piece):02X}'" if piece[0] < " " or piece == "\x7f" else "'" + piece.replace("'", "''") + "'"
        for piece in _PIECES.findall(value)
    )
    return " + ".join(pieces) or "''"


def number(value: float) -> str:
    return number_label(value).upper() if value >= 0 else f"({number_label(value).upper()})"


def among(value: str, literals: Iterable[str]) -> str:
    return f"ANY({value}, {', '.join(literals)})"


def as_days(seconds: str) -> str:
    return f"({seconds} - {-DAY_ZERO * SECONDS_A_DAY}) / {SECONDS_A_DAY}"


def comment(words: str) -> list[str]:
    """Without what could end it early or keep it from ending, or call a macro."""
    plain = re.sub(r"[\s\x00-\x1f!]+", " ", words).replace("'", "’").replace('"', "”").replace("/*", "/ *")
    width = 100 if plain.isascii() else 60
    return [f"* {line.rstrip('.')}." for line in textwrap.wrap(plain, width)]


def command(words: str) -> str:
    """With its full stop. Further lines are indented, as SPSS needs in a file that is included."""
    lines = [""]
    for word in _WORDS.findall(words):
        if lines[-1] and len(f"{lines[-1]} {word}".encode()) > _LINE:
            lines.append(" ")
        lines[-1] += f" {word}" if lines[-1] else word
    return "\n".join(lines) + "."
