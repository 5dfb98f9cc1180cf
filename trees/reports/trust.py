"""In plain words: how sure a sampled tree is, the advice on sampling, and what verifying found."""

from typing import NamedTuple

from trees.analysis.result import Result
from trees.reports.wording import count, counted, duration, listed, percent, rate
from trees.sampled.advice import PROMISE, Advice, Recommendation
from trees.tree.comparison import Status, TreeComparison
from trees.tree.nodes import Node, Recurrence, Tree

# A sampled tree that keeps less of the full tree than this is no stand-in for it.
TRUSTED_SHARE = 0.8
# On 400 rows a share is known to within five points, at 95%.
TRUSTED_ROWS = 400
# Timings vary from run to run by about this factor.
TIMING_NOISE = 1.1
# The cube holds the likelier predictors, so one outside it counts as this much of a rival.
_OUTSIDER = 0.5

_CHANGES: dict[Status, str] = {
    "regrouped": "regrouped {}",
    "replaced": "gave {} another predictor",
    "lost": "added {} that the sample missed",
    "extra": "removed {} that only the sample had",
}


class Note(NamedTuple):
    """A caution or a piece of advice."""

    title: str
    text: str


def is_verified(result: Result) -> bool:
    return result.settings.full == "verify"


def changes(comparison: TreeComparison) -> str:
    """What verifying did to the sampled tree."""
    made = [
        text.format(counted(n, "split"))
        for status, text in _CHANGES.items()
        if (n := comparison.count(status))
    ]
    return f"Verifying {listed(made)}." if made else "Nothing changed: the sample had found the same splits."


def recurs(recurrence: Recurrence, tree: Tree) -> str:
    others = replacements(tree, recurrence)
    return (
        f"In {recurrence.n_resamples} resamples this split came again {percent(recurrence.split, 0)} of the "
        f"time, and its predictor {percent(recurrence.predictor, 0)}.{others and f' In its place: {others}.'}"
    )


def replacements(tree: Tree, recurrence: Recurrence) -> str:
    """What the resamples give in a split's place, the commonest first; empty if it always recurs."""
    names = tree.display_names
    others = [("no split" if name is None else names[name], share) for name, share in recurrence.rivals]
    others.append(("other groups", round(recurrence.predictor - recurrence.split, 9)))
    others.sort(key=lambda each: -each[1])
    return ", ".join(f"{name} {percent(share, 0)}" for name, share in others if share)


def doubt(tree: Tree, n_sampled: int) -> str:
    """What may set a sampled tree apart from the full tree, judged without that."""
    splits = [node for node in tree.nodes if node.split]
    reasons = []
    if estimated := [node.recurrence.split for node in splits if node.recurrence]:
        reasons.append(
            f"Estimates decided {count(len(estimated))} of {counted(len(splits), 'split')}, "
            f"which came again in {percent(sum(estimated) / len(estimated), 0)} of resamples."
        )
    if n_thin := sum(_sight(tree, node, n_sampled / tree.root.summary.n) < 1 for node in tree.nodes):
        reasons.append(
            f"In {count(n_thin)} of {counted(len(tree.nodes), 'node')}, predictors outside the cube "
            f"had fewer than {TRUSTED_ROWS} sampled rows, so a better split may have been missed."
        )
    return " ".join(reasons)


def expected_share(tree: Tree, n_sampled: int) -> float:
    """A rough guess at the share of the splits that are kept. One that changes takes those below with it."""
    fraction = n_sampled / tree.root.summary.n

    def n_sure(node: Node) -> float:
        if not node.split:
            return 0.0
        chance = _sight(tree, node, fraction) * (node.recurrence.split if node.recurrence else 1.0)
        return chance * (1 + sum(map(n_sure, node.children)))

    # A leaf may be one only for want of rows.
    n_splits = sum(1.0 if node.split else 1 - _sight(tree, node, fraction) for node in tree.nodes)
    return n_sure(tree.root) / n_splits if n_splits else 1.0


def _sight(tree: Tree, node: Node, fraction: float) -> float:
    """The share of the predictors that had a fair hearing: in the cube, or on enough sampled rows.

    On few rows an estimated rival cannot beat even a weak exact split, and resampling does not show that.
    """
    estimated = tree.estimated_shares[node.id]
    return 1 - _OUTSIDER * estimated * max(0.0, 1 - node.summary.n * fraction / TRUSTED_ROWS)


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
    aim, advising = percent(PROMISE, 0), duration(result.seconds.get("advise", 0))
    if advice.rate == 1:
        return Note(
            "Sampling is not worth it here: grow the full tree.",
            f"Trials found no smaller sample that keeps {aim} of the splits. The full tree {full_takes}.",
        )
    sample = (
        f"In trials, {rate(advice.rate)} samples kept {percent(advice.expected_kept, 0)} of the splits on "
        f"average; the aim is {aim}. The trials took {advising}, which a run at that rate is spared. "
        f"This sampled tree took {duration(advice.sampled_seconds)}."
    )
    way = _quickest(advice, full, verified)
    if way == "full":
        pace = "quicker" if 2 * full < advice.sampled_seconds else "about as quick"
        return Note(
            f"Sampling is not worth it here: the full tree is {pace}.",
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
