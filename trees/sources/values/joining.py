"""The pieces of a column, each coded on its own -> one column."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trees.counting.codes import look_up, recode
from trees.sources.options import ReadOptions
from trees.sources.values.code_lists import may_be_code_lists
from trees.sources.values.numbers import is_number, read_numbers
from trees.sources.values.raw import RawColumn, RawNumbers, RawText, raw_text

_MANY_NUMBERS = 1 << 15


def joined_texts(pieces: Sequence[RawText]) -> RawText:
    if len(pieces) == 1:
        return pieces[0]
    whole = raw_text(pa.concat_arrays([piece.values for piece in pieces]))
    codes = [recode(piece.codes, part, len(whole.values)) for piece, part in _shared_out(whole.codes, pieces)]
    return RawText(whole.values, np.concatenate(codes))


def from_pieces(pieces: Sequence[RawText], options: ReadOptions) -> RawColumn:
    """A column of a text file. Numbers that seldom repeat are typed without finding the distinct ones."""
    n_texts, n_rows = sum(len(piece.values) for piece in pieces), sum(len(piece.codes) for piece in pieces)
    if n_texts > max(_MANY_NUMBERS, n_rows / 2) and any(map(is_number, pieces[0].values[:50].to_pylist())):
        texts = pa.concat_arrays([piece.values for piece in pieces])
        found = read_numbers(texts, options.decimal or ".", options.missing)
        # Doubts are settled later, beside the other columns.
        if found and not found.ambiguous and not may_be_code_lists(texts, found, options):
            parts = _shared_out(found.values, pieces)
            values = np.concatenate([look_up(np.append(part, np.nan), piece.codes) for piece, part in parts])
            return RawNumbers(
                values,
                stored_missing=found.stored_missing,
                notes=found.notes,
                decimal=found.decimal,
                is_formatted=found.is_formatted,
            )
    return joined_texts(pieces)


def _shared_out(found: NDArray[Any], pieces: Sequence[RawText]) -> Iterator[tuple[RawText, NDArray[Any]]]:
    """Each piece with its part of what was found for all their values."""
    for piece in pieces:
        yield piece, found[: len(piece.values)]
        found = found[len(piece.values) :]
