"""Fetching rows as codes. The database packs a row's codes into a few integers, which are cheap to send."""

import numpy as np
from numpy.typing import NDArray

from sampling.cube import Layout, packed
from trees.counting.codes import code_type
from trees.counting.rows import Rows
from trees.sources.sql.expressions import Term, branch_keys
from trees.sources.sql.selection import Selected


def fetch_rows(chosen: Selected, condition: str, seed: int | None = None) -> Rows | None:
    """The selected rows that meet it, with their scale predictors' numbers; None if there are none."""
    schema = chosen.schema
    terms = [*chosen.predictors, *([] if schema.is_scale else [chosen.target])]
    n_slots = tuple(term.n_slots for term in terms)
    words = [Layout(n_slots, (word,)) for word in packed(n_slots, 2**61)]
    wanted = {
        "values": chosen.target.number if schema.is_scale else None,
        "frequencies": chosen.frequency,
        "weights": chosen.weight,
        **{str(i): _own_numbers(term) for i, term in enumerate(chosen.predictors)},
    }
    numbers = {name: sql for name, sql in wanted.items() if sql}
    selected = ", ".join([*(branch_keys(terms, word)[0] for word in words), *numbers.values()])
    dtype = np.dtype([("", np.int64)] * len(words) + [(name, float) for name in numbers])
    batches = chosen.session.batches(f"SELECT {selected} {chosen.rows} AND ({condition})", seed=seed)
    if not (held := [np.array(list(map(tuple, batch)), dtype) for batch in batches]):
        return None
    fetched, codes = np.concatenate(held), []
    for i, word in enumerate(words):
        rest = fetched[f"f{i}"].copy()
        for column in word.columns:
            slots, rest = np.divmod(rest, word.strides[column, 0])
            slots[slots == n_slots[column] - 1] = -1
            codes.append(slots.astype(code_type(n_slots[column])))

    def origin(predictor: int, positions: NDArray[np.int64] | None) -> NDArray[np.float64]:
        return fetched[str(predictor)][slice(None) if positions is None else positions]

    classes = np.zeros(len(fetched), np.int8) if schema.is_scale else codes.pop()
    values = fetched["values"].copy() if schema.is_scale else np.empty(0)
    rows = Rows(schema, codes, classes, values, origin=origin)
    if chosen.frequency:
        rows = rows.repeated(fetched["frequencies"].copy())
    return rows.weighted(fetched["weights"]) if chosen.weight else rows


def _own_numbers(term: Term) -> str | None:
    if term.coding.variable.level != "scale":
        return None
    return f"CASE WHEN {term.is_missing or '1 = 0'} THEN NULL ELSE {term.number} END"
