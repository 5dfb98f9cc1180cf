"""Arrow's texts as arrays of bytes, which are quicker to look at than Arrow's functions are to call."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

_TEXT = pa.large_string()


def one_array(texts: pa.Array | pa.ChunkedArray) -> pa.LargeStringArray:
    if texts.type != _TEXT:
        texts = texts.cast(_TEXT)
    if isinstance(texts, pa.ChunkedArray):
        return texts.chunk(0) if texts.num_chunks == 1 else texts.combine_chunks()
    return texts


def text_bytes(texts: pa.Array | pa.ChunkedArray) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
    """The (n + 1,) offsets at which the texts start, from 0, and their UTF-8 end to end. Seldom a copy."""
    texts = one_array(texts)
    _, ends, text = texts.buffers()
    offsets = np.frombuffer(ends or bytes(8), np.int64)[texts.offset :][: len(texts) + 1]
    used = np.frombuffer(text or b"", np.uint8)[offsets[0] : offsets[-1]]
    return offsets - offsets[0] if offsets[0] else offsets, used
