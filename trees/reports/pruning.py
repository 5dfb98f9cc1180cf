"""The sizes to which a CART or QUEST tree can be pruned, as a table."""

from trees.analysis.result import Result
from trees.reports.tables import Group, ReportTable, figure
from trees.reports.wording import count, counted, number
from trees.tree.nodes import PruningStep, Tree

_MOST_STEPS = 100


def offered_steps(tree: Tree) -> dict[int, PruningStep]:
    """By position. Of very many, the tree's own, and others that lie closer the smaller the trees are."""
    steps = dict(enumerate(tree.pruning))
    if len(steps) <= _MOST_STEPS:
        return steps
    spread = {len(steps) - round(len(steps) ** (i / (_MOST_STEPS - 1))) for i in range(_MOST_STEPS)}
    return {i: step for i, step in steps.items() if i in spread or step.n_leaves == len(tree.leaves)}


def pruning_table(result: Result) -> ReportTable | None:
    """A row for each of the `offered_steps`; None if there is no choice."""
    tree = result.tree
    if all(step.n_leaves == len(tree.leaves) for step in tree.pruning):
        return None
    worded = number if result.focus is None else "{:,.4f}".format
    is_tested = tree.pruning[0].test_risk is not None
    rows = [
        [
            figure(step.n_leaves, count),
            figure(step.complexity, number),
            figure(step.risk, worded),
            *(figure(each, worded) for each in (step.test_risk, step.standard_error) if is_tested),
        ]
        for step in offered_steps(tree).values()
    ]
    columns = ["Leaves", "Complexity", "Training risk", *["Cross-validated", "Standard error"] * is_tested]
    return ReportTable("Risk against size", [Group("", columns)], rows)


def pruning_note(result: Result) -> str:
    tree = result.tree
    notes = [f"This tree has {counted(len(tree.leaves), 'segment')}."]
    if len(tree.leaves) > tree.pruning[0].n_leaves:
        notes.append("Splits that lower no risk are the first to be pruned.")
    if tree.pruning[0].test_risk is None:
        notes.append("Training risk always favours the larger tree: run with folds to see where that stops.")
    if tree.priors:
        notes.append("These risks take the classes to be as common as the priors say.")
    return " ".join(notes)
