"""A tree's trend in words and tables, for the Score tab, the terminal and the monitoring report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from trees.analysis.labelling import labelled
from trees.analysis.trend import Trend, Wave
from trees.base.lazy import Lazy
from trees.reports import wording
from trees.reports.gains_tables import response_column
from trees.reports.origins import named_trees
from trees.reports.scores import LARGE_SHIFT, SOME_SHIFT, change_cell, segment_words
from trees.reports.tables import Cell, Group, ReportTable, figure, words
from trees.reports.verdict import Figure, Verdict
from trees.reports.wording import count, counted, percent
from trees.scoring.moves import Change
from trees.tree.assessment import Assessment

TRAINING = "Training"
MOST_WAVES = 6  # that a table has columns for
_index = "{:z.3f}".format


class TrendWords:
    """What is said of a trend, with the columns' titles and labels."""

    def __init__(self, trend: Trend) -> None:
        self.trend = replace(trend, result=labelled(trend.result))
        self.result, self.waves = self.trend.result, trend.waves
        self.tree, self.grown = self.result.tree, named_trees(self.result)[0][1]
        self.rate_name, self.worded = response_column(self.tree)
        self.fit_name = "R²" if self.result.focus is None else "Gini"
        self.is_judged = any(wave.scored.assessment for wave in self.waves)

    @property
    def verdict(self) -> Verdict:
        name, scored, found = self.waves[-1]
        n_moved, n_leaves = len(found.moved), len(self.tree.leaves)
        figures = [Figure("PSI", _index(scored.psi), _shift(scored.psi))]
        before, basis = (self.grown.test, "test") if self.grown.test else (self.grown.training, "training")
        if (fit := self.trend.fit(scored.assessment)) is not None:
            earlier = figure(self.trend.fit(before), _index).text
            figures.append(Figure(self.fit_name, _index(fit), f"{basis} {earlier}"))
        if (rate := self.trend.rate(scored.assessment)) is not None:
            earlier = self.worded(self.tree.root.summary.response(self.result.focus))
            figures.append(Figure(self.rate_name, self.worded(rate), f"training {earlier}"))
        explanation = f"In the latest wave, {name}, with {counted(scored.n_rows, 'row')}."
        if not scored.assessment:
            explanation += f" It has no usable values of {self.tree.target.display_name} to judge by."
        headline = "No segment has clearly moved since training"
        if n_moved:
            verb = "has" if n_moved == 1 else "have"
            headline = f"{n_moved:,} of {counted(n_leaves, 'segment')} {verb} moved since training"
        return Verdict("apart" if n_moved else "same", headline, explanation, (*figures,), ())

    @property
    def movers(self) -> Sequence[tuple[str, str]]:
        """Each segment that has moved in the latest wave, the largest first, and how."""
        found = self.waves[-1].moves

        def how(leaf: int) -> str:
            parts = (
                ("share of the rows", found.shares[leaf], percent),
                (self.rate_name.lower(), found.rates.get(leaf), self.worded),
            )
            return " ".join(
                f"Its {noun} {'rose' if each.now > each.then else 'fell'} "
                f"from {worded(each.then)} to {worded(each.now)}."
                for noun, each, worded in parts
                if each and each.has_moved
            )

        ranked = sorted(found.moved, key=lambda leaf: -max(found.shares[leaf][:2]))
        return Lazy(
            len(ranked),
            lambda i: (f"{segment_words(self.tree, ranked[i])} (node {ranked[i]})", how(ranked[i])),
        )

    @property
    def waves_table(self) -> ReportTable:
        def judged(assessment: Assessment | None) -> list[Cell]:
            rate, fit = self.trend.rate(assessment), self.trend.fit(assessment)
            return [figure(rate, self.worded), figure(fit, _index)] * self.is_judged

        before = {TRAINING: self.grown.training, "Test": self.grown.test}
        rows = [
            [words(name), figure(each.n, count), Cell("–"), *judged(each), Cell("–")]
            for name, each in before.items()
            if each
        ]
        for name, scored, found in self.waves:
            psi = figure(scored.psi, _index)._replace(kind="weak" if scored.psi >= SOME_SHIFT else "number")
            moved = figure(len(found.moved), count)._replace(kind="weak" if found.moved else "number")
            size = figure(sum(scored.sizes.values()), count)
            rows.append([words(name), size, psi, *judged(scored.assessment), moved])
        columns = [wording.rows_heading(self.result.settings), "PSI"]
        columns += [*[self.rate_name, self.fit_name] * self.is_judged, "Segments moved"]
        return ReportTable("Waves", [Group("", ["Wave"], words=True), Group("", columns)], rows)

    def segment_tables(self, most_waves: int = MOST_WAVES) -> list[ReportTable]:
        """The shares and, where they are known, the rates. A row for each leaf, with the latest waves."""
        waves, focus, leaves = self.waves[-most_waves:], self.result.focus, self.tree.leaves
        rates = {leaf.id: leaf.summary.response(focus) for leaf in leaves}
        rates = dict(sorted(rates.items(), key=lambda entry: -entry[1]))
        shares = {leaf: self.tree.nodes[leaf].summary.n / self.tree.root.summary.n for leaf in rates}
        tables = [self._by_wave("Share of the rows", shares, waves, lambda w: w.moves.shares, percent)]
        if self.is_judged:
            tables.insert(
                0, self._by_wave(self.rate_name, rates, waves, lambda w: w.moves.rates, self.worded)
            )
        return tables

    def _by_wave(
        self,
        title: str,
        training: Mapping[int, float],
        waves: Sequence[Wave],
        changes: Callable[[Wave], Mapping[int, Change]],
        worded: Callable[[float], str],
    ) -> ReportTable:
        rows = [
            [
                words(str(leaf)),
                words(segment_words(self.tree, leaf), leaf),
                figure(then, worded),
                *(change_cell(changes(wave).get(leaf), worded) for wave in waves),
            ]
            for leaf, then in training.items()
        ]
        groups = [Group("", ["Node", "Segment"], words=True), Group("", [TRAINING, *(w.name for w in waves)])]
        return ReportTable(f"{title}, by segment", groups, rows)


def _shift(psi: float) -> str:
    return "stable" if psi < SOME_SHIFT else "some shift" if psi < LARGE_SHIFT else "a large shift"
