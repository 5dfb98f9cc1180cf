"""Making a node's estimated tables agree with what is already known of the node."""

import numpy as np
from numpy.typing import NDArray

from trees.counting.pooling import pooled
from trees.counting.tables import Schema, Tables
from trees.tree.summary import MEAN, PAYLOAD, SQUARES, WEIGHT


def calibrated(schema: Schema, tables: Tables, known: NDArray[np.float64]) -> Tables:
    """Each estimate scaled to its node's `known` totals, so that children add up to their parent.

    Effective sizes stay as they were: this adds no evidence.
    """
    totals, sizes = tables.totals, np.diff(schema.offsets)
    # All of a node's estimates come from the same rows, so any one of them gives the rows' totals.
    estimated = tables.exact.argmin(axis=1)
    found = np.array(
        [pooled(schema, table[schema.rows_of(i)]) for table, i in zip(totals, estimated, strict=True)]
    )
    found = found[:, None]
    known = known[:, None]
    scaled = totals * _ratio(known[..., [WEIGHT]], found[..., [WEIGHT]])
    if schema.is_scale:
        scaled[..., MEAN] = totals[..., MEAN] + (known[..., MEAN] - found[..., MEAN])
    else:
        # A class that the sample missed in this node is spread like its other rows.
        shares = np.where(
            found[..., PAYLOAD:] > 0,
            _ratio(totals[..., PAYLOAD:], found[..., PAYLOAD:]),
            _ratio(totals[..., [WEIGHT]], found[..., [WEIGHT]]),
        )
        scaled[..., PAYLOAD:] = shares * known[..., PAYLOAD:]
        scaled[..., WEIGHT] = scaled[..., PAYLOAD:].sum(axis=2)
    scaled[..., SQUARES] = totals[..., SQUARES] * _ratio(scaled[..., WEIGHT], totals[..., WEIGHT]) ** 2
    return tables._replace(totals=np.where(tables.exact.repeat(sizes, axis=1)[..., None], totals, scaled))


def _ratio(above: NDArray[np.float64], below: NDArray[np.float64]) -> NDArray[np.float64]:
    ratio: NDArray[np.float64] = above / np.where(below > 0, below, np.inf)
    return ratio
