"""The contexts of the pages that show a tree."""

from typing import Any

from trees.analysis.result import Result
from trees.growing.settings import Settings
from trees.reports import findings, origins, stability, timing, trust, verdict, wording
from trees.reports.cards import class_bands, held_out_note
from trees.reports.pages.charts import time_charts
from trees.reports.pages.icicle import drawn_nodes, icicle
from trees.reports.pages.upper_levels import UPPER_LEVELS, Asked, Side, drawn
from trees.reports.segments import segments_table

SEGMENTS_A_PAGE = 100
FIRST_PAGE = slice(SEGMENTS_A_PAGE)


def result_context(result: Result, asked: Asked = UPPER_LEVELS) -> dict[str, Any]:
    """For templates/result/result.html, under one key so that nothing clashes with the including page."""
    view = result_view(result)
    view["trees"] |= drawn(sides_of(result), result.comparison.root if result.comparison else None, asked)
    return {"result_view": view}


def sides_of(result: Result) -> list[Side]:
    return [Side(result, name, grown.tree) for name, grown in origins.named_trees(result)]


def result_view(result: Result) -> dict[str, Any]:
    """All but the nodes."""
    comparison, tree = result.comparison, result.tree
    trees = origins.named_trees(result)
    focus = result.focus
    bands = class_bands(tree, focus)
    reading = [("How the data were read", list(result.notes))] if result.notes else []
    return {
        "findings": findings.findings(result),
        "overall": {"value": findings.overall(result), "subject": findings.subject(result)},
        "firmness": result.stability and stability.headline(result),
        "n_segments": len(tree.leaves),
        "verdict": verdict.verdict(result),
        "advice": trust.advice_note(result),
        "can_verify": result.full is None and not result.is_first_look,
        "lacks_sample": result.sampled is None,
        "has_intervals": bool(result.sampled and result.sampled.tree.tally.has_bounds),
        "has_recurrence": tree.tally.has_recurrence and not result.stability,
        "warnings": result.warnings,
        "data_notes": origins.omissions(result) + reading,
        "target": tree.target.display_name,
        "bands": bands,
        "marks": verdict.marks(comparison) if comparison else [],
        "bases": verdict.BASES if result.sampled and not result.is_first_look else {},
        "panes": [
            {"name": name, "extent": origins.extent(result, grown), "order": origins.order(grown.tree)}
            for name, grown in trees
        ],
        "held_out_note": held_out_note(result.settings),
        "n_weak": sum(grown.tree.tally.n_weak for _, grown in trees),
        "evidence_note": wording.figures_note(tree, result.settings),
        "sample_note": origins.sample_note(result),
        "time_saved": timing.time_saved(result) or timing.verified_time_note(result),
        "shared_time_note": timing.shared_time_note(result),
        "charts": time_charts(result),
        "total_time": wording.duration(trees[0][1].seconds["total"]),
        "trees": {
            "names": [name for name, _ in trees],
            "classes": tree.target.labels,
            "bands": bands,
            "focus": focus,
        },
    }


def steps(early: Result, asked: Settings) -> list[tuple[str, str]]:
    """Each tree of a run under way, and how far it is. `early` is the one on the page."""
    names = [origins.FIRST_LOOK]
    names += [origins.SAMPLED] * bool(asked.rate) + [origins.FULL] * (asked.full != "skip")
    shown = names.index(origins.named_trees(early)[0][0])
    states = ["done"] * shown + ["shown below"] + ["to come"] * (len(names) - shown - 1)
    return list(zip(names, states, strict=True))


def segments_context(result: Result, part: slice = FIRST_PAGE) -> dict[str, Any]:
    """The context of templates/result/segments.html, whose table has a `part` of the segments."""
    target, focus = result.tree.target, result.focus
    subject = f"the mean of {target.display_name}" if focus is None else f"the rate of {target.labels[focus]}"
    view = {
        "table": segments_table(result, part),
        "n": len(result.tree.leaves),
        "n_undrawn": len(result.tree.nodes) - len(drawn_nodes(result.tree)),
        "subject": subject,
        "missing_note": wording.missing_note(result.tree, result.settings),
        "classes": target.labels,
        "focus": focus,
        "is_sampled": result.full is None,
        "charts": [{"figure": icicle(result)}],
    }
    return {"segments": view}
