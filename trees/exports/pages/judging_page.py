"""The context of templates/result/judging.html."""

from typing import Any

from trees.analysis.result import Result
from trees.exports import judging
from trees.exports.gains_tables import node_table, percentile_table
from trees.exports.pages.charts import gains_charts
from trees.exports.verdict import named_trees
from trees.exports.wording import rows_heading


def judging_context(result: Result, focus: int | None) -> dict[str, Any]:
    """`focus` is the class that gains are for; None for a scale target."""
    trees, target = named_trees(result), result.tree.target
    view = {
        "note": judging.validation_note(result.settings),
        "is_sampled": result.sampled is not None,
        "is_k_fold": result.settings.folds is not None,
        "classes": target.labels,
        "focus": focus,
        "subject": target.display_name if focus is None else target.labels[focus],
        "fit": judging.fit_table(result, focus),
        "importance": judging.importance_table(result),
        "classification": judging.classification_tables(result),
        "costs": judging.cost_table(result),
        "charts": gains_charts(result, focus),
        "percentiles": [percentile_table(name, grown, focus) for name, grown in trees],
        "nodes": [node_table(name, grown, focus, rows_heading(result.settings)) for name, grown in trees],
    }
    return {"judging": view}
