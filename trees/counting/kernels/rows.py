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

from trees.counting.kernels.compiler import Floats, Ids, Ints2, OutIds, entry, inlined, kernel

ADDRESS, WIDTH, N_CODES, FIRST = range(4)

# Rows are handled this many at a time, so that their working arrays stay in the first-level cache.
BLOCK = 2048


class Router(NamedTuple):
    """A tree's branches. Its nodes come first, then a place for rows that reach none, then the rules."""

    rules: Ints2  # for each place, its row of `columns`, and where its slots start in `targets`
    targets: Ids  # the place that each slot leads to
    cuts: Floats  # in step with `targets`: the top of each interval, for a rule on a column of numbers
    root: int
    depth: int  # the most rules on a path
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
def _number(address: int, row: int) -> float:
    number: float = numba.carray(_pointer(address + 8 * row), 1, np.float64)[0]
    return number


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


@inlined
def next_place(router: Router, place: int, row: int) -> int:
    rules = router.rules
    address, first, slot = rules[place, ADDRESS], rules[place, FIRST], rules[place, N_CODES]
    if rules[place, WIDTH] == 1:
        slot = min(slot, np.int64(narrow_codes(address, row, 1)[0]))
    elif rules[place, WIDTH] == 2:
        slot = min(slot, np.int64(wide_codes(address, row, 1)[0]))
    else:
        value, below = _number(address, row), 0
        for cut in range(slot - 1):
            below += value > router.cuts[np.uint64(first + cut)]
        slot = below if value == value else slot
    return router.targets[np.uint64(first + slot)]  # type: ignore[no-any-return]


@kernel
def route_block(router: Router, start: int, places: OutIds) -> None:
    first, is_on_the_way = router.targets[router.rules[router.root, FIRST] :], router.depth > 0
    if is_on_the_way and router.rules[router.root, WIDTH] <= 2:
        # The first rule is the same for every row, which makes it twice as quick as the others.
        slots = np.empty(len(places), np.int32)
        for i in range(len(places)):
            places[i] = 0
        append_slots(places, router.rules, router.root, start, slots)
        for i in range(len(places)):
            places[i] = first[np.uint32(slots[i])]
        is_on_the_way = router.depth > 1
    else:
        for i in range(len(places)):
            places[i] = router.root
    # A step for all rows at a time lets their reads overlap.
    while is_on_the_way:
        furthest = 0
        for i in range(len(places)):
            places[i] = next_place(router, np.uint32(places[i]), start + i)  # type: ignore[arg-type]
            furthest = max(furthest, places[i])
        is_on_the_way = furthest > router.n_nodes


@entry
def route(router: Router, start: int, places: OutIds) -> None:
    """The node of each row from `start`; `router.n_nodes` for a row that reaches none."""
    for low in range(0, len(places), BLOCK):
        route_block(router, start + low, places[low : low + BLOCK])
