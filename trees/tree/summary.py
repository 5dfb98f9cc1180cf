"""What some rows say about the target: as a row of a count table, and as a summary to read."""

import math
from collections.abc import Sequence
from typing import NamedTuple

# A row of a count table holds the weights, their squares (for Kish's effective size), and then the weight
# of each class. For a scale target it ends with the mean and the sum of squares about it: plain sums of
# squares would lose a small spread in a large mean. Combine rows with `pooling`, which knows both kinds.
WEIGHT, SQUARES, PAYLOAD = 0, 1, 2
MEAN, SPREAD = PAYLOAD, PAYLOAD + 1
# A difference below this share of its terms is rounding noise.
NOISE = 1e-12


class Summary(NamedTuple):
    """The target in a node. Sizes are in rows of the full data."""

    n: float
    counts: tuple[float, ...] = ()  # by class, in the order of the target's labels
    mean: float = 0.0  # of a scale target
    sd: float = 0.0
    effective: float = 0.0  # Kish's effective size: what the figures rest on, where rows have weights

    @property
    def spread(self) -> float:
        """A scale target's sum of squares about the mean, or the size times the Gini index."""
        if self.counts:
            return self.n - sum(count * count for count in self.counts) / self.n if self.n else 0.0
        return self.sd**2 * _degrees(self.n)

    def response(self, focus: int | None) -> float:
        """The rate of the class `focus` or, without one, the mean."""
        return self.mean if focus is None else self.counts[focus] / (self.n or 1)

    def gaps_to(self, other: "Summary") -> list[float]:
        """How far apart the means are, or each class's shares, in standard deviations of single rows."""
        both = Summary.pooled([self, other])
        gaps = [(self.mean - other.mean, max(both.sd, self.sd))]
        if self.counts:
            shares = ([count / each.n for count in each.counts] for each in (self, other, both))
            gaps = [(a - b, math.sqrt(max(0, p * (1 - p)))) for a, b, p in zip(*shares, strict=True)]
        return [abs(gap) / sd if sd else 0.0 for gap, sd in gaps]

    @staticmethod
    def of_scale(n: float, mean: float, spread: float, effective: float) -> "Summary":
        return Summary(n, (), mean, math.sqrt(spread / _degrees(n)) if spread > 0 else 0.0, effective)

    @staticmethod
    def pooled(parts: Sequence["Summary"]) -> "Summary":
        """The summary of all their rows together."""
        n = sum(part.n for part in parts)
        if n == 0:
            return parts[0]
        effective = n * n / sum(part.n**2 / part.effective for part in parts if part.n)
        if parts[0].counts:
            counts = tuple(map(sum, zip(*(part.counts for part in parts), strict=True)))
            return Summary(n, counts, effective=effective)
        mean = sum(part.n * part.mean for part in parts) / n
        spread = sum(part.spread + part.n * (part.mean - mean) ** 2 for part in parts)
        return Summary.of_scale(n, mean, spread, effective)


def _degrees(n: float) -> float:
    return n - 1 if n > 1 else n
