"""Count tables, and the counter that the grower asks for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from trees.base.variable import Variable
from trees.tree.routes import Path
from trees.tree.summary import MEAN, PAYLOAD, SPREAD, SQUARES, WEIGHT, Summary


@dataclass(frozen=True)
class Schema:
    """The variables of a run, and so the shape of its count tables."""

    target: Variable
    predictors: tuple[Variable, ...]

    @property
    def is_scale(self) -> bool:
        return self.target.level == "scale"

    @property
    def n_classes(self) -> int:
        return 1 if self.is_scale else self.target.n_codes

    @property
    def width(self) -> int:
        return PAYLOAD + (2 if self.is_scale else self.target.n_codes)

    @cached_property
    def offsets(self) -> NDArray[np.int64]:
        """Where each predictor's rows start, and the last end. A predictor's last row is for MISSING."""
        return np.cumsum([0, *(predictor.n_codes + 1 for predictor in self.predictors)], dtype=np.int64)

    def rows_of(self, predictor: int) -> slice:
        return slice(self.offsets[predictor], self.offsets[predictor + 1])

    def slots_of(self, predictors: Sequence[int]) -> NDArray[np.int64]:
        """The rows of these predictors' tables, end to end."""
        return np.concatenate([np.arange(self.offsets[i], self.offsets[i + 1]) for i in predictors])

    def only(self, predictors: Sequence[int]) -> "Schema":
        return Schema(self.target, tuple(self.predictors[i] for i in predictors))

    def totals(self, summary: Summary) -> NDArray[np.float64]:
        """The row of a count table that gives this summary."""
        n, payload = summary.n, summary.counts or (summary.mean, summary.spread)
        return np.array([n, n * n / summary.effective, *payload])

    def summary(self, totals: Sequence[float]) -> Summary:
        """What one row of a count table says about the target."""
        n = totals[WEIGHT]
        effective = n * n / totals[SQUARES] if n > 0 else 0.0
        if not self.is_scale:
            return Summary(n, tuple(totals[PAYLOAD:]), effective=effective)
        return Summary.of_scale(n, totals[MEAN], totals[SPREAD], effective) if n > 0 else Summary(0.0)


class Tables(NamedTuple):
    """Every predictor's count table, for some nodes."""

    totals: NDArray[np.float64]  # (n_nodes, Schema.offsets[-1], Schema.width)
    exact: NDArray[np.bool_]  # (n_nodes, n_predictors); False where estimated from a sample
    # The full data's effective size over its weighted size: 1, unless there are survey weights.
    efficiency: float = 1.0


class Counter(Protocol):
    """Whatever can count: rows in memory, a sample or a database. The grower knows them only as this."""

    @property
    def schema(self) -> Schema: ...

    def count(self, paths: Sequence[Path]) -> Tables:
        """The tables of nodes of one tree, none of them below another, in one pass."""
