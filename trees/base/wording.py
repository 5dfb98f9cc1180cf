"""Phrases for the notes on how a table was read. Exports count in the same words."""

from collections.abc import Sequence


def quoted(value: object) -> str:
    text = " ".join(str(value).splitlines())
    return f"“{text}”" if len(text) <= 60 else f"“{text[:59]}…”"


def listed(values: Sequence[object], most: int = 5) -> str:
    shown = ", ".join(quoted(value) for value in values[:most])
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"


def count(value: float) -> str:
    """Whole rows; a sum of sampling weights is rounded."""
    return f"{value:,.0f}"


def counted(value: float, noun: str) -> str:
    return f"{count(value)} {noun}{'' if round(value) == 1 else 's'}"
