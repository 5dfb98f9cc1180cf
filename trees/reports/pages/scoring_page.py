"""The context of templates/scorings/detail.html."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from trees.analysis.labelling import labelled
from trees.analysis.result import Result
from trees.growing.settings import Settings
from trees.reports import assessment_tables, wording
from trees.reports.gains_tables import percentile_table, response_column
from trees.reports.origins import alone, named_trees
from trees.reports.pages.charts import AXIS, CLEAR, gains_charts
from trees.reports.pages.page import FIRST_PAGE
from trees.reports.scores import (
    LARGE_SHIFT,
    SOME_SHIFT,
    change_cell,
    labelled_scores,
    moved_note,
    scored_weighting,
    segment_words,
    unknown_classes,
)
from trees.reports.tables import Group, ReportTable, figure, words
from trees.reports.verdict import Figure, Verdict
from trees.reports.wording import count, counted, number, percent
from trees.scoring.moves import Moves, moves
from trees.scoring.scored import Scored

SCORED = "Scored"
_MOST_BARS = 60
_psi = "{:.3f}".format


def scoring_context(result: Result, content: Mapping[str, Any], part: slice = FIRST_PAGE) -> dict[str, Any]:
    """`content` is what `Scored.to_dict` gave."""
    scored = Scored.from_dict(content, result.tree)
    unknown = unknown_classes(scored)  # which lists the values as a table must hold them
    result, scored = alone(labelled(result)), labelled_scores(scored, result.settings)
    scored = replace(scored, focus=result.focus)  # which may have been chosen since
    found = moves(scored, scored.focus)
    view: dict[str, Any] = {
        "verdict": _with_moves(_verdict(result, scored), found),
        "moved_note": moved_note(result.tree),
        "warnings": list(filter(None, (*scored.notes, unknown))),
        "has_unknown_classes": bool(unknown),
        "gaps": _gaps_table(scored),
        "segments": _segments_table(scored, found, result.settings, part),
        "shift": _shift_chart(scored),
        "target": result.tree.target.display_name,
        "gains": [],
    }
    if scored.assessment:
        [(_, grown)] = named_trees(result)
        grown, focus = replace(grown, test=scored.assessment), scored.focus
        result = replace(result, full=grown) if result.full else replace(result, sampled=grown)
        view |= {
            "subject": view["target"] if focus is None else result.tree.target.labels[focus],
            "fit": assessment_tables.fit_table(result, focus, SCORED),
            "classification": assessment_tables.classification_tables(result, SCORED),
            "percentiles": percentile_table("Gains by percentile", grown, focus, SCORED),
            "gains": gains_charts(result, focus, SCORED),
        }
    view["charts"] = [view["shift"], *view["gains"]]
    return {"view": view, "weighting": scored_weighting(result.settings)}


def _verdict(result: Result, scored: Scored) -> Verdict:
    n_unseen = sum(scored.unseen.values())
    figures = [
        Figure(
            "Rows scored",
            count(scored.n_rows),
            f"into {counted(sum(n > 0 for n in scored.sizes.values()), 'segment')}",
        ),
        Figure("Unseen values", count(n_unseen), f"and {count(sum(scored.missing.values()))} missing"),
        Figure("PSI", _psi(scored.psi), "of segment sizes"),
    ]
    if now := scored.assessment:
        [(_, grown)] = named_trees(result)
        if scored.focus is None:
            figures.append(Figure("RMSE", number(now.rmse), f"training {number(grown.training.rmse)}"))
        else:
            figures.append(
                Figure("Accuracy", percent(now.accuracy), f"training {percent(grown.training.accuracy)}")
            )
    index = "The population stability index (PSI) of their sizes is"
    if scored.psi < SOME_SHIFT:
        explanation = f"{index} under {SOME_SHIFT}, which counts as stable."
        return Verdict(
            "same", "The segments have about the shares they had in training", explanation, (*figures,), ()
        )
    if scored.psi < LARGE_SHIFT:
        explanation = f"{index} between {SOME_SHIFT} and {LARGE_SHIFT}. See below which segments moved."
        return Verdict(
            "near", "The segments have shifted somewhat since training", explanation, (*figures,), ()
        )
    explanation = (
        f"{index} {LARGE_SHIFT} or more: these rows are unlike the training rows, or too few to tell."
    )
    return Verdict(
        "apart", "The segments have shifted a great deal since training", explanation, (*figures,), ()
    )


def _with_moves(said: Verdict, found: Moves) -> Verdict:
    """Stable sizes must not read as all being well, when a rate has moved."""
    if not (n_moved := len(found.moved)):
        return said
    moved = f"{counted(n_moved, 'segment')} {'has' if n_moved == 1 else 'have'} really moved"
    if said.tone != "same":
        return replace(said, explanation=f"{said.explanation} {moved}.")
    explanation = f"They are marked below. On the whole, sizes are as in training. {said.explanation}"
    return replace(said, tone="near", headline=f"{moved} since training", explanation=explanation)


def _gaps_table(scored: Scored) -> ReportTable | None:
    """None if no column has an unseen or a missing value."""
    rows = [
        [
            words(name),
            *(
                cell
                for n in (scored.unseen.get(name, 0), scored.missing.get(name, 0))
                for cell in (figure(n, count), figure(n / scored.n_rows, percent))
            ),
        ]
        for name in {**scored.unseen, **scored.missing}
    ]
    groups = [
        Group("", ["Column"], words=True),
        *(Group(kind, ["Rows", "Share"]) for kind in ("Unseen", "Missing")),
    ]
    return ReportTable("Unseen and missing values", groups, rows) if rows else None


def _by_shift(scored: Scored) -> list[int]:
    shifts = scored.shifts
    return sorted(shifts, key=lambda leaf: -round(shifts[leaf], 9))


def _segments_table(scored: Scored, found: Moves, settings: Settings, part: slice) -> ReportTable:
    tree, shifts, moved = scored.tree, scored.shifts, set(found.moved)
    response, worded = response_column(tree)
    groups = [
        Group("", ["Node", "Segment"], words=True),
        Group("", [wording.rows_heading(settings)]),
        Group("Share", ["Training", SCORED]),
        Group("", ["PSI"]),
        *[Group(response, ["Training", SCORED])] * bool(scored.assessment),
    ]
    rows = [
        [
            words(str(leaf)),
            words(segment_words(tree, leaf), leaf),
            figure(scored.sizes[leaf], count),
            figure(found.shares[leaf].then, percent),
            change_cell(found.shares[leaf], percent),
            figure(shifts[leaf], _psi),
            *[
                figure(tree.nodes[leaf].summary.response(scored.focus), worded),
                change_cell(found.rates.get(leaf), worded),
            ]
            * bool(scored.assessment),
        ]
        for leaf in sorted(_by_shift(scored), key=lambda leaf: leaf not in moved)[part]
    ]
    return ReportTable("Segments", groups, rows)


def _shift_chart(scored: Scored) -> dict[str, Any]:
    leaves, shares = _by_shift(scored)[:_MOST_BARS], scored.shares
    bars = [
        {
            "type": "bar",
            "name": name,
            "x": list(map(str, leaves)),
            "y": [round(shares[leaf][side], 6) for leaf in leaves],
            "marker": {"color": colour, "cornerradius": 2},
            "hovertemplate": "Node %{x}: %{y:.3~p}",
        }
        for side, (name, colour) in enumerate((("Training", "#a6afba"), (SCORED, "#1f5f8b")))
    ]
    layout = {
        "margin": {"l": 48, "r": 8, "t": 8, "b": 48, "pad": 4},
        "xaxis": {
            "title": {"text": "Node", "font": {"size": 12}},
            "type": "category",
            "fixedrange": True,
            "automargin": True,  # long ids stand on end
        },
        # By significant digits, as a large tree's shares are all under 0.1%.
        "yaxis": {"tickformat": ".3~p", "automargin": True, **AXIS},
        "legend": {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"},
        "bargap": 0.3,
        **CLEAR,
    }
    which = "each segment" if len(leaves) == len(shares) else f"the {_MOST_BARS} segments that moved most"
    return {"title": f"Share of the rows in {which}", "figure": {"data": bars, "layout": layout}}
