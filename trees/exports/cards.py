"""What is shown of each node, as plain values that any drawing of a tree can use."""

from typing import Any

from trees.chaid.settings import Settings
from trees.chaid.tree import Node, Tree
from trees.exports import wording

# More colours than this cannot be told apart; the smaller classes then share the last one.
N_COLOURS = 8
BRANCH_WIDTH = 56


def class_bands(tree: Tree) -> list[dict[str, Any]]:
    """The parts of a class bar, in order: each has a label and the classes that it covers."""
    labels, counts = tree.target.labels, tree.root.summary.counts
    by_size = sorted(range(len(counts)), key=lambda code: -counts[code])
    if len(counts) == 2:
        shown, rest = by_size[::-1], []
    else:
        n_shown = N_COLOURS if len(counts) <= N_COLOURS else N_COLOURS - 1
        shown, rest = sorted(by_size[:n_shown]), sorted(by_size[n_shown:])
    bands = [{"label": labels[code], "classes": [code]} for code in shown]
    return bands + ([{"label": f"{len(rest)} other classes", "classes": rest}] if rest else [])


def outcome(tree: Tree, node: Node, lead: int | None) -> tuple[str, str]:
    """A node's target in brief, as a figure and what goes with it. `lead` is from `lead_class`."""
    summary = node.summary
    if tree.target.level == "scale":
        unit = tree.root.summary.sd
        return f"mean {wording.number(summary.mean, unit)}", f"sd {wording.number(summary.sd, unit)}"
    code = tree.predicted_class(node) if lead is None else lead
    return wording.percent(summary.counts[code] / summary.n), tree.target.labels[code]


def lead_class(tree: Tree) -> int | None:
    """Of two classes the rarer, whose rate every node then shows; otherwise each shows its prediction."""
    return class_bands(tree)[0]["classes"][0] if len(tree.root.summary.counts) == 2 else None


def card(tree: Tree, node: Node, settings: Settings, lead: int | None, *, sampled: bool) -> dict[str, Any]:
    summary = node.summary
    values: dict[str, Any] = {
        "branch": "All rows",
        "size": wording.count(summary.n),
        "share": wording.percent(summary.n / tree.root.summary.n),
        "outcome": outcome(tree, node, lead),
    }
    if node.condition:
        predictor = tree.predictors[node.condition.predictor]
        values["predictor"] = predictor.display_name
        values["branch"] = wording.branch(predictor, node.condition, BRANCH_WIDTH)
        if (whole := wording.branch(predictor, node.condition)) != values["branch"]:
            values["wholeBranch"] = whole
    if tree.target.level == "scale":
        values |= {"mean": summary.mean, "sd": summary.sd}
    else:
        values |= {"counts": [round(n, 2) for n in summary.counts], "predicts": tree.predicted_class(node)}
    if node.split:
        values["split"] = {
            "predictor": tree.predictors[node.split.predictor].display_name,
            "test": wording.split_test(node.split),
            "basis": wording.basis(node.split) if sampled else None,
        }
    else:
        values["stop"] = wording.stop_reason(node, settings)
    return values
