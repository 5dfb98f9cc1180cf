"""What is shown of each node, as plain values that any drawing of a tree can use."""

from typing import Any

from trees.growing.settings import Settings
from trees.reports import rule_words, trust, wording
from trees.tree.nodes import Node, Tree
from trees.tree.summary import Summary

# More colours than this cannot be told apart; the smaller classes then share the last one.
N_COLOURS = 8
BRANCH_WIDTH = 56


def class_bands(tree: Tree, focus: int | None) -> list[dict[str, Any]]:
    """The parts of a class bar, in order: each has a label, a colour and the classes that it covers."""
    if focus is None:
        return []
    labels, counts = tree.target.labels, tree.root.summary.counts

    def band(codes: list[int], colour: int | str, label: str | None = None) -> dict[str, Any]:
        return {"label": label or labels[codes[0]], "classes": codes, "colour": f"band-{colour}"}

    if len(counts) == 2:
        return [band([focus], 0), band([1 - focus], "rest")]
    if tree.target.level == "ordinal":
        n_bands = min(len(counts), N_COLOURS)
        runs = [[c for c in range(len(counts)) if c * n_bands // len(counts) == i] for i in range(n_bands)]
        return [
            band(
                run,
                f"step-{round(i * (N_COLOURS - 1) / max(1, n_bands - 1))}",
                f"{labels[run[0]]} to {labels[run[-1]]}" if run[1:] else None,
            )
            for i, run in enumerate(runs)
        ]
    by_size = sorted(range(len(counts)), key=lambda code: (code != focus, -counts[code]))
    n_shown = N_COLOURS if len(counts) <= N_COLOURS else N_COLOURS - 1
    shown, rest = sorted(by_size[:n_shown]), sorted(by_size[n_shown:])
    bands = [band([code], i) for i, code in enumerate(shown)]
    return bands + ([band(rest, n_shown, f"{len(rest)} other classes")] if rest else [])


def held_out_note(settings: Settings) -> str:
    """What a node's test figures are; empty without validation."""
    if settings.folds:
        return "A node’s test figure is what the trees grown without its rows predict for them."
    return (
        "A node’s test figures are those of the held-out rows that reach it." if settings.has_holdout else ""
    )


def _figures(tree: Tree, summary: Summary, total: float, focus: int | None) -> dict[str, Any]:
    """Some of a node's rows. Their outcome is a figure and what goes with it."""
    size = {"size": wording.count(summary.n), "share": wording.percent(summary.n / total if total else 0)}
    if not summary.n:
        return size | {"outcome": ("", "no rows")}
    if focus is None:
        mean, sd = (wording.number(value, tree.root.summary.sd) for value in (summary.mean, summary.sd))
        return size | {"outcome": (f"mean {mean}", f"sd {sd}"), "mean": summary.mean, "sd": summary.sd}
    outcome = wording.percent(summary.counts[focus] / summary.n), tree.target.labels[focus]
    return size | {"outcome": outcome, "counts": [round(n, 2) for n in summary.counts]}


def _interval(tree: Tree, node: Node, focus: int | None) -> dict[str, Any]:
    """The 95% interval of an estimated node's outcome, and those of all its classes."""
    if focus is None:
        low, high = (wording.number(bound, tree.root.summary.sd) for bound in node.bounds[0])
    else:
        low, high = map(wording.percent, node.bounds[focus])
    bounds = node.bounds if focus is None else [[round(bound, 5) for bound in pair] for pair in node.bounds]
    return {"interval": f"{low} to {high}", "bounds": bounds}


def _brief_p(p: str) -> str:
    """`p_value` gives three decimals, and below those a power of ten or zero, which a card has no use for."""
    return "p < 0.001" if "×" in p or p == "p = 0" else p


def card(tree: Tree, node: Node, settings: Settings, focus: int | None, *, sampled: bool) -> dict[str, Any]:
    summary = node.summary
    values: dict[str, Any] = {"branch": "All rows"} | _figures(tree, summary, tree.root.summary.n, focus)
    values["part"] = round(summary.n / (tree.root.summary.n or 1), 4)
    if node.name:
        values["name"] = node.name
    if node.edited:
        values["edited"] = True
    if node.bounds:
        values |= _interval(tree, node, focus)
    if node.test and tree.root.test:
        values["test"] = _figures(tree, node.test.summary, tree.root.test.summary.n, focus)
        values["weak"] = not node.test.holds_up
    if node.condition:
        predictor = tree.predictors[node.condition.predictor]
        values["predictor"] = predictor.display_name
        values["branch"] = rule_words.branch_into(tree, node, BRANCH_WIDTH)
        if (whole := rule_words.branch_into(tree, node)) != values["branch"]:
            values["wholeBranch"] = whole
    if focus is not None:
        values["predicts"] = code = tree.predicted_class(node)
        # Otherwise the rate of one class tells the prediction.
        if tree.costs or tree.priors or len(summary.counts) > 2:
            values["prediction"] = (
                f"{tree.target.labels[code]} ({wording.percent(summary.counts[code] / summary.n)})"
            )
    if node.split:
        test = wording.split_test(node.split.evidence, tree, settings)
        values["split"] = {
            "predictor": tree.predictors[node.split.predictor].display_name,
            "test": test,
            "p": _brief_p(test.p),
            "basis": wording.basis(node.split) if sampled else None,
        }
        if node.recurrence:
            values["split"] |= {
                "recurs": f"recurs {wording.percent(node.recurrence.split, 0)}",
                "recurrence": trust.recurs(node.recurrence, tree),
                "shaky": node.recurrence.split < trust.TRUSTED_SHARE,
            }
    else:
        values["stop"] = wording.stop_reason(node, settings)
    return values
