"""The context of templates/result/assessment.html."""

from typing import Any

from trees.analysis.result import Result
from trees.reports import assessment_tables, stability
from trees.reports.gains_tables import node_table, percentile_table
from trees.reports.origins import named_trees
from trees.reports.pages.charts import gains_charts, pruning_chart
from trees.reports.pages.page import FIRST_PAGE
from trees.reports.pruning import offered_steps, pruning_note, pruning_table
from trees.reports.wording import rows_heading


def assessment_context(result: Result, focus: int | None, part: slice = FIRST_PAGE) -> dict[str, Any]:
    """`focus` is the class that gains are for, if any. The tables by node have a `part` of the leaves."""
    trees, target = named_trees(result), result.tree.target
    sizes = None if result.is_first_look else pruning_table(result)
    charts = gains_charts(result, focus)
    view = {
        "note": assessment_tables.validation_note(result.settings),
        "stability": result.stability
        and {
            "summary": stability.summary(result),
            "note": stability.NOTE,
            "tables": stability.tables(result),
        },
        "is_sampled": result.sampled is not None,
        "is_k_fold": result.settings.folds is not None,
        "classes": target.labels,
        "focus": focus,
        "subject": target.display_name if focus is None else target.labels[focus],
        "fit": assessment_tables.fit_table(result, focus),
        "importance": assessment_tables.importance_table(result),
        "classification": assessment_tables.classification_tables(result),
        "costs": assessment_tables.cost_table(result),
        "has_surrogates": result.tree.tally.has_surrogates,
        "pruning": sizes
        and {
            "table": sizes,
            "rows": list(zip(offered_steps(result.tree), sizes.rows, strict=True)),
            "note": pruning_note(result),
            "n_leaves": len(result.tree.leaves),
        },
        "charts": charts,
        "all_charts": [pruning_chart(result.tree), *charts] if sizes else charts,
        "percentiles": [percentile_table(name, grown, focus) for name, grown in trees],
        "nodes": [
            node_table(name, grown, focus, rows_heading(result.settings), part) for name, grown in trees
        ],
    }
    return {"assessment": view}
