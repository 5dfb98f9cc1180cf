"""A result in the user's words: the titles and labels of `columns`, in place of what the data holds.

A tree refers to its variables by code, so relabelling those relabels all that is said of it. Whatever is
for people starts from `labelled`. Scoring, editing, SQL and PMML must not, as they match the data's values.
Very long names and labels are cut here too.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from trees.analysis.result import Grown, Result
from trees.base.settings import ColumnSettings
from trees.base.settings.columns import WORDS
from trees.base.variable import Variable
from trees.base.wording import LONGEST_TEXT, brief
from trees.growing.settings import Settings
from trees.sources.columns import Field
from trees.sources.variables import codes_meant_by
from trees.tree.nodes import Tree
from trees.tree.profiles import Profile


def labelled(result: Result) -> Result:
    """Its settings no longer hold the words, so labelling it again changes nothing."""
    settings = result.settings
    if result.warnings:
        result = replace(result, warnings=_with_titles(result.warnings, labelled_tree(result.tree, settings)))
    has_words = any(column.title or column.labels for column in settings.columns.values())
    profiled = [each.variable for each in result.saved_profile.columns] if result.saved_profile else []
    if not (has_words or any(map(_is_wordy, (result.tree.target, *result.tree.predictors, *profiled)))):
        return result

    def relabelled(grown: Grown | None) -> Grown | None:
        if grown is None:
            return None
        tree = labelled_tree(grown.tree, settings)
        return replace(grown.with_tree(tree), test=grown.test and replace(grown.test, tree=tree))

    return replace(
        result,
        settings=_with_classes(settings, _classes(result)),
        full=relabelled(result.full),
        sampled=relabelled(result.sampled),
        saved_profile=result.saved_profile and _labelled_profile(result.saved_profile, settings),
    )


def _with_titles(warnings: Sequence[str], tree: Tree) -> tuple[str, ...]:
    """A result stores its warnings with the columns' names, in Python's quotes."""
    said = " ".join(warnings)
    quoted = ((repr(brief(each.name)), each.display_name) for each in (tree.target, *tree.predictors))
    titles = {name: f"“{title}”" for name, title in quoted if name in said}
    names = re.compile("|".join(map(re.escape, titles)))
    return tuple(names.sub(lambda found: titles[found[0]], each) if titles else each for each in warnings)


def _labelled_profile(profile: Profile, settings: Settings) -> Profile:
    columns = (
        each._replace(variable=labelled_variable(each.variable, settings.column(each.variable.name)))
        for each in profile.columns
    )
    return replace(profile, columns=tuple(columns))


def labelled_tree(tree: Tree, settings: Settings) -> Tree:
    target, *predictors = (
        labelled_variable(variable, settings.column(variable.name))
        for variable in (tree.target, *tree.predictors)
    )
    return replace(tree, target=target, predictors=tuple(predictors))


def labelled_variable(variable: Variable, chosen: ColumnSettings) -> Variable:
    """A label for a value that it lacks is passed over. Two alike are told apart by their values."""
    if not (chosen.title or chosen.labels or _is_wordy(variable)):
        return variable
    # Of a scale, only the special codes have labels.
    is_scale = variable.level == "scale"
    values = tuple(each.label for each in variable.special) if is_scale else variable.labels
    stored = [(each.value,) for each in variable.special] if is_scale else variable.stored
    field = Field(variable.name, variable.kind, 0, values, stored=dict(zip(values, stored, strict=True)))
    labels = list(values)
    for code, words in zip(codes_meant_by(field, list(chosen.labels)), chosen.labels.values(), strict=True):
        if code is not None and words:
            labels[code] = words
    n_alike = Counter(labels)
    labels = [
        brief(f"{words} ({value})" if n_alike[words] > 1 and words != value else words)
        for words, value in zip(labels, values, strict=True)
    ]
    last = labels[len(labels) - len(variable.special) :]
    special = tuple(each._replace(label=words) for each, words in zip(variable.special, last, strict=True))
    title = chosen.title or variable.title
    if len(title or variable.name) > LONGEST_TEXT:
        title = brief(title or variable.name)
    return replace(variable, title=title, labels=() if is_scale else tuple(labels), special=special)


def _is_wordy(variable: Variable) -> bool:
    return max(map(len, (variable.display_name, *variable.labels))) > LONGEST_TEXT


def labelled_class(result: Result, value: str) -> str:
    return _classes(result).get(value, value)


def _classes(result: Result) -> dict[str, str]:
    target = result.tree.target
    shown = labelled_variable(target, result.settings.column(target.name))
    return dict(zip(target.labels, shown.labels, strict=True))


def _with_classes(settings: Settings, classes: Mapping[str, str]) -> Settings:
    """With the classes named as the labelled target names them, and without the words."""
    bare = {key: ColumnSettings.model_fields[key].get_default(call_default_factory=True) for key in WORDS}
    changes: dict[str, Any] = {
        "columns": {name: column.model_copy(update=bare) for name, column in settings.columns.items()},
        "focus": None if settings.focus is None else classes[settings.focus],
        "profits": settings.profits and {classes[label]: each for label, each in settings.profits.items()},
        "costs": tuple(
            cost.model_copy(update={"actual": classes[cost.actual], "predicted": classes[cost.predicted]})
            for cost in settings.costs
        ),
    }
    if isinstance(priors := dict(settings)["priors"], dict):
        changes["priors"] = {classes[label]: share for label, share in priors.items()}
    return settings.model_copy(update=changes)
