"""Arrays of codes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[Any]  # of `code_type`, with MISSING


def code_type(n_codes: int) -> type[np.signedinteger[Any]]:
    """The smallest that holds them. The limit on categories keeps the kernels to one or two bytes."""
    return np.int8 if n_codes <= 127 else np.int16 if n_codes <= 32_767 else np.int32
