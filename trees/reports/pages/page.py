"""The contexts of the pages that show a tree."""

from collections.abc import Iterator
from typing import Any

from trees.analysis.result import Result
from trees.growing.settings import Settings
from trees.reports import findings, stability, trust, verdict, wording
from trees.reports.cards import card, class_bands, held_out_note
from trees.reports.pages.charts import time_charts
from trees.reports.pages.icicle import drawn_nodes, icicle
from trees.reports.segments import segments_table
from trees.tree.comparison import Pair
from trees.tree.nodes import Node, Tree

SEGMENTS_A_PAGE = 200


def result_context(result: Result) -> dict[str, Any]:
    """For templates/result/result.html, under one key so that nothing clashes with the including page."""
    comparison, tree = result.comparison, result.tree
    trees = verdict.named_trees(result)
    focus = result.focus
    bands = class_bands(tree, focus)
    cards = [
        [
            card(grown.tree, node, result.settings, focus, sampled=name != verdict.FULL)
            for node in grown.tree.nodes
        ]
        for name, grown in trees
    ]
    reading = [("How the data were read", list(result.notes))] if result.notes else []
    view = {
        "findings": findings.findings(result),
        "overall": {"value": findings.overall(result), "subject": findings.subject(result)},
        "firmness": result.stability and stability.headline(result),
        "n_segments": len(tree.leaves),
        "verdict": verdict.verdict(result),
        "advice": trust.advice_note(result),
        "can_verify": result.full is None and not result.is_first_look,
        "lacks_sample": result.sampled is None,
        "has_intervals": any("interval" in each for each in cards[-1]) and bool(result.sampled),
        "has_recurrence": any(node.recurrence for node in tree.nodes) and not result.stability,
        "warnings": result.warnings,
        "data_notes": verdict.omissions(result) + reading,
        "target": tree.target.display_name,
        "bands": bands,
        "marks": verdict.marks(comparison) if comparison else [],
        "bases": verdict.BASES if result.sampled and not result.is_first_look else {},
        "panes": [
            {"name": name, "extent": verdict.extent(result, grown), "order": verdict.order(grown.tree)}
            for name, grown in trees
        ],
        "held_out_note": held_out_note(result.settings),
        "n_weak": sum(bool(each.get("weak")) for side in cards for each in side),
        "evidence_note": wording.figures_note(tree, result.settings),
        "sample_note": verdict.sample_note(result),
        "time_saved": verdict.time_saved(result) or verdict.verified_time_note(result),
        "shared_time_note": verdict.shared_time_note(result),
        "charts": time_charts(result),
        "total_time": wording.duration(trees[0][1].seconds["total"]),
        "trees": {
            "names": [name for name, _ in trees],
            "classes": tree.target.labels,
            "bands": bands,
            "focus": focus,
            "cards": cards,
            "rows": list(
                paired_rows(comparison.root, *(grown.tree for _, grown in trees))
                if comparison
                else _single_rows(tree.root)
            ),
        },
    }
    return {"result_view": view}


def steps(early: Result, asked: Settings) -> list[tuple[str, str]]:
    """Each tree of a run under way, and how far it is. `early` is the one on the page."""
    names = [verdict.FIRST_LOOK]
    names += [verdict.SAMPLED] * bool(asked.rate) + [verdict.FULL] * (asked.full != "skip")
    shown = names.index(verdict.named_trees(early)[0][0])
    states = ["done"] * shown + ["shown below"] + ["to come"] * (len(names) - shown - 1)
    return list(zip(names, states, strict=True))


def paired_rows(root: Pair, full: Tree, sampled: Tree) -> Iterator[dict[str, Any]]:
    for level, pair in root.walk():
        row = {"depth": level - 1, "nodes": [pair.full, pair.sampled], "status": pair.status}
        if verdict.has_close_cuts(pair, full, sampled):
            row["closeCuts"] = f"The cut points differ a little: {verdict.CLOSE_CUTS}."
        yield row


def _single_rows(node: Node) -> Iterator[dict[str, Any]]:
    yield {"depth": node.depth, "nodes": [node.id]}
    for child in node.children:
        yield from _single_rows(child)


def segments_context(result: Result, part: slice = slice(SEGMENTS_A_PAGE)) -> dict[str, Any]:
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
