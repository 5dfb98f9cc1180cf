"""What a user may say about how a file is to be read. The flags and the form are made from this."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from trees.base.errors import InputError
from trees.base.settings import Strict
from trees.base.settings.values import Label

_Code = Annotated[str, BeforeValidator(lambda code: str(code).strip())]


class ReadOptions(Strict):
    """How a file is to be read. Whatever is left as None is decided from the file."""

    sheet: Label | None = Field(default=None, description="The sheet of a workbook.")
    encoding: str | None = Field(default=None, description="Such as utf-8, cp1252 or cp949.")
    delimiter: str | None = Field(default=None, title="Separator", description="One character, or 'tab'.")
    header: bool | None = Field(default=None, description="Whether the columns have names above them.")
    header_row: int | None = Field(default=None, ge=1, description="The row with the column names, from 1.")
    heading_rows: int | None = Field(
        default=None, ge=1, le=20, description="How many rows the heading has, such as names and questions."
    )
    decimal: Literal[".", ","] | None = Field(
        default=None, title="Decimal mark", description="For numbers that read both ways, such as 1,395."
    )
    day_first: bool | None = Field(
        default=None, title="Dates such as 01/02/2024", description="Day first, 01/02/2024 is in February."
    )
    missing: tuple[_Code, ...] = Field(
        default=(), title="Missing codes", description="Values that are missing in every column."
    )

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, name: str | None) -> str | None:
        try:
            "a".encode("ascii" if name is None else name)
        except (LookupError, ValueError):
            raise InputError(
                f"It should be a text encoding such as utf-8, cp1252 or cp949, not {name!r}."
            ) from None
        return name

    @field_validator("delimiter")
    @classmethod
    def _check_delimiter(cls, text: str | None) -> str | None:
        if text in ("tab", "\\t"):
            return "\t"
        if text is None or (len(text) == 1 and text.isascii() and text not in '"\r\n\0'):
            return text
        raise InputError(
            f"It should be one character such as a comma or a semicolon, or 'tab', not {text!r}."
        )

    @field_validator("header", mode="before")
    @classmethod
    def _check_header(cls, given: Any) -> Any:
        if type(given) is int:  # to pandas, 0 means that there is one
            raise InputError("It should be true or false. A row's number is given as header_row.")
        return given

    @model_validator(mode="after")
    def _check_heading(self) -> Self:
        if self.header is False and self.heading_rows:
            raise InputError("A file with no header has no heading rows. Leave this out.", "heading_rows")
        return self

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """From JSON, flags or a form, where None and the empty string both mean "not given"."""
        if unknown := [key for key in values if key not in cls.model_fields]:
            known = ", ".join(cls.model_fields)
            raise InputError(f"Unknown reading option {unknown[0]!r}. The options are {known}.")
        try:
            return cls(**{key: value for key, value in values.items() if value not in (None, "")})
        except InputError as error:  # which would speak of a setting, and `missing` is one too
            said = (f"Bad reading option {each.field!r}. {each.message}" for each in error.problems)
            raise InputError(" ".join(said), problems=error.problems) from None

    def replace(self, **changes: Any) -> Self:
        return self.parse({**dict(self), **changes})

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


NO_OPTIONS = ReadOptions()
