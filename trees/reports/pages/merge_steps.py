"""How a split's categories became its groups, step by step in words."""

from typing import NamedTuple

from trees.base.variable import MISSING, Variable
from trees.reports import rule_words, wording
from trees.tree.nodes import Node, Tree
from trees.tree.routes import Condition

_WIDTH = 60
MOST_STEPS = 100
_REASONS = {
    "alike": "the most alike",
    "small_effect": "too small a difference",
    "small_group": "one was too small",
    "missing": "missing joins the most alike",
    "divided": "they differ after all",
}


class Step(NamedTuple):
    """One merge, in words."""

    left: str
    verb: str
    right: str
    reason: str
    p: str


def merge_steps(tree: Tree, node: Node) -> list[Step]:
    """Of very many the last, which are those that decide the groups."""
    if not node.split:
        return []
    predictor = tree.predictors[node.split.predictor]
    members = {code: [code] for child in node.children for code in child.path[-1].codes}
    # A division records only where each part begins, so from then on a group is known by that alone.
    unknown: set[int] = set()

    def name(first: int) -> str:
        if first in unknown:
            return f"the group of {_group(predictor, [first])}"
        return _group(predictor, members[first])

    steps, n_passed_over = [], len(node.split.merges) - MOST_STEPS
    for position, (left, right, reason, log_p) in enumerate(node.split.merges):
        if is_division := reason == "divided":
            unknown |= {left, right}
        verb = "parted from" if is_division else "+"
        if position >= n_passed_over:
            steps.append(Step(name(left), verb, name(right), _REASONS[reason], wording.p_value(log_p)))
        if unknown & {left, right}:
            unknown.add(left)
        else:
            members[left] += members[right]
    return steps


def _group(predictor: Variable, codes: list[int]) -> str:
    present, interval = sorted(code for code in codes if code != MISSING), None
    if predictor.level == "scale" and (inside := [code for code in present if code < predictor.n_ordered]):
        bounds = (None, *predictor.cuts, None)
        interval = bounds[inside[0]], bounds[inside[-1] + 1]
    ordered = (*present, MISSING) if MISSING in codes else tuple(present)
    return rule_words.branch(predictor, Condition(0, ordered, interval=interval), _WIDTH)
