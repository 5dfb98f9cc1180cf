"""An experiment's rows as the paper's table, for a page and as text."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean, median

from trees.analysis.experiment import Row
from trees.reports import wording
from trees.reports.tables import Cell, Group, ReportTable, figure, words
from trees.reports.terminal.text import table_lines

TONES = {"identical": "same", "inner-nodes-differ": "near", "predictors-differ": "apart", "collapsed": "none"}
METHODS = {
    "rate": "",
    "predictors": "Each step takes the predictors that the method ranks highest at the full data's root. ",
    "rows": "Each step takes a random subset of the rows as its full data. ",
}


def verdict_words(row: Row) -> str:
    if row.verdict == "inner-nodes-differ":
        levels = wording.listed([str(level) for level in row.levels])
        return f"Inner nodes differ, at level{'s' * (len(row.levels) > 1)} {levels}"
    return {
        None: "",
        "identical": "Same as full",
        "predictors-differ": "Different order of predictors",
        "collapsed": "Collapsed: no tree",
    }[row.verdict]


def rate_label(rate: float | None) -> str:
    return "Full data" if rate is None else wording.rate(rate)


@dataclass(frozen=True, slots=True)
class Line:
    """The draws that differ only in their seed, by their positions in the experiment."""

    draws: Mapping[int, Row]

    @property
    def position(self) -> int:
        """Of the draw that stands for them all: the first with the commonest verdict."""
        [(verdict, _)] = Counter(row.verdict for row in self.draws.values()).most_common(1)
        return next(i for i, row in self.draws.items() if row.verdict == verdict)

    @property
    def typical(self) -> Row:
        return self.draws[self.position]

    @property
    def kept(self) -> list[float]:
        return [row.splits_kept for row in self.draws.values() if row.splits_kept is not None]

    def seconds(self, stage: str) -> list[float]:
        return [row.seconds[stage] for row in self.draws.values() if row.seconds]

    @property
    def tally(self) -> str:
        n_alike = sum(row.verdict == self.typical.verdict for row in self.draws.values())
        return f"{n_alike} of {len(self.draws)}" if len(self.draws) > 1 else ""

    @property
    def verdict(self) -> str:
        """With the levels at which any of the draws of that verdict differ."""
        row = self.typical
        levels = {
            level for each in self.draws.values() if each.verdict == row.verdict for level in each.levels
        }
        return verdict_words(Row(None, 0, verdict=row.verdict, levels=sorted(levels)))

    @property
    def kept_range(self) -> str:
        ends = dict.fromkeys(wording.percent(end(self.kept), 0) for end in (min, max) if self.kept)
        return "–".join(ends) if len(ends) > 1 else ""

    @property
    def figures(self) -> list[Cell]:
        """Mean splits kept, and the median times."""
        times = (self.seconds(stage) for stage in ("total", "grow"))
        return [
            figure(fmean(self.kept) if self.kept else None, lambda share: wording.percent(share, 0)),
            *(figure(median(each) if each else None, wording.duration) for each in times),
        ]


def lines_of(rows: Sequence[Row]) -> list[Line]:
    alike = groupby(enumerate(rows), key=lambda each: (each[1].count, each[1].rate, each[1].design))
    return [Line(dict(draws)) for _, draws in alike]


def order_words(row: Row) -> str:
    return "–" if row.problem else wording.shortened(row.order, 60) or "no split"


def timing_note(seconds: Mapping[str, float]) -> str:
    spent = ", ".join(f"{stage} {wording.duration(taken)}" for stage, taken in seconds.items())
    return f"Times are medians, and splits kept are means. Not counted in any row: {spent or 'nothing'}."


def sweep_text(rows: Sequence[Row], by: str, seconds: Mapping[str, float]) -> str:
    stepped = by != "rate"
    groups = [
        Group("", [*[by.title()] * stepped, "Rate", "Sample size"]),
        Group("", ["Design", "Order of predictors", "Verdict"], words=True),
        Group("", ["Draws", "Splits kept", "Total time", "Without sampling"]),
    ]
    cells, problems = [], dict.fromkeys(row.problem for row in rows)
    for line in lines_of(rows):
        row = line.typical
        texts = [*[f"{row.count or 0:,}"] * stepped, rate_label(row.rate), f"{row.rows:,}", row.design or ""]
        cells.append([*map(words, [*texts, order_words(row), line.verdict, line.tally]), *line.figures])
    table = table_lines(ReportTable(f"Experiment by {by}", groups, cells), most=len(cells))
    return "\n".join([*table, "", METHODS[by] + timing_note(seconds), *filter(None, problems)])
