"""Finding the cube cell of each row in memory, and counting the cells."""

from collections.abc import Callable
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sampling.cube import Cube
from sampling.frame import CubePlan
from trees.counting.codes import Codes
from trees.counting.kernels.cells import cell_keys, count_cells, total_cells
from trees.counting.kernels.counting import Measures
from trees.counting.kernels.rows import column_addresses
from trees.counting.kernels.threads import over_ranges
from trees.counting.pooling import pooled
from trees.counting.rows import Rows
from trees.sources.memory.encoding import binned
from trees.tree.summary import PAYLOAD, WEIGHT

# A cube with up to this many keys, and not many more than rows, has a counter for each. Others are hashed.
MOST_DENSE_KEYS = 1 << 20
_NO_PART = -1
_NONE = np.empty(0)


def _columns(rows: Rows, plan: CubePlan) -> tuple[NDArray[np.int64], Codes]:
    """The layout's columns for the kernels, and the target's codes, which the caller must keep alive."""
    target = binned(rows.values, plan.target_cuts) if rows.schema.is_scale else rows.classes
    return column_addresses([*rows.codes, target], [n - 1 for n in plan.layout.n_slots]), target


def keys_of(rows: Rows, plan: CubePlan) -> NDArray[np.int64]:
    """Each row's key in the layout; -1 if it takes no part."""
    (columns, _alive), layout = _columns(rows, plan), plan.layout
    used, router = list(layout.columns), rows.router(plan.paths)
    columns, strides, starts = columns[used], layout.strides[used], layout.starts[None]
    keys = np.empty(len(rows), np.int64)
    over_ranges(lambda a, b: cell_keys(columns, strides, starts, router, a, keys[a:b]), len(rows), len(used))
    keys[rows.classes < 0] = _NO_PART
    return keys


def cells_of(rows: Rows, plan: CubePlan, keys: NDArray[np.int64]) -> NDArray[np.int32]:
    """Each row's position among `keys`; -1 if it takes no part."""
    found = pc.index_in(pa.array(keys_of(rows, plan)), value_set=pa.array(keys))
    return np.asarray(found.fill_null(_NO_PART), np.int32)


def count_cube(rows: Rows, plan: CubePlan) -> Cube:
    is_dense = plan.layout.n_keys <= min(MOST_DENSE_KEYS, 4 * len(rows))
    keys, total = (_dense if is_dense else _hashed)(rows, plan)
    sizes = totals = total(rows.measures)
    if len(rows.weights):
        sizes = total(Measures(rows.frequencies, rows.frequencies, _NONE, _NONE))
    filled = np.flatnonzero((sizes[:, WEIGHT] > 0) & (keys != _NO_PART))
    filled = filled if is_dense else filled[keys[filled].argsort()]
    totals = totals[filled].repeat(PAYLOAD, axis=1) if totals.shape[1] == 1 else totals[filled]
    return Cube(plan.layout, keys[filled], sizes[filled, WEIGHT].astype(np.int64), totals)


_Add = Callable[[Measures, int, int, NDArray[np.float64]], None]
# The key of each counter, and a function that gives the counters' totals of some measures.
_Counters = tuple[NDArray[np.int64], Callable[[Measures], NDArray[np.float64]]]


def _counters(rows: Rows, keys: NDArray[np.int64], add: _Add) -> _Counters:
    def total(measures: Measures) -> NDArray[np.float64]:
        def work(start: int, stop: int) -> NDArray[np.float64]:
            totals = np.zeros((len(keys), measures.width))
            add(measures, start, stop, totals)
            return totals

        parts = over_ranges(work, len(rows), 2)
        return pooled(rows.schema, parts) if len(measures.values) else np.sum(parts, axis=0)

    return keys, total


def _dense(rows: Rows, plan: CubePlan) -> _Counters:
    layout = plan.layout
    n_shared = sum(
        1 for _ in takewhile(lambda some: len(set(some)) == 1, zip(*layout.branches, strict=False))
    )
    parts = [layout.branches[0][:n_shared], *(branch[n_shared:] for branch in layout.branches)]
    bounds = np.cumsum([*map(len, parts)], dtype=np.int64)
    (columns, target), order = _columns(rows, plan), [column for part in parts for column in part]
    listed, router = np.vstack([columns[order], rows.columns[-1:]]), rows.router(plan.paths)

    def add(
        measures: Measures, start: int, stop: int, totals: NDArray[np.float64], _alive: Codes = target
    ) -> None:
        count_cells(listed, bounds, layout.starts, router, measures, start, stop, totals)

    keys = np.arange(layout.n_keys + 1)
    keys[-1] = _NO_PART
    return _counters(rows, keys, add)


def _hashed(rows: Rows, plan: CubePlan) -> _Counters:
    encoded = pa.array(keys_of(rows, plan)).dictionary_encode()
    cells = encoded.indices.to_numpy()
    return _counters(
        rows, encoded.dictionary.to_numpy(), lambda m, a, b, totals: total_cells(cells[a:b], m, a, totals)
    )
