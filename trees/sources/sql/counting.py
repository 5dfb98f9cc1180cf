"""The SQL counter: the database groups its rows by one whole-number key, and sends only the totals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sampling.cube import Layout, packed
from trees.chaid.tables import PAYLOAD, WEIGHT
from trees.chaid.tree import Path
from trees.sources.sql.expressions import branch_keys, by_node, total
from trees.sources.sql.profile import fetch
from trees.sources.sql.selection import Selected

# Each bundle of predictors costs a lookup for every row, and each of its cells a row on the wire.
_CELLS_PER_BUNDLE = 5_000


class Groups(NamedTuple):
    keys: NDArray[np.int64]  # rising
    sizes: NDArray[np.int64]  # in cases
    totals: NDArray[np.float64]  # as in a Cube


def grouped(chosen: Selected, key: str, join: str = "") -> Groups:
    weight = chosen.weight
    sums = [chosen.summed(), chosen.summed(weight), chosen.summed(weight, weight)]
    if chosen.schema.is_scale:
        value = f"{chosen.target.number} - {chosen.session.dialect.number(chosen.centre)}"
        sums += [chosen.summed(weight, value), chosen.summed(weight, value, value)]
    distinct = list(dict.fromkeys(sums))
    query = (
        f"SELECT {key}, {', '.join(distinct)} FROM {chosen.relation} {join} WHERE {chosen.where} GROUP BY 1"
    )
    rows = [row for row in fetch(chosen.session, query) if row[0] is not None]
    keys = np.array([row[0] for row in rows], np.int64)
    order = keys.argsort()
    totals = np.array([row[1:] for row in rows], float).reshape(len(rows), len(distinct))
    totals = totals[order][:, [distinct.index(each) for each in sums]]
    return Groups(keys[order], totals[:, 0].astype(np.int64), np.ascontiguousarray(totals[:, 1:]))


def count_tables(chosen: Selected, paths: Sequence[Path]) -> NDArray[np.float64]:
    """As `Tables.totals`, from one query, in which each row counts once for each bundle of predictors."""
    schema = chosen.schema
    n_slots = tuple(term.n_slots for term in chosen.predictors)
    layout = Layout(n_slots, packed(n_slots, _CELLS_PER_BUNDLE / len(paths) / schema.n_classes))
    numbers = " UNION ALL ".join(f"SELECT {i} AS chaidweb_bundle" for i in range(len(layout.branches)))
    whens = " ".join(f"WHEN {i} THEN {key}" for i, key in enumerate(branch_keys(chosen.predictors, layout)))
    inner = f"CASE b.chaidweb_bundle {whens} END"
    nodes, keys, rows = _by_node_and(chosen, paths, inner, layout.n_keys, f"CROSS JOIN ({numbers}) b")
    tables = np.zeros((len(paths), schema.offsets[-1], schema.width))
    bundles = layout.branch_of(keys)
    for i, bundle in enumerate(layout.branches):
        here = np.flatnonzero(bundles == i)
        here = here[keys[here].argsort()]
        for predictor in bundle:
            slots = schema.offsets[predictor] + layout.slots(keys[here], predictor)
            np.add.at(tables, (nodes[here], slots), rows[here])
    return tables


def cross(chosen: Selected, left: Sequence[Path], right: Sequence[Path]) -> NDArray[np.float64]:
    inner = by_node(chosen.predictors, right, [str(i) for i in range(len(right))])
    lefts, rights, rows = _by_node_and(chosen, left, inner, len(right))
    crossed = np.zeros((len(left), len(right), chosen.schema.width))
    np.add.at(crossed, (lefts, rights), rows)
    return crossed


def fourth_powers(chosen: Selected, paths: Sequence[Path], means: Sequence[float]) -> float:
    mean = by_node(chosen.predictors, paths, [chosen.session.dialect.number(mean) for mean in means])
    summed = chosen.summed(chosen.weight, f"POWER({chosen.target.number} - {mean}, 4)")
    return float(fetch(chosen.session, f"SELECT {summed} {chosen.rows}")[0][0] or 0)


def _by_node_and(
    chosen: Selected, paths: Sequence[Path], inner: str, n_inner: int, join: str = ""
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]]:
    """Groups by node, class and `inner`: each group's node, its `inner`, and its row of a count table."""
    schema = chosen.schema
    node = by_node(chosen.predictors, paths, [str(i * schema.n_classes * n_inner) for i in range(len(paths))])
    parts = [node, inner] if schema.is_scale else [node, chosen.target.times(n_inner), inner]
    keys, _, totals = grouped(chosen, total(chosen.session.dialect, parts), join)
    nodes, classes = np.divmod(keys // n_inner, schema.n_classes)
    if not schema.is_scale:
        totals = np.pad(totals, ((0, 0), (0, schema.n_classes)))
        totals[np.arange(len(keys)), PAYLOAD + classes] = totals[:, WEIGHT]
    return nodes, keys % n_inner, totals
