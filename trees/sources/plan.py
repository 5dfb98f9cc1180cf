"""Settings meet a source's fields: which columns take part, and how each is coded."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np

from trees.base.errors import InputError, concerning
from trees.base.names import caseless, find_name
from trees.base.settings import ColumnSettings, Cost
from trees.base.variable import Variable, number_label
from trees.growing.settings import Settings
from trees.sources.columns import Field
from trees.sources.population import Source
from trees.sources.screening import words
from trees.sources.screening.codes import special_codes
from trees.sources.screening.evidence import Evidence
from trees.sources.screening.predictors import Screen
from trees.sources.selection import Selection
from trees.sources.variables import Coding, codes_meant_by, coding_for, too_many_categories, with_special


@dataclass(frozen=True)
class Plan:
    """A run's settings, once they have been matched to a table's columns."""

    settings: Settings  # resolved
    selection: Selection
    left_out: tuple[tuple[str, str], ...]  # (column, reason)
    notes: tuple[str, ...] = ()  # what else was decided for the user
    suspects: tuple[str, ...] = ()  # those of `left_out` that screening found


def make_plan(
    settings: Settings,
    fields: Mapping[str, Field],
    categories: Callable[[str], Field],
    rows: Source | None = None,
) -> Plan:
    """`categories` gives a field with its labels, as `Source.categories` does. Screening needs the `rows`."""
    settings = with_real_names(settings, fields)
    weight_cases = rows.weight_cases if rows else {}
    settings, notes = _with_weight_cases(settings, weight_cases)
    with concerning("predictors"):
        names, left_out = _predictor_names(settings, fields)
    evidence = Evidence(rows.peek, [settings.target, *names]) if rows else None
    usable = [fields[name] for name in names]
    suspects = _suspects(settings, usable, evidence, weight_cases.values()) if evidence else {}
    names = [name for name in names if name not in suspects]
    codes_of: dict[str, tuple[float, ...]] = {}
    keeps_apart = settings.growing.statistics == "tables"  # the other methods cut an order at one point

    def coding(name: str, *, as_target: bool = False) -> Coding:
        chosen = settings.column(name)
        field = fields[name]
        level = chosen.stated_level or field.default_level(as_target=as_target)
        if level != "scale" and (field.labels is None or chosen.order or too_many_categories(field)):
            field = categories(name)
        plain = coding_for(field, level, chosen, as_target=as_target)
        if level == "nominal" and not as_target:
            return plain
        looks = settings.find_codes or (as_target and settings.drop_target_codes)
        if not (codes := _codes(plain, chosen, evidence if looks else None)):
            return plain
        codes_of[name] = codes
        if settings.drop_target_codes if as_target else not keeps_apart:
            chosen = chosen.model_copy(update={"missing": (*chosen.missing, *map(number_label, codes))})
            return coding_for(field, level, chosen, as_target=as_target)
        return plain if as_target else with_special(plain, codes)

    def amounts(key: str) -> Coding | None:
        name = getattr(settings, key)
        with concerning(key):
            return None if name is None else coding_for(fields[name], "scale", settings.column(name))

    with concerning("target"):
        target = coding(settings.target, as_target=True)
    with concerning("predictors"):
        predictors = tuple(map(coding, names))
    columns = dict(settings.columns)
    for used in (target, *predictors):
        name, level = used.variable.name, used.variable.level
        columns[name] = (
            columns[name].model_copy(update={"level": level}) if name in columns else _LEVELS[level]
        )
    columns |= {name: columns[name].model_copy(update={"codes": codes}) for name, codes in codes_of.items()}
    changes = {"predictors": tuple(names), "columns": columns, **_with_real_classes(settings, target)}
    resolved = settings.model_copy(update={**changes, "screen_predictors": None})
    if spelt := words.codes_by_column(fields, resolved):
        notes.append(words.codes_note(spelt, are_missing=not keeps_apart))
    settings.growing.check(target.variable, resolved)
    selection = Selection(
        target, predictors, amounts("frequency"), amounts("weight"), settings.missing == "drop"
    )
    return Plan(resolved, selection, (*left_out, *suspects.items()), tuple(notes), tuple(suspects))


def _with_weight_cases(settings: Settings, weight_cases: Mapping[str, str]) -> tuple[Settings, list[str]]:
    """The file's own weight gives way to any other, and to any other use of its column."""
    for role, name in weight_cases.items():
        is_free = name not in (settings.target, settings.first_split, *(settings.predictors or ()))
        if settings.weight_cases and is_free and not (settings.frequency or settings.weight):
            settings = settings.model_copy(update={role: name})
        used_as = {settings.frequency: "frequency", settings.weight: "weight"}.get(name)
        return settings, [words.weight_note(name, used_as)]
    return settings, []


def _suspects(
    settings: Settings, fields: Sequence[Field], evidence: Evidence, file_weights: Collection[str]
) -> dict[str, str]:
    """The predictors to leave out, each with the reason."""
    if settings.screen_predictors is False or (settings.predictors and not settings.screen_predictors):
        return {}
    screen = Screen(settings.target, evidence)
    reasons = {
        field.name: "it is the file’s own weight" if field.name in file_weights else screen.reason(field)
        for field in fields
        if field.name != settings.first_split
    }
    found = {name: reason for name, reason in reasons.items() if reason}
    return found if len(found) < len(fields) else {}  # or else they are all that the user can have meant


def _codes(coding: Coding, chosen: ColumnSettings, evidence: Evidence | None) -> tuple[float, ...]:
    """A column's special codes: as stated, or else as found, unless it was ordered or cut by hand."""
    if chosen.codes and coding.variable.kind != "number":
        raise InputError(f"{coding.field.name!r} does not hold numbers, so it cannot have special codes.")
    if chosen.codes is not None or chosen.cuts or chosen.order or chosen.scores or not evidence:
        return chosen.codes or ()
    return special_codes(coding.field, evidence, coding.variable.stored_missing)


def _with_real_classes(settings: Settings, target: Coding) -> dict[str, Any]:
    """The settings that name classes, with each as the target labels it."""

    def real(cost: Cost) -> Cost:
        names = {key: _class_of(target, getattr(cost, key), "costs") for key in ("predicted", "actual")}
        return cost.model_copy(update=names)

    changes: dict[str, Any] = {"costs": tuple(map(real, settings.costs))}
    if settings.focus is not None:
        changes["focus"] = _class_of(target, settings.focus, "focus")
    if settings.profits:
        changes["profits"] = _real_profits(target, settings.profits)
    if isinstance(priors := getattr(settings, "priors", None), dict):
        changes["priors"] = {_class_of(target, label, "priors"): share for label, share in priors.items()}
    return changes


def _real_profits(target: Coding, profits: Mapping[str, float]) -> dict[str, float]:
    found = {_class_of(target, label, "profits"): profit for label, profit in profits.items()}
    if len(found) < len(profits):
        raise InputError("Two profits are given for one class.", "profits")
    return found


def with_profits(settings: Settings, target: Variable, profits: Any, cutoff: Any) -> Settings:
    """For a tree that is already grown, whose target is all that is left of the data."""
    settings = settings.replace(profits=profits, cutoff=cutoff)
    if not settings.profits:
        return settings
    stored = dict(zip(target.labels, target.stored, strict=False))
    field = Field(target.name, target.kind, 0, target.labels, stored=stored)
    coding = Coding(
        field, target, None if target.level == "scale" else np.arange(target.n_codes, dtype=np.int32)
    )
    return settings.model_copy(update={"profits": _real_profits(coding, settings.profits)})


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
