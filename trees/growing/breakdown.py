"""The target by one predictor's categories or fine bins in one node: what an analyst regroups by."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trees.counting.members import MemberCounter
from trees.counting.rows import Rows
from trees.counting.tables import Counter
from trees.growing.hand_splits import table_of
from trees.growing.resuming import resume, search_in
from trees.growing.settings import Settings
from trees.tree.nodes import Node, Tree
from trees.tree.routes import Route

N_BINS = 32
_MOST_VALUES_SORTED = 200_000


def break_down(
    counter: Counter, settings: Settings, tree: Tree, node: Node, position: int, cuts: Sequence[float] = ()
) -> dict[str, Any]:
    """As JSON, for `Bins`. A scale's bins also end at `cuts`, and at those of its present and usual split."""
    counter = settings.growing.counter(counter)
    search = search_in(counter, resume(counter, settings, tree).splitter, [node])
    candidate, predictor = search.candidates(0)[position], tree.predictors[position]
    found = search.divisions({0: position})[0] if candidate.n_groups > 1 else ""
    usual = None if isinstance(found, str) else found
    present = node.split if node.split and node.split.predictor == position else None
    rounds: list[float] = []
    if predictor.level == "scale":
        rounds = _round_edges(counter, node, position)
        splits = filter(None, (present, usual and usual.split))
        own = (cut for split in splits for cut in split.route.rules[0].cuts or ())
        predictor = replace(predictor, cuts=tuple(sorted({*rounds, *own, *cuts})))

    def ways(route: Route) -> dict[str, Any]:
        return {"children": route.rules[0].by_slot(predictor), "default": route.default}

    return {
        "edges": list(predictor.cuts),
        "round": rounds,
        "table": table_of(counter, node.path, position, predictor).tolist(),
        "candidate": candidate.figures(),
        "present": present and ways(present.route),
        "usual": usual and ways(usual.split.route) | {"totals": usual.totals.tolist()},
    }


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits from `low` up to, but not including, `high`."""
    if low <= 0 < high:
        return 0.0
    start = Decimal(repr(low))
    for exponent in range(Decimal(max(abs(low), abs(high))).adjusted(), start.adjusted() - 17, -1):
        for step in (Decimal(5).scaleb(exponent), Decimal(1).scaleb(exponent)):
            if (number := float((start / step).to_integral_value("ROUND_CEILING") * step)) < high:
                return number
    return low


def roundest_date(low: float, high: float) -> float:
    """The last day of a year, of a quarter or of a month, if there is one."""
    first, last = (np.datetime64(math.ceil(day), "D") for day in (low, high))
    months = np.arange(first.astype("M8[M]"), last.astype("M8[M]")).astype(int).tolist()
    if not months:
        return roundest(low, high)
    month = max(months, key=lambda each: (each % 12 == 11, each % 3 == 2))
    return float(np.datetime64(month + 1, "M").astype("M8[D]").astype(int) - 1)


def _round_edges(counter: Counter, node: Node, position: int) -> list[float]:
    """Of bins of about one size. Where the rows are in a database, the run's own intervals are halved."""
    predictor = counter.schema.predictors[position]
    rows, between = getattr(counter, "rows", counter), roundest_date if predictor.kind == "date" else roundest
    if not isinstance(rows, Rows):
        marks = sorted({*predictor.cuts, *((a + b) / 2 for a, b in pairwise(predictor.cuts))})
        return [between(low, high) for low, high in pairwise(marks)]
    if isinstance(counter, MemberCounter):
        members = counter.members(node.path).rows
    else:
        members = np.flatnonzero((rows.route([node.path]) == 0) & (rows.classes >= 0))
    if len(members) > _MOST_VALUES_SORTED:
        members = np.random.default_rng(0).choice(members, _MOST_VALUES_SORTED)
    values = rows.numbers(position).take(members)
    is_ordered = np.isfinite(values) & ~np.isin(values, [each.value for each in predictor.special])
    return [between(low, high) for low, high in pairwise(_marks(values[is_ordered]))]


def _marks(values: NDArray[np.float64]) -> list[float]:
    """Values at about equal distances in rank. A very common one, such as 0, takes only one place."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) > N_BINS:
        for _ in range(3):
            counts = np.minimum(counts, -(-counts.sum() // N_BINS))
        ranks = counts.cumsum().tolist()
        inner = (bisect_left(ranks, ranks[-1] * (i + 0.5) / N_BINS) for i in range(N_BINS))
        distinct = distinct[sorted({*inner, *([0] if counts[0] * N_BINS >= ranks[-1] else [])})]
    marks: list[float] = distinct.tolist()
    return marks
