"""The trees of two runs on one dataset, held against each other."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple, Self

from trees.analysis.result import Result
from trees.base.errors import InputError
from trees.base.variable import Variable
from trees.counting.tables import Schema
from trees.sources.columns import Table
from trees.sources.data import as_source
from trees.sources.plan import Plan, make_plan
from trees.sources.population import Source
from trees.tree.comparison import Alignment, Pair, agreement_and_accuracies, align

FORMAT = 1


class Scores(NamedTuple):
    """As in a `TreeComparison`."""

    agreement: float
    first_accuracy: float
    second_accuracy: float


@dataclass(frozen=True, slots=True)
class TwoRuns:
    alignment: Alignment
    rows: int  # those with the first run's target, held-out ones included, at its frequencies
    scores: Scores | None  # None if the targets differ

    def to_dict(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        aligned = values["alignment"]
        root = Pair.from_dict(aligned["root"])
        alignment = Alignment(aligned["verdict"], aligned["splits_kept"], tuple(aligned["levels"]), root=root)
        return cls(alignment, values["rows"], values["scores"] and Scores(*values["scores"]))


def compare_runs(data: Table | Source, first: Result, second: Result) -> TwoRuns:
    """Each tree sees the columns as its own run coded them. Weights are the first run's."""
    source = as_source(data)
    left, right = _plan_of(first, source), _plan_of(second, source)
    # A tree has a branch for every missing value, so rows that a run dropped for one still take part.
    settings = left.settings.replace(missing="category")
    population = source.select(
        replace(left, settings=settings, predictors=left.predictors + right.predictors)
    )
    shifted = [
        tuple(step._replace(predictor=step.predictor + len(left.predictors)) for step in leaf.path)
        for leaf in second.tree.leaves
    ]
    crossed = population.cross([leaf.path for leaf in first.tree.leaves], shifted)
    scores = None
    if _meaning(first.tree.target) == _meaning(second.tree.target):
        scores = Scores(*agreement_and_accuracies(first.tree, second.tree, crossed))
    return TwoRuns(align(first.tree, second.tree, crossed), population.n_cases, scores)


def _meaning(target: Variable) -> object:
    return target.name, frozenset(target.labels), frozenset(() if target.labels else target.stored_missing)


def _plan_of(result: Result, source: Source) -> Plan:
    """The coding that the result's tree was grown on."""
    settings, tree = result.settings, result.tree
    try:
        plan = make_plan(settings, source.fields(settings.named_columns()), source.categories)
    except InputError as error:
        raise _changed(str(error)) from error
    for coding, variable in zip(
        (plan.target, *plan.predictors), (tree.target, *tree.predictors), strict=True
    ):
        is_used = variable is tree.target or variable.name in tree.order
        if is_used and (coding.variable.labels, coding.variable.kind) != (variable.labels, variable.kind):
            raise _changed(f"{variable.name!r} no longer has the labels that a tree was grown on.")
    return plan.with_cuts(Schema(tree.target, tree.predictors))


def _changed(how: str) -> InputError:
    return InputError(f"The dataset has changed since one of the runs. {how} Repeat the older run.")
