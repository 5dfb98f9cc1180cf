"""The cut points of a column in a database, without sorting it or fetching its values.

One query counts the values in buckets of equal width. The few buckets that hold a boundary are divided
again, until each is a single value. That takes two to four passes, whatever the number of rows.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from trees.counting.binning import boundary_ranks, sorted_cut_points
from trees.sources.sql.session import Session, fetch

_BUCKETS_PER_PASS = 20_000


class _Bucket(NamedTuple):
    low: float
    high: float
    n_cases: float


def find_cut_points(
    session: Session, rows: str, value: str, cases: str, span: tuple[float, float], n_intervals: int
) -> tuple[float, ...]:
    """`rows` is a FROM and a WHERE, `cases` sums their cases, and every `value` lies within `span`."""
    buckets: list[_Bucket] = []
    doubtful = [_Bucket(*span, 0)]
    while doubtful:
        settled = set(buckets) - set(doubtful)
        buckets = sorted([*settled, *_divided(session, rows, value, cases, doubtful)])
        through = np.cumsum([bucket.n_cases for bucket in buckets])
        ranks = boundary_ranks(round(through[-1]) if buckets else 0, n_intervals)
        doubtful = sorted(
            {buckets[i] for i in through.searchsorted(ranks) if buckets[i].low < buckets[i].high}
        )
    # A bucket that holds no boundary matters only for its size and its top.
    tops, counts = (np.array([bucket[i] for bucket in buckets], float) for i in (1, 2))
    return sorted_cut_points(tops, counts, n_intervals)


def _divided(
    session: Session, rows: str, value: str, cases: str, buckets: Sequence[_Bucket]
) -> list[_Bucket]:
    number, n_parts = session.dialect.number, _BUCKETS_PER_PASS // len(buckets)
    whens = []
    for i, (low, high, _) in enumerate(buckets):
        # Dividing first keeps the widest range of doubles from overflowing.
        half, width = f"({value} / 2 - {number(low / 2)})", number(high / 2 - low / 2 or 1.0)
        part = f"{i * (n_parts + 1)} + FLOOR({half} / {width} * {n_parts})"
        whens.append(f"WHEN {value} < {number(low)} THEN NULL WHEN {value} <= {number(high)} THEN {part}")
    query = f"SELECT CASE {' '.join(whens)} END, MIN({value}), MAX({value}), {cases} {rows} GROUP BY 1"
    return [_Bucket(*map(float, row[1:])) for row in fetch(session, query) if row[0] is not None]
