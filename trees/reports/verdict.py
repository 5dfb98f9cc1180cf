"""What a result amounts to, in plain words."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from trees.analysis.result import Grown, Result
from trees.base.wording import brief
from trees.reports.trust import TIMING_NOISE, TRUSTED_SHARE, Note, changes, doubt, expected_share, is_verified
from trees.reports.wording import (
    count,
    counted,
    duration,
    listed,
    number,
    percent,
    rate,
    shortened,
    stop_reason,
)
from trees.tree.comparison import SAME_WAY, Alignment, Pair, Status, TreeComparison
from trees.tree.nodes import Tree

FULL, SAMPLED, FIRST_LOOK = "Full tree", "Sampled tree", "First look"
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


def named_trees(result: Result) -> list[tuple[str, Grown]]:
    trees = {FULL: result.full, FIRST_LOOK if result.is_first_look else SAMPLED: result.sampled}
    return [(name, grown) for name, grown in trees.items() if grown]


def times_ready(result: Result) -> dict[str, float]:
    """The seconds until each tree was ready, if a first look came before the others."""
    names = {"first_look": FIRST_LOOK, "sampled": SAMPLED, "full": FULL}
    ready = {name: result.ready[key] for key, name in names.items() if key in result.ready}
    return ready if FIRST_LOOK in ready and len(ready) > 1 else {}


def alone(result: Result) -> Result:
    """With only the tree to use."""
    return replace(result, sampled=None, sample=None, comparison=None, advice=None) if result.full else result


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


def order(tree: Tree) -> list[str]:
    """The tree's order of predictors, by the names that its nodes show."""
    names = {predictor.name: predictor.display_name for predictor in tree.predictors}
    return [names[name] for name in tree.order]


def extent(result: Result, grown: Grown) -> str:
    """The rows that the tree was grown on, after the base that they come from."""
    rows = _rows_grown_on(result, grown)
    if not result.base:
        return rows
    whole = f"{counted(result.base.rows, 'row')} · "
    return f"{result.base} · " + (rows.removeprefix(whole) if rows.startswith(whole) else f"grown on {rows}")


def _rows_grown_on(result: Result, grown: Grown) -> str:
    """The rows that a tree was grown on, and its size."""
    rows = _about(result) + counted(result.rows, "row")
    # Weights have a mean of 1 over all the rows, but not quite over those that are not held out.
    if result.settings.weight and (weighted := count(grown.tree.root.summary.n)) != count(result.rows):
        rows += f" ({weighted} weighted)"
    if result.sample and grown is result.sampled:
        rows = f"{count(result.sample.rows)} of {rows}"
    elif is_verified(result):
        rows = f"verified on {rows}"
    return f"{rows} · {counted(len(grown.tree.nodes), 'node')}"


def sample_note(result: Result) -> str:
    """How the sample was drawn; empty without one."""
    sample, settings = result.sample, result.settings
    if not (sample and settings.rate):
        return ""
    cube = ""
    if sample.cube_columns:
        columns = shortened(list(map(brief, sample.cube_columns)), 120)
        cube = f", from {counted(sample.cells, 'cell')} of a cube on {columns}"
    return (
        f"The sample has {counted(sample.rows, 'row')} (rate {rate(settings.share)}, {settings.design} "
        f"design, seed {settings.seed}){cube}. Its nodes are weighted up to rows of the full data."
    )


def verified_time_note(result: Result) -> str:
    return "The full tree’s total includes the sampled tree that guided it." if is_verified(result) else ""


def shared_time_note(result: Result) -> str:
    """The stages that count towards no tree's time; empty if none was timed."""
    stages = {
        "read": "reading",
        "prepare": "preparing",
        "compile": "compiling",
        "advise": "advising",
        "trust": "checking the estimates",
        "compare": "comparing",
        "validate": "validating",
        "stability": "resampling",
    }
    spent = [
        f"{stages.get(key, key)} {duration(s)}" for key, s in (result.seconds or {}).items() if s >= 1e-4
    ]
    times = "the total time" if times_ready(result) else "these times"
    return f"Not counted in {times}: {', '.join(spent)}." if spent else ""


def omissions(result: Result) -> list[tuple[str, list[str]]]:
    """The columns and rows that were not used, as headings with their reasons."""
    about = _about(result)
    n_dropped = sum(rows for _, rows in result.dropped)
    sections = [
        (
            f"{counted(len(result.left_out), 'column')} left out",
            [f"{column}: {reason}" for column, reason in result.left_out],
        ),
        (
            f"{about.capitalize()}{counted(n_dropped, 'row')} dropped",
            [f"{about}{counted(rows, 'row')}: {reason}" for reason, rows in result.dropped],
        ),
    ]
    return [section for section in sections if section[1]]


def _n_splits(tree: Tree) -> int:
    return len(tree.nodes) - len(tree.leaves)


def _about(result: Result) -> str:
    """To go before a number of the table's rows, which a first look may only have estimated."""
    return "" if result.is_counted else "about "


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
        rows = Figure("Rows sampled", count(result.sample.rows), f"of {_about(result)}{count(result.rows)}")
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


def time_saved(result: Result) -> str:
    """By how much sampling was quicker; empty if it was not, or there is nothing to compare."""
    if not (result.full and result.sampled) or is_verified(result):
        return ""
    full, sampled = result.full.seconds["total"], result.sampled.seconds["total"]
    if not 0 < sampled * TIMING_NOISE < full:
        return ""
    return f"The sampled tree came {number(round(full / sampled, 1))} times as fast as the full tree."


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
