"""What the pages show of profiles and profits."""

from dataclasses import replace
from itertools import accumulate
from typing import Any

from trees.analysis.result import Result
from trees.reports.findings import subject
from trees.reports.pages.charts import AXIS, CLEAR, thinned
from trees.reports.pages.page import FIRST_PAGE
from trees.reports.profiles import PROFILE_NOTE, heat_map
from trees.reports.profits import cutoff_summary, profit_sets, profit_table, profits_note
from trees.tree.profits import Profits, n_best, n_selected

_COLOURS = ("#1f5f8b", "#d9822b")
MOST_CELLS = 5_000  # of a heat map on one page
_SHADES = 4  # either way, as in decision.css


def profile_context(result: Result, part: slice = FIRST_PAGE) -> dict[str, Any]:
    profile, n_segments = result.saved_profile, len(result.tree.leaf_ids[part])
    assert profile
    # Whole columns while there is room, and at least one.
    ends = accumulate((1 + len(column.measures)) * n_segments for column in profile.columns)
    n_shown = max(1, sum(end <= MOST_CELLS for end in ends))
    shown = heat_map(replace(result, saved_profile=replace(profile, columns=profile.columns[:n_shown])), part)

    def shade(heat: float) -> str:
        step = round(heat * _SHADES)
        return f"heat-{'up' if step > 0 else 'down'}-{abs(step)}" if step else ""

    blocks = [
        (block, [(row, [(cell, shade(cell.heat)) for cell in row.cells]) for row in block.rows])
        for block in shown.blocks
    ]
    n_small = sum(
        map(any, zip(*([base.is_small for base in each.bases] for each in shown.blocks), strict=True))
    )
    return {
        "segments": shown.segments,
        "blocks": blocks,
        "n_small": n_small,
        "n_unshown": len(profile.columns) - n_shown,
        "notes": shown.notes,
        "key": PROFILE_NOTE,
    }


def decision_context(result: Result, part: slice = FIRST_PAGE) -> dict[str, Any]:
    sets, rate, table = profit_sets(result), subject(result), profit_table(result, part)
    return {
        "summary": cutoff_summary(result),
        "note": profits_note(result),
        "subject": rate,
        "table": table,
        "rows": list(enumerate(table.rows, start=1 + (part.start or 0))),
        "n_selected": n_selected(result.tree),
        "n_best": n_best(result.tree),
        "charts": [
            _chart("Profit against the share selected", sets, "profit", "Cumulative profit", ",.4~r"),
            _chart(f"The {rate} among those selected", sets, "rate", "Cumulative rate", ".1%"),
        ],
    }


def _chart(title: str, sets: dict[str, Profits], figure: str, axis: str, notation: str) -> dict[str, Any]:
    """A point carries its leaf's id."""
    shown = {name: [each.steps[i] for i in thinned(len(each.steps)).tolist()] for name, each in sets.items()}
    lines = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": name,
            "x": [step.cumulative.share for step in steps],
            "y": [getattr(step.cumulative, figure) for step in steps],
            "customdata": [step.node for step in steps],
            "marker": {"size": 8},
            "cliponaxis": False,
            "line": {"color": colour, "width": 2},
        }
        for (name, steps), colour in zip(shown.items(), _COLOURS, strict=False)
    ]
    share = next(iter(sets.values())).selected.share
    cut = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "x0": share, "x1": share, "layer": "below"}
    layout = {
        "margin": {"l": 72, "r": 20, "t": 28, "b": 44, "pad": 4},
        "xaxis": {
            "title": {
                "text": "Share of rows selected (the dotted line is the cut-off)",
                "font": {"size": 12},
            },
            "range": [0, 1],
            "tickformat": ".0%",
            "hoverformat": ".1%",
            **AXIS,
        },
        "yaxis": {
            "title": {"text": axis, "font": {"size": 12}, "standoff": 12},
            "automargin": True,  # profits may run to millions
            "rangemode": "tozero",
            "tickformat": notation,
            **AXIS,
            "zeroline": True,
            "zerolinecolor": "#a6afba",
        },
        "shapes": [cut | {"line": {"color": "#1b2530", "width": 1, "dash": "dot"}}],
        "legend": {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"},
        "showlegend": len(lines) > 1,
        **CLEAR,
    }
    return {"title": title, "figure": {"data": lines, "layout": layout}}
