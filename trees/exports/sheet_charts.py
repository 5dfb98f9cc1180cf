"""Charts as Excel's own, each beside the cells that it is drawn from."""

from collections.abc import Sequence
from math import ceil
from typing import Any

from trees.exports.sections import ACROSS, COLOURS, LEAST_LABELLED, Chart
from trees.exports.sheet_text import write_text
from trees.reports.layout import BORDER, wrapped

_WIDTH, _ROW, _BAR = 900, 20, 34  # in pixels
_FIRST = 15  # the column at which a chart's cells start, to the right of it


def add_charts(book: Any, sheet: Any, row: int, charts: Sequence[Chart]) -> None:
    """One under another, from `row` on."""
    bold = book.add_format({"bold": True})
    sheet.set_column(_FIRST, _FIRST, 50)
    for chart in charts:
        write_text(sheet, row, _FIRST, wrapped(chart.title, 1000, most=1)[0], bold)
        drawn = (_bars if chart.categories else _lines)(book, sheet, row + 1, chart)
        drawn.set_title({"name": [sheet.name, row, _FIRST], "name_font": {"size": 13}})
        height = _BAR * len(chart.categories) + 110 if chart.categories else 420
        drawn.set_size({"width": _WIDTH, "height": height})
        sheet.insert_chart(row, 0, drawn)
        write_text(sheet, row + ceil(height / _ROW), 0, chart.note)
        row += 3 + max(ceil(height / _ROW), *(len(each.cells) for each in chart.series))


def _column(sheet: Any, row: int, column: int, name: str, values: Sequence[Any], style: Any) -> list[Any]:
    """Writes the values under their name, and returns their range."""
    for i, value in enumerate((name, *values), row):
        if isinstance(value, str):
            write_text(sheet, i, column, wrapped(value, 1500, most=1)[0])
        elif value is not None:
            sheet.write_number(i, column, value, style)
    return [sheet.name, row + 1, column, row + len(values), column]


def _bars(book: Any, sheet: Any, row: int, chart: Chart) -> Any:
    drawn = book.add_chart({"type": "bar", **({"subtype": "stacked"} if chart.is_stacked else {})})
    style = book.add_format({"num_format": chart.number_format})
    names = _column(sheet, row, _FIRST, "", list(map(str, chart.categories)), None)
    shown = f'[<{LEAST_LABELLED}]"";' * chart.is_stacked + chart.number_format
    muted = [each.is_muted and not chart.is_stacked for each in chart.categories]
    for i, series in enumerate(chart.series):
        column = _FIRST + 1 + i
        font = {"color": "#ffffff"} if chart.is_stacked and not i else {}
        drawn.add_series(
            {
                "name": [sheet.name, row, column],
                "categories": names,
                "values": _column(sheet, row, column, series.name, series.values, style),
                "fill": {"color": COLOURS[i]},
                "points": [{"fill": {"color": BORDER}} if each else None for each in muted],
                "data_labels": {"value": True, "num_format": shown, "font": font},
                "gap": 45,
            }
        )
    drawn.set_y_axis({"reverse": True, "label_position": "low"})
    ends = {"min": 0, "max": 1} if chart.is_stacked else {"min": 0} if chart.extent[0] == 0 else {}
    drawn.set_x_axis({"visible": False, "major_gridlines": {"visible": False}, **ends})
    drawn.set_legend({"position": "bottom"} if chart.is_stacked else {"none": True})
    return drawn


def _lines(book: Any, sheet: Any, row: int, chart: Chart) -> Any:
    drawn = book.add_chart({"type": "scatter", "subtype": "straight"})
    percent = book.add_format({"num_format": "0.0%"})
    style = book.add_format({"num_format": chart.number_format})
    for i, series in enumerate(chart.series):
        column = _FIRST + 2 * i
        line = {"color": BORDER, "dash_type": "dash"} if series.is_muted else {"color": COLOURS[i]}
        drawn.add_series(
            {
                "name": [sheet.name, row, column + 1],
                "categories": _column(sheet, row, column, "Share of rows", series.shares, percent),
                "values": _column(sheet, row, column + 1, series.name, series.values, style),
                "line": line,
            }
        )
    drawn.set_x_axis({"name": ACROSS, "min": 0, "max": 1, "num_format": "0%", "label_position": "low"})
    grid = {"visible": True, "line": {"color": "#dde2e8"}}
    drawn.set_y_axis({"num_format": chart.number_format, "major_gridlines": grid})
    drawn.set_legend({"position": "bottom"})
    return drawn
