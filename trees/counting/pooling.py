"""Combining the rows of count tables, which for a scale target is more than adding them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from trees.counting.kernels.pooling import add_grouped
from trees.counting.tables import Schema
from trees.tree.crossing import Crossed
from trees.tree.summary import WEIGHT

Totals = NDArray[np.float64]


def pooled_by(schema: Schema, rows: Totals, groups: ArrayLike, n_groups: int) -> Totals:
    """(n_groups, width), from (n_rows, width) and each row's group. A negative group takes no part."""
    totals = np.zeros((n_groups, rows.shape[1]))
    add_grouped(np.ascontiguousarray(rows), np.ascontiguousarray(groups, np.int64), schema.is_scale, totals)
    return totals


def pooled(schema: Schema, parts: Totals | Sequence[Totals]) -> Totals:
    """Rows, or whole tables of one shape, combined into one."""
    if len(parts) == 1:
        first: Totals = parts[0]
        return first
    stack = np.asarray(parts)
    if not schema.is_scale:
        total: Totals = stack.sum(axis=0)
        return total
    rows, n_each = stack.reshape(-1, stack.shape[-1]), stack[0, ..., 0].size
    return pooled_by(schema, rows, np.arange(len(rows)) % n_each, n_each).reshape(stack.shape[1:])


def pooled_pairs(schema: Schema, parts: Sequence[Crossed]) -> Crossed:
    """With each pair that has rows once."""
    lefts, rights, rows = map(np.concatenate, zip(*parts, strict=True))
    keys, pairs = np.unique(lefts << 32 | rights, return_inverse=True)
    totals = pooled_by(schema, rows, pairs, len(keys))
    has_rows = totals[:, WEIGHT] > 0
    return Crossed(*np.divmod(keys[has_rows], 1 << 32), totals[has_rows])
