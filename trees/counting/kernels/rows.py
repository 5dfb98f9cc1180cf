"""Reading coded columns, and routing their rows to nodes.

A run has any number of columns, of two widths, some memory-mapped. Kernels therefore get them by address:
`columns` has a row (address, bytes for each code, number of codes) for each. A column's *slot* is its code,
or its number of codes for MISSING. No code can give a slot out of that range.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from trees.counting.kernels.compiler import Ids, Ints2, OutIds, entry, kernel

ADDRESS, WIDTH, N_CODES, FIRST = range(4)

# Rows are handled this many at a time, so that their working arrays stay in the first-level cache.
BLOCK = 2048


class Router(NamedTuple):
    """A tree's branches. Its nodes come first, then a place for rows that reach none, then the rules."""

    rules: Ints2  # for each place, its row of `columns`, and where its slots start in `targets`
    targets: Ids  # the place that each slot leads to
    root: int
    depth: int
    n_nodes: int


def column_addresses(codes: Sequence[NDArray[Any]], n_codes: Sequence[int]) -> NDArray[np.int64]:
    """The `columns` of these arrays, which the caller must keep alive."""
    assert all(a.flags.c_contiguous and a.dtype.kind == "i" and a.itemsize <= 2 for a in codes)
    assert len({len(array) for array in codes}) == 1
    described = [(a.ctypes.data, a.itemsize, n) for a, n in zip(codes, n_codes, strict=True)]
    return np.array(described, dtype=np.int64)


@intrinsic  # type: ignore[untyped-decorator]
def _pointer(typing_context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(numba.types.voidptr))

    return numba.types.voidptr(numba.int64), generate


@kernel
def narrow_codes(address: int, start: int, n_rows: int) -> NDArray[np.uint8]:
    codes: NDArray[np.uint8] = numba.carray(_pointer(address + start), n_rows, np.uint8)
    return codes


@kernel
def wide_codes(address: int, start: int, n_rows: int) -> NDArray[np.uint16]:
    codes: NDArray[np.uint16] = numba.carray(_pointer(address + 2 * start), n_rows, np.uint16)
    return codes


@kernel
def append_slots(keys: OutIds, columns: Ints2, column: int, start: int, out: OutIds) -> None:
    """Extend the keys of the rows from `start` by a column's slots, as a last digit."""
    n_codes = np.uint32(columns[column, N_CODES])
    base = np.int32(n_codes + 1)
    if columns[column, WIDTH] == 1:
        narrow = narrow_codes(columns[column, ADDRESS], start, len(out))
        for i in range(len(out)):
            out[i] = keys[i] * base + min(np.uint32(narrow[i]), n_codes)
    else:
        wide = wide_codes(columns[column, ADDRESS], start, len(out))
        for i in range(len(out)):
            out[i] = keys[i] * base + min(np.uint32(wide[i]), n_codes)


@kernel
def route_block(router: Router, start: int, places: OutIds) -> None:
    rules, targets, slots = router.rules, router.targets, np.empty(len(places), np.int32)
    # The first rule is the same for every row, which makes it twice as quick as the others.
    first = targets[rules[router.root, FIRST] :]
    for i in range(len(places)):
        places[i] = 0
    if router.depth:
        append_slots(places, rules, router.root, start, slots)
    for i in range(len(places)):
        places[i] = first[np.uint32(slots[i]) if router.depth else 0]
    for _ in range(1, router.depth):
        for i in range(len(places)):
            place = np.uint32(places[i])
            if rules[place, WIDTH] == 1:
                code = np.int64(narrow_codes(rules[place, ADDRESS], start + i, 1)[0])
            else:
                code = np.int64(wide_codes(rules[place, ADDRESS], start + i, 1)[0])
            places[i] = targets[np.uint64(rules[place, FIRST] + min(code, rules[place, N_CODES]))]


@entry
def route(router: Router, start: int, places: OutIds) -> None:
    """The node of each row from `start`; `router.n_nodes` for a row that reaches none."""
    for low in range(0, len(places), BLOCK):
        route_block(router, start + low, places[low : low + BLOCK])
