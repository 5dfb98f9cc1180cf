"""Dates in SPSS, Stata and SAS: numbers that only their display format marks as dates."""

import re

import numpy as np
from numpy.typing import NDArray

from trees.chaid.variable import SECONDS_A_DAY

_1582, _1960 = -141_428, -3_653  # the days from which the programs count
# The formats, how many of their units make a day, and their day zero.
_FORMATS = {
    "SPSS": [(r"[AEJS]?DATE|QYR|MOYR|WKYR|YMDHMS", SECONDS_A_DAY, _1582)],
    "Stata": [(r"%-?t?d", 1, _1960), (r"%-?t[cC]", 1000 * SECONDS_A_DAY, _1960)],
    "SAS": [
        (r"DATETIME|DATEAMPM|MDYAMPM|DT[A-Z]|NLDATM|[BE]8601D[NTXZ]|IS8601D[NTZ]", SECONDS_A_DAY, _1960),
        (
            r"DATE|DDMMYY|MMDDYY|YYMM|YYMON|MMYY|MONYY|YYQ|JULIAN|WEEKDAT|WORDDAT|NLDATE|[BE]8601DA|IS8601DA",
            1,
            _1960,
        ),
    ],
}
_STATA_MONTHS = {"m": 1, "q": 3, "h": 6}


def as_days(values: NDArray[np.float64], program: str, display: str) -> NDArray[np.float64] | None:
    """Days since 1970, or None if the format is not a date's."""
    for pattern, per_day, zero in _FORMATS[program]:
        if re.match(pattern, display if program == "Stata" else display.upper()):
            return (values + zero * per_day) / per_day
    if period := re.match(r"%-?t([mqhw])", display):
        counts = np.nan_to_num(values).clip(-1e7, 1e7).astype(np.int64)
        if period[1] == "w":  # Stata's year has 52 weeks
            months, days = counts // 52 * 12, counts % 52 * 7
        else:
            months, days = counts * _STATA_MONTHS[period[1]], np.zeros_like(counts)
        starts = (np.datetime64("1960-01") + months).astype("datetime64[D]").astype(np.int64)
        return np.where(np.isnan(values), np.nan, starts + days)
    return None
