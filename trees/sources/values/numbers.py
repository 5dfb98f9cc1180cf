"""The rule for numbers written as text: separators, signs, units and the marks for a missing value."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trees.base.wording import listed, quoted
from trees.sources.columns import FEW_VALUES
from trees.sources.values.text_bytes import text_bytes

# Missing among numbers or dates; in a text column they are categories.
MISSING_MARKS = frozenset(
    {"", ".", "..", "...", "…", "?", "-", "--", "---", "–", "—", "\\n", "(null)", "(blank)", "missing"}
    | {"na", "n/a", "n.a.", "n.a", "<na>", "nan", "-nan", "nat", "null", "nil", "none", "k.a."}
    | {"inf", "+inf", "-inf", "infinity", "+infinity", "-infinity", "∞", "-∞"}
    | {"#n/a", "#na", "#nv", "#null!", "#div/0!", "#value!", "#num!", "#ref!", "#name?"}
)
UNITS = (*"%$€£¥₩₹₽₺원円", "US$", "R$", "A$", "C$", "NZ$", "HK$", "USD", "EUR", "GBP", "CHF", "KRW", "JPY")
_UNIT = f"(?:{'|'.join(map(re.escape, UNITS))})"
_SHAPE = re.compile(rf"[-+−–(\s]*{_UNIT}?[-+−(\s]*[.,]?\d[\d.,'’\s]*(?:[eE][-+]?\d+)?\s*{_UNIT}?[-)]?")
_TOO_LONG_FOR_A_FLOAT = 2.0**53
_EITHER_MARK = re.compile(r"^[-+]?(?:\d+|[1-9]\d{0,2}[.,]\d{3})$")
_GRAMMAR = {
    mark: rf"^[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:(?:,\d\d)*[{group} '’]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
    r"(?:[eE][-+]?\d+)?$"
    for mark, group in (".,", ",.")
}
_MARK_NAMES = {".": "point", ",": "comma"}


@dataclass(frozen=True, eq=False)
class Numbers:
    """Texts read as numbers or dates, and what they show of how they were written."""

    values: NDArray[np.float64]  # one for each text, NaN for missing
    stored_missing: tuple[str | float, ...] = ()
    notes: tuple[str, ...] = ()
    decimal: str | None = None  # the decimal mark, if the texts prove it
    ambiguous: str | None = None  # a text such as `1,234`, if they could be read with either mark
    is_formatted: bool = False  # as a Variable's
    order: str | None = None  # of dates such as 13/02/2024: DAY_FIRST or MONTH_FIRST


def is_number(text: str) -> bool:
    """A first look at one cell. `read_numbers` has the last word on a column."""
    return _SHAPE.fullmatch(unicodedata.normalize("NFKC", text.strip())) is not None


def is_missing_mark(text: str) -> bool:
    return text.strip().lower() in MISSING_MARKS


def without_missing(texts: pa.Array, missing: tuple[str, ...]) -> tuple[pa.Array, tuple[str, ...]]:
    """Trimmed texts with null for each missing mark or code, and those that were found."""
    trimmed = pc.utf8_trim_whitespace(texts)
    absent = pc.is_in(pc.ascii_lower(trimmed), _marks(missing, texts.type))
    found = sorted(text for text in texts.filter(absent).unique().to_pylist() if text)
    return pc.if_else(absent, pa.scalar(None, texts.type), trimmed), tuple(found)


@lru_cache(8)
def _marks(missing: tuple[str, ...], kind: pa.DataType) -> pa.Array:
    return pa.array(MISSING_MARKS | {code.lower() for code in missing}, kind)


def read_numbers(texts: pa.Array, decimal: str = ".", missing: tuple[str, ...] = ()) -> Numbers | None:
    """The texts as numbers, or None unless they are numbers throughout. `decimal` settles a doubt."""
    if not len(texts) or not all(
        is_number(t) or is_missing_mark(t) or t.strip() in missing for t in _first(texts, 3)
    ):
        return None
    if decimal == "." and (plain := _read_plain(texts)):
        return plain
    texts, found = without_missing(texts, missing)
    # Beside a few numbers, `None` is an answer, as in "None, 1, 2, 3".
    answers = {text.strip().lower() for text in found if text.strip() not in missing}
    if texts.null_count == len(texts) or ("none" in answers and len(texts) <= FEW_VALUES):
        return None
    numbers = (decimal == "." and _read_plain(texts)) or _read_formatted(texts, decimal)
    return replace(numbers, stored_missing=found) if numbers else None


def stray_texts(texts: pa.Array) -> list[str]:
    """The few values that keep a column of many numbers from being numbers."""
    if len(texts) <= FEW_VALUES or sum(map(is_number, _first(texts, 10))) < 7:
        return []
    unlike = pc.invert(pc.match_substring_regex(texts, rf"^\s*{_SHAPE.pattern}\s*$"))
    strays = texts.filter(unlike)
    if len(strays) > len(texts) / 5:
        return []
    return sorted(text for text in strays.to_pylist() if not is_missing_mark(text))


def _first(texts: pa.Array, n: int) -> list[str]:
    return [text or "" for text in texts.slice(0, n).to_pylist()]


def _any(mask: pa.Array) -> bool:
    return bool(pc.any(mask).as_py())


def _floats(texts: pa.Array) -> NDArray[Any] | None:
    """None where a float would lose something: a code's leading zeros, or its last digits."""
    values: NDArray[Any] = texts.cast(pa.float64()).to_numpy(zero_copy_only=False)
    # Only where the value is at least 1, or whole, can a zero in front be more than `0.5`'s.
    offsets, text = text_bytes(texts)
    starts = offsets[:-1][(offsets[1:] - offsets[:-1] > 1) & ((values >= 1) | (values == 0))]
    if (text[starts[text[starts] == ord("0")] + 1] - np.uint8(ord("0")) < 10).any():
        return None
    huge = np.abs(values) >= _TOO_LONG_FOR_A_FLOAT
    return None if huge.any() and pc.all(pc.ascii_is_decimal(texts)).as_py() else values


def _read_plain(texts: pa.Array) -> Numbers | None:
    """The quick way, for numbers as programs write them."""
    try:
        values = _floats(texts)
    except pa.ArrowInvalid:
        return None
    if values is None or np.count_nonzero(~np.isfinite(values)) > texts.null_count:
        return None
    if ord(".") not in text_bytes(texts)[1]:
        return Numbers(values)
    if any("." in text and not _EITHER_MARK.match(text) for text in _first(texts, 20)):
        return Numbers(values, decimal=".")
    if not _any(pointed := pc.match_substring(texts, ".")):
        return Numbers(values)
    if pc.all(pc.match_substring_regex(texts, _EITHER_MARK.pattern)).as_py():
        return Numbers(values, ambiguous=texts.filter(pointed)[0].as_py())
    return Numbers(values, decimal=".")


def _read_formatted(texts: pa.Array, decimal: str) -> Numbers | None:
    notes = []
    if _any(pc.match_substring_regex(texts, r"[^-\d.,]|.-")):
        texts = pc.replace_substring_regex(pc.utf8_normalize(texts, "NFKC"), "[−–]", "-")
        with_units = pc.extract_regex(texts, f"(?P<unit>{_UNIT})").drop_null()
        units = pc.struct_field(with_units, "unit").unique().to_pylist()
        if len(units) > 1:  # dollars and euros are not on one scale
            return None
        if units:
            texts = pc.replace_substring_regex(texts, rf"\s*{_UNIT}\s*", "", max_replacements=1)
            notes.append(f"read as numbers, without the sign {listed(units)}.")
        signed = pc.replace_substring_regex(texts, r"^\((.+)\)$|^([\d.,]+)-$", r"-\1\2")
        if _any(negative := pc.not_equal(signed, texts)):
            notes.append(f"values such as {quoted(texts.filter(negative)[0].as_py())} read as negative.")
        texts = signed

    marks = [mark for mark in ".," if pc.all(pc.match_substring_regex(texts, _GRAMMAR[mark])).as_py()]
    if not marks:
        return None
    mark = decimal if decimal in marks else marks[0]
    bare = texts
    for separator in (" ", "'", "’", "," if mark == "." else "."):
        bare = pc.replace_substring(bare, separator, "")
    if (values := _floats(pc.replace_substring(bare, ",", "."))) is None:
        return None
    if len(marks) == 2 and _any(marked := pc.match_substring_regex(texts, "[.,]")):
        example = texts.filter(marked)[0].as_py()
        return Numbers(values, notes=tuple(notes), ambiguous=example, is_formatted=True)
    if marks == [","]:
        notes.append("read as numbers with a decimal comma.")
    if not bare.equals(texts):
        notes.append("read as numbers, without the thousands separators.")
    return Numbers(
        values, notes=tuple(notes), decimal=mark if len(marks) == 1 else None, is_formatted=bool(notes)
    )


def doubt_note(example: str, decimal: str) -> str:
    role = "the decimal mark" if decimal in example else "a thousands separator"
    mark = _MARK_NAMES["." if "." in example else ","]
    return f"the {mark} in {quoted(example)} was read as {role}. If that is wrong, set the decimal mark."
