"""Trying expressions on a table before any run. A mistake raises an ExpressionError, with its position."""

from collections.abc import Mapping

import numpy as np

from trees.base.settings import Preparation
from trees.expressions.formulas import Formulas
from trees.sources.columns import Column, Field, Table
from trees.sources.prepared.inputs import evaluator_of, formulas_on, raw_result, typed


def check(preparation: Preparation, fields: Mapping[str, Field]) -> Formulas:
    """It needs no rows. Each derived column's node has its `type`."""
    return formulas_on(preparation, fields)


def count_rows(table: Table, preparation: Preparation) -> tuple[int, int]:
    """The rows where `where` is true, and those of them that `holdout_where` picks."""
    formulas, evaluator = check(preparation, table.fields), evaluator_of(table.n_rows, table.columns)
    kept = evaluator.is_true(formulas.where) if formulas.where else np.ones(table.n_rows, bool)
    tested = kept & evaluator.is_true(formulas.holdout) if formulas.holdout else ()
    return int(np.count_nonzero(kept)), int(np.count_nonzero(tested))


def derived_columns(table: Table, preparation: Preparation) -> dict[str, Column]:
    """In the rows where `where` is true, typed as a run will have them. None if there is no such row."""
    formulas, evaluator = check(preparation, table.fields), evaluator_of(table.n_rows, table.columns)
    rows = np.flatnonzero(evaluator.is_true(formulas.where)) if formulas.where else None
    if rows is not None and not len(rows):
        return {}
    return {name: typed(name, raw_result(evaluator, node, rows)) for name, node in formulas.derived.items()}
