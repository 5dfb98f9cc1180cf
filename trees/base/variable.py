"""A column as a tree sees it: a level, and small integer codes with their meaning."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

Level = Literal["nominal", "ordinal", "scale"]
# Dates are held as days since 1970-01-01, with the time of day as the fraction.
EPOCH = datetime(1970, 1, 1)
SECONDS_A_DAY = 86_400
Kind = Literal["text", "number", "date"]
DAY_FIRST, MONTH_FIRST = "day first", "month first"

# As an index it reaches the last row of a count table, which is where missing values are counted.
MISSING = -1
MAX_CODES = 20  # special ones, of one column


def number_label(value: float) -> str:
    """The shortest text that reads back as this number; 3.0 is `3`."""
    number = float(value)
    return str(int(number)) if number.is_integer() and abs(number) < 1e16 else repr(number)


def value_label(value: float, kind: Kind, *, exact: bool = False) -> str:
    """A number, or a date held as one, as text. Unless `exact`, a date is rounded to the second."""
    if kind != "date":
        return number_label(value)
    seconds = value * SECONDS_A_DAY
    digits = next(
        (n for n in (0, 3) if not exact or abs(round(seconds, n) - seconds) <= math.ulp(seconds)), 6
    )
    whole, fraction = divmod(round(seconds * 10**digits), 10**digits)
    text = (EPOCH + timedelta(seconds=whole)).isoformat(sep=" ")
    return f"{text}.{fraction:0{digits}}" if fraction else text.removesuffix(" 00:00:00")


class Special(NamedTuple):
    """A special code: a number such as -9 that stands for a kind of answer, and has no place in the order."""

    value: float
    label: str


@dataclass(frozen=True, slots=True)
class Variable:
    """A target or predictor. A code is a position in `labels` or, at the scale level, an interval."""

    name: str
    level: Level
    kind: Kind = "text"
    title: str = ""  # the variable label of a statistics file
    labels: tuple[str, ...] = ()
    cuts: tuple[float, ...] = ()
    # For each label, the values that stand for it in the source: its spellings, or its numeric codes.
    stored: tuple[tuple[str | float, ...], ...] = ()
    # Values that are present in the source and count as missing.
    stored_missing: tuple[str | float, ...] = ()
    scores: tuple[float, ...] = ()  # of an ordinal target's classes
    # Of numbers or dates that were text: the decimal mark, or DAY_FIRST or MONTH_FIRST. It settles doubts
    # in data to be scored.
    notation: str | None = None
    # The last of an ordered predictor's codes: after a scale's intervals, or at the end of `labels`.
    special: tuple[Special, ...] = ()
    # Whether its numbers were text with more than digits and a point, as in `$1,200`, for exported rules.
    is_formatted: bool = False

    @property
    def n_codes(self) -> int:
        """How many codes there are, not counting MISSING."""
        return len(self.cuts) + 1 + len(self.special) if self.level == "scale" else len(self.labels)

    @property
    def n_ordered(self) -> int:
        """How many of the codes have a place in the order. The others may join any group."""
        return 0 if self.level == "nominal" else self.n_codes - len(self.special)

    @property
    def display_name(self) -> str:
        return self.title or self.name
