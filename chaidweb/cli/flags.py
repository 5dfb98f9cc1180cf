"""Flags that several subcommands share."""

import argparse
import json
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

from trees.base.errors import InputError
from trees.base.settings import Strict
from trees.growing.methods import METHODS
from trees.growing.settings import METHOD_KEYS, Settings, default_of, overridden
from trees.sources.options import ReadOptions
from trees.sources.sql.address import DEFAULT_TIME_LIMIT, Address, is_address

AddParser = Callable[..., argparse.ArgumentParser]
_PASSWORD_VARIABLE = "CHAIDWEB_SOURCE_PASSWORD"
_PLACEHOLDERS = {
    "rate": "X|auto",
    "surrogates": "N|all",
    "min_parent": "N|PERCENT",
    "min_child": "N|PERCENT",
    "focus": "CLASS",
    "cutoff": "SHARE",
    "where": "CONDITION",
    "holdout_where": "CONDITION",
    "sheet": "NAME",
    "encoding": "NAME",
    "delimiter": "CHAR",
}


def add_source(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a data file, an SQLite file, or a database's URL")
    group = parser.add_argument_group("databases", f"The password may be given in ${_PASSWORD_VARIABLE}.")
    group.add_argument("--table", metavar="NAME", help="a table or view; on Spark, also a Parquet folder")
    group.add_argument("--query", metavar="SELECT", help="one SELECT, instead of a table")
    group.add_argument(
        "--snapshot", action="store_true", help="copy the rows here instead of working in place"
    )
    group.add_argument(
        "--time-limit", type=float, default=DEFAULT_TIME_LIMIT, metavar="SECONDS", help="for each query"
    )
    add_reading(parser)


def add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading", "Whatever is not given is decided from the file.")
    _add_flags(group, ReadOptions)
    missing = f"{ReadOptions.model_fields['missing'].description} May be repeated."
    group.add_argument("--missing-code", action="append", metavar="VALUE", help=missing)


def location(arguments: argparse.Namespace) -> Address | str:
    if not is_address(arguments.source):
        return str(arguments.source)
    address = Address.parse(arguments.source)
    return replace(address, password=address.password or os.environ.get(_PASSWORD_VARIABLE, ""))


def source_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The keywords that `open_source` and `analyze` share."""
    given = {key: getattr(arguments, key) for key in ("table", "query", "snapshot", "time_limit")}
    return {**given, "read": read_options(arguments)}


def read_options(arguments: argparse.Namespace) -> ReadOptions:
    return ReadOptions.parse({**_given(arguments, ReadOptions), "missing": arguments.missing_code})


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="write JSON instead of text for people")


def add_settings(parser: argparse.ArgumentParser, *, without: tuple[str, ...] = ()) -> None:
    group = parser.add_argument_group("settings", "A flag overrides the settings file.")
    group.add_argument("--settings", type=Path, metavar="FILE.json", help="a file of settings")
    _add_flags(group, Settings, without)
    group.add_argument(
        "--derived", action="append", metavar="NAME=FORMULA", help="A new column. May be repeated."
    )
    add_profits(group)


def add_profits(group: argparse._ActionsContainer) -> None:
    group.add_argument(
        "--profit",
        action="append",
        metavar="CLASS=AMOUNT",
        help="What a selected row of a class earns, or loses if negative. May be repeated.",
    )


def profits_from(arguments: argparse.Namespace) -> dict[str, str]:
    found = {}
    for flag in arguments.profit or ():
        label, sign, amount = flag.rpartition("=")
        if not sign:
            raise InputError(f"Give --profit as CLASS=AMOUNT, not {flag!r}.", "profits")
        found[label] = amount
    return found


def settings_from(arguments: argparse.Namespace) -> Settings:
    values = read_json(arguments.settings) if arguments.settings else {}
    given = _given(arguments, Settings)
    if arguments.derived and isinstance(earlier := values.get("derived") or {}, dict):
        given["derived"] = earlier | dict(map(_derived, arguments.derived))
    if profits := profits_from(arguments):
        given["profits"] = profits
    return Settings.parse(overridden(values, given))


def _derived(flag: str) -> tuple[str, str]:
    name, sign, formula = flag.partition("=")
    if not sign or name.endswith(("<", ">", "!")):
        raise InputError(f"Give --derived as NAME=FORMULA, not {flag!r}.", "derived")
    return name.strip(), formula.strip()


def _plain_fields(model: type[Strict]) -> Iterator[tuple[str, Any]]:
    """Each of the model's fields that fits on a flag, with its type (the first, of a union)."""
    for name, field in model.model_fields.items():
        kind = field.annotation
        kind = get_args(kind)[0] if get_origin(kind) in (Union, UnionType) else kind
        if name == "predictors" or get_origin(kind) not in (dict, tuple):
            yield name, kind


def _add_flags(group: argparse._ArgumentGroup, model: type[Strict], without: tuple[str, ...] = ()) -> None:
    """Values stay text here; the model converts and checks them, as it does for the web form."""
    for name, kind in _plain_fields(model):
        if name in without:
            continue
        field = model.model_fields[name]
        default = "" if field.is_required() or field.default is None else f" Default: {field.default}."
        if model is Settings and name in METHOD_KEYS:
            default = _defaults_by_method(name)
        options: dict[str, Any] = {
            "metavar": _PLACEHOLDERS.get(name) or {int: "N", float: "X"}.get(kind, "COL")
        }
        if kind is bool:
            options = {"action": argparse.BooleanOptionalAction}
        elif get_origin(kind) is Literal:
            options = {"metavar": "|".join(get_args(kind))}
        elif name == "predictors":
            options = {"metavar": "COL,COL", "type": lambda text: [name.strip() for name in text.split(",")]}
        help_text = f"{field.description}{default}".replace("%", "%%")
        group.add_argument(f"--{name.replace('_', '-')}", help=help_text, **options)


def _defaults_by_method(key: str) -> str:
    methods: dict[Any, list[str]] = {}
    for name, method in METHODS.items():
        if key in method.settings.model_fields:
            methods.setdefault(default_of(method, key), []).append(name)
    return " Default: " + "; ".join(f"{value} ({', '.join(names)})" for value, names in methods.items()) + "."


def _given(arguments: argparse.Namespace, model: type[Strict]) -> dict[str, Any]:
    values = {name: getattr(arguments, name, None) for name, _ in _plain_fields(model)}
    return {name: value for name, value in values.items() if value is not None}


def read_json(path: Path) -> dict[str, Any]:
    try:
        values = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None
    if not isinstance(values, dict):
        raise InputError(f"{path} must hold one JSON object.")
    return values
