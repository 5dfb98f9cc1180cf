"""Whether a sample is worth its time, against growing the full tree or verifying into it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from trees.tree.nodes import Tree

if TYPE_CHECKING:
    from trees.sources.population import ScanCost

# The share of the splits that an advised rate is to keep, and that an experiment calls enough.
PROMISE = 0.95
# Times are estimates, so a way is recommended only when it is clearly the quicker.
_CLEARLY = 1.5
# Verifying seldom needs a second scan, but its scan counts more nodes than a level's does.
_VERIFYING_SCANS = 1.7

Recommendation = Literal["full", "sample", "verify"]


@dataclass(frozen=True, slots=True)
class Advice:
    """What `rate: "auto"` found."""

    rate: float  # the smallest expected to keep 95% of the splits; 1 if no sample will
    expected_kept: float
    recommendation: Recommendation  # `full` when sampling is not worth it
    sampled_seconds: float  # measured
    verified_seconds: float  # estimated, sampling included
    full_seconds: float  # estimated


def advise(
    rate: float, expected_kept: float, tree: Tree, seconds: Mapping[str, float], scanning: "ScanCost"
) -> Advice:
    """`tree` was grown at the proposed rate, in these `seconds`."""
    n_levels = 1 + max(node.depth for node in tree.nodes if node.candidates)
    # Merging takes as long on the full data as it did on the sample.
    merging, taken = seconds["grow"], seconds["total"]
    full = scanning.seconds(n_levels) + merging
    verified = taken + scanning.seconds(min(n_levels, _VERIFYING_SCANS)) + merging
    best: Recommendation = (
        "verify" if _CLEARLY * verified < full else "sample" if _CLEARLY * taken < full else "full"
    )
    return Advice(rate, expected_kept, best if rate < 1 else "full", taken, verified, full)
