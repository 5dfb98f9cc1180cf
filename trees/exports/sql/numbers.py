"""A column's numbers in exported SQL, which does not know whether the table stores them as text."""

from trees.exports import number_texts
from trees.exports.number_texts import MINUS_SIGNS, SPACES, thousands_marks
from trees.exports.sql.dialects import ExportDialect
from trees.sources.values.numbers import UNITS

_ISO_DAY = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-"


def as_number(sql: ExportDialect, column: str, mark: str | None) -> str:
    """With a decimal `mark`, text may be formatted, as in `$1,200`."""
    plain = sql.as_number.format(column)
    if mark is None:
        return plain
    text = sql.as_text.format(column)
    if sql.matches:
        is_negative = sql.matches.format(text, sql.text(number_texts.NEGATIVE))
    else:
        is_negative = f"REPLACE(LOWER({text}), 'e-', '') GLOB '*[{MINUS_SIGNS}]*'"
    size = sql.text_as_number.format(_digits(sql, text, mark))
    read = f"{size} * CASE WHEN {is_negative} THEN -1 ELSE 1 END"
    return f"CASE WHEN {sql.is_text.format(column)} THEN {read} ELSE {plain} END"


def is_no_number(sql: ExportDialect, text: str, mark: str | None) -> str:
    """Whether `as_number` would misread a text that has a digit."""
    if sql.matches:
        return f"NOT ({sql.matches.format(text, sql.text(number_texts.number_pattern(mark)))})"
    # Beside a cast, SQLite takes a text for a number only if all of it is one.
    digits = _digits(sql, text, mark) if mark else text
    faults = [f"CAST({digits} AS NUMERIC) <> {digits}"]
    if mark:
        bare, group = _bare(sql, text), f"[{thousands_marks(mark)}]".replace("'", "''")
        faults += [
            f"{bare} GLOB '*{mark}*{group}*' OR {bare} GLOB '0{group}*'",
            f"({bare} GLOB '*{group}*' AND {bare} || '{mark}' NOT GLOB '*{group}[0-9][0-9][0-9]{mark}*')",
            # Letters that are no currency, as in 5K.
            f"({text} GLOB '*[A-DF-Z]*' AND {text} NOT GLOB '*[A-Z][A-Z][A-Z]*' "
            f"AND {text} NOT GLOB '*[A-Z]$*')",
        ]
    return f"({' OR '.join(faults)})"


def is_no_iso_date(sql: ExportDialect, text: str) -> str:
    """Each database has its own guess at `01/02/2024`."""
    if sql.matches:
        return f"NOT ({sql.matches.format(text, sql.text(f'^ *{_ISO_DAY}'))})"
    return f"{text} NOT GLOB '{_ISO_DAY}*'"


def _digits(sql: ExportDialect, text: str, mark: str) -> str:
    """As a plain number without its sign."""
    if sql.matches:
        found = sql.without.format(text, sql.text(number_texts.decoration_pattern(mark)))
    else:
        found = _bare(sql, text)
        for each in thousands_marks(mark):
            found = f"REPLACE({found}, {sql.text(each)}, '')"
    return found if mark == "." else f"REPLACE({found}, ',', '.')"


def _bare(sql: ExportDialect, text: str) -> str:
    """Without the signs and units at its ends, in SQLite."""
    letters = dict.fromkeys("".join([*UNITS, MINUS_SIGNS, ")", SPACES]))
    return f"TRIM({text}, {sql.text(''.join(letters))})"
