"""What the slides, the workbook and the report say, and in which order. Pass a `labelled` result."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from trees.analysis.result import Result
from trees.exports import about
from trees.exports.decision_sections import profile_section, profit_section
from trees.exports.sections import Category, Chart, Section, Series, charted, segment_label, size_of
from trees.reports import assessment_tables, origins, stability, wording
from trees.reports.findings import Finding, findings, subject
from trees.reports.gains_tables import node_table, percentile_table, response_column
from trees.reports.profits import cutoff_summary
from trees.reports.tables import figure
from trees.tree.assessment import importance
from trees.tree.gains import Gains
from trees.tree.nodes import Node

SEGMENTS, SETTINGS = "Segments", "Settings"
_MOST_DRIVERS = 14
_TOP_SHARE = 0.3  # of the rows, for the headline of the gains
_STEPS = np.arange(1, 51) / 50


class Contents(NamedTuple):
    """A document opens with its findings. The tree comes between `leading` and `closing`."""

    title: str
    subtitle: str
    base: str
    findings: list[Finding]
    leading: list[Section]
    closing: list[Section]


def contents(result: Result, *, statistics: bool = True) -> Contents:
    """Without `statistics` it has no intervals, validation, stability or settings."""
    shown = result if statistics else without_statistics(result)
    profit = profit_section(shown)
    found = findings(shown)
    if profit:
        lead, _, rest = cutoff_summary(shown).partition(". ")
        found.append(Finding(f"{lead}.", rest.removesuffix(".")))
    leading = [_segments(shown), _drivers(shown), _gains(shown), profit, profile_section(shown)]
    closing = _statistics(result) if statistics else []
    return Contents(
        about.title(result),
        about.subtitle(result),
        about.base(result),
        found,
        list(filter(None, leading)),
        closing,
    )


def without_statistics(result: Result) -> Result:
    """With nodes that have no intervals. `parts.without_tests` takes the tests out of a drawing."""

    def bare(node: Node) -> Node:
        return node._replace(children=tuple(map(bare, node.children)), bounds=(), recurrence=None)

    return result.with_tree(replace(result.tree, root=bare(result.tree.root)))


def _segments(result: Result) -> Section:
    tree, focus = result.tree, result.focus
    note = f"For {about.subject(result)}. {wording.missing_note(tree, result.settings)}".strip()
    section = Section(SEGMENTS, note, [about.segments(result)], on_slides=1)
    if not tree.root.children:
        return section
    ranked = [tree.nodes[gain.node or 0] for gain in Gains(result.grown.training, focus).by_node]
    positions, left_out = charted(len(ranked))
    nodes = [tree.root, *(ranked[i] for i in positions)]
    nodes.sort(key=lambda node: -round(node.summary.response(focus), 12))
    categories = [
        Category(
            segment_label(result, node) if node.path else "All rows", size_of(result, node), not node.path
        )
        for node in nodes
    ]
    name, worded = response_column(tree)
    bars = Series(name, [figure(node.summary.response(focus), worded) for node in nodes])
    return section._replace(charts=[Chart(f"Segments by {subject(result)}", [bars], categories, left_out)])


def _drivers(result: Result) -> Section | None:
    if not (table := assessment_tables.importance_table(origins.alone(result))):
        return None
    names = result.tree.display_names
    shares = list(importance(result.tree).items())
    note = "Each predictor’s share of what the tree explains."
    chart = Chart(
        f"What drives {result.tree.target.display_name}",
        [Series("Importance", [figure(share, wording.percent) for _, share in shares[:_MOST_DRIVERS]])],
        [Category(names[name]) for name, _ in shares[:_MOST_DRIVERS]],
        note + f" The first {_MOST_DRIVERS} of {len(shares)}." * (len(shares) > _MOST_DRIVERS),
    )
    return Section("Drivers", note, [table], [chart] if len(shares) > 1 else [])


def _gains(result: Result) -> Section:
    grown, focus = result.grown, result.focus
    title = f"Gains for {about.subject(result)}"
    whole = f"all {result.tree.target.display_name}"
    if focus is not None:
        whole = f"all “{result.tree.target.labels[focus]}”"
    gains, lifts, headline = [], [], title
    for name, assessment in assessment_tables.assessments(grown):
        sizes, hits = Gains(assessment, focus).curve
        if hits[-1] <= 0 or not result.tree.root.children:
            continue
        shares, gained = sizes / sizes[-1], hits / hits[-1]
        gains.append(Series(name, [figure(each, wording.percent) for each in gained], shares.tolist()))
        # Lift is not straight between two segments, so it needs points there too.
        lift = np.interp(_STEPS, shares, gained) / _STEPS
        lifts.append(Series(name, [figure(each, "{:z,.2f}".format) for each in lift], _STEPS.tolist()))
        held = wording.percent(float(np.interp(_TOP_SHARE, shares, gained)), 0)
        rows = "rows" if assessment is grown.training else "test rows"
        headline = f"The top {_TOP_SHARE:.0%} of {rows} hold {held} of {whole}"

    def chance(start: float) -> Series:
        return Series(
            "By chance", [figure(each, wording.number) for each in (start, 1)], (0, 1), is_muted=True
        )

    charts = [Chart("Gains", [*gains, chance(0)]), Chart("Lift", [*lifts, chance(1)])] if gains else []
    tables = [percentile_table("By percentile", grown, focus)]
    return Section("Gains by percentile", f"{title}.", tables, charts, headline)


def _statistics(result: Result) -> list[Section]:
    by_node = node_table("", result.grown, result.focus, wording.rows_heading(result.settings))
    validation = assessment_tables.validation_note(result.settings)
    sections = [
        Section("Gains by node", f"For {about.subject(result)}.", [by_node]),
        Section("Validation", validation, about.assessments(result), on_slides=1),
    ]
    if result.stability:
        note = f"{stability.summary(result)} {stability.NOTE}"
        sections.append(Section("Stability", note, stability.tables(result)))
    return [*sections, Section(SETTINGS, origins.sample_note(result), [about.settings_table(result)])]
