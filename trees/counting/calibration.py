"""Making a node's estimated tables agree with what is already known of the node."""

import numpy as np
from numpy.typing import NDArray

from trees.counting.pooling import pooled_by
from trees.counting.tables import Schema, Tables
from trees.tree.summary import MEAN, PAYLOAD, SQUARES, WEIGHT


def calibrated(schema: Schema, tables: Tables, known: NDArray[np.float64]) -> Tables:
    """Each estimate scaled to its node's `known` totals, so that children add up to their parent.

    Effective sizes stay as they were: this adds no evidence.
    """
    totals, sizes = tables.totals, np.diff(schema.offsets)
    # All of a node's estimates come from the same rows, so any one of them gives the rows' totals.
    is_first = np.arange(len(sizes)).repeat(sizes) == tables.exact.argmin(axis=1)[:, None]
    nodes = np.where(is_first, np.arange(len(totals))[:, None], -1)
    found = pooled_by(schema, totals.reshape(-1, schema.width), nodes.ravel(), len(totals))
    if schema.is_scale:
        scaled = totals * _ratio(known[:, WEIGHT], found[:, WEIGHT])[:, None, None]
        scaled[..., MEAN] = totals[..., MEAN] + (known - found)[:, [MEAN]]
    else:
        scaled, classes = totals.copy(), _ratio(known[:, PAYLOAD:], found[:, PAYLOAD:])
        scaled[..., PAYLOAD:] *= classes[:, None]
        # A class that the sample missed in this node is spread like its other rows.
        node, column = np.nonzero(found[:, PAYLOAD:] == 0)
        missed = _ratio(known[node, PAYLOAD + column], found[node, WEIGHT])
        scaled[node, :, PAYLOAD + column] = totals[node, :, WEIGHT] * missed[:, None]
        scaled[..., WEIGHT] = scaled[..., PAYLOAD:] @ np.ones(schema.n_classes)
    scaled[..., SQUARES] = totals[..., SQUARES] * _ratio(scaled[..., WEIGHT], totals[..., WEIGHT]) ** 2
    np.copyto(scaled, totals, where=tables.exact.repeat(sizes, axis=1)[..., None])
    return tables._replace(totals=scaled)


def _ratio(above: NDArray[np.float64], below: NDArray[np.float64]) -> NDArray[np.float64]:
    ratio: NDArray[np.float64] = above / np.where(below > 0, below, np.inf)
    return ratio
