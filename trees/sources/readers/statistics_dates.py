"""Dates in SPSS, Stata and SAS: numbers that only their display format marks as dates."""

import re

import numpy as np
from numpy.typing import NDArray

from trees.base.variable import SECONDS_A_DAY

_1582, _1960 = -141_428, -3_653  # the days from which the programs count
# SAS's formats by their whole names, since a user's own, such as DAYPART or YEARGRP, may start like one.
# A last letter chooses the separator, and the three before DF the language, as in EURDFDD and DEUDFDD.
_SAS_DAYS = (
    r"(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|YYQZ|YYMON|MONYY|(YY)?WEEK[UVW]|(WEEK|WORD)DAT[EX]"
    r"|DATE|DAY|DOWNAME|WEEKDAY|MONTH|MONNAME|QTRR?|YEAR|JUL(IAN|DAY|DATE)|PDJUL[GI]|([BE]|IS|ND)8601DA"
    r"|NLDATE[A-Z]*|[A-Z]{3}DF(DD|DE|DN|DWN|MN|MY|WDX|WKX)|H(EB)?DATE|MINGUO|NENGO|JNENGOW?"
    r"|JDATE(MDW?|MNW|MON|QRW|QTR|SEM|SMW|WK|YDW|YM[DW]?)"
)
_SAS_SECONDS = (
    r"DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC|WEEKV)|([BE]|IS|ND)8601(D[NTXZ]|LX)"
    r"|NLDATM[A-Z]*|[A-Z]{3}DFDT|JDATEYTW?|JNENGOTW?"
)
_SAS_WIDTH = r"\d*(\.\d*)?$"
# The formats, how many of their units make a day, and their day zero.
_FORMATS = {
    "SPSS": [(r"[AEJS]?DATE|QYR|MOYR|WKYR|YMDHMS", SECONDS_A_DAY, _1582)],
    "Stata": [(r"%-?t?d", 1, _1960), (r"%-?t[cC]", 1000 * SECONDS_A_DAY, _1960)],
    "SAS": [
        (f"({_SAS_DAYS}){_SAS_WIDTH}", 1, _1960),
        (f"({_SAS_SECONDS}){_SAS_WIDTH}", SECONDS_A_DAY, _1960),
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
