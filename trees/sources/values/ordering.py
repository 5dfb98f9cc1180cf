"""The order in which a column's labels come."""

import re
from os.path import commonprefix

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trees.sources.values.text_bytes import text_bytes

# Past this many labels nobody reads their order, and code-point order is far quicker.
MOST_SORTED_NATURALLY = 10_000
_DIGITS = re.compile(r"([0-9]+)")
_FIRST_BYTES = np.array([2**64 - 2 ** (64 - 8 * n) for n in range(9)], np.uint64)  # masks for 0 to 8


def natural_key(label: str) -> tuple[str, str]:
    """Sorts `a2` before `A10`: each number is spelt with its length in front."""
    parts = _DIGITS.split(label.casefold())
    for i in range(1, len(parts), 2):
        digits = parts[i].lstrip("0")
        parts[i] = f"\0{chr(len(digits))}{digits}"
    return "".join(parts), label


def order_of(labels: pa.Array) -> NDArray[np.intp]:
    if len(labels) > MOST_SORTED_NATURALLY:
        return _by_code_points(labels)
    keys = list(map(natural_key, labels.to_pylist()))
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.intp)


def _by_code_points(labels: pa.Array) -> NDArray[np.intp]:
    """Numbers sort ten times as fast as texts, and eight bytes tell most identifiers apart."""
    lowest, highest = (label.encode() for label in pc.min_max(labels).as_py().values())
    offsets, text = text_bytes(labels)
    starts = offsets[:-1] + len(commonprefix([lowest, highest]))  # noqa: RUF071 (they are no paths)
    words = np.ndarray(len(text) + 1, ">u8", np.pad(text, (0, 8)), strides=(1,))
    keys = words[starts] & _FIRST_BYTES[np.minimum(offsets[1:] - starts, 8)]
    order: NDArray[np.intp] = keys.argsort()
    keys.sort()
    is_tied = np.append(False, keys[1:] == keys[:-1])
    is_tied[:-1] |= is_tied[1:]
    tied = order[is_tied]
    order[is_tied] = tied[pc.sort_indices(labels.take(tied)).to_numpy()]
    return order
