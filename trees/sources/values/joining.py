"""The pieces of a column, each coded on its own -> one column."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import pyarrow as pa

from trees.sources.options import ReadOptions
from trees.sources.values.coding import look_up, recode
from trees.sources.values.numbers import read_numbers
from trees.sources.values.raw import RawColumn, RawNumbers, RawText, raw_text
from trees.sources.values.typing_step import _may_be_lists

_MANY_NUMBERS = 1 << 15


def joined_texts(pieces: Sequence[RawText]) -> RawText:
    if len(pieces) == 1:
        return pieces[0]
    whole = raw_text(pa.chunked_array([piece.values for piece in pieces]))
    parts = zip(np.split(whole.codes, _ends(pieces)), pieces, strict=True)
    codes = [recode(piece.codes, part, len(whole.values)) for part, piece in parts]
    return RawText(whole.values, np.concatenate(codes))


def from_pieces(pieces: Sequence[RawText], options: ReadOptions) -> RawColumn:
    """A column of a text file. Numbers that seldom repeat are typed without finding the distinct ones."""
    texts = pa.chunked_array([piece.values for piece in pieces])
    if len(texts) > max(_MANY_NUMBERS, sum(len(piece.codes) for piece in pieces) / 2):
        found = read_numbers(texts, options.decimal or ".", options.missing)
        # Doubts are settled later, beside the other columns.
        if found and not found.ambiguous and not _may_be_lists(texts, found, options):
            parts = zip(np.split(found.values, _ends(pieces)), pieces, strict=True)
            values = np.concatenate([look_up(np.append(part, np.nan), piece.codes) for part, piece in parts])
            return RawNumbers(
                values, stored_missing=found.stored_missing, notes=found.notes, decimal=found.decimal
            )
    return joined_texts(pieces)


def _ends(pieces: Sequence[RawText]) -> list[int]:
    return list(accumulate(len(piece.values) for piece in pieces[:-1]))
