"""Plotly figures, as plain dicts: building them through plotly.graph_objects would slow every page."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trees.analysis.result import Result
from trees.reports.assessment_tables import TEST, assessments
from trees.reports.origins import FIRST_LOOK, FULL, SAMPLED, named_trees
from trees.reports.pruning import offered_steps
from trees.reports.timing import times_ready
from trees.reports.wording import duration
from trees.tree.gains import Gains
from trees.tree.nodes import Tree

_COLOURS = {FULL: "#a6afba", SAMPLED: "#1f5f8b", FIRST_LOOK: "#7fb2d6"}
_LINE_COLOURS = {FULL: "#1f5f8b", SAMPLED: "#d9822b", FIRST_LOOK: "#d9822b"}
_RIVAL_COLOURS = ("#1f5f8b", "#d9822b", "#2e8b57", "#b5446e", "#7a5ea8", "#7d8794")
_MOST_POINTS = 250
AXIS = {"fixedrange": True, "zeroline": False, "gridcolor": "rgba(128,138,155,0.2)"}
CLEAR = {"paper_bgcolor": "rgba(0,0,0,0)", "plot_bgcolor": "rgba(0,0,0,0)"}


def time_charts(result: Result) -> list[dict[str, Any]]:
    """The total time and the time without sampling, on one scale so that the two can be compared.

    A run that showed its trees in turn also has when each was ready, with everything counted.
    """
    trees = named_trees(result)
    longest = max(grown.seconds["total"] for _, grown in trees)
    ready = times_ready(result)
    charts = [_time_chart("When each tree was ready", ready, max(ready.values()))] if ready else []
    stages = [("Total time", "total"), *([("Time without sampling", "grow")] if result.sampled else [])]
    for title, stage in stages:
        charts.append(_time_chart(title, {name: grown.seconds[stage] for name, grown in trees}, longest))
    return charts


def _time_chart(title: str, seconds: dict[str, float], longest: float) -> dict[str, Any]:
    summary = "; ".join(f"{name} {duration(spent)}" for name, spent in seconds.items())
    return {"title": title, "summary": summary, "figure": _bars(seconds, longest)}


def _bars(seconds: dict[str, float], longest: float) -> dict[str, Any]:
    factor, unit = (1000, " ms") if longest < 1 else (1, " s")
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": list(seconds),
        "x": [spent * factor for spent in seconds.values()],
        "text": [duration(spent) for spent in seconds.values()],
        "textposition": "outside",
        "cliponaxis": False,
        "width": 0.55,
        "marker": {"color": [_COLOURS[name] for name in seconds], "cornerradius": 3},
        "hovertemplate": "%{y}: %{text}<extra></extra>",
    }
    layout = {
        "margin": {"l": 100, "r": 24, "t": 4, "b": 28, "pad": 6},
        "xaxis": {
            "range": [0, 1.2 * longest * factor],
            "ticksuffix": unit,
            "nticks": 6,
            **AXIS,
        },
        "yaxis": {"autorange": "reversed", "fixedrange": True},
        **CLEAR,
    }
    return {"data": [bars], "layout": layout}


def gains_charts(result: Result, focus: int | None, test: str = TEST) -> list[dict[str, Any]]:
    """Gains, lift and ROC, with a line for each tree and set of rows. One with no line is left out."""
    lines: dict[str, list[dict[str, Any]]] = {"Gains": [], "Lift": [], "ROC": []}
    for name, grown in named_trees(result):
        for rows, assessment in assessments(grown, test):
            gains = Gains(assessment, focus)
            style = {
                "name": f"{name}, {rows.lower()}",
                "line": {
                    "color": _LINE_COLOURS[name],
                    "dash": "dot" if rows == test else "solid",
                    "width": 2,
                },
            }
            sizes, hits = gains.curve
            if hits[-1] > 0:
                shares, gained = sizes / sizes[-1], hits / hits[-1]
                lines["Gains"].append(_line(shares, gained) | style)
                # Lift is not straight between two nodes, so it needs points there too.
                steps = np.union1d(shares[1:], np.arange(1, 101) / 100)
                lines["Lift"].append(_line(steps, np.interp(steps, shares, gained) / steps) | style)
            if gains.roc:
                lines["ROC"].append(_line(*gains.roc) | style)
    axes = {
        "Gains": ("Share of rows", "Gain"),
        "Lift": ("Share of rows", "Lift"),
        "ROC": ("False positive rate", "True positive rate"),
    }
    return [
        {"title": title, "summary": f"{y} against {x.lower()}", "figure": _curves(lines[title], x, y)}
        for title, (x, y) in axes.items()
        if lines[title]
    ]


def overlaid_gains(
    title: str, shares: Sequence[float], gains: Mapping[str, Sequence[float]]
) -> dict[str, Any]:
    """A line for each name."""
    lines = [
        _line(np.array(shares), np.array(gained)) | {"name": name, "line": {"color": colour, "width": 2}}
        for (name, gained), colour in zip(gains.items(), cycle(_RIVAL_COLOURS))
    ]
    figure = _curves(lines, "Share of rows", "Gain")
    return {"title": title, "summary": "Gain against share of rows", "figure": figure}


def pruning_chart(tree: Tree) -> dict[str, Any]:
    """Risk against size. A point for another size than the tree's own carries its step's position."""
    offered = offered_steps(tree)
    steps = list(offered.values())
    points = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": [step.n_leaves for step in steps],
        "customdata": [None if step.n_leaves == len(tree.leaves) else i for i, step in offered.items()],
        "marker": {"size": 8},
        "hovertemplate": "%{x} leaves: %{y:.4g}",
    }
    training = {
        "name": "Training",
        "y": [step.risk for step in steps],
        "line": {"color": _LINE_COLOURS[FULL]},
    }
    lines = [points | training]
    if steps[0].test_risk is not None:
        tested = {
            "name": "Cross-validated ± 1 SE",
            "y": [step.test_risk for step in steps],
            "error_y": {"array": [step.standard_error for step in steps], "thickness": 1, "width": 3},
            "line": {"color": _LINE_COLOURS[SAMPLED]},
        }
        lines.append(points | tested)
    here = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "x0": len(tree.leaves), "x1": len(tree.leaves)}
    layout = {
        "margin": {"l": 64, "r": 20, "t": 8, "b": 44, "pad": 4},
        "xaxis": {
            "title": {"text": "Leaves (the dotted line is this tree)", "font": {"size": 12}},
            **({"dtick": 1} if max(steps[0].n_leaves, len(tree.leaves)) < 12 else {}),
            **AXIS,
        },
        "yaxis": {"title": {"text": "Risk", "font": {"size": 12}}, **AXIS},
        "shapes": [here | {"layer": "below", "line": {"color": "#7d8794", "width": 1, "dash": "dot"}}],
        "legend": {"x": 1, "xanchor": "right", "y": 1, "font": {"size": 11}},
        "showlegend": True,
        "hoverlabel": {"namelength": -1},
        **CLEAR,
    }
    return {"figure": {"data": lines, "layout": layout}}


def thinned(n_points: int) -> NDArray[np.intp]:
    """The positions of as many points as a line can show, evenly from the first to the last."""
    return np.linspace(0, n_points - 1, min(n_points, _MOST_POINTS)).round().astype(np.intp)


def _line(x: NDArray[np.float64], y: NDArray[np.float64]) -> dict[str, Any]:
    # Points are also kept by their place along x, or a few large segments might be lost among many small.
    kept = np.union1d(thinned(len(x)), x.searchsorted(np.linspace(0, x[-1], _MOST_POINTS)))
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x[kept].round(6).tolist(),
        "y": y[kept].round(6).tolist(),
    }


def _curves(lines: list[dict[str, Any]], x: str, y: str) -> dict[str, Any]:
    shares = {"tickformat": ".0%", "hoverformat": ".1%"}
    is_lift = y == "Lift"
    chance = {"type": "line", "x0": 0, "x1": 1, "y0": int(is_lift), "y1": 1, "layer": "below"}
    layout = {
        "margin": {"l": 64, "r": 20, "t": 8, "b": 44, "pad": 4},
        "xaxis": {"title": {"text": x, "font": {"size": 12}}, "range": [0, 1], **shares, **AXIS},
        "yaxis": {
            "title": {"text": y, "font": {"size": 12}},
            "rangemode": "tozero",
            **({"hoverformat": ".2f"} if is_lift else shares),
            **AXIS,
        },
        "shapes": [chance | {"line": {"color": "#a6afba", "width": 1}}],
        "legend": {"x": 1, "xanchor": "right", "y": 1 if is_lift else 0.02, "font": {"size": 11}},
        "showlegend": len(lines) > 1,
        "hoverlabel": {"namelength": -1},
        **CLEAR,
    }
    return {"data": lines, "layout": layout}
