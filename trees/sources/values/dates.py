"""The rule for dates written as text."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trees.base.variable import DAY_FIRST, MONTH_FIRST, SECONDS_A_DAY
from trees.base.wording import quoted
from trees.sources.values.numbers import Numbers, is_missing_mark, without_missing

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
_CENTURY_TURNS = 30  # as in spreadsheets: 29 is 2029, and 30 is 1930
# The days that have a label: years 1 to 9999.
FIRST_DAY, LAST_DAY = -719_162, 2_932_896 + (SECONDS_A_DAY - 1) / SECONDS_A_DAY


class DayOrMonthError(Exception):
    """The dates can be read in two ways. The message is a note that says so."""


def is_date(text: str) -> bool:
    return any(form.match(text.strip()) for form in _FORMS)


def read_dates(texts: pa.Array, day_first: bool | None, missing: tuple[str, ...] = ()) -> Numbers | None:
    """The texts as days since 1970, or None unless they are dates throughout."""
    first = texts.slice(0, 3).to_pylist()
    if not all(is_date(text) or is_missing_mark(text) or text.strip() in missing for text in first):
        return None
    texts, found = without_missing(texts, missing)
    days = np.full(len(texts), np.nan)
    unread = np.flatnonzero(texts.is_valid().to_numpy(zero_copy_only=False))
    notes: list[str] = []
    order = None
    for form in _FORMS:
        parts = pc.extract_regex(texts.take(unread), form.pattern)
        matched = parts.is_valid().to_numpy(zero_copy_only=False)
        if matched.any():
            example = texts[unread[matched][0]].as_py()
            days[unread[matched]], found_order = _moments(parts.drop_null(), day_first, example, notes)
            unread, order = unread[~matched], order or found_order
    if not notes or np.count_nonzero(np.isnan(days)) > texts.null_count:
        return None
    return Numbers(days, found, tuple(dict.fromkeys(notes)), order=order)


def _moments(
    parts: pa.Array, day_first: bool | None, example: str, notes: list[str]
) -> tuple[NDArray[Any], str | None]:
    """The days, and the order of day and month where the form leaves it open and something settles it."""

    def part(name: str) -> NDArray[Any]:
        texts = parts.field(name)
        return np.asarray(pc.if_else(pc.equal(texts, ""), "0", texts).cast(pa.float64()))

    def equals(name: str, text: str) -> NDArray[Any]:
        return np.asarray(pc.equal(pc.ascii_lower(parts.field(name)), text))

    year, how, order = part("year"), "", None
    if (short := year < 100).any():
        year = year + short * np.where(year < _CENTURY_TURNS, 2000, 1900)
        how = f", two-digit years as 19{_CENTURY_TURNS} to 20{_CENTURY_TURNS - 1}"
    names = {field.name for field in parts.type}
    if "name" in names:
        initials = pc.ascii_lower(pc.utf8_slice_codeunits(parts.field("name"), 0, 3))
        month = pc.index_in(initials, pa.array(_MONTHS)).fill_null(-1).to_numpy() + 1
        days = _days(year, month, part("day"))
    elif "month" in names:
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

    hour, minute, second, afternoon = part("hour"), part("minute"), part("second"), equals("half", "pm")
    hour = np.where(afternoon | equals("half", "am"), hour % 12 + 12 * afternoon, hour)
    zone = (part("zone_hour") * 60 + part("zone_minute")) * np.where(equals("sign", "-"), -1, 1)
    notes.append(f"read as dates{how}{', in UTC' if zone.any() else ''}.")
    seconds = days * SECONDS_A_DAY + (hour * 60 + minute - zone) * 60 + second
    return np.where((hour <= 24) & (minute < 60) & (second < 61), seconds / SECONDS_A_DAY, np.nan), order


def _days(year: NDArray[Any], month: NDArray[Any], day: NDArray[Any]) -> NDArray[Any]:
    """NaN for a date that does not exist."""
    months = ((year - 1970) * 12 + month - 1).astype(np.int64).astype("datetime64[M]")
    dates = months.astype("datetime64[D]") + (day - 1).astype(np.int64)
    exists = (month >= 1) & (month <= 12) & (dates.astype("datetime64[M]") == months)
    return np.where(exists, dates.astype(np.int64), np.nan)
