"""Charts as PowerPoint's own, in the theme's colours, each with the workbook that Edit Data opens."""

from collections.abc import Sequence
from copy import deepcopy
from io import BytesIO
from typing import Any

import wcwidth
import xlsxwriter
from lxml.etree import SubElement
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import (
    XL_CHART_TYPE,
    XL_LABEL_POSITION,
    XL_LEGEND_POSITION,
    XL_MARKER_STYLE,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.enum.dml import MSO_LINE
from pptx.oxml.ns import qn

from trees.base.wording import printable
from trees.exports.sections import ACROSS, LEAST_LABELLED, Category, Chart, Series
from trees.exports.sheet_text import write_text
from trees.exports.slides.frame import Deck
from trees.exports.slides.shapes import GREY, GRID, TEXT, emu, fill
from trees.exports.slides.tables import numbered, paged
from trees.reports.layout import Box, wrapped

_FONT, _LABEL_FONT = 14, 12
_LEAST_ROW, _MOST_ROW, _LEGEND = 36, 100, 44  # heights in pixels
_MOST_LABELS = 0.55  # of a chart's width


class _Workbook:
    """python-pptx's own would make a formula of a label such as `=1+1`."""

    _workbook_writer: Any

    @property
    def xlsx_blob(self) -> bytes:
        file = BytesIO()
        with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
            sheet = book.add_worksheet()
            sheet.add_write_handler(str, write_text)
            self._workbook_writer._populate_worksheet(book, sheet)
        return file.getvalue()


class _Bars(_Workbook, CategoryChartData):
    pass


class _Lines(_Workbook, XyChartData):
    pass


def add_bars(deck: Deck, chart: Chart) -> None:
    """On as many slides as it takes, all to one scale."""
    legend = _LEGEND * chart.is_stacked
    pages = paged([_LEAST_ROW] * len(chart.categories), deck.content.height / deck.scale - legend)
    for i, page in enumerate(pages, 1):
        height = min(deck.content.height, (len(page) * _MOST_ROW + legend) * deck.scale)
        slide = deck.add(numbered(chart.title, i, len(pages)), chart.note)
        _bars(deck, slide, chart, page, deck.content._replace(height=height))


def add_lines(deck: Deck, title: str, note: str, charts: Sequence[Chart]) -> None:
    """Side by side on one slide."""
    slide, width = deck.add(title, note), deck.content.width / len(charts)
    for i, chart in enumerate(charts):
        _lines(deck, slide, chart, deck.content._replace(x=deck.content.x + i * width, width=width))


def _bars(deck: Deck, slide: Any, chart: Chart, page: range, box: Box) -> None:
    longest = max(wcwidth.width(str(each)) for each in chart.categories)
    size = (_FONT if longest < 60 else _LABEL_FONT) * deck.scale
    room = min(_MOST_LABELS * box.width, 0.62 * size * (longest + 4))
    data: Any = _Bars(chart.number_format)  # type: ignore[no-untyped-call]
    data.categories = [_label(chart.categories[i], room, size) for i in page]
    for series in chart.series:
        data.add_series(wrapped(series.name, 260, most=1)[0], [series.cells[i].value for i in page])
    kind = XL_CHART_TYPE.BAR_STACKED if chart.is_stacked else XL_CHART_TYPE.BAR_CLUSTERED
    drawn = _add(deck, slide, chart, kind, data, box)
    drawn.has_title = False
    top = _LEGEND * deck.scale / box.height if chart.is_stacked else 0.01
    _place(drawn, room / box.width + 0.01, top)
    if chart.is_stacked:
        _legend(drawn, XL_LEGEND_POSITION.TOP)
    names, values = drawn.category_axis, drawn.value_axis
    names.reverse_order, names.major_tick_mark = True, XL_TICK_MARK.NONE
    names.tick_label_position, names.tick_labels.font.size = XL_TICK_LABEL_POSITION.LOW, emu(size)
    _stroke(names.format.line, GREY)
    low, high = chart.extent
    spare = 0 if chart.is_stacked else 0.24 * (high - low)  # for the figures at the bars' ends
    values.minimum_scale, values.maximum_scale = low - spare * (low < 0), high + spare * (high > 0)
    values.visible = values.has_major_gridlines = False
    plot = drawn.plots[0]
    plot.gap_width, plot.vary_by_categories = 45, False
    for i, (bars, series) in enumerate(zip(plot.series, chart.series, strict=True)):
        bars.invert_if_negative = False
        fill(bars._element.get_or_add_spPr(), f"accent{i + 1}")
        _figures(deck, bars, chart, [series.mark(row) for row in page], i)
        for position, row in enumerate(page):
            if chart.categories[row].is_muted and not chart.is_stacked:
                point = bars._element._insert_dPt(_point(bars._element, position))
                fill(point.get_or_add_spPr(), GREY)


def _point(series: Any, position: int) -> Any:
    """Unless it says otherwise, PowerPoint leaves a negative bar of its own colour blank."""
    point = series.makeelement(qn("c:dPt"))
    _child(point, "idx", position)
    _child(point, "invertIfNegative", 0)
    return point


def _label(category: Category, width: float, size: float) -> str:
    """In two lines at most, broken here so that no program breaks a word."""
    if len(lines := wrapped(str(category), width, size)) <= 2:
        return "\n".join(lines)
    first, *rest = wrapped(category.label, width, size)
    base = f" ({category.base})" if category.base else ""
    second, *more = wrapped(" ".join(rest), width - 0.6 * size * (len(base) + 1), size)
    return f"{first}\n{second}{'…' * bool(more)}{base}"


def _figures(deck: Deck, bars: Any, chart: Chart, marks: list[str], number: int) -> None:
    """A mark is part of its figure's format, so that the figure still follows the data."""

    def formatted(mark: str) -> str:
        own = chart.number_format + (f'" {mark}"' if mark else "")
        return f'[<{LEAST_LABELLED}]"";{own}' if chart.is_stacked else own

    labels = bars.data_labels
    labels.show_value, labels.number_format, labels.number_format_is_linked = True, formatted(""), False
    labels.position = XL_LABEL_POSITION.CENTER if chart.is_stacked else XL_LABEL_POSITION.OUTSIDE_END
    labels.font.size = emu((_LABEL_FONT if chart.is_stacked else _FONT) * deck.scale)
    fill(labels.font._rPr, deck.ink_on(number) if chart.is_stacked else TEXT)
    shared = [each for each in labels._element if each.tag != qn("c:showLeaderLines")]
    for position, mark in reversed(list(enumerate(marks))):
        if mark:
            own = labels._element.makeelement(qn("c:dLbl"))
            _child(own, "idx", position)
            own.extend(map(deepcopy, shared))
            own.find(qn("c:numFmt")).set("formatCode", formatted(mark))
            labels._element.insert(0, own)


def _lines(deck: Deck, slide: Any, chart: Chart, box: Box) -> None:
    data: Any = _Lines()  # type: ignore[no-untyped-call]
    for series in chart.series:
        points = data.add_series(series.name)
        for share, value in zip(series.shares, series.values, strict=True):
            points.add_data_point(share, value)
    drawn = _add(deck, slide, chart, XL_CHART_TYPE.XY_SCATTER_LINES_NO_MARKERS, data, box)
    size = _FONT * deck.scale
    _title(drawn.chart_title, wrapped(chart.title, box.width, 1.15 * size, 1)[0], 1.15 * size, bold=True)
    _legend(drawn, XL_LEGEND_POSITION.BOTTOM)
    across, up = drawn.category_axis, drawn.value_axis
    _title(across.axis_title, ACROSS, size, bold=False)
    across.minimum_scale, across.maximum_scale, across.major_unit = 0, 1, 0.2
    low, high = chart.extent
    if low == 0:
        up.minimum_scale = 0
    if 0.9 < high <= 1 + 1e-9 and "%" in chart.number_format:
        up.maximum_scale = 1
    for axis, number_format in ((across, "0%"), (up, chart.number_format)):
        axis.tick_labels.number_format, axis.tick_labels.number_format_is_linked = number_format, False
        axis.tick_label_position, axis.major_tick_mark = XL_TICK_LABEL_POSITION.LOW, XL_TICK_MARK.NONE
        _stroke(axis.format.line, GREY)
    _stroke(up.major_gridlines.format.line, GRID)
    for i, (line, series) in enumerate(zip(drawn.plots[0].series, chart.series, strict=True)):
        _style_line(line, series, f"accent{i + 1}", deck.scale)


def _style_line(line: Any, series: Series, colour: str, scale: float) -> None:
    line.marker.style = XL_MARKER_STYLE.NONE
    _stroke(line.format.line, GREY if series.is_muted else colour)
    line.format.line.width = emu((1.5 if series.is_muted else 3) * scale)
    if series.is_muted:
        line.format.line.dash_style = MSO_LINE.DASH


def _add(deck: Deck, slide: Any, chart: Chart, kind: XL_CHART_TYPE, data: Any, box: Box) -> Any:
    frame = slide.shapes.add_chart(kind, *map(emu, box[:4]), data)
    frame.element.xpath(".//p:cNvPr")[0].set("descr", printable(chart.title))
    drawn = frame.chart
    drawn.has_legend = False
    drawn.font.size = emu(_FONT * deck.scale)
    fill(drawn.font._rPr, TEXT)
    return drawn


def _place(drawn: Any, left: float, top: float) -> None:
    """Of the bars, as shares of the chart. Left alone, PowerPoint cuts long labels short."""
    area = drawn._chartSpace.chart.plotArea
    for old in area.findall(qn("c:layout")):
        area.remove(old)
    area.insert(0, area.makeelement(qn("c:layout")))
    manual = SubElement(area[0], qn("c:manualLayout"))
    modes = {"layoutTarget": "inner", "xMode": "edge", "yMode": "edge"}
    for tag, value in (modes | {"x": left, "y": top, "w": 0.99 - left, "h": 0.99 - top}).items():
        _child(manual, tag, value)


def _child(parent: Any, tag: str, value: object) -> None:
    SubElement(parent, qn(f"c:{tag}"), val=str(value))


def _legend(drawn: Any, position: XL_LEGEND_POSITION) -> None:
    drawn.has_legend = True
    drawn.legend.position, drawn.legend.include_in_layout = position, False


def _title(title: Any, text: str, size: float, *, bold: bool) -> None:
    title.text_frame.text = text
    font = title.text_frame.paragraphs[0].runs[0].font
    font.size, font.bold = emu(size), bold
    fill(font._rPr, TEXT)


def _stroke(line: Any, colour: str) -> None:
    properties = line._get_or_add_ln()
    properties.clear()
    fill(properties, colour)
