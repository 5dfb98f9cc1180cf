"""Labels that become Python strings only when asked for, since a column can have millions."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trees.base.lazy import Lazy
from trees.base.variable import Kind, number_label, value_label
from trees.sources.values.text_bytes import text_bytes

# Up to this many labels are a plain tuple. Stored fingerprints spell out only those, so it must not change.
FEW_LABELS = 200


class PackedLabels(Lazy[str]):
    """UTF-8 text end to end, with the (n + 1,) offsets at which labels start."""

    def __init__(self, offsets: NDArray[np.int64], text: NDArray[np.uint8]) -> None:
        super().__init__(len(offsets) - 1, lambda i: text[offsets[i] : offsets[i + 1]].tobytes().decode())
        self.offsets, self.text = offsets, text

    @classmethod
    def of(cls, texts: pa.Array) -> Self:
        return cls(*text_bytes(texts))


def number_labels(numbers: NDArray[Any], kind: Kind) -> Sequence[str]:
    if len(numbers) <= FEW_LABELS:
        if kind != "date":
            return tuple(map(number_label, numbers.tolist()))
        return tuple(value_label(number, kind, exact=True) for number in numbers.tolist())
    return Lazy(len(numbers), lambda i: value_label(float(numbers[i]), kind, exact=True))
