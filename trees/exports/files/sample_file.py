"""A sample as a CSV file, with its weights."""

from pathlib import Path

import numpy as np

from trees.analysis.audit import Audit
from trees.analysis.sample import Sample
from trees.chaid.codes import Codes
from trees.chaid.rows import Rows
from trees.chaid.variable import MISSING, Variable
from trees.exports.files.csv_file import label_column, number_column, write_csv
from trees.exports.wording import code_labels
from trees.sources.columns import Column, Table
from trees.sources.population import Source


def write_sample(audit: Audit, path: str | Path) -> None:
    write_drawn(audit.sample, audit.table, path)


def write_drawn(sample: Sample, origin: Table | Source | None, path: str | Path) -> None:
    """A stored table gives its rows with all their columns; a database, the codes that were fetched."""
    rows, has_frequencies = sample.rows, len(sample.rows.frequencies) > 0
    extra = [number_column("sample_weight", rows.weights / (rows.frequencies if has_frequencies else 1))]
    if has_frequencies:
        extra.append(number_column("sample_frequency", rows.frequencies))
    if isinstance(origin, Table):
        write_csv(path, origin, rows.positions, extra)
    else:
        write_csv(path, _fetched(rows), extra=extra)


def _fetched(rows: Rows) -> Table:
    def labelled(variable: Variable, codes: Codes) -> Column:
        codes = np.where(codes < variable.n_codes, codes, MISSING)
        return label_column(variable.name, code_labels(variable, exact=True), codes)

    target = rows.schema.target
    columns = [
        *map(labelled, rows.schema.predictors, rows.codes),
        number_column(target.name, rows.values) if rows.schema.is_scale else labelled(target, rows.classes),
    ]
    return Table(len(rows), {column.field.name: column for column in columns})
