"""In plain words: how sure a sampled tree is, the advice on sampling, and what verifying found."""

from typing import NamedTuple

from trees.analysis.result import Advice, Recommendation, Result
from trees.chaid.comparison import Comparison, Status
from trees.chaid.tree import Node, Recurrence, Tree
from trees.exports.wording import count, counted, duration, listed, percent, rate

# A sampled tree that keeps less of the full tree than this is no stand-in for it.
TRUSTED_SHARE = 0.8
# On 400 rows a share is known to within five points, at 95%.
TRUSTED_ROWS = 400
# Timings vary from run to run by about this factor.
TIMING_NOISE = 1.1

_CHANGES: dict[Status, str] = {
    "regrouped": "regrouped {}",
    "replaced": "gave {} another predictor",
    "lost": "added {} that the sample missed",
    "extra": "removed {} that only the sample had",
}


class Note(NamedTuple):
    title: str
    text: str


def is_verified(result: Result) -> bool:
    return result.settings.full == "verify"


def changes(comparison: Comparison) -> str:
    """What verifying did to the sampled tree."""
    made = [
        text.format(counted(n, "split"))
        for status, text in _CHANGES.items()
        if (n := comparison.count(status))
    ]
    return f"Verifying {listed(made)}." if made else "Nothing changed: the sample had found the same splits."


def recurs(recurrence: Recurrence) -> str:
    return (
        f"In {recurrence.n_resamples} resamples this split came again {percent(recurrence.split, 0)} of the "
        f"time, and its predictor {percent(recurrence.predictor, 0)}."
    )


def doubt(tree: Tree, n_sampled: int) -> str:
    """Why a sampled tree is not to be trusted, judged without the full tree; empty if it is."""
    splits = [node for node in tree.nodes if node.split]
    estimated = [node.recurrence.split for node in splits if node.recurrence]
    # These may be leaves only for want of rows, so each counts as a split that was missed.
    n_blind = sum(
        bool(leaf.candidates)
        and not any(candidate.exact for candidate in leaf.candidates)
        and leaf.summary.n / tree.root.summary.n * n_sampled < TRUSTED_ROWS
        for leaf in tree.leaves
    )
    if _sure_splits(tree.root) >= TRUSTED_SHARE * (len(splits) + n_blind):
        return ""
    reasons = []
    if estimated:
        reasons.append(
            f"Estimates decided {count(len(estimated))} of {counted(len(splits), 'split')}, "
            f"which came again in {percent(sum(estimated) / len(estimated), 0)} of resamples."
        )
    if n_blind:
        reasons.append(f"{counted(n_blind, 'node')} stopped on fewer than {TRUSTED_ROWS} sampled rows.")
    return " ".join(reasons)


def _sure_splits(node: Node) -> float:
    """How many splits from here down can be expected again. One that changes takes those below with it."""
    if not node.split:
        return 0.0
    return (node.recurrence.split if node.recurrence else 1.0) * (1 + sum(map(_sure_splits, node.children)))


def advice_note(result: Result) -> Note | None:
    if not (advice := result.advice):
        return None
    full, verified = advice.full_seconds, advice.verified_seconds
    full_takes, verifying_takes = (
        f"would take about {duration(full)}",
        f"would take about {duration(verified)}",
    )
    if result.full and is_verified(result):
        verified = result.full.seconds["total"]
        verifying_takes = f"took {duration(verified)}"
    elif result.full:
        full = result.full.seconds["total"]
        full_takes = f"took {duration(full)}"
    if advice.rate == 1:
        return Note(
            "Sampling is not worth it here: grow the full tree.",
            f"No smaller sample is expected to keep 95% of the splits. The full tree {full_takes}.",
        )
    sample = (
        f"A {rate(advice.rate)} sample is the smallest expected to keep 95% of the splits, "
        f"and took {duration(advice.sampled_seconds)}."
    )
    way = _quickest(advice, full, verified)
    if way == "full":
        return Note(
            "Sampling is not worth it here: the full tree is about as quick.",
            f"{sample} The full tree {full_takes}, and is exact.",
        )
    if way == "verify":
        return Note(
            f"Advice: sample {rate(advice.rate)} and verify.",
            f"{sample} With verifying, which gives exactly the full tree, it {verifying_takes}; "
            f"growing the full tree plainly {full_takes}.",
        )
    return Note(
        f"Advice: sample {rate(advice.rate)}.",
        f"{sample} The full tree {full_takes}. "
        "If you need it, grow it plainly: verifying saves little or no time.",
    )


def _quickest(advice: Advice, full: float, verified: float) -> Recommendation:
    """The adviser's choice, unless a time that the run went on to measure speaks against it."""
    if advice.recommendation == "verify" and verified * TIMING_NOISE < full:
        return "verify"
    was_underrated = full > 2 * max(advice.full_seconds, advice.sampled_seconds)
    is_promising = advice.recommendation != "full" or was_underrated
    return "sample" if is_promising and advice.sampled_seconds * TIMING_NOISE < full else "full"
