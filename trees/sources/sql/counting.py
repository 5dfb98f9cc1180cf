"""The SQL counter: the database groups its rows by one whole-number key, and sends only the totals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sampling.cube import Layout, packed
from trees.counting.pooling import pooled_by, pooled_pairs
from trees.sources.sql.expressions import branch_keys, by_node, total
from trees.sources.sql.selection import Selected
from trees.sources.sql.session import fetch
from trees.tree.crossing import Crossed
from trees.tree.routes import Path
from trees.tree.summary import PAYLOAD, WEIGHT

# Each bundle of predictors costs a lookup for every row, and each of its cells a row on the wire.
_CELLS_PER_BUNDLE = 5_000
# A spread that is a smaller share of its sum of squares has lost too many digits.
_LEAST_SPREAD = 1e-9


class Aggregates(NamedTuple):
    """The answer to one GROUP BY."""

    keys: NDArray[np.int64]  # rising
    sizes: NDArray[np.int64]  # in cases
    totals: NDArray[np.float64]  # as in a Cube


def grouped(chosen: Selected, key: str, join: str = "") -> Aggregates:
    rows = f"FROM {chosen.relation} {join} WHERE {chosen.where}"
    if not chosen.schema.is_scale:
        return _aggregated(chosen, key, rows, [])
    groups, is_precise = _with_moments(chosen, key, rows, chosen.session.dialect.number(chosen.centre))
    if is_precise:
        return groups
    # Sums from each group's own least value lose nothing, but the database has to sort for them.
    least = f"MIN({chosen.target.number}) OVER (PARTITION BY {key})"
    rows = f"FROM (SELECT t.*, {key} AS chaidweb_key, {least} AS chaidweb_least {rows}) t"
    return _with_moments(chosen, "t.chaidweb_key", rows, "t.chaidweb_least")[0]


def _with_moments(chosen: Selected, key: str, rows: str, origin: str) -> tuple[Aggregates, bool]:
    """From sums about `origin`; and whether rounding has left enough of every group's spread."""
    value, weight = chosen.target.number, chosen.weight
    gap = f"{value} - {origin}"
    further = [chosen.summed(weight, gap), chosen.summed(weight, gap, gap), f"MIN({origin})"]
    groups = _aggregated(chosen, key, rows, [*further, f"MIN({value})", f"MAX({value})"])
    weights, squared_weights, sums, squares, origins, lows, highs = groups.totals.T
    is_constant = lows == highs
    means = np.where(is_constant, lows, origins + sums / weights)
    spreads = np.where(is_constant, 0.0, squares - sums / weights * sums)
    totals = np.column_stack([weights, squared_weights, means, spreads.clip(0)])
    return groups._replace(totals=totals), bool((is_constant | (spreads > _LEAST_SPREAD * squares)).all())


def _aggregated(chosen: Selected, key: str, rows: str, further: Sequence[str]) -> Aggregates:
    """Each group's weights and their squares, and then the `further` aggregates."""
    weight = chosen.weight
    sums = [chosen.summed(), chosen.summed(weight), chosen.summed(weight, weight), *further]
    distinct = list(dict.fromkeys(sums))
    query = f"SELECT {key}, {', '.join(distinct)} {rows} GROUP BY 1"
    found = [row for row in fetch(chosen.session, query) if row[0] is not None]
    keys = np.array([row[0] for row in found], np.int64)
    order = keys.argsort()
    totals = np.array([row[1:] for row in found], float).reshape(len(found), len(distinct))
    totals = totals[order][:, [distinct.index(each) for each in sums]]
    return Aggregates(keys[order], totals[:, 0].astype(np.int64), np.ascontiguousarray(totals[:, 1:]))


def count_tables(chosen: Selected, paths: Sequence[Path]) -> NDArray[np.float64]:
    """As `Tables.totals`, from one query, in which each row counts once for each bundle of predictors."""
    schema = chosen.schema
    n_slots = tuple(term.n_slots for term in chosen.predictors)
    layout = Layout(n_slots, packed(n_slots, _CELLS_PER_BUNDLE / len(paths) / schema.n_classes))
    numbers = " UNION ALL ".join(f"SELECT {i} AS chaidweb_bundle" for i in range(len(layout.branches)))
    whens = " ".join(f"WHEN {i} THEN {key}" for i, key in enumerate(branch_keys(chosen.predictors, layout)))
    inner = f"CASE b.chaidweb_bundle {whens} END"
    nodes, keys, rows = _by_node_and(chosen, paths, inner, layout.n_keys, f"CROSS JOIN ({numbers}) b")
    n_rows, places, cells = int(schema.offsets[-1]), [], []
    bundles = layout.branch_of(keys)
    for i, start in enumerate(layout.starts):
        here = np.flatnonzero(bundles == i)
        for predictor, slots in layout.slots(i, keys[here] - start):
            places.append(nodes[here] * n_rows + schema.offsets[predictor] + slots)
            cells.append(here)
    tables = pooled_by(schema, rows[np.concatenate(cells)], np.concatenate(places), len(paths) * n_rows)
    return tables.reshape(len(paths), n_rows, -1)


def cross(chosen: Selected, left: Sequence[Path], right: Sequence[Path]) -> Crossed:
    inner = by_node(chosen.predictors, right, [str(i) for i in range(len(right))])
    return pooled_pairs(chosen.schema, [Crossed(*_by_node_and(chosen, left, inner, len(right)))])


def fourth_powers(chosen: Selected, paths: Sequence[Path], means: Sequence[float]) -> float:
    mean = by_node(chosen.predictors, paths, [chosen.session.dialect.number(mean) for mean in means])
    summed = chosen.summed(chosen.weight, f"POWER({chosen.target.number} - {mean}, 4)")
    return float(fetch(chosen.session, f"SELECT {summed} {chosen.rows}")[0][0] or 0)


def _by_node_and(
    chosen: Selected, paths: Sequence[Path], inner: str, n_inner: int, join: str = ""
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]]:
    """Aggregates by node, class and `inner`: each group's node, its `inner`, and its row of a count table."""
    schema = chosen.schema
    node = by_node(chosen.predictors, paths, [str(i * schema.n_classes * n_inner) for i in range(len(paths))])
    parts = [node, inner] if schema.is_scale else [node, chosen.target.times(n_inner), inner]
    keys, _, totals = grouped(chosen, total(chosen.session.dialect, parts), join)
    nodes, classes = np.divmod(keys // n_inner, schema.n_classes)
    if not schema.is_scale:
        totals = np.pad(totals, ((0, 0), (0, schema.n_classes)))
        totals[np.arange(len(keys)), PAYLOAD + classes] = totals[:, WEIGHT]
    return nodes, keys % n_inner, totals
