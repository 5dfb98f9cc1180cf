"""What has been clicked and typed in a builder, as its script sends it."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, Self

from pydantic import Field

from trees.base.settings import Strict
from trees.base.wording import LONGEST_TEXT

MOST_TESTS, MOST_VALUES = 30, 500


class Offered(NamedTuple):
    """A column as a builder offers it."""

    kind: str
    values: tuple[str, ...]  # those that can be ticked
    is_listed: bool  # whether those are all that it has
    has_missing: bool

    @classmethod
    def of(cls, column: Mapping[str, Any], correction: Mapping[str, Any]) -> Self:
        """From its entry in a dataset's preview."""
        missing = correction.get("missing", ())
        known = [value for value in column.get("labels") or column["counts"] if value not in missing]
        values = tuple(value for value in known if len(value) <= LONGEST_TEXT)
        is_listed = "labels" in column and len(values) == len(known)
        return cls(column["kind"], values, is_listed, bool(column["missing"] or missing))


class Test(Strict):
    """One line of a condition. Among the values, None stands for a missing one."""

    column: str = ""
    test: Literal["is", "is not", "<", "<=", ">", ">=", "between", "missing", "present"] = "is"
    values: tuple[str | None, ...] = Field(default=(), max_length=MOST_VALUES)


class Condition(Strict):
    """Tests of which all must hold, or any."""

    join: Literal["AND", "OR"] = "AND"
    tests: tuple[Test, ...] = Field(default=(), max_length=MOST_TESTS)


class Way(Condition):
    """One case of a new column: a condition, and the value of the rows that meet it."""

    then: str = ""


class Formula(Strict):
    """A new column. Each kind uses a few of the other fields."""

    kind: Literal["arithmetic", "between", "part", "bands", "groups", "cases"]
    column: str = ""
    other: str = ""  # the second column; if there is none, `fixed` is a number or a date in its place
    fixed: str = ""
    sign: Literal["/", "-", "+", "*"] = "/"
    unit: Literal["day", "month", "year"] = "day"
    part: Literal["MONTH", "QUARTER", "YEAR", "ISODOW", "DAY", "HOUR"] = "MONTH"
    cuts: str = ""
    groups: tuple[tuple[str, str], ...] = Field(default=(), max_length=MOST_VALUES)  # (value, its group)
    ways: tuple[Way, ...] = Field(default=(), max_length=MOST_TESTS)
    rest: str = ""  # the value of rows that are in no group, or meet no case
