"""CART and QUEST as methods: their priors and their pruning."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from trees.base.errors import InputError
from trees.base.variable import Variable
from trees.base.wording import listed, size_limit
from trees.growing.binary.settings import BinarySettings
from trees.growing.method import ValueMethod
from trees.tree.nodes import Candidate, Tree

if TYPE_CHECKING:
    from trees.counting.tables import Counter

S = TypeVar("S", bound=BinarySettings)
C = TypeVar("C", bound=Candidate)


class BinaryMethod(ValueMethod[S, C]):
    """Splits in two, places missing values by surrogates, and prunes by cost-complexity."""

    defaults: ClassVar[Mapping[str, Any]] = {"max_depth": 5}

    def check(self, target: Variable, settings: S) -> None:
        super().check(target, settings)
        priors_of(settings, target)

    def is_pruned_by_risk(self, settings: S) -> bool:
        return settings.prune and settings.complexity is None

    def finished(self, tree: Tree, counter: Counter, settings: S) -> Tree:
        from trees.counting.members import MemberCounter
        from trees.tree.assessment import on_training_rows
        from trees.tree.pruning import CostComplexity, simplest

        assert isinstance(counter, MemberCounter)
        tree = replace(tree, priors=priors_of(settings, tree.target))
        chain, fourth_powers = CostComplexity(tree), 0.0
        if tree.target.level == "scale":
            paths, means = zip(*((leaf.path, leaf.summary.mean) for leaf in tree.leaves), strict=True)
            fourth_powers = counter.rows.fourth_powers(paths, means)
        error = on_training_rows(tree, fourth_powers).risk_by_priors.standard_error
        steps = (chain.steps[0]._replace(standard_error=error), *chain.steps[1:])
        if settings.prune:
            chosen = settings.complexity
            tree = chain.pruned(simplest(steps, settings.prune_se).complexity if chosen is None else chosen)
        return replace(tree, pruning=steps)

    def stop_reasons(self, settings: S) -> Mapping[str, str]:
        return {
            "small_child": f"its best split leaves fewer than {size_limit(settings.min_child)} on one side",
            "complexity": "its split saved too little risk, and was pruned",
        }


def priors_of(settings: BinarySettings, target: Variable) -> tuple[float, ...]:
    """Each class's share, or nothing for the data's own, as a `Tree` holds them."""
    given = settings.priors
    if given == "data":
        return ()
    if target.level == "scale":
        raise InputError(f"{target.name!r} is a scale, so it has no classes to give priors to.", "priors")
    shares = dict.fromkeys(target.labels, 1.0) if isinstance(given, str) else given
    if absent := [label for label in target.labels if label not in shares]:
        raise InputError(f"The priors leave out {listed(absent)}. Give a share for each class.", "priors")
    return tuple(shares[label] / sum(shares.values()) for label in target.labels)
