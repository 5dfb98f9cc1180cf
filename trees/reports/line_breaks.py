"""Breaking text into lines where a reader expects it, and never in the middle of a word."""

import re
from collections.abc import Iterator

import wcwidth

# Where a word that is too long may part, as Transport/Utility, net_income and NetIncome do.
_JOINTS = re.compile(
    r"(?<=[^\W_][/\\_|+&-])(?=[^\W_])|(?<=[^\W\d][.,;:])(?=[^\W\d])|(?<=[a-z]{2})(?=[A-Z][a-z])"
)
# Thai, Lao, Burmese and Khmer are written without spaces, as the scripts of wide characters may be.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")


def broken(text: str, columns: int, most: int | None = None) -> list[str]:
    """In at most `most` lines. A word that no line can hold is cut short, as is the last line."""
    lines: list[str] = []
    line = ""
    for space, piece in _pieces(text, columns):
        if not line or wcwidth.width(line + space + piece) <= columns:
            line += space * bool(line) + piece
        elif len(lines) + 1 == most:
            return [*lines, _cut_short(line, columns)]
        else:
            lines.append(line)
            line = piece
    return [*lines, line]


def longest_piece(text: str) -> int:
    """The columns that a line needs, so that no word is cut short."""
    pieces = (piece for word in text.split() for piece in _JOINTS.split(word) if not _is_unspaced(piece))
    return max(map(wcwidth.width, pieces), default=0)


def _pieces(text: str, columns: int) -> Iterator[tuple[str, str]]:
    """What must stay on one line, each after the space that comes before it, if any."""
    for word in filter(None, text.split(" ")):
        space = " "
        for piece in [word] if wcwidth.width(word) <= columns else _JOINTS.split(word):
            if wcwidth.width(piece) <= columns:
                yield space, piece
            elif _is_unspaced(piece):
                for i, letter in enumerate(wcwidth.iter_graphemes(piece)):
                    yield space * (not i), letter
            else:
                yield space, _cut_short(piece, columns)
            space = ""


def _is_unspaced(word: str) -> bool:
    return wcwidth.width(word) > len(word) or bool(_UNSPACED.search(word))


def _cut_short(text: str, columns: int) -> str:
    return wcwidth.clip(text, 0, columns - 1).rstrip(" …") + "…"
