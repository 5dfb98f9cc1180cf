"""The tree as SVG, and the report as one HTML file, from the templates beside this module."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from trees.analysis.result import Result
from trees.exports import about
from trees.exports.parts import parts
from trees.reports import assessment_tables, layout, stability, verdict, wording
from trees.reports.findings import findings
from trees.reports.gains_tables import percentile_table
from trees.reports.pages.charts import gains_charts
from trees.reports.terminal.text import printable

# What fits between the margins of both A4 and Letter, a little reduced.
_REPORT_WIDTH, _REPORT_HEIGHT = 880, 1000
_HEADING_WIDTH = 560


def _finalize(value: object) -> object:
    """XML cannot hold a control character, even escaped."""
    if isinstance(value, float):
        return round(value, 2)
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


_templates = Environment(
    loader=PackageLoader("trees.exports"),
    autoescape=True,
    finalize=_finalize,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals |= {"layout": layout}


def svg(result: Result) -> bytes:
    drawing = layout.draw(result)
    width = max(drawing.width, _HEADING_WIDTH)
    page = _templates.get_template("tree.svg").render(
        drawing=drawing,
        width=width,
        heading_width=_HEADING_WIDTH,
        title=about.title(result),
        heading=layout.wrapped(about.title(result), _HEADING_WIDTH, 20),
        subtitle=layout.wrapped(about.subtitle(result), _HEADING_WIDTH),
        rules={node.id: wording.rule(result.tree, node) for node in result.tree.nodes},
    )
    return page.encode()


def report(result: Result) -> bytes:
    alone, focus = verdict.alone(result), result.focus
    cut = parts(result, _REPORT_WIDTH, _REPORT_HEIGHT, "part")
    page = _templates.get_template("report.html").render(
        title=about.title(result),
        subtitle=about.subtitle(result),
        subject=about.subject(result),
        findings=findings(result),
        verdict=verdict.verdict(result),
        warnings=result.warnings,
        overview=layout.overview(result, _REPORT_WIDTH) if len(cut) > 1 else None,
        parts=cut,
        page_width=_REPORT_WIDTH,
        evidence_note=wording.figures_note(result.tree, result.settings),
        segments=about.segments(result),
        validation=assessment_tables.validation_note(result.settings),
        assessments=about.assessments(result),
        stability=result.stability and (stability.summary(result), stability.NOTE, stability.tables(result)),
        charts=gains_charts(alone, focus)[:2],
        percentiles=percentile_table("By percentile", about.exported(result), focus),
        settings=about.settings_table(result),
        sample=verdict.sample_note(result),
        omissions=verdict.omissions(result),
    )
    return page.encode()
