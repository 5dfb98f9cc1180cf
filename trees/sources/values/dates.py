"""The rule for dates written as text."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trees.base.variable import DAY_FIRST, MONTH_FIRST, SECONDS_A_DAY
from trees.base.wording import quoted
from trees.sources.values.numbers import Numbers, is_missing_mark, without_missing
from trees.sources.values.raw import raw_text
from trees.sources.values.text_bytes import text_bytes

_TIME = (
    r"(?:(?:T|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[AP]M)?"
    r" ?(?:Z|UTC|GMT|(?P<sign>[-+])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?)?"
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_FORMS = tuple(
    re.compile(f"(?i)^{form}{_TIME}$", re.ASCII)
    for form in (
        r"(?P<year>\d{4})[-/.년] ?(?P<month>\d\d?)[-/.월] ?(?P<day>\d\d?)[.일]?",
        r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",
        r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",
        rf"(?P<first>\d\d?)[-/](?P<other>\d\d?)[-/]{_YEAR}",
        rf"(?P<day>\d\d?)\.?[- /]?(?P<name>[a-z]{{3,9}})\.?[- /,]*{_YEAR}",
        rf"(?P<name>[a-z]{{3,9}})\.? (?P<day>\d\d?),? {_YEAR}",
    )
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_LONGEST_NUMBER = 16  # in characters; a float would not hold further digits of a second
_CENTURY_TURNS = 30  # as in spreadsheets: 29 is 2029, and 30 is 1930
# The days that have a label: years 1 to 9999.
FIRST_DAY, LAST_DAY = -719_162, 2_932_896 + (SECONDS_A_DAY - 1) / SECONDS_A_DAY


class DayOrMonthError(Exception):
    """The dates can be read in two ways. The message is a note that says so."""


@dataclass(frozen=True)
class _Parts:
    """The named parts of dates that are written in one form."""

    matches: list[re.Match[str] | None]  # for each shape; None for those of other forms
    shapes: NDArray[np.intp]  # for each date
    starts: NDArray[np.int64]  # for each date, in `text`
    text: NDArray[np.uint8]

    def has(self, name: str) -> bool:
        return any(match and name in match.re.groupindex for match in self.matches)

    def word(self, name: str, meaning: Callable[[str], int]) -> NDArray[Any]:
        """What the shape of a part means, given in lower case."""
        return np.array([meaning(((match and match[name]) or "").lower()) for match in self.matches])[
            self.shapes
        ]

    def number(self, name: str) -> NDArray[np.float64]:
        """0 where a date lacks the part."""
        places = [_digit_places(match, name) if match else [] for match in self.matches]
        whole = np.zeros(len(self.starts))
        for power, offsets in enumerate(zip_longest(*map(reversed, places), fillvalue=-1)):
            at = np.array(offsets)
            digits = self.text[self.starts + at[self.shapes]] - np.uint8(ord("0"))
            whole += digits * np.where(at < 0, 0, 10.0**power)[self.shapes]
        if name == "second":
            whole /= self.word(name, lambda second: 10 ** len(second[:_LONGEST_NUMBER].partition(".")[2]))
        return whole


def _digit_places(match: re.Match[str], name: str) -> list[int]:
    """In bytes from the start of the date."""
    start = len(match.string[: match.start(name)].encode())
    return [start + i for i, sign in enumerate((match[name] or "")[:_LONGEST_NUMBER]) if sign != "."]


def _match(text: str) -> re.Match[str] | None:
    for form in _FORMS:
        if match := form.match(text):
            return match
    return None


def is_date(text: str) -> bool:
    return _match(text.strip()) is not None


def read_dates(texts: pa.Array, day_first: bool | None, missing: tuple[str, ...] = ()) -> Numbers | None:
    """The texts as days since 1970, or None unless they are dates throughout."""
    first = texts.slice(0, 3).to_pylist()
    if not all(is_date(text) or is_missing_mark(text) or text.strip() in missing for text in first):
        return None
    texts, found = without_missing(texts, missing)
    days, rows = np.full(len(texts), np.nan), np.flatnonzero(texts.is_valid())
    offsets, text = text_bytes(texts.drop_null())
    # With every digit made 0, a column of dates has a few shapes, and only those need to be matched.
    zeros = np.where(text - np.uint8(ord("0")) < 10, np.uint8(ord("0")), text)
    shapes = raw_text(pa.LargeStringArray.from_buffers(len(rows), pa.py_buffer(offsets), pa.py_buffer(zeros)))
    matches = list(map(_match, shapes.values.to_pylist()))
    notes: list[str] = []
    order = None
    for form in _FORMS:
        own = [match if match and match.re is form else None for match in matches]
        if any(own):
            matched = np.array(own, bool)[shapes.codes]
            parts = _Parts(own, shapes.codes[matched].astype(np.intp), offsets[:-1][matched], text)
            example = texts[rows[matched.argmax()]].as_py()
            days[rows[matched]], found_order = _moments(parts, day_first, example, notes)
            order = order or found_order
    if not notes or np.count_nonzero(np.isnan(days)) > texts.null_count:
        return None
    return Numbers(days, found, tuple(dict.fromkeys(notes)), order=order)


def _moments(
    parts: _Parts, day_first: bool | None, example: str, notes: list[str]
) -> tuple[NDArray[Any], str | None]:
    """The days, and the order of day and month where the form leaves it open and something settles it."""
    part = parts.number
    year, how, order = part("year"), "", None
    if (short := year < 100).any():
        year = year + short * np.where(year < _CENTURY_TURNS, 2000, 1900)
        how = f", two-digit years as 19{_CENTURY_TURNS} to 20{_CENTURY_TURNS - 1}"
    if parts.has("name"):
        month = parts.word("name", lambda name: _MONTHS.index(name[:3]) + 1 if name[:3] in _MONTHS else 0)
        days = _days(year, month, part("day"))
    elif parts.has("month"):
        days = _days(year, part("month"), part("day"))
    else:
        first, other = part("first"), part("other")
        readings = {True: _days(year, other, first), False: _days(year, first, other)}
        possible = [each for each, days in readings.items() if not np.isnan(days).any()]
        if len(possible) == 2 and day_first is None and (first != other).any():
            raise DayOrMonthError(
                f"kept as text, since in dates such as {quoted(example)} either the day or the month "
                "could come first. Say which, to read them as dates."
            )
        day_first = possible[0] if len(possible) == 1 else day_first
        order = {True: DAY_FIRST, False: MONTH_FIRST, None: None}[day_first]
        days, how = readings[bool(day_first)], f", {order}{how}" if order else how

    hour, minute, second = part("hour"), part("minute"), part("second")
    half = parts.word("half", ("", "am", "pm").index)
    hour = np.where(half, hour % 12 + 12 * (half - 1), hour) if half.any() else hour
    zone = (part("zone_hour") * 60 + part("zone_minute")) * parts.word(
        "sign", lambda sign: -1 if sign == "-" else 1
    )
    notes.append(f"read as dates{how}{', in UTC' if zone.any() else ''}.")
    seconds = days * SECONDS_A_DAY + (hour * 60 + minute - zone) * 60 + second
    return np.where((hour <= 24) & (minute < 60) & (second < 61), seconds / SECONDS_A_DAY, np.nan), order


def _days(year: NDArray[Any], month: NDArray[Any], day: NDArray[Any]) -> NDArray[Any]:
    """NaN for a date that does not exist."""
    months = ((year - 1970) * 12 + month - 1).astype(np.int64)
    calendar = np.arange(months.min(), months.max() + 2).astype("datetime64[M]")
    firsts = calendar.astype("datetime64[D]").view(np.int64)
    months -= months.min()
    days = firsts[months] + day - 1
    return np.where((month >= 1) & (month <= 12) & (day >= 1) & (days < firsts[1:][months]), days, np.nan)
