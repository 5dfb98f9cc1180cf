"""What a tree says of its target, in three sentences: the highest and lowest segments, and the drivers."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from trees.analysis.result import Result
from trees.base.variable import Variable
from trees.reports import rule_words, wording
from trees.reports.gains_tables import response_column
from trees.tree.assessment import importance
from trees.tree.nodes import Node, Tree
from trees.tree.routes import Condition

# The rate of fewer rows is mostly chance, so a larger segment leads where there is one.
ENOUGH_ROWS = 30
_MOST_DRIVERS, _LEAST_DRIVER = 3, 0.01
_MOST_CONDITIONS, _LIST_WIDTH = 4, 36


class Finding(NamedTuple):
    """One sentence, in parts that a page can set apart."""

    lead: str
    rest: str
    evidence: str = ""  # the figures behind it
    node: int | None = None  # the segment that it is about

    @property
    def text(self) -> str:
        return f"{self.lead} {self.rest}{f' ({self.evidence})' if self.evidence else ''}."


def findings(result: Result) -> list[Finding]:
    """Of the tree to use, for the class of interest. Pass a `labelled` result."""
    tree, focus = result.tree, result.focus
    if not tree.root.split:
        why = wording.stop_reason(tree.root, result.settings)
        return [Finding("There are no segments:", f"the root is not split because {why}")]
    sizes, responses = tree.leaf_summaries.n, tree.leaf_summaries.responses(focus).round(12)
    is_large = sizes >= ENOUGH_ROWS
    found = []
    for word, sign in (("highest", 1), ("lowest", -1)):
        ranked = np.lexsort((-sizes, -sign * responses, sizes == 0))
        chosen = ranked[is_large[ranked].argmax() if is_large.sum() > 1 else 0]
        found.append(_segment(result, tree.leaves[chosen], word, passed_over=chosen != ranked[0]))
    if found[0].node == found[1].node:
        found = [Finding(f"The {subject(result)} is the same", "in every segment of a useful size")]
    return found + _drivers(tree)


def subject(result: Result) -> str:
    """Such as `rate of “yes”` or `mean of wage`."""
    target, focus = result.tree.target, result.focus
    return f"mean of {target.display_name}" if focus is None else f"rate of “{target.labels[focus]}”"


def overall(result: Result) -> str:
    """The rate or mean of all the training rows."""
    return response_column(result.tree)[1](result.tree.root.summary.response(result.focus))


def _segment(result: Result, leaf: Node, extreme: str, *, passed_over: bool) -> Finding:
    tree, focus = result.tree, result.focus
    _, worded = response_column(tree)
    about = "" if result.full else "about "
    evidence = [about + wording.counted(leaf.summary.n, "row")]
    if leaf.bounds:
        low, high = map(worded, leaf.bounds[focus or 0])
        evidence.append(f"95% interval {low} to {high}")
    # With folds, a node's test figure is a prediction and not a rate that was seen.
    if leaf.test and leaf.test.summary.n and result.settings.has_holdout:
        tested = leaf.test.summary
        evidence.append(f"{worded(tested.response(focus))} in {wording.counted(tested.n, 'test row')}")
    if leaf.test and not leaf.test.holds_up:
        evidence.append("it does not hold up")
    if passed_over:
        evidence.append(f"segments under {ENOUGH_ROWS} rows aside")
    lead = f"The {subject(result)} is {extreme}, at {about}{worded(leaf.summary.response(focus))},"
    named = f"in “{leaf.name}”, " if leaf.name else ""
    return Finding(lead, f"{named}where {_rule(tree, leaf)}", "; ".join(evidence), leaf.id)


def _rule(tree: Tree, leaf: Node) -> str:
    clauses = [_clause(tree.predictors[each.predictor], each) for each in rule_words.narrowest(leaf.path)]
    if len(clauses) > _MOST_CONDITIONS:
        shown = clauses[: _MOST_CONDITIONS - 1]
        clauses = [*shown, f"{len(clauses) - len(shown)} more conditions hold"]
    if len(clauses) > 1 and any(mark in each for each in clauses for mark in (", ", " and ")):
        return f"{'; '.join(clauses[:-1])}; and {clauses[-1]}"
    return wording.listed(clauses)


def _clause(predictor: Variable, condition: Condition) -> str:
    values = rule_words.branch(predictor, condition, _LIST_WIDTH)
    if predictor.level == "nominal":
        labels = [*condition.labels(predictor), *["(missing)"] * condition.has_missing]
        # At least one is named, however long.
        n_shown = max(1, sum(end <= _LIST_WIDTH for end in accumulate(len(label) + 2 for label in labels)))
        if len(labels) > n_shown + 1:
            labels[n_shown:] = [f"{wording.count(len(labels) - n_shown)} others"]
        values = wording.listed([f"“{label}”" if ", " in label else label for label in labels], "or")
    return f"{predictor.display_name} is {values}"


def _drivers(tree: Tree) -> list[Finding]:
    names = tree.display_names
    shares = [(name, share) for name, share in importance(tree).items() if share >= _LEAST_DRIVER]
    if not shares:
        return []
    if len(shares) == 1:
        return [Finding("The main driver is", names[shares[0][0]])]
    main = shares[:_MOST_DRIVERS]
    parts = wording.listed([wording.percent(share, 0) for _, share in main])
    drivers = wording.listed([names[name] for name, _ in main])
    return [Finding("The main drivers are", drivers, f"{parts} of what the tree explains")]
