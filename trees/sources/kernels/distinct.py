"""Numbering a column's distinct values in the order of their first rows.

Most columns have few, so a small table that stays in the cache is several times quicker than a general one.
Each kernel gives up, with -1, once it has met more values than `firsts` has room for.
"""

from typing import Annotated, Any

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from trees.counting.kernels.compiler import Ints, OutInts, entry, inlined, kernel

Bytes = Annotated[NDArray[np.uint8], numba.types.Array(numba.uint8, 1, "C", readonly=True)]
OutShorts = Annotated[NDArray[np.int16], numba.int16[::1]]

_MASKS = np.array([(1 << 8 * n_bytes) - 1 for n_bytes in range(9)], np.uint64)


@kernel
def _table_for(n_values: int) -> NDArray[np.uint16]:
    """At most a quarter full, and a power of two long. It holds each value's code plus 1."""
    size = 1024
    while size < 4 * n_values:
        size *= 2
    return np.zeros(size, np.uint16)


@inlined
def _hashed(key: np.uint64) -> np.uint64:
    """The halves are folded first, since a round float's bits are all in the upper one."""
    return ((key ^ key >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(40)


@entry
def code_words(words: Ints, codes: OutShorts, firsts: OutInts) -> int:
    """Of any values of eight bytes. Returns their number, and puts the first row of each in `firsts`."""
    table, known = _table_for(len(firsts)), np.empty(len(firsts) + 1, np.int64)
    last, n = np.uint64(len(table) - 1), 0
    for row in range(len(words)):
        word = words[row]
        place = _hashed(np.uint64(word)) & last
        while table[place] and known[table[place]] != word:
            place = (place + np.uint64(1)) & last
        if not table[place]:
            if n == len(firsts):
                return -1
            firsts[n] = row
            n += 1
            table[place], known[n] = n, word
        codes[row] = table[place] - 1
    return n


@intrinsic  # type: ignore[untyped-decorator]
def _word_at(typing_context: Any, address: Any) -> Any:
    """The eight bytes at an address, which need not be a multiple of eight."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = context.get_value_type(numba.types.CPointer(numba.uint64))
        return builder.load(builder.inttoptr(arguments[0], pointer), align=1)

    return numba.uint64(numba.int64), generate


@entry
def code_texts(offsets: Ints, text: Bytes, codes: OutShorts, firsts: OutInts) -> int:
    """As `code_words`, of an Arrow array of text. Rows whose code is negative are left out.

    A text is known by its length, its first eight bytes, its last eight, and only then by any between.
    """
    table = _table_for(len(firsts))
    last, n = np.uint64(len(table) - 1), 0
    heads, tails = np.empty(len(firsts) + 1, np.uint64), np.empty(len(firsts) + 1, np.uint64)
    starts, lengths = np.empty(len(firsts) + 1, np.int64), np.empty(len(firsts) + 1, np.int64)
    address = np.int64(text.ctypes.data)
    for row in range(len(codes)):
        if codes[row] < 0:
            continue
        start = offsets[row]
        length = offsets[np.uint64(row + 1)] - start
        if start + 8 <= len(text):
            head = _word_at(address + start) & _MASKS[np.uint64(min(length, 8))]
        else:
            head = np.uint64(0)
            for at in range(length):
                head |= np.uint64(text[start + at]) << np.uint64(8 * at)
        tail = _word_at(address + start + length - 8) if length > 8 else np.uint64(0)
        key = head + tail * np.uint64(31) + np.uint64(length)
        at = 8
        while at < length - 8:
            key = key * np.uint64(31) + _word_at(address + start + at)
            at += 8
        place = _hashed(key) & last
        while table[place]:
            found = table[place]
            differs = heads[found] ^ head | tails[found] ^ tail | np.uint64(lengths[found] ^ length)
            at = 8
            while not differs and at < length - 8:
                differs = _word_at(address + start + at) ^ _word_at(address + starts[found] + at)
                at += 8
            if not differs:
                break
            place = (place + np.uint64(1)) & last
        if not table[place]:
            if n == len(firsts):
                return -1
            firsts[n] = row
            n += 1
            table[place], heads[n], tails[n], lengths[n], starts[n] = n, head, tail, length, start
        codes[row] = table[place] - 1
    return n
