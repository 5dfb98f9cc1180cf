"""A tree's paths, for rows that are coded with more labels than it was grown on."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from trees.base.variable import Variable
from trees.tree.nodes import Tree
from trees.tree.routes import UNPLACED, Path, Route, Rule


def same_codes(old: Variable, new: Variable) -> list[int | None]:
    """For each code of `new`, that of `old` with its label or with one of its spellings."""
    known: dict[str | float, int] = {
        value: code for code, values in enumerate(old.stored) for value in values
    }
    known |= {label: code for code, label in enumerate(old.labels)}
    return [
        next((known[value] for value in (label, *values) if value in known), None)
        for label, values in zip(new.labels, new.stored, strict=True)
    ]


def leaf_paths(tree: Tree, predictors: Sequence[Variable]) -> list[Path]:
    """Only their routes are recoded, which is all that counting follows. A new label is not placed."""

    def rule_for(rule: Rule) -> Rule:
        old, new = tree.predictors[rule.predictor], predictors[rule.predictor]
        if old.labels == new.labels:
            return rule
        children = (UNPLACED if code is None else rule.children[code] for code in same_codes(old, new))
        return rule._replace(children=(*children, rule.children[-1]))

    @cache
    def recoded(route: Route) -> Route:
        return replace(route, rules=tuple(map(rule_for, route.rules)))

    return [tuple(step._replace(route=recoded(step.route)) for step in leaf.path) for leaf in tree.leaves]
