"""What the page and the terminal both say of a scored table."""

from collections.abc import Callable
from dataclasses import replace

from trees.analysis.labelling import labelled_tree
from trees.growing.settings import Settings
from trees.reports.rule_words import rule
from trees.reports.tables import Cell
from trees.reports.wording import percent, shortened, weighting
from trees.scoring.moves import ALPHA, LEAST_MEAN_CHANGE, LEAST_ODDS_RATIO, LEAST_SHARE_CHANGE, Change
from trees.scoring.scored import Scored
from trees.tree.nodes import Tree

# The customary bounds of the population stability index.
SOME_SHIFT, LARGE_SHIFT = 0.1, 0.25
_LIST_WIDTH, _RULE_WIDTH = 120, 80


def segment_words(tree: Tree, leaf: int) -> str:
    return tree.nodes[leaf].name or rule(tree, tree.nodes[leaf], _RULE_WIDTH)


def change_cell(change: Change | None, worded: Callable[[float], str]) -> Cell:
    """The later figure, with an arrow if it has really moved."""
    if change is None:
        return Cell("–")
    if not change.has_moved:
        return Cell(worded(change.now), change.now)
    return Cell(f"{'▲' if change.now > change.then else '▼'} {worded(change.now)}", change.now, "weak")


def moved_note(tree: Tree) -> str:
    is_scale = tree.target.level == "scale"
    own = f"a mean by {LEAST_MEAN_CHANGE:g} standard deviations of the target, or " * is_scale
    return (
        f"A segment has moved (▲ or ▼) when its share or its {'mean' if is_scale else 'rate'} differs from "
        f"training beyond chance, at the {percent(ALPHA, 0)} level corrected for the number of segments, and "
        f"by enough to matter: {own}odds by a factor of {LEAST_ODDS_RATIO:g}, as from 4% to 5% or from 50% "
        f"to 56%. A share must also change by {percent(LEAST_SHARE_CHANGE, 0)} of all rows."
    )


def scored_weighting(settings: Settings) -> str:
    clause = weighting(settings)
    return clause and f"In training, {clause}. The same goes for a scored table that has the column."


def labelled_scores(scored: Scored, settings: Settings) -> Scored:
    tree = labelled_tree(scored.tree, settings)
    return replace(scored, tree=tree, assessment=scored.assessment and replace(scored.assessment, tree=tree))


def unknown_classes(scored: Scored) -> str:
    """Why a table that has values of the target was not judged; empty unless all are strange to the tree."""
    target = scored.tree.target
    n_unseen = scored.unseen.get(target.name, 0)
    if not n_unseen or n_unseen + scored.missing.get(target.name, 0) < scored.n_rows:
        return ""
    classes = shortened([f"“{label}”" for label in target.labels], _LIST_WIDTH)
    return (
        f"The predictions were not judged, because none of the table’s values of {target.display_name} "
        f"is a class that the tree knows. Its classes are {classes}."
    )
