"""Plotly figures, as plain dicts: building them through plotly.graph_objects would slow every page."""

from typing import Any

from trees.analysis.result import Result
from trees.exports.verdict import FULL, SAMPLED, named_trees
from trees.exports.wording import duration

_COLOURS = {FULL: "#a6afba", SAMPLED: "#1f5f8b"}


def time_charts(result: Result) -> list[dict[str, Any]]:
    """The total time and the time without sampling, on one scale so that the two can be compared."""
    trees = named_trees(result)
    longest = max(grown.seconds["total"] for _, grown in trees)
    charts = []
    for title, stage in (("Total time", "total"), ("Time without sampling", "grow")):
        seconds = {name: grown.seconds[stage] for name, grown in trees}
        summary = "; ".join(f"{name} {duration(spent)}" for name, spent in seconds.items())
        charts.append({"title": title, "summary": summary, "figure": _bars(seconds, longest)})
    return charts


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
            "fixedrange": True,
            "zeroline": False,
            "gridcolor": "rgba(128,138,155,0.2)",
        },
        "yaxis": {"autorange": "reversed", "fixedrange": True},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
    }
    return {"data": [bars], "layout": layout}
