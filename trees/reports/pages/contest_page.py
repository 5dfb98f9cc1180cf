"""The context of templates/comparisons/methods.html."""

from typing import Any

from trees.analysis.contest import PERCENTILES, MethodComparison
from trees.reports import contest
from trees.reports.pages.charts import overlaid_gains
from trees.reports.wording import CHOICES


def contest_context(compared: MethodComparison) -> dict[str, Any]:
    curves = {CHOICES[each.method]: (0.0, *each.gains) for each in compared.entries if each.gains}
    title = f"Gains for {compared.focus} on the test rows" if compared.focus else "Gains on the test rows"
    view = {
        "headline": contest.headline(compared),
        "basis": contest.basis(compared),
        "table": contest.contest_table(compared),
        "methods": [(each.method, CHOICES[each.method]) for each in compared.entries],
        "charts": [overlaid_gains(title, (0.0, *PERCENTILES), curves)] if curves else [],
    }
    return {"contest_view": view}
