"""Profiling a tree's segments on any columns of a table."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from trees.base.errors import InputError
from trees.base.names import find_name
from trees.base.progress import Progress, no_progress
from trees.base.variable import number_label
from trees.base.wording import listed, quoted
from trees.growing.settings import Settings
from trees.scoring.deriving import formulas_of, with_derived
from trees.scoring.differences import Floats, holm, mean_p, share_p
from trees.scoring.predicting import score_file, score_frame
from trees.scoring.scored import Model, Scored, row_amounts
from trees.sources.columns import FEW_VALUES, Column, Table
from trees.sources.frames import read_frame
from trees.sources.memory.encoding import numbers_of
from trees.sources.memory.source import MemorySource
from trees.sources.options import NO_OPTIONS
from trees.sources.plan import find_column
from trees.sources.prepared.tables import in_rows
from trees.sources.screening.codes import special_codes
from trees.sources.screening.evidence import Evidence
from trees.sources.values.coding import as_categories, number_column
from trees.sources.variables import Coding, coding_for
from trees.tree.profiles import Base, Measure, Profile, ProfiledColumn

MAX_CATEGORIES = 200  # of one column
MAX_FIGURES = 200_000  # segments times categories


class _Rows(NamedTuple):
    """The rows that count, and for how much."""

    segments: NDArray[np.intp]  # positions among the leaves
    cases: Floats
    weights: Floats  # of one case
    n_segments: int

    def where(self, mask: NDArray[np.bool_]) -> "_Rows":
        return (
            self
            if mask.all()
            else _Rows(self.segments[mask], self.cases[mask], self.weights[mask], self.n_segments)
        )

    def sums(self, values: Floats | float = 1.0) -> Floats:
        """Weighted, by segment."""
        return np.bincount(self.segments, self.cases * self.weights * values, self.n_segments).astype(float)


def profile(
    result: Model, table: Table, scored: Scored, names: Sequence[str], progress: Progress = no_progress
) -> Profile:
    """`scored` is of this very table. Every row in the run's base counts, test rows included."""
    if not names:
        raise InputError("Name at least one column to profile the segments on.", "columns")
    settings, derived = result.settings, formulas_of(result).derived
    names = list(
        dict.fromkeys(find_column(name, {**table.columns, **derived}, "to profile") for name in names)
    )
    table = with_derived(result, table, names).table
    kept, rows = _counted(result, table, scored)
    notes: list[str] = []
    coded, found, n_figures = [], [], 0
    for name in names:
        progress("Profiling the segments", 0)
        if name not in table.columns:
            raise InputError(f"The data lacks the columns from which {quoted(name)} is derived.", "columns")
        column = in_rows(table.columns[name], kept)
        if name in derived and column.field.labels is None:
            column = number_column(column.field, column.data, FEW_VALUES, has_missing=True)
        coding, data = _coded(settings, column, notes)
        n_figures += rows.n_segments * max(1, len(coding.variable.labels))
        if n_figures > MAX_FIGURES:
            raise InputError(
                f"A profile holds at most {MAX_FIGURES:,} figures. Take fewer columns.", "columns"
            )
        coded.append((coding, data))
    for i, (coding, data) in enumerate(coded):
        progress("Profiling the segments", i / len(names))
        with np.errstate(divide="ignore", invalid="ignore"):  # a segment may have no rows, or all of them
            found.append(_described(coding, data, rows))
    return Profile(tuple(leaf.id for leaf in result.tree.leaves), _adjusted(found), tuple(notes))


def profile_of_frame(result: Model, frame: Any, names: Sequence[str] | str) -> Profile:
    """Of a pandas, Polars or Arrow table, or of the file at a path."""
    names = [names] if isinstance(names, str) else list(map(str, names))
    if isinstance(frame, str | PathLike):
        scored, table = score_file(result, Path(frame), NO_OPTIONS)
        return profile(result, table, scored, names)
    return profile(result, read_frame(frame), score_frame(result, frame), names)


def _counted(result: Model, table: Table, scored: Scored) -> tuple[NDArray[np.intp], _Rows]:
    settings, leaves = result.settings, result.tree.leaves
    for name in filter(None, (settings.frequency, settings.weight)):
        if find_name(name, table.columns) is None:
            raise InputError(f"The data lacks {quoted(name)}, by which the tree’s rows are weighted.")
    cases, weights = (
        np.ones(table.n_rows) if each is None else each for each in row_amounts(settings, table, [])
    )
    if scored.in_base is not None:
        if np.isnan(scored.in_base).any():
            raise InputError(f"The data lacks a column that the condition {settings.where} needs.")
        cases = cases * scored.in_base
    kept = np.flatnonzero((cases > 0) & (weights > 0))
    if not len(kept):
        raise InputError("None of the rows is in the tree’s base with a weight above zero.")
    segments = np.searchsorted([leaf.id for leaf in leaves], scored.nodes[kept])
    return kept, _Rows(segments, cases[kept], weights[kept] / weights[kept].max(), len(leaves))


def _coded(settings: Settings, column: Column, notes: list[str]) -> tuple[Coding, NDArray[Any]]:
    """As the run would code it. Special codes such as -9 are kept out of a mean."""
    name = column.field.name
    chosen = settings.column(name)
    level = chosen.stated_level or column.field.default_level()
    if level != "scale":
        column = as_categories(column)
        if (n_labels := len(column.field.labels or ())) > MAX_CATEGORIES:
            raise InputError(
                f"{quoted(name)} has {n_labels:,} categories, and a profile shows at most {MAX_CATEGORIES}. "
                "Group them first.",
                "columns",
            )
    elif name != settings.target or settings.drop_target_codes:
        codes = chosen.codes
        if codes is None and settings.find_codes:
            evidence = Evidence(MemorySource(Table(len(column.data), {name: column})).peek, [name])
            missing = coding_for(column.field, level, chosen).variable.stored_missing
            codes = special_codes(column.field, evidence, missing)
        if spelt := list(map(number_label, codes or ())):
            chosen = chosen.model_copy(update={"missing": (*chosen.missing, *spelt)})
            notes.append(f"The mean of {quoted(name)} leaves out its special codes: {listed(spelt)}.")
    return coding_for(column.field, level, chosen), column.data


def _described(coding: Coding, data: NDArray[Any], rows: _Rows) -> ProfiledColumn:
    """With p-values that are not yet adjusted."""
    values = numbers_of(coding, data) if coding.codes is None else coding.codes[data]
    is_known = ~np.isnan(values) if coding.codes is None else values >= 0
    if not is_known.any():
        raise InputError(f"{quoted(coding.variable.name)} has no values in these rows.", "columns")
    rows, values = rows.where(is_known), values[is_known]
    sizes, squares = rows.sums(), rows.sums(rows.weights)
    n_own, n_rest = sizes**2 / squares, _others(sizes) ** 2 / _others(squares)
    if coding.codes is None:
        measures = [_mean(values.astype(float), rows, n_own, n_rest)]
    else:
        n_codes = coding.variable.n_codes
        cells = (
            np.bincount(
                values.astype(np.intp) * rows.n_segments + rows.segments,
                rows.cases * rows.weights,
                n_codes * rows.n_segments,
            )
            .reshape(n_codes, -1)
            .astype(float)
        )
        shares, overall = cells / sizes, cells.sum(axis=1) / sizes.sum()
        p = share_p(shares, n_own, np.minimum(1, _others(cells) / _others(sizes)), n_rest)
        measures = [Measure(c, float(overall[c]), _plain(shares[c]), _plain(p[c])) for c in range(n_codes)]
    cases = np.bincount(rows.segments, rows.cases, rows.n_segments)
    bases = list(map(Base, cases.tolist(), np.nan_to_num(n_own).tolist()))
    base = Base(float(cases.sum()), float(sizes.sum() ** 2 / squares.sum()))
    return ProfiledColumn(replace(coding.variable, cuts=()), base, bases, measures)


def _mean(values: Floats, rows: _Rows, n_own: Floats, n_rest: Floats) -> Measure:
    # About a value of its own, so that a large mean hides no small spread and a constant has none at all.
    origin = float(np.median(values[:1000]))
    gaps = values - origin
    totals = np.array([rows.sums(), rows.sums(gaps), rows.sums(gaps * gaps)])

    def moments(sums: Floats) -> tuple[Floats, Floats]:
        mean = sums[1] / sums[0]
        return mean, np.maximum(0, sums[2] / sums[0] - mean**2)

    own, rest, overall = moments(totals), moments(_others(totals)), moments(totals.sum(axis=1))
    p = mean_p(own[0] - rest[0], own[1], n_own, rest[1], n_rest, float(overall[1]))
    return Measure(None, origin + float(overall[0]), _plain(origin + own[0]), _plain(p))


def _others(sums: Floats) -> Floats:
    """For each segment, along the last axis: the sum over all the other segments."""
    others: Floats = sums.sum(axis=-1, keepdims=True) - sums
    return others


def _plain(values: Floats) -> list[float | None]:
    return [value if np.isfinite(value) else None for value in values.tolist()]


def _adjusted(columns: Sequence[ProfiledColumn]) -> tuple[ProfiledColumn, ...]:
    """For all the comparisons in the profile."""
    p = np.array([measure.p for column in columns for measure in column.measures], float)
    by_measure = iter(holm(p.ravel()).reshape(p.shape))
    return tuple(
        column._replace(measures=[each._replace(p=_plain(next(by_measure))) for each in column.measures])
        for column in columns
    )
