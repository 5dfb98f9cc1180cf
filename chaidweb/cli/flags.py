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
from trees.growing.settings import Settings
from trees.sources.options import ReadOptions
from trees.sources.sql.address import DEFAULT_TIME_LIMIT, Address, is_address

AddParser = Callable[..., argparse.ArgumentParser]
_PASSWORD_VARIABLE = "CHAIDWEB_SOURCE_PASSWORD"
_PLACEHOLDERS = {"rate": "X|auto", "focus": "CLASS"}


def add_source(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a data file, or a database's URL")
    group = parser.add_argument_group("databases", f"The password may be given in ${_PASSWORD_VARIABLE}.")
    group.add_argument("--table", metavar="NAME", help="a table or view; on Spark, also a Parquet folder")
    group.add_argument("--query", metavar="SELECT", help="one SELECT, instead of a table")
    group.add_argument(
        "--snapshot", action="store_true", help="copy the rows here instead of working in place"
    )
    group.add_argument(
        "--time-limit", type=float, default=DEFAULT_TIME_LIMIT, metavar="SECONDS", help="for each query"
    )
    group = parser.add_argument_group("reading", "Whatever is not given is decided from the file.")
    group.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")
    group.add_argument("--encoding", metavar="NAME", help="such as utf-8, cp1252 or cp949")
    group.add_argument("--delimiter", metavar="CHAR", help="one character, or 'tab'")
    group.add_argument("--header-row", type=int, metavar="N", help="the line with the column names, from 1")
    group.add_argument("--decimal", metavar="MARK", help="the decimal mark, '.' or ','")
    group.add_argument("--day-first", action=argparse.BooleanOptionalAction, help="01/02/2024 is in February")
    group.add_argument(
        "--missing-code", action="append", metavar="VALUE", help="missing in every column; may be repeated"
    )


def location(arguments: argparse.Namespace) -> Address | str:
    if not is_address(arguments.source):
        return str(arguments.source)
    address = Address.parse(arguments.source)
    return replace(address, password=address.password or os.environ.get(_PASSWORD_VARIABLE, ""))


def source_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The keywords that `open_source` and `analyze` share."""
    given = {key: getattr(arguments, key) for key in ("table", "query", "snapshot", "time_limit")}
    return {**given, "read": _read_options(arguments)}


def _read_options(arguments: argparse.Namespace) -> ReadOptions:
    given = {key: getattr(arguments, key, None) for key in ReadOptions().to_dict()}
    return ReadOptions.parse({**given, "missing": arguments.missing_code})


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="write JSON instead of text for people")


def _plain_settings() -> Iterator[tuple[str, Any]]:
    """Each setting that fits on a flag, with its type (the first, of a union)."""
    for name, field in Settings.model_fields.items():
        kind = field.annotation
        kind = get_args(kind)[0] if get_origin(kind) in (Union, UnionType) else kind
        if name == "predictors" or get_origin(kind) not in (dict, tuple):
            yield name, kind


def add_settings(parser: argparse.ArgumentParser, *, without: tuple[str, ...] = ()) -> None:
    group = parser.add_argument_group("settings", "A flag overrides the settings file.")
    group.add_argument("--settings", type=Path, metavar="FILE.json", help="a file of settings")
    for name, kind in _plain_settings():
        if name in without:
            continue
        field = Settings.model_fields[name]
        default = "" if field.is_required() or field.default is None else f" Default: {field.default}."
        # Values stay text here; Settings converts and checks them, as it does for the web form.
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


def settings_from(arguments: argparse.Namespace) -> Settings:
    values = read_json(arguments.settings) if arguments.settings else {}
    given = {name: getattr(arguments, name, None) for name, _ in _plain_settings()}
    return Settings.parse(values | {name: value for name, value in given.items() if value is not None})


def read_json(path: Path) -> dict[str, Any]:
    try:
        values = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None
    if not isinstance(values, dict):
        raise InputError(f"{path} must hold one JSON object.")
    return values
