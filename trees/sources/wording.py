"""Phrases shared by the notes on how a table was read."""

from collections.abc import Sequence


def quoted(value: object) -> str:
    text = " ".join(str(value).splitlines())
    return f"“{text}”" if len(text) <= 60 else f"“{text[:59]}…”"


def listed(values: Sequence[object], most: int = 5) -> str:
    shown = ", ".join(quoted(value) for value in values[:most])
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}" if n == 1 else f"{n:,} {noun}s"
