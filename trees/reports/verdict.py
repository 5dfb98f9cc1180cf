"""What a result amounts to, in plain words."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from trees.analysis.result import Grown, Result
from trees.reports.origins import estimate_mark, named_trees
from trees.reports.timing import time_saved
from trees.reports.trust import TRUSTED_SHARE, Note, changes, doubt, expected_share, is_verified
from trees.reports.wording import (
    count,
    counted,
    duration,
    listed,
    percent,
    stop_reason,
)
from trees.tree.comparison import SAME_WAY, Alignment, Pair, Status, TreeComparison
from trees.tree.nodes import Tree

_MAY_DIFFER = "Some splits may differ from the full tree’s."
_PART = 0.5  # with a smaller share of the splits kept, it is another tree

MARKS: dict[Status, str] = {
    "kept": "same split",
    "regrouped": "other groups",
    "replaced": "other predictor",
    "lost": "full tree only",
    "extra": "sampled tree only",
    "alike": "same, below a change",
}
CLOSE_CUTS = f"a cut counts as kept when {percent(SAME_WAY, 0)} of the node’s rows go the same way"
BASES = {
    "exact": "Tested on the cube's totals, which count every row; a predictor outside it may be better.",
    "estimated": "Found on the sampled rows alone, so its figures are not those of the full data.",
}


class Figure(NamedTuple):
    """A headline number, with its label and a note."""

    label: str
    value: str
    note: str


@dataclass(frozen=True, slots=True)
class Verdict:
    """What a result amounts to: the headline of its page."""

    tone: Literal["same", "near", "apart", "alone"]
    headline: str
    explanation: str
    figures: tuple[Figure, ...]
    cautions: tuple[Note, ...]


def verdict(result: Result) -> Verdict:
    return with_close_cuts(_verdict(result), result.comparison)


def with_close_cuts(said: Verdict, alignment: Alignment | None) -> Verdict:
    """It then says how many splits were kept with other cut points, and by which rule."""
    if not (alignment and alignment.n_close):
        return said
    note = f"In {counted(alignment.n_close, 'kept split')} the cut points differ a little: {CLOSE_CUTS}."
    return replace(said, explanation=f"{said.explanation.strip()} {note}")


def has_close_cuts(pair: Pair, full: Tree, sampled: Tree) -> bool:
    """Whether the two splits count as the same, though their cut points are not."""
    if pair.status not in ("kept", "alike") or pair.full is None or pair.sampled is None:
        return False
    one, other = (
        {child.path[-1].interval for child in node.children}
        for node in (full.nodes[pair.full], sampled.nodes[pair.sampled])
    )
    return one != other


def _verdict(result: Result) -> Verdict:
    if result.is_first_look:
        return _first_look(result)
    if result.comparison and result.full and result.sampled and is_verified(result):
        figures = _figures_verified(result.comparison, result.full, result.sampled)
        headline = "Verified: the tree is now exactly the full tree"
        return Verdict("same", headline, changes(result.comparison), figures, ())
    cautions = tuple(filter(None, (_too_small(result), _no_time_saved(result))))
    if not (result.comparison and result.full and result.sampled):
        return Verdict("alone", *_describe_alone(result), _figures_alone(result), cautions)
    comparison = result.comparison
    figures = _figures_compared(comparison, result.full, result.sampled)
    advice = "The full tree is the result to use."
    if comparison.verdict == "identical":
        splits = "Every split is kept and none is extra" if result.tree.root.split else "Neither tree splits"
        explanation = f"{splits}. {advice}"
        return Verdict(
            "same", "The sample gives the same tree as the full data", explanation, figures, cautions
        )
    where = where_they_part(comparison)
    if comparison.verdict == "inner-nodes-differ":
        headline = "The sample finds the same predictors, but inner nodes differ"
        explanation = f"Both trees use their predictors in the same order, and differ {where}. {advice}"
        return Verdict("near", headline, explanation, figures, cautions)
    explanation = f"The order of predictors differs, and so do splits {where}. {advice}"
    if comparison.splits_kept >= TRUSTED_SHARE:
        return Verdict("near", "The sample keeps most of the full tree", explanation, figures, cautions)
    if comparison.splits_kept >= _PART:
        return Verdict("apart", "The sample keeps only part of the full tree", explanation, figures, cautions)
    return Verdict("apart", "The sample gives a different tree", explanation, figures, cautions)


def _first_look(result: Result) -> Verdict:
    assert result.sample
    headline = f"First look, an estimate: {_shape(result.tree)}"
    explanation = (
        f"Grown on {counted(result.sample.rows, 'random row')}. Sizes and figures are estimates, with 95% "
        "intervals. The full tree may split differently, above all in its lower levels."
    )
    if result.sample.rows >= result.rows:
        headline = f"First look: {_shape(result.tree)}"
        explanation = f"The table is small, so it was grown on all {counted(result.rows, 'row')}."
    return Verdict("alone", headline, explanation, _figures_alone(result), ())


def where_they_part(alignment: Alignment) -> str:
    levels = listed([str(level) for level in alignment.levels])
    return f"at level{'s' if len(alignment.levels) > 1 else ''} {levels}"


def marks(alignment: Alignment, meanings: Mapping[Status, str] = MARKS) -> list[dict[str, Any]]:
    """The key to what became of the splits, with how often each befell."""
    if alignment.n_close:
        meanings = {**meanings, "kept": f"{meanings['kept']}; ≈ {CLOSE_CUTS}"}
    return [
        {"status": status, "meaning": meaning, "count": alignment.count(status)}
        for status, meaning in meanings.items()
        if status != "alike" or alignment.count(status)
    ]


def _n_splits(tree: Tree) -> int:
    return len(tree.nodes) - len(tree.leaves)


def _shape(tree: Tree) -> str:
    if not tree.root.split:
        return f"The tree of {tree.target.display_name} has no split"
    first = tree.predictors[tree.root.split.predictor].display_name
    return f"{counted(len(tree.leaves), 'segment')}, split first by {first}"


def _describe_alone(result: Result) -> tuple[str, str]:
    tree, headline = result.tree, _shape(result.tree)
    if result.full:
        noun = "training row" if result.settings.has_holdout else "row"
        how = "then edited by hand" if result.settings.edits else "with no sampling"
        why = stop_reason(tree.root, result.settings)
        whole = f" The root is not split because {why}." if why else ""
        return headline, f"Grown on all {counted(result.rows, noun)}, {how}.{whole}"
    return headline, "Grown on a sample, with no full tree to compare it with."


def _figures_alone(result: Result) -> tuple[Figure, ...]:
    [(_, grown)] = named_trees(result)
    tree = grown.tree
    splits = f"on {len(tree.order)} of {counted(len(tree.predictors), 'predictor')}"
    rows = Figure(
        "Rows",
        count(result.rows),
        "not held out" if result.settings.has_holdout else "all of the usable rows",
    )
    if result.sample:
        n_exact = tree.tally.n_exact
        splits = f"{count(n_exact)} exact, {count(_n_splits(tree) - n_exact)} estimated"
        rows = Figure(
            "Rows sampled", count(result.sample.rows), f"of {estimate_mark(result)}{count(result.rows)}"
        )
    deep = f"at most {counted(tree.nodes[-1].depth, 'level')} deep"
    return (
        rows,
        Figure("Splits", count(_n_splits(tree)), splits),
        Figure("Segments", count(len(tree.leaves)), deep if tree.root.split else "the root alone"),
        Figure("Time", duration(grown.seconds["total"]), "in total"),
    )


def splits_kept(comparison: Alignment, full: Grown) -> Figure:
    if not full.tree.root.split:
        return Figure("Splits kept", "–", "there is no split to keep")
    kept = f"{count(comparison.count('kept'))} of {counted(_n_splits(full.tree), 'split')}"
    if comparison.n_close:
        kept += f", {count(comparison.n_close)} with close cuts"
    return Figure("Splits kept", percent(comparison.splits_kept, 0), kept)


def _figures_verified(comparison: TreeComparison, full: Grown, sampled: Grown) -> tuple[Figure, ...]:
    return (
        splits_kept(comparison, full),
        Figure("Scans to verify", count(full.scans), f"after {count(sampled.scans)} to sample"),
        Figure(
            "Time to verify",
            duration(full.seconds["grow"]),
            f"{duration(full.seconds['total'])} with sampling",
        ),
    )


def fit(tree: Tree, score: float) -> str:
    """An accuracy or, for a scale target, an R squared."""
    return f"{score:z.3f}" if tree.target.level == "scale" else percent(score)


def _figures_compared(comparison: TreeComparison, full: Grown, sampled: Grown) -> tuple[Figure, ...]:
    scale = full.tree.target.level == "scale"
    scores = [fit(full.tree, score) for score in (comparison.sampled_accuracy, comparison.full_accuracy)]
    return (
        splits_kept(comparison, full),
        Figure("Predicted alike", percent(comparison.agreement), "of all rows"),
        Figure("Sampled R²" if scale else "Sampled accuracy", scores[0], f"full tree {scores[1]}"),
        Figure(
            "Sampled time",
            duration(sampled.seconds["total"]),
            f"full tree {duration(full.seconds['total'])}",
        ),
    )


def _no_time_saved(result: Result) -> Note | None:
    if not (result.full and result.sampled) or time_saved(result) or result.advice:
        return None
    full, sampled = result.full.seconds["total"], result.sampled.seconds["total"]
    return Note(
        "Sampling saved no time." if sampled >= full else "Sampling saved no time to speak of.",
        f"It took {duration(sampled)}, the full tree {duration(full)}.",
    )


def _too_small(result: Result) -> Note | None:
    if not (result.sampled and result.sample):
        return None
    tree, n_sampled = result.sampled.tree, result.sample.rows
    n_estimated = _n_splits(tree) - tree.tally.n_exact
    if n_estimated and not (result.comparison or tree.tally.has_recurrence):
        # A run that goes on to the full tree spares itself the resamples that would give a share.
        text = f"Estimates decided {count(n_estimated)} of {counted(_n_splits(tree), 'split')}."
        return Note(_MAY_DIFFER, text)
    share = result.comparison.splits_kept if result.comparison else expected_share(tree, n_sampled)
    if share >= TRUSTED_SHARE:
        return None
    if result.comparison:
        title, text = "The sample misses some splits.", "A higher rate should keep more splits."
    else:
        title = _MAY_DIFFER
        text = (
            f"Roughly {percent(round(20 * share) / 20, 0)} of the splits are expected to be the same. "
            f"{doubt(tree, n_sampled)} Raise the rate, or verify the tree."
        )
    return Note(title if share >= _PART else "The sample is too small to trust.", text)
