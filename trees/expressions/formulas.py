"""A run's expressions, read against the columns of its data."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from trees.base.errors import InputError, Problem
from trees.base.names import find_name
from trees.base.settings import Preparation
from trees.expressions.nodes import Input, Node


@dataclass(frozen=True)
class Formulas:
    """The typed tree of each expression in a `Preparation`."""

    where: Node | None
    derived: Mapping[str, Node]
    holdout: Node | None

    @property
    def inputs(self) -> dict[str, Input]:
        nodes = (self.where, *self.derived.values(), self.holdout)
        return {name: found for node in nodes if node for name, found in node.inputs.items()}

    def leaks(self, target: str) -> dict[str, str]:
        """The columns that are no predictors by default, each with the reason."""
        reasons = dict.fromkeys(self.holdout.columns if self.holdout else (), "it picks the test rows")
        parts = self.derived[target].columns if target in self.derived else {target}
        for name, node in self.derived.items():
            if shared := sorted(node.columns & parts):
                origin = "the target" if target in shared else f"{shared[0]!r}, as the target is"
                reasons[name] = f"it is made from {origin}"
        reasons |= dict.fromkeys(parts, "the target is made from it")
        return {name: reason for name, reason in reasons.items() if name != target}


def read_formulas(
    preparation: Preparation, names: Collection[str], describe: Callable[[str], Input]
) -> Formulas:
    """`names` are the data's columns."""
    from trees.expressions.binding import Binder  # sqlglot is slow to import

    derived = dict(preparation.derived)
    for name in derived:
        if (taken := find_name(name, [*names, *(derived.keys() - {name})])) is not None:
            message = f"There is already a column {taken!r}. Give the new one another name."
            problem = Problem(message, ("derived", name))
            raise InputError(f"Bad setting {f'derived.{name}'!r}. {message}", problems=[problem])
    binder = Binder(names, describe, derived)
    where, holdout = preparation.where, preparation.holdout_where
    return Formulas(
        derived={name: binder.column(name) for name in derived},
        where=binder.condition(where, "where") if where else None,
        holdout=binder.condition(holdout, "holdout_where") if holdout else None,
    )


def columns_used(preparation: Preparation, names: Collection[str]) -> list[str]:
    """Those of `names` that must be at hand before the expressions can be read."""
    from trees.expressions.parsing import names_in

    texts = (preparation.where, *(text for _, text in preparation.derived), preparation.holdout_where)
    found = (find_name(name, names) for text in texts if text for name in names_in(text))
    return list(dict.fromkeys(name for name in found if name is not None))
