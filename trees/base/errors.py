"""The errors that users are meant to read."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple


class Problem(NamedTuple):
    """What is wrong with one setting or option, in sentences that can stand beside its field."""

    message: str
    # Its key, and those that lead to the part at fault, as in ("columns", "age", "cuts").
    path: tuple[str | int, ...] = ()

    @property
    def field(self) -> str | None:
        return str(self.path[0]) if self.path else None


class InputError(ValueError):
    """The data or the settings cannot be used. The message names the cause and the way out.

    `field` is the key of the setting or option to change, if there is one. A form, which shows each error
    beside its field, takes `problems` instead of the message.
    """

    def __init__(self, message: str, field: str | None = None, problems: Sequence[Problem] = ()) -> None:
        super().__init__(message)
        self.problems = tuple(problems) or (Problem(message, (field,) if field else ()),)

    @property
    def field(self) -> str | None:
        return self.problems[0].field


@contextmanager
def concerning(field: str) -> Iterator[None]:
    """Names the field for errors from code that cannot know it, such as the coding of a column."""
    try:
        yield
    except InputError as error:
        error.problems = tuple(each._replace(path=each.path or (field,)) for each in error.problems)
        raise
