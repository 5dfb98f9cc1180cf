"""Which predictor splits a node. Each growing method is a function from a node's candidates to a choice."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from trees.growing.chaid.groupings import Groupings
from trees.growing.settings import Settings
from trees.tree.nodes import Candidate, Path, Stop

# The standard errors by which an estimate is marked down. Fidelity is level from 2.5 to 5.
_CAUTION = 3.0


class Choice(NamedTuple):
    candidates: Sequence[Candidate]
    outcome: Candidate | Stop


# Given the groupings of a batch, the node's position in it, and its path. It sees the root first.
Method = Callable[[Groupings, int, Path], Choice]


def method_for(settings: Settings) -> Method:
    return _ParkCho(settings) if settings.method == "park-cho" else _SmallestP(settings)


def _first_of_least(keys: Sequence[float]) -> int:
    """The position of the smallest key. Rounding noise must not decide a tie, so the first of equals wins."""
    least = min(keys)
    slack = 0.0 if math.isinf(least) else 1e-9 + 1e-12 * abs(least)
    return next(i for i, key in enumerate(keys) if key <= least + slack)


class _SmallestP:
    """CHAID and exhaustive CHAID: the smallest adjusted p."""

    def __init__(self, settings: Settings) -> None:
        self._log_alpha, self._min_effect = math.log(settings.alpha_split), settings.min_effect

    def __call__(self, groupings: Groupings, node: int, path: Path) -> Choice:
        candidates = groupings.candidates(node)
        able = [candidate for candidate in candidates if candidate.obstacle is None]
        significant = [candidate for candidate in able if candidate.log_p <= self._log_alpha]
        strong = [candidate for candidate in significant if candidate.effect >= self._min_effect]
        if not strong:
            return Choice(
                candidates, "small_effect" if significant else "not_significant" if able else "no_candidate"
            )
        ranks = groupings.ranks(node).tolist()
        return Choice(candidates, strong[_first_of_least([_cautious(c, ranks[c.predictor]) for c in strong])])


def _cautious(candidate: Candidate, log_p_at_scale: float) -> float:
    """The log p to rank by. Scaling up magnifies an estimate's luck, so it is first marked down."""
    strength = math.sqrt(-2 * candidate.log_p)
    if candidate.exact or math.isinf(strength):
        return log_p_at_scale
    kept = 1 - _CAUTION / strength if strength > _CAUTION else 0.0
    return min(candidate.log_p, log_p_at_scale * kept**2)


class _ParkCho:
    """The paper's method: predictors are ranked once, at the root, and each is used once on a path."""

    def __init__(self, settings: Settings) -> None:
        self._log_alpha = math.log(settings.alpha_split)
        self._keys: dict[int, float] = {}

    def __call__(self, groupings: Groupings, node: int, path: Path) -> Choice:
        if not path:
            statistics, log_ps = groupings.unmerged(node)
            self._keys = {i: -statistics[i] for i, log_p in enumerate(log_ps) if log_p <= self._log_alpha}
        used = {condition.predictor for condition in path}
        candidates = [
            candidate._replace(obstacle="used") if candidate.predictor in used else candidate
            for candidate in groupings.candidates(node)
        ]
        able = [candidates[i] for i in self._keys if candidates[i].obstacle is None]
        if not able:
            return Choice(
                candidates, "not_significant" if self._keys.keys() - used or not used else "no_candidate"
            )
        return Choice(candidates, able[_first_of_least([self._keys[c.predictor] for c in able])])
