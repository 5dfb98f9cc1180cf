"""The context of templates/result/node.html: one node, and why it is as it is."""

import math
from typing import Any

from trees.analysis.result import Result
from trees.growing.settings import Settings
from trees.reports import rule_words, trust, wording
from trees.reports.cards import BRANCH_WIDTH, card, class_bands
from trees.reports.origins import FULL, named_trees
from trees.reports.pages.merge_steps import MOST_STEPS, merge_steps
from trees.tree.nodes import Candidate, Node, Tree

CANDIDATES_AT_FIRST = 6


def node_context(result: Result, side: int, node: Node, *, all_candidates: bool = False) -> dict[str, Any]:
    """`side` is the position of the node's tree among those that the result has."""
    name, grown = named_trees(result)[side]
    tree, settings, focus = grown.tree, result.settings, result.focus
    ranked = sorted(node.candidates, key=lambda each: (each.obstacle is not None, -each.strength))
    chosen = node.split.predictor if node.split else None
    return {
        "node": {
            "id": node.id,
            "name": node.name,
            "tree": name,
            "is_leaf": not node.split,
            "has_splits_below": any(child.split for child in node.children),
            "test": wording.split_test(node.split.evidence, tree, settings) if node.split else (),
            "card": card(tree, node, settings, focus, sampled=name != FULL),
            "effective": wording.count(node.summary.effective) if settings.weight else "",
            "rule": [
                (
                    tree.predictors[each.predictor].display_name,
                    rule_words.branch(tree.predictors[each.predictor], each),
                )
                for each in rule_words.narrowest(node.path)
            ],
            "target": tree.target.display_name,
            "distribution": _spreads(tree, node) if focus is None else _classes(tree, node, focus),
            "held_out": _held_out(tree, node, focus) if settings.has_holdout else "",
            "why": _why(tree, node, ranked, settings)
            + (f" {trust.recurs(node.recurrence, tree)}" if node.recurrence else ""),
            "is_estimated": name != FULL,
            "candidates": [
                _candidate(tree, each, settings) | {"rank": rank, "chosen": each.predictor == chosen}
                for rank, each in enumerate(ranked, start=1)
                if all_candidates or rank <= CANDIDATES_AT_FIRST or each.predictor == chosen
            ],
            "n_candidates": len(ranked),
            "evidence_note": wording.evidence_note(settings),
            "missing_note": wording.missing_note(tree, settings),
            "surrogates": _surrogates(tree, node),
            "merges": settings.growing.statistics == "tables",
            "steps": merge_steps(tree, node),
            "n_earlier_steps": max(0, len(node.split.merges) - MOST_STEPS) if node.split else 0,
            "groups": [rule_words.branch_into(tree, child) for child in node.children],
            "is_grouped_by_hand": _is_grouped_by_hand(node),
        }
    }


def _classes(tree: Tree, node: Node, focus: int) -> list[dict[str, Any]]:
    """Each class's share here and in the root. A bar runs from `start` to `end`, in percent."""
    here, root, predicted = node.summary, tree.root.summary, tree.predicted_class(node)
    return [
        {
            "label": tree.target.labels[code],
            "colour": band["colour"],
            "is_predicted": code == predicted,
            "count": wording.count(here.counts[code]),
            "here": wording.percent(here.counts[code] / here.n),
            "root": wording.percent(root.counts[code] / root.n),
            "interval": " to ".join(map(wording.percent, node.bounds[code])) if node.bounds else "",
            "start": 0,
            "end": 100 * here.counts[code] / here.n,
            "mark": 100 * root.counts[code] / root.n,
        }
        for band in class_bands(tree, focus)
        for code in band["classes"]
    ]


def _spreads(tree: Tree, node: Node) -> list[dict[str, Any]]:
    """The mean and one standard deviation about it, here and in the root, on one scale."""
    both = {"This node": node.summary, "All rows": tree.root.summary}
    low = min(each.mean - each.sd for each in both.values())
    width = max(each.mean + each.sd for each in both.values()) - low or math.inf
    return [
        {
            "label": label,
            "colour": colour,
            "here": wording.number(each.mean, tree.root.summary.sd),
            "root": wording.number(each.sd, tree.root.summary.sd),
            "start": 100 * (each.mean - each.sd - low) / width,
            "end": 100 * (each.mean + each.sd - low) / width,
            "mark": 100 * (each.mean - low) / width,
        }
        for (label, each), colour in zip(both.items(), ("band-4", "band-rest"), strict=True)
    ]


def _held_out(tree: Tree, node: Node, focus: int | None) -> str:
    if not (node.test and (test := node.test.summary).n):
        return "No test row reaches it."
    if focus is None:
        figure = f"the mean is {wording.number(test.mean, tree.root.summary.sd)}"
    else:
        figure = f"{wording.percent(test.counts[focus] / test.n)} are {tree.target.labels[focus]}"
    doubt = "" if node.test.holds_up else " That differs from the training rows by more than chance."
    return f"In its {wording.counted(test.n, 'test row')}, {figure}.{doubt}"


def _surrogates(tree: Tree, node: Node) -> list[dict[str, Any]]:
    """Best first, each with the values that it sends to each child."""
    return [
        {
            "name": tree.predictors[rule.predictor].display_name,
            "association": f"{rule.association:.3f}",
            "ways": [
                (child.id, rule_words.sent_to(tree.predictors[rule.predictor], rule, i, BRANCH_WIDTH))
                for i, child in enumerate(node.children)
            ],
        }
        for rule in (node.split.route.rules[1:] if node.split else ())
    ]


def _is_grouped_by_hand(node: Node) -> bool:
    """Or kept, when an edit above changed its rows."""
    return bool((node.edited or node.edit) and node.split and node.split.evidence not in node.candidates)


def _why(tree: Tree, node: Node, ranked: list[Candidate], settings: Settings) -> str:
    if not node.split:
        reason = wording.stop_reason(node, settings)
        return f"It is not split, because {reason}." if reason else "It is not split."
    predictor = tree.predictors[node.split.predictor]
    name = predictor.display_name
    if node.edit and not node.edited:
        return f"This split was kept when edit {node.edit} changed its rows. Its figures are not adjusted."
    if _is_grouped_by_hand(node):
        return (
            f"The groups of {name} were set by hand. Nothing was searched, so their figures are not adjusted."
        )
    if not node.path and not node.edited and predictor.name == settings.first_split:
        return f"The settings ask for the first split to be on {name}."
    if node.edited:
        is_best = ranked and ranked[0].predictor == node.split.predictor
        return (
            f"This node was edited by hand. {name} {'is' if is_best else 'is not'} the strongest predictor."
        )
    return settings.growing.merit(node, name)


def _candidate(tree: Tree, candidate: Candidate, settings: Settings) -> dict[str, Any]:
    predictor = tree.predictors[candidate.predictor]
    method = settings.growing
    obstacle = (
        method.obstacles[candidate.obstacle] if candidate.obstacle else method.weakness(candidate, settings)
    )
    can_split = candidate.n_groups > 1
    return {
        "position": candidate.predictor,
        "name": predictor.display_name,
        "test": wording.split_test(candidate, tree, settings) if can_split else (),
        "groups": wording.counted(candidate.n_groups, "group"),
        "is_estimated": not candidate.exact,
        "obstacle": obstacle,
    }
