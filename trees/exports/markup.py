"""The tree as SVG, and the report as one HTML file, from the templates beside this module."""

import math

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from trees.analysis.result import Result
from trees.base.wording import printable
from trees.exports import about
from trees.exports.contents import SETTINGS, contents, without_statistics
from trees.exports.parts import parts, without_tests
from trees.exports.sections import ACROSS, COLOURS, LEAST_LABELLED, Chart
from trees.reports import layout, origins, rule_words, verdict, wording
from trees.reports.tables import ReportTable

# What fits between the margins of both A4 and Letter, a little reduced.
_REPORT_WIDTH, _REPORT_HEIGHT = 880, 1000
_HEADING_WIDTH = 560
_MOST_COLUMNS = 5


def _finalize(value: object) -> object:
    """XML cannot hold a control character, even escaped."""
    if isinstance(value, float):
        return round(value, 2)
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


templates = Environment(
    loader=PackageLoader("trees.exports"),
    autoescape=True,
    finalize=_finalize,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.globals |= {"layout": layout}


def svg(result: Result, *, statistics: bool = True) -> bytes:
    drawing = layout.draw(result) if statistics else without_tests(layout.draw(without_statistics(result)))
    width = max(drawing.width, _HEADING_WIDTH)
    page = templates.get_template("tree.svg").render(
        drawing=drawing,
        width=width,
        heading_width=_HEADING_WIDTH,
        title=about.title(result),
        heading=layout.wrapped(about.title(result), _HEADING_WIDTH, 20),
        subtitle=layout.wrapped(about.subtitle(result), _HEADING_WIDTH),
        rules={node.id: rule_words.rule(result.tree, node) for node in result.tree.nodes},
    )
    return page.encode()


def report(result: Result, *, statistics: bool = True) -> bytes:
    cut = parts(result if statistics else without_statistics(result), _REPORT_WIDTH, _REPORT_HEIGHT, "part")
    page = templates.get_template("report.html").render(
        said=contents(result, statistics=statistics),
        verdict=verdict.verdict(result),
        statistics=statistics,
        warnings=result.warnings,
        overview=layout.overview(result, _REPORT_WIDTH) if len(cut) > 1 else None,
        parts=cut if statistics else [part._replace(drawing=without_tests(part.drawing)) for part in cut],
        page_width=_REPORT_WIDTH,
        evidence_note=wording.figures_note(result.tree, result.settings) * statistics,
        omissions=origins.omissions(result) * statistics,
        settings=SETTINGS,
    )
    return page.encode()


def _narrowed(table: ReportTable) -> list[ReportTable]:
    """A table with a column for each segment, as several that fit a page. Each has the naming columns."""
    *naming, last = table.groups
    n_naming, n_columns = sum(len(group.columns) for group in naming), len(last.columns)
    step = math.ceil(n_columns / math.ceil(n_columns / _MOST_COLUMNS))
    return [
        ReportTable(
            table.title,
            [*naming, last._replace(columns=last.columns[i : i + step])],
            [[*row[:n_naming], *row[n_naming + i : n_naming + i + step]] for row in table.rows],
        )
        for i in range(0, n_columns, step)
    ]


def _ticks(chart: Chart) -> list[tuple[float, str]]:
    """Some five round values that take in all of a chart's, each with its text."""
    low, high = chart.extent
    unit = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(each * unit for each in (1, 2, 5, 10) if 6 * each * unit >= high - low)
    values = [i * step for i in range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)]
    return [
        (value, wording.rate(value) if "%" in chart.number_format else wording.number(value))
        for value in values
    ]


templates.globals |= {
    "narrowed": _narrowed,
    "ticks": _ticks,
    "colours": COLOURS,
    "across": ACROSS,
    "least_labelled": LEAST_LABELLED,
}
