"""A tree's trend as one HTML file, which needs nothing else and can be sent on."""

from collections.abc import Sequence
from datetime import date
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from trees.analysis.trend import Trend
from trees.exports import about
from trees.exports.markup import templates
from trees.reports.scores import LARGE_SHIFT, SOME_SHIFT, moved_note, scored_weighting
from trees.reports.tables import Cell
from trees.reports.trend import MOST_WAVES, TrendWords
from trees.sources.replacing import replacing


class Point(NamedTuple):
    """A cell on a line, from (0, 0) at the top left of its plot to (1, 1)."""

    x: float
    y: float
    cell: Cell


def write_monitoring(trend: Trend, path: str | PathLike[str]) -> None:
    """Write the monitoring report, as HTML."""
    with replacing(Path(path)) as file:
        file.write(monitoring_report(trend))


def monitoring_report(trend: Trend) -> bytes:
    said = TrendWords(trend)
    table, n_waves = said.waves_table, len(trend.waves)
    followed = [table.rows[0], *table.rows[-n_waves:]]  # without the test rows, which are no point in time
    charts = []
    for i, name in enumerate(table.groups[1].columns[1:-1], 2):
        cells = [row[i] for row in followed]
        if name == "PSI":
            cells[0] = Cell("0", 0.0)
        charts.append((name, _points(cells, 0, *[SOME_SHIFT] * (name == "PSI"))))
    segments = []
    for shown, whole in zip(said.segment_tables(), said.segment_tables(n_waves), strict=True):
        # One scale for all segments, so that noise looks small.
        span = max(_span(row[2:]) for row in whole.rows)
        lines = [_points(row[2:], *_around(row[2:], span)) for row in whole.rows]
        segments.append((shown, lines))
    page = templates.get_template("monitoring.html").render(
        title=f"Monitoring the segments of {said.tree.target.display_name}",
        subtitle=about.subtitle(said.result),
        subject=about.subject(said.result),
        today=date.today().isoformat(),
        said=said,
        charts=charts,
        segments=segments,
        n_left_out=max(0, n_waves - MOST_WAVES),
        notes=[(wave.name, note) for wave in trend.waves for note in wave.scored.notes],
        moved_note=moved_note(said.tree),
        weighting=scored_weighting(said.result.settings),
        bounds=(SOME_SHIFT, LARGE_SHIFT),
    )
    return page.encode()


def _values(cells: Sequence[Cell]) -> list[float]:
    return [cell.value for cell in cells if cell.value is not None]


def _span(cells: Sequence[Cell]) -> float:
    return max(_values(cells)) - min(_values(cells))


def _around(cells: Sequence[Cell], span: float) -> tuple[float, float]:
    middle = min(_values(cells)) + _span(cells) / 2
    return middle - span / 2, middle + span / 2


def _points(cells: Sequence[Cell], *included: float) -> list[Point]:
    """`included` are values that the plot must reach."""
    reached = [*_values(cells), *included]
    low, high = min(reached), max(reached)
    return [
        Point(i / (len(cells) - 1), (high - cell.value) / (high - low) if high > low else 0.5, cell)
        for i, cell in enumerate(cells)
        if cell.value is not None
    ]
