"""A column of texts -> a code for each row, in half the time and a third of the memory that Arrow takes."""

from typing import Annotated

import numba
import numpy as np
from numpy.typing import NDArray

from trees.counting.kernels.compiler import Ints, OutIds, entry, inlined

Bits = Annotated[NDArray[np.uint8], numba.types.Array(numba.uint8, 1, "C", readonly=True)]
# The eight bytes from each byte on, as one number.
Words = Annotated[NDArray[np.uint64], numba.types.Array(numba.uint64, 1, "A", readonly=True, aligned=False)]
OutKeys = Annotated[NDArray[np.uint64], numba.uint64[::1]]

NO_ROOM = -1
_SCATTER, _IS_LONG = np.uint64(0x9E3779B97F4A7C15), np.uint64(1 << 63)


@inlined
def _mixed(key: np.uint64) -> np.uint64:
    key *= _SCATTER
    return (key ^ key >> np.uint64(32)) * _SCATTER


@inlined
def _key(words: Words, start: int, length: int) -> np.uint64:
    """Below eight bytes, the text itself with its length. Else a hash, which other texts may share."""
    if length < 8:
        at = min(start, len(words) - 1)
        word = words[np.uint64(at)] >> np.uint64(8 * (start - at) & 63)
        return np.uint64(word & np.uint64((1 << 8 * length) - 1) | np.uint64(length << 56))
    key = np.uint64(length)
    while length > 8:
        key = _mixed(key ^ words[np.uint64(start)])
        start, length = start + 8, length - 8
    return np.uint64(key ^ words[np.uint64(start + length - 8)] | _IS_LONG)


@inlined
def _are_equal(words: Words, one: int, other: int, length: int) -> bool:
    """Of two texts of at least eight bytes."""
    differences = words[np.uint64(one + length - 8)] ^ words[np.uint64(other + length - 8)]
    while length > 8:
        differences |= words[np.uint64(one)] ^ words[np.uint64(other)]
        one, other, length = one + 8, other + 8, length - 8
    return not differences


@entry
def code_texts(
    offsets: Ints,
    words: Words,
    valid: Bits,
    skip: int,
    table: OutIds,
    keys: OutKeys,
    firsts: OutIds,
    codes: OutIds,
) -> int:
    """Numbers the texts as they first appear, and gives how many there are, or NO_ROOM.

    `valid` is Arrow's bitmap from bit `skip`, or empty; a null's code is -1. `keys` and `firsts` get each
    code's key and first row. `table` is zeros, a power of two long, and gets codes counted from 1.
    """
    n_codes, mask = 0, np.uint64(len(table) - 1)
    for row in range(len(codes)):
        if len(valid) and not valid[np.uint64(row + skip >> 3)] >> (row + skip & 7) & 1:
            codes[row] = -1
            continue
        start = offsets[row]
        length = offsets[np.uint64(row + 1)] - start
        key = _key(words, start, length)
        slot = _mixed(key) >> np.uint64(32) & mask
        while table[slot]:
            code = np.uint64(table[slot] - 1)
            if keys[code] == key:
                if length < 8:
                    break
                first = np.uint64(firsts[code])
                other = offsets[first]
                if offsets[first + np.uint64(1)] - other == length and _are_equal(
                    words, start, other, length
                ):
                    break
            slot = slot + np.uint64(1) & mask
        else:
            if n_codes == len(keys):
                return NO_ROOM
            keys[n_codes], firsts[n_codes] = key, row
            n_codes += 1
            table[slot] = n_codes
        codes[row] = table[slot] - 1
    return n_codes
