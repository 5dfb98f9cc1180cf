"""The parts that a document is made of, as plain values. Slides, workbook and report each lay them out."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from trees.analysis.result import Result
from trees.reports import rule_words, wording
from trees.reports.tables import Cell, ReportTable
from trees.tree.nodes import Node

MOST_BARS = 26
LEAST_LABELLED = 0.05  # a smaller part of a stacked bar has no room for its figure
COLOURS = ("#1f5f8b", "#e8a33d", "#3a9e84", "#c9603a", "#86c1e6", "#b674a4")  # of a chart's series
ACROSS = "Share of rows, best segments first"
_LIST_WIDTH = 40


class Category(NamedTuple):
    """What one bar, or one row of bars, stands for."""

    label: str
    base: str = ""  # the rows behind it, which stay in sight when the label is shortened
    is_muted: bool = False  # as the bar of all rows is

    def __str__(self) -> str:
        return f"{self.label} ({self.base})" if self.base else self.label


class Series(NamedTuple):
    """Bars of one colour, or a line."""

    name: str
    cells: Sequence[Cell]
    shares: Sequence[float] = ()  # of a line: each point's place across, as a share of the rows
    marks: Sequence[str] = ()  # of bars: a sign after each figure
    is_muted: bool = False  # as the line of chance is

    @property
    def values(self) -> list[float | None]:
        return [cell.value for cell in self.cells]

    def mark(self, position: int) -> str:
        return self.marks[position] if self.marks else ""


class Chart(NamedTuple):
    """Horizontal bars if it has categories, and otherwise lines over the share of the rows."""

    title: str
    series: Sequence[Series]
    categories: Sequence[Category] = ()
    note: str = ""
    is_stacked: bool = False  # each row of bars adds up to 100%

    @property
    def extent(self) -> tuple[float, float]:
        """The lowest and highest value, with 0 among them."""
        values = [0.0, *(value for each in self.series for value in each.values if value is not None)]
        return (0, 1) if self.is_stacked or not any(values) else (min(values), max(values))

    @property
    def number_format(self) -> str:
        """For the figures on bars, or for the axis of lines."""
        formats = [
            number_format(cell) for each in self.series for cell in each.cells if cell.value is not None
        ]
        low, high = self.extent
        if "0.0%" in formats:
            return "0%" if self.is_stacked or (not self.categories and high > 0.1) else "0.0%"
        if not self.categories:
            return "#,##0" if high - low >= 10 else "General"
        return "General" if "General" in formats else max(formats, key=len, default="General")


class Section(NamedTuple):
    """One subject of a document. Its title also names its sheet, so it is short and holds no user's words."""

    title: str
    note: str
    tables: Sequence[ReportTable] = ()
    charts: Sequence[Chart] = ()
    headline: str = ""  # what its lines show, in a sentence
    on_slides: int = 0  # how many of its tables the slides have too
    runs_across: bool = False  # its tables have a column for each segment


def number_format(cell: Cell) -> str:
    """The spreadsheet's format that shows a value as its text does."""
    if cell.text.endswith("%"):
        return "0.0%"
    if cell.kind == "words" or "e" in cell.text:
        return "General"
    decimals = re.search(r"\.(\d+)", cell.text)
    return f"#,##0.{'0' * len(decimals[1])}" if decimals else "#,##0"


def segment_label(result: Result, node: Node) -> str:
    return node.name or f"Node {node.id} · {rule_words.rule(result.tree, node, _LIST_WIDTH)}"


def size_of(result: Result, node: Node) -> str:
    return wording.counted(node.summary.n, "weighted row" if result.settings.weight else "row")


def charted(n_segments: int) -> tuple[list[int], str]:
    """The positions of the ranked segments that a chart has room for, and a note if any are left out."""
    if n_segments <= MOST_BARS:
        return list(range(n_segments)), ""
    half = MOST_BARS // 2
    note = f"The first {half} and the last {half} of {wording.counted(n_segments, 'segment')}."
    return [*range(half), *range(n_segments - half, n_segments)], note
