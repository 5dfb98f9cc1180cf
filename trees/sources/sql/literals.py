"""Names and values as SQL text, for the queries that we run and for exported rules."""


def enclosed(text: str, mark: str) -> str:
    """Between two marks, with each mark inside it doubled."""
    return mark + text.replace(mark, mark * 2) + mark


def hex_literal(text: str) -> str:
    """Its UTF-8 bytes, which no server's setting can read as an escape."""
    return f"X'{text.encode().hex()}'"


def escape_literal(text: str) -> str:
    """PostgreSQL's, which means the same whatever `standard_conforming_strings` is."""
    return "E" + enclosed(text.replace("\\", "\\\\"), "'")


def double_literal(value: float) -> str:
    """With an exponent, without which it would be a decimal."""
    digits = repr(float(value))
    return digits if "e" in digits else f"{digits}e0"
