"""What a user may say about how a file is to be read."""

import codecs
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, Self

from trees.base.errors import InputError, Problem


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """Whatever is left as None is decided from the file."""

    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header_row: int | None = None  # the line with the column names, from 1
    missing: tuple[str, ...] = ()  # codes that are missing in every column
    decimal: str | None = None  # "." or ","
    day_first: bool | None = None  # whether 01/02/2024 is in February

    def __post_init__(self) -> None:
        if not isinstance(self.missing, list | tuple):
            raise _refusal("missing", "a list of codes", self.missing)
        object.__setattr__(self, "missing", tuple(str(code).strip() for code in self.missing))
        if self.delimiter in ("tab", "\\t"):
            object.__setattr__(self, "delimiter", "\t")
        checks: tuple[tuple[str, Callable[[Any], bool], str], ...] = (
            ("sheet", lambda value: isinstance(value, str), "a sheet's name"),
            ("encoding", _is_encoding, "a text encoding such as utf-8, cp1252 or cp949"),
            ("delimiter", _is_delimiter, "one character such as a comma or a semicolon, or 'tab'"),
            ("header_row", lambda value: type(value) is int and value >= 1, "a line number from 1"),
            ("decimal", lambda value: value in (".", ","), "'.' or ','"),
            ("day_first", lambda value: isinstance(value, bool), "true or false"),
        )
        for name, valid, wanted in checks:
            if (value := getattr(self, name)) is not None and not valid(value):
                raise _refusal(name, wanted, value)

    @classmethod
    def parse(cls, mapping: Mapping[str, Any]) -> Self:
        """From JSON or a form, where None and the empty string both mean "not given"."""
        known = [option.name for option in fields(cls)]
        if unknown := [key for key in mapping if key not in known]:
            raise InputError(f"Unknown reading option {unknown[0]!r}. The options are {', '.join(known)}.")
        return cls(**{key: value for key, value in mapping.items() if value not in (None, "")})

    def replace(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "missing": list(self.missing)}


def _refusal(name: str, wanted: str, value: object) -> InputError:
    problem = Problem(f"It should be {wanted}, not {value!r}.", (name,))
    return InputError(f"Bad reading option {name!r}. {problem.message}", problems=[problem])


def _is_encoding(name: Any) -> bool:
    try:
        return isinstance("a".encode(codecs.lookup(name).name), bytes)
    except (LookupError, TypeError, ValueError):
        return False


def _is_delimiter(value: Any) -> bool:
    return isinstance(value, str) and len(value) == 1 and value.isascii() and value not in '"\r\n\0'


NO_OPTIONS = ReadOptions()
