"""Rows of MySQL's binary protocol -> columns of numbers and of codes.

A packet is three bytes of length, one of sequence, and its payload. A row's payload is a zero, a bitmap of
its NULLs from bit 2, and its other values: numbers in a fixed width, and text after its length.
"""

from typing import Annotated

import numba
import numpy as np
from numpy.typing import NDArray

from trees.counting.kernels.compiler import Ints2, OutFloats2, OutIds, OutIds2, OutInts, entry, inlined

Bytes = Annotated[NDArray[np.uint8], numba.types.Array(numba.uint8, 1, "C", readonly=True)]
OutBytes = Annotated[NDArray[np.uint8], numba.uint8[::1]]
OutInts2 = Annotated[NDArray[np.int64], numba.int64[:, ::1]]

TEXT, SIGNED, UNSIGNED, DOUBLE = range(4)  # how a column is sent
FORM, WIDTH, PLACE = range(3)  # in `columns`; the place is among the numbers, or among the texts
COLUMN, START, STOP, CODE = range(4)  # in `texts`, which lists each column's distinct texts in `arena`
N_ROWS, N_TEXTS, N_BYTES, STATUS = range(4)  # in `state`
WANTS_MORE, IS_FULL, IS_NO_ROW, IS_DAMAGED = range(4)  # why decoding stopped
LONGEST_PACKET = 0xFFFFFF  # which continues in the next


@inlined
def _whole(data: Bytes, start: int, width: int) -> np.uint64:
    value = np.uint64(0)
    for i in range(width):
        value |= np.uint64(data[np.uint64(start + i)]) << np.uint64(8 * i)
    return value


@inlined
def _code(
    data: Bytes,
    start: int,
    length: int,
    column: int,
    table: OutIds,
    texts: OutIds2,
    arena: OutBytes,
    n_codes: OutIds,
    state: OutInts,
) -> int:
    """The text's code in its column, a new one if need be. `table` hashes to positions in `texts`, from 1."""
    hashed, mask = np.uint64(column + 1), np.uint64(len(table) - 1)
    for i in range(length):
        hashed = hashed * np.uint64(1_000_003) + np.uint64(data[np.uint64(start + i)])
    slot = (hashed * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(40) & mask
    while table[slot]:
        found = np.uint64(table[slot] - 1)
        first = texts[found, START]
        if texts[found, COLUMN] == column and texts[found, STOP] - first == length:
            i = 0
            while i < length and arena[np.uint64(first + i)] == data[np.uint64(start + i)]:
                i += 1
            if i == length:
                return texts[found, CODE]  # type: ignore[no-any-return]
        slot = (slot + np.uint64(1)) & mask
    new, first = state[N_TEXTS], state[N_BYTES]
    for i in range(length):
        arena[first + i] = data[start + i]
    texts[new, COLUMN], texts[new, START], texts[new, STOP] = column, first, first + length
    texts[new, CODE], table[slot] = n_codes[column], new + 1
    n_codes[column] += 1
    state[N_TEXTS], state[N_BYTES] = new + 1, first + length
    return texts[new, CODE]  # type: ignore[no-any-return]


@entry
def decode_rows(
    data: Bytes,
    columns: Ints2,
    numbers: OutFloats2,
    bits: OutInts2,
    codes: OutIds2,
    table: OutIds,
    texts: OutIds2,
    arena: OutBytes,
    n_codes: OutIds,
    state: OutInts,
) -> int:
    """Adds whole rows to `numbers` and `codes`, each (n_columns, n_rows), and gives the bytes that they took.

    `bits` is a view of `numbers`. No length that the server states is trusted beyond its packet.
    """
    done, n_columns = 0, len(columns)
    while True:
        state[STATUS] = WANTS_MORE
        if done + 4 > len(data):
            return done
        size, row = int(_whole(data, done, 3)), state[N_ROWS]
        end, nulls = done + 4 + np.int64(size), done + 5
        if end > len(data):
            return done
        if size == 0 or size == LONGEST_PACKET or data[done + 4]:
            state[STATUS] = IS_NO_ROW
            return done
        has_room = state[N_TEXTS] + n_columns <= len(texts) and state[N_BYTES] + np.int64(size) <= len(arena)
        if row == codes.shape[1] or not has_room:
            state[STATUS] = IS_FULL
            return done
        state[STATUS], at = IS_DAMAGED, nulls + (n_columns + 9) // 8
        if at > end:
            return done
        for column in range(n_columns):
            form, width, place = columns[column, FORM], columns[column, WIDTH], columns[column, PLACE]
            if data[np.uint64(nulls + ((column + 2) >> 3))] >> ((column + 2) & 7) & 1:
                if form == TEXT:
                    codes[place, row] = -1
                else:
                    numbers[place, row] = np.nan
                continue
            if at + width > end:
                return done
            if form == TEXT:
                length = np.int64(data[np.uint64(at)])
                at += 1
                if length > 250:
                    width = 2 if length == 252 else 3
                    if length not in (252, 253) or at + width > end:
                        return done
                    length = np.int64(_whole(data, at, width))
                    at += width
                if at + length > end:
                    return done
                codes[place, row] = _code(data, at, length, place, table, texts, arena, n_codes, state)  # type: ignore[arg-type]
                at += length  # type: ignore[assignment]
                continue
            if form == DOUBLE:
                bits[place, row] = np.int64(_whole(data, at, 8))
            elif form == UNSIGNED:
                numbers[place, row] = _whole(data, at, width)
            else:
                spare = 64 - 8 * width
                numbers[place, row] = np.int64(_whole(data, at, width)) << spare >> spare
            at += width
        state[N_ROWS], done = row + 1, end  # type: ignore[assignment]
