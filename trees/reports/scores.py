"""What the page and the terminal both say of a scored table."""

from dataclasses import replace

from trees.analysis.labelling import labelled_tree
from trees.growing.settings import Settings
from trees.reports.wording import shortened, weighting
from trees.scoring.scored import Scored

_LIST_WIDTH = 120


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
