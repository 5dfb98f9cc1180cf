"""A mistake in an expression, and where it stands."""

from typing import NamedTuple

from trees.base.errors import InputError, Problem

Span = tuple[int, int]  # of characters, as in a slice
_MOST_SHOWN = 30


class MistakeError(Exception):
    """Raised where the setting is not known. Without a span, the part that is being read supplies one."""

    def __init__(self, reason: str, span: Span | None = None) -> None:
        super().__init__(reason)
        self.reason, self.span = reason, span


class Written(NamedTuple):
    """An expression's text, and the setting that holds it."""

    text: str
    path: tuple[str, ...]  # ("where",) or ("derived", the column's name)


class ExpressionError(InputError):
    """`text[start:end]` is the part at fault, and `reason` says what is wrong with it."""

    def __init__(self, written: Written, mistake: MistakeError) -> None:
        self.text, self.reason = written.text, mistake.reason
        self.start, self.end = mistake.span or (0, len(self.text))
        part = self.text[self.start : self.end]
        shown = part if len(part) <= _MOST_SHOWN else part[:_MOST_SHOWN] + "…"
        message = f"At character {self.start + 1} ({shown}): {self.reason}" if part else self.reason
        super().__init__(
            f"Bad setting {'.'.join(written.path)!r}. {message}", problems=[Problem(message, written.path)]
        )
