"""Settings meet a source's fields: which columns take part, and how each is coded."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from trees.base.errors import InputError, concerning
from trees.base.names import caseless, find_name
from trees.base.settings import ColumnSettings, Cost
from trees.growing.settings import Settings
from trees.sources.columns import Field
from trees.sources.selection import Selection
from trees.sources.variables import Coding, codes_meant_by, coding_for, too_many_categories


@dataclass(frozen=True)
class Plan:
    """A run's settings, once they have been matched to a table's columns."""

    settings: Settings  # resolved
    selection: Selection
    left_out: tuple[tuple[str, str], ...]  # (column, reason)


def make_plan(settings: Settings, fields: Mapping[str, Field], categories: Callable[[str], Field]) -> Plan:
    """`categories` gives a field with its labels, as `Source.categories` does."""
    settings = with_real_names(settings, fields)

    def coding(name: str, *, as_target: bool = False) -> Coding:
        chosen = settings.column(name)
        field = fields[name]
        level = chosen.stated_level or field.default_level(as_target=as_target)
        if level != "scale" and (field.labels is None or chosen.order or too_many_categories(field)):
            field = categories(name)
        return coding_for(field, level, chosen, as_target=as_target)

    def amounts(key: str) -> Coding | None:
        name = getattr(settings, key)
        with concerning(key):
            return None if name is None else coding_for(fields[name], "scale", settings.column(name))

    with concerning("target"):
        target = coding(settings.target, as_target=True)
    with concerning("predictors"):
        names, left_out = _predictor_names(settings, fields)
        predictors = tuple(map(coding, names))
    columns = dict(settings.columns)
    for used in (target, *predictors):
        name, level = used.variable.name, used.variable.level
        columns[name] = (
            columns[name].model_copy(update={"level": level}) if name in columns else _LEVELS[level]
        )
    resolved = settings.model_copy(
        update={"predictors": tuple(names), "columns": columns, **_with_real_classes(settings, target)}
    )
    settings.growing.check(target.variable, resolved)
    selection = Selection(
        target, predictors, amounts("frequency"), amounts("weight"), settings.missing == "drop"
    )
    return Plan(resolved, selection, left_out)


def _with_real_classes(settings: Settings, target: Coding) -> dict[str, Any]:
    """The settings that name classes, with each as the target labels it."""

    def real(cost: Cost) -> Cost:
        names = {key: _class_of(target, getattr(cost, key), "costs") for key in ("predicted", "actual")}
        return cost.model_copy(update=names)

    changes: dict[str, Any] = {"costs": tuple(map(real, settings.costs))}
    if settings.focus is not None:
        changes["focus"] = _class_of(target, settings.focus, "focus")
    if isinstance(priors := dict(settings)["priors"], dict):
        changes["priors"] = {_class_of(target, label, "priors"): share for label, share in priors.items()}
    return changes


def _class_of(target: Coding, label: str, setting: str) -> str:
    variable = target.variable
    if target.codes is None:
        raise InputError(f"{variable.name!r} is a scale, so it has no class {label!r}.", setting)
    if label in variable.labels:
        return label
    (code,) = codes_meant_by(target.field, [label])
    if code is None or target.codes[code] < 0:
        listed = ", ".join(map(repr, variable.labels[:20]))
        named = "The class of interest is" if setting == "focus" else f"A {setting[:-1]} is given for"
        raise InputError(f"{named} {label!r}, but the classes of {variable.name!r} are {listed}.", setting)
    return variable.labels[int(target.codes[code])]


_LEVELS = {level: ColumnSettings(level=level) for level in ("nominal", "ordinal", "scale")}


def _predictor_names(
    settings: Settings, fields: Mapping[str, Field]
) -> tuple[list[str], tuple[tuple[str, str], ...]]:
    left_out = []
    names = list(settings.predictors or ())
    if not names:
        for name, field in fields.items():
            if name in (settings.target, settings.frequency, settings.weight):
                continue
            is_scale = (settings.column(name).stated_level or field.default_level()) == "scale"
            reason = field.why_unusable or (None if is_scale else too_many_categories(field))
            if reason and name != settings.first_split:
                left_out.append((name, reason))
            else:
                names.append(name)
    if settings.first_split is not None and settings.first_split not in names:
        names.append(settings.first_split)
    if not names:
        reasons = "; ".join(f"{name!r}: {reason}" for name, reason in left_out[:5])
        raise InputError(f"No column can be a predictor ({reasons or 'the target is the only one'}).")
    return names, tuple(left_out)


def find_column(name: str, names: Iterable[str], role: str) -> str:
    """The column that a name means, or an error that offers the nearest."""
    names = list(names)
    if (found := find_name(name, names)) is not None:
        return found
    close = [other for other in names if caseless(other) == caseless(name)] or get_close_matches(name, names)
    listed = ", ".join(map(repr, names[:20])) + (", ..." if len(names) > 20 else "")
    hint = f"Did you mean {close[0]!r}?" if close else f"The columns are {listed}."
    raise InputError(f"There is no column {name!r} ({role}). {hint}")


def with_real_names(settings: Settings, fields: Mapping[str, Field]) -> Settings:
    if all(name in fields for name in settings.named_columns()):
        return settings

    def real(name: str, key: str, role: str) -> str:
        with concerning(key):
            return find_column(name, fields, role)

    single = {key: getattr(settings, key) for key in ("target", "frequency", "weight", "first_split")}
    return settings.replace(
        **{
            key: real(name, key, "the " + key.replace("_", " "))
            for key, name in single.items()
            if name is not None
        },
        predictors=[real(name, "predictors", "a predictor") for name in settings.predictors or ()] or None,
        columns={real(name, "columns", "in columns"): chosen for name, chosen in settings.columns.items()},
    )
