"""A sample as a file, with its weights."""

from itertools import starmap
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from trees.analysis.audit import SampleAudit
from trees.base.variable import MISSING, Variable
from trees.counting.codes import Codes
from trees.counting.rows import Rows
from trees.exports.rows.writing import write_rows
from trees.reports.rule_words import code_labels
from trees.sampled.sample import Sample
from trees.sources.columns import Column, Field, Table
from trees.sources.population import Source
from trees.sources.values.decoding import cells_of


def write_sample(audit: SampleAudit, path: str | Path) -> None:
    write_drawn(audit.sample, audit.table, path)


def write_drawn(sample: Sample, origin: Table | Source | None, path: str | Path) -> None:
    """A table gives its rows with all their cells; a database, the codes or numbers that were fetched."""
    rows, has_frequencies = sample.rows, len(sample.rows.frequencies) > 0
    extra = [_numbers("sample_weight", rows.weights / (rows.frequencies if has_frequencies else 1))]
    if has_frequencies:
        extra.append(_numbers("sample_frequency", rows.frequencies))
    if isinstance(origin, Table):
        write_rows(path, cells_of(origin).take(rows.positions), extra)
    else:
        write_rows(path, cells_of(_fetched(rows)), extra)


def _numbers(name: str, values: NDArray[np.float64]) -> Column:
    return Column(Field(name, "number", 0, None), values)


def _fetched(rows: Rows) -> Table:
    def labelled(variable: Variable, codes: Codes) -> Column:
        codes = np.where(codes < variable.n_codes, codes, MISSING)
        return Column(Field(variable.name, "text", 0, code_labels(variable, exact=True)), codes)

    def fetched(position: int, variable: Variable) -> Column:
        if variable.level == "scale" and rows.origin:
            return Column(Field(variable.name, variable.kind, 0, None), rows.numbers(position))
        return labelled(variable, rows.codes[position])

    target = rows.schema.target
    columns = [
        *starmap(fetched, enumerate(rows.schema.predictors)),
        _numbers(target.name, rows.values) if rows.schema.is_scale else labelled(target, rows.classes),
    ]
    return Table(len(rows), {column.field.name: column for column in columns})
