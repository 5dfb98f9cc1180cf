"""The trees of two runs on one dataset, held against each other."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from typing import Any, NamedTuple, Self

from trees.analysis.result import Result
from trees.base.errors import InputError
from trees.base.variable import Variable
from trees.counting.tables import Schema
from trees.expressions.quoting import for_reading
from trees.growing.settings import Settings
from trees.sources.columns import Table
from trees.sources.data import as_source
from trees.sources.plan import make_plan
from trees.sources.population import Source
from trees.sources.selection import Selection
from trees.tree.comparison import Alignment, Pair, agreement_and_accuracies, align
from trees.tree.nodes import Tree
from trees.tree.relabelling import leaf_paths, same_codes
from trees.tree.routes import Path, Route

FORMAT = 1


class Scores(NamedTuple):
    """As in a `TreeComparison`."""

    agreement: float
    first_accuracy: float
    second_accuracy: float


@dataclass(frozen=True, slots=True)
class TwoRuns:
    """How the trees of two runs differ, in their splits and in what they predict."""

    alignment: Alignment
    rows: int  # those with the first run's target, held-out ones included, at its frequencies
    scores: Scores | None  # None if the targets differ

    def to_dict(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        aligned = values["alignment"]
        root = Pair.from_dict(aligned["root"])
        alignment = Alignment(
            aligned["verdict"],
            aligned["splits_kept"],
            tuple(aligned["levels"]),
            root=root,
            n_close=aligned.get("n_close", 0),
        )
        return cls(alignment, values["rows"], values["scores"] and Scores(*values["scores"]))


def compare_runs(data: Table | Source, first: Result, second: Result) -> TwoRuns:
    """Each tree sees the columns as its own run coded them. Weights are the first run's."""
    source = as_source(data, _for_both(first.settings, second.settings))
    source.fields([*first.settings.named_columns(), *second.settings.named_columns()])  # in one pass
    left, right = _selection_of(first, source), _selection_of(second, source)
    # A tree has a branch for every missing value, so rows that a run dropped for one still take part.
    population = source.select(
        replace(left, predictors=left.predictors + right.predictors, drops_missing=False)
    )
    paths = [
        leaf_paths(result.tree, [coding.variable for coding in chosen.predictors])
        for result, chosen in ((first, left), (second, right))
    ]
    crossed = population.cross(paths[0], _shifted(paths[1], len(left.predictors)))
    scores = None
    if have_one_target(first.tree, second.tree):
        scores = Scores(*agreement_and_accuracies(first.tree, second.tree, crossed))
    return TwoRuns(align(first.tree, second.tree, crossed), population.n_cases, scores)


def have_one_target(first: Tree, second: Tree) -> bool:
    return _meaning(first.target) == _meaning(second.target)


def check_same_rows(first: Settings, second: Settings) -> None:
    if for_reading(first.where or "") != for_reading(second.where or ""):
        raise InputError(
            "The runs have different conditions on their rows, so their trees cannot be compared."
        )
    for name, text in first.derived.items():
        if for_reading(second.derived.get(name, text)) != for_reading(text):
            raise InputError(f"The runs derive {name!r} differently. Give one of the two another name.")


def _for_both(first: Settings, second: Settings) -> Settings:
    """Only to prepare the data: with the columns of both."""
    check_same_rows(first, second)
    both = {"derived": first.derived | second.derived, "columns": second.columns | first.columns}
    return first.model_copy(update={**both, "predictors": (*first.named_columns(), *second.named_columns())})


def _shifted(paths: Sequence[Path], n_before: int) -> list[Path]:
    """For predictors that come after so many others."""

    @cache
    def shift(route: Route) -> Route:
        return replace(
            route, rules=tuple(each._replace(predictor=each.predictor + n_before) for each in route.rules)
        )

    return [tuple(step._replace(route=shift(step.route)) for step in path) for path in paths]


def _meaning(target: Variable) -> object:
    return target.name, frozenset(target.labels), frozenset(() if target.labels else target.stored_missing)


def _selection_of(result: Result, source: Source) -> Selection:
    """The coding that the result's tree was grown on."""
    settings, tree = result.settings, result.tree
    try:
        chosen = make_plan(settings, source.fields(settings.named_columns()), source.categories).selection
    except InputError as error:
        raise _changed(str(error)) from error
    for coding, variable in zip(
        (chosen.target, *chosen.predictors), (tree.target, *tree.predictors), strict=True
    ):
        is_used = variable is tree.target or variable.name in tree.order
        now = coding.variable
        # A sample that was drawn in a database may have lacked some of a predictor's labels.
        is_part = not result.full and variable is not tree.target and None not in same_codes(now, variable)
        if is_used and (now.kind != variable.kind or not (now.labels == variable.labels or is_part)):
            raise _changed(f"{variable.name!r} no longer has the labels that a tree was grown on.")
    return chosen.with_cuts(Schema(tree.target, tree.predictors))


def _changed(how: str) -> InputError:
    return InputError(f"The dataset has changed since one of the runs. {how} Repeat the older run.")
