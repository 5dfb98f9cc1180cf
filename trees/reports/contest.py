"""A comparison of methods in words and as a table, for the page and the terminal."""

import math

from trees.analysis.contest import Entry, MethodComparison
from trees.expressions.quoting import for_reading
from trees.reports.tables import Group, ReportTable, figure, words
from trees.reports.wording import CHOICES, count, counted, listed, number, p_value, rate


def headline(compared: MethodComparison) -> str:
    if compared.winner:
        return f"{CHOICES[compared.winner]} has the least risk, by more than chance"
    level = [CHOICES[entry.method] for entry in compared.entries if not entry.is_beaten]
    who = "the methods" if len(level) == len(compared.entries) else listed(level)
    return f"No winner: these test rows cannot tell {who} apart"


def basis(compared: MethodComparison) -> str:
    rows, settings = counted(compared.test_rows, "row"), compared.entries[0].settings
    share = rate(settings["holdout"]) if settings["holdout"] else for_reading(settings["holdout_where"])
    return (
        f"Each full tree was grown on the same rows, and tested on the same {rows} "
        f"({share}, held out). Each is set against the first by its loss on every row, "
        "and p is adjusted for the number of pairs."
    )


def contest_table(compared: MethodComparison) -> ReportTable:
    is_scale, fixed = compared.focus is None, "{:z.3f}".format
    worded = number if is_scale else "{:,.4f}".format
    rows = [
        [
            words(CHOICES[entry.method]),
            figure(entry.leaves, count),
            figure(entry.risk, worded),
            figure(entry.risk_se, worded),
            *(figure(each, fixed) for each in ([entry.r_squared] if is_scale else [entry.gini, entry.ks])),
            words(_standing(entry)),
        ]
        for entry in compared.entries
    ]
    fit = ["R²"] if is_scale else [f"Gini for {compared.focus}", "KS"]
    groups = [
        Group("", ["Method"], words=True),
        Group("", ["Leaves", "Test risk", "Standard error", *fit]),
        Group("", ["Against the first"], words=True),
    ]
    return ReportTable("Methods compared", groups, rows)


def _standing(entry: Entry) -> str:
    if entry.p is None:
        return "least risk"
    p = p_value(math.log(entry.p)) if entry.p else "p < 10⁻³⁰⁰"
    return f"{'worse' if entry.is_beaten else 'within chance'}, {p}"
