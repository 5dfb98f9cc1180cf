"""The context of templates/experiments/results.html: an experiment's findings, charts and tables."""

from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from itertools import groupby
from statistics import fmean, median
from typing import Any

from trees.analysis.experiment import Row
from trees.analysis.paper import PUBLISHED
from trees.reports import wording
from trees.reports.experiment_tables import TONES, Line, lines_of, order_words, rate_label, verdict_words
from trees.reports.pages.charts import AXIS, CLEAR
from trees.reports.trust import TIMING_NOISE
from trees.sampled.advice import PROMISE

_COLOURS = {"balanced": "31,95,139", "paper": "217,130,43", "simple": "130,90,160", None: "88,101,116"}
_DASHES = ("solid", "dash", "dashdot", "longdash")


def experiment_context(
    rows: Sequence[Row], by: str, with_trees: Container[int], *, is_paper: bool
) -> dict[str, Any]:
    """The paper has a section for each size. `with_trees` holds the positions of rows that can be opened."""
    parts = groupby(lines_of(rows), key=lambda line: line.typical.count if is_paper else None)
    sections: list[dict[str, Any]] = []
    for size, group in parts:
        lines = list(group)
        sections.append(
            {
                "size": size,
                "findings": _findings(lines) if by == "rate" else [],
                "charts": _charts(lines, by),
                "lines": [_shown(line, with_trees, size) for line in lines],
            }
        )
    return {"sections": sections, "charts": [chart for section in sections for chart in section["charts"]]}


def _shown(line: Line, with_trees: Container[int], paper_size: int | None) -> dict[str, Any]:
    row = line.typical
    initials = "-".join(name[0].upper() for name in row.order)
    published = PUBLISHED[paper_size][row.rate] if paper_size and row.design != "balanced" else None
    return {
        "line": line,
        "row": row,
        "opens": line.position in with_trees,
        "rate": rate_label(row.rate),
        "order": initials if paper_size and initials else order_words(row),
        "draws": [
            {
                "position": position,
                "opens": position in with_trees,
                "tone": TONES[draw.verdict],
                "label": f"Seed {draw.seed}: {verdict_words(draw)}",
            }
            for position, draw in line.draws.items()
            if draw.verdict
        ],
        "published": published
        and [
            wording.count(published.rows),
            published.tree,
            *(wording.duration(ms / 1000) for ms in (published.total_ms, published.grow_ms)),
        ],
    }


def _findings(lines: Sequence[Line]) -> list[tuple[str, str, str]]:
    """For each design, the lowest rate from which on a mean of 95% of the splits is kept, and its speed."""
    full, *sampled = lines
    findings = []
    for design in dict.fromkeys(line.typical.design for line in sampled):
        own = [line for line in sampled if line.typical.design == design]
        best = None
        for line in sorted(own, key=lambda line: -(line.typical.rate or 0)):
            if len(line.kept) < len(line.draws) or fmean(line.kept) < PROMISE:
                break
            best = line
        if best is None:
            findings.append(
                (str(design), "None", "of the rates tried reliably keeps 95% of the splits on average")
            )
            continue
        ratio = median(full.seconds("total")) / median(best.seconds("total"))
        gain = f"{ratio:.1f} times as fast as the full tree" if ratio > TIMING_NOISE else "and saves no time"
        kept = "keeps 95% of the splits or more on average"
        findings.append((str(design), rate_label(best.typical.rate), f"{kept}, {gain}"))
    return findings


def _charts(lines: Sequence[Line], by: str) -> list[dict[str, Any]]:
    longest = max(seconds for line in lines for seconds in line.seconds("total"))
    factor, unit = (1000, " ms") if longest < 1 else (1, " s")
    # One scale for both times, set by the medians so that one slow draw does not flatten the rest.
    top = 1.25 * factor * max(median(line.seconds("total") or [0]) for line in lines)
    times = {"ticksuffix": unit, "range": [0, top], "hoverformat": ".3r"}
    shares = {"tickformat": ".0%", "range": [0, 1.05]}

    def timed(stage: str) -> Callable[[Line], list[float]]:
        return lambda line: [factor * seconds for seconds in line.seconds(stage)]

    charts = (
        ("Splits kept", _traces(lines, by, lambda line: line.kept, fmean), shares),
        ("Total time", _traces(lines, by, timed("total"), median), times),
        ("Time without sampling", _traces(lines, by, timed("grow"), median), times),
    )
    steps = sorted({x for _, traces, _ in charts for trace in traces for x in trace["x"]})
    across = {
        "title": {"text": "Sample rate" if by == "rate" else by.title(), "font": {"size": 12}},
        "type": "log" if steps and steps[-1] > 12 * steps[0] else "linear",
        "tickvals": steps,
        "ticktext": [rate_label(x) if by == "rate" else wording.count(x) for x in steps],
    }
    layout = {
        "margin": {"l": 56, "r": 12, "t": 30, "b": 44, "pad": 4},
        "xaxis": across | AXIS,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 11}},
        "showlegend": True,
        "hovermode": "x unified",
        **CLEAR,
    }
    return [
        {"title": title, "figure": {"data": traces, "layout": layout | {"yaxis": up | AXIS}}}
        for title, traces, up in charts
    ]


def _traces(
    lines: Sequence[Line],
    by: str,
    values: Callable[[Line], list[float]],
    middle: Callable[[list[float]], float],
) -> list[dict[str, Any]]:
    """A line through each series' middle, in a band from its lowest draw to its highest."""
    rates = list(dict.fromkeys(line.typical.rate for line in lines if line.typical.rate))
    series: dict[tuple[str | None, float | None], dict[float, list[float]]] = defaultdict(dict)
    for line in lines:
        row = line.typical
        if by != "rate" and values(line):
            series[row.design, row.rate if len(rates) > 1 else None][row.count or 0] = values(line)
        elif values(line):
            series[row.design, None] |= dict.fromkeys([row.rate] if row.rate else rates, values(line))
    traces: list[dict[str, Any]] = []
    for (design, rate), points in series.items():
        x, colour = sorted(points), _COLOURS[design]
        name = f"{design} {rate_label(rate)}" if rate else design or "full tree"
        common: dict[str, Any] = {"type": "scatter", "legendgroup": name, "name": name}
        band = {
            "x": x + x[::-1],
            "y": [min(points[at]) for at in x] + [max(points[at]) for at in x[::-1]],
            "mode": "none",
            "fill": "toself",
            "fillcolor": f"rgba({colour},0.13)",
            "hoverinfo": "skip",
            "showlegend": False,
        }
        dash = _DASHES[rates.index(rate) % len(_DASHES) if rate else 0] if design else "dot"
        curve = {
            "x": x,
            "y": [middle(points[at]) for at in x],
            "mode": "lines+markers" if design or len(x) == 1 else "lines",
            "line": {"color": f"rgb({colour})", "width": 2, "dash": dash},
        }
        traces += [common | band, common | curve]
    return traces
