"""The rule for labels: which spellings are one category."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trees.base.names import caseless, half_width, tidy
from trees.base.variable import MISSING
from trees.base.wording import listed, quoted
from trees.sources.values.lazy_labels import FEW_LABELS, PackedLabels
from trees.sources.values.ordering import natural_key, order_of
from trees.sources.values.raw import raw_text

# Gives the number of rows of each distinct value. A function, since counting is seldom needed.
Counts = Callable[[], NDArray[np.int64]]

_TEXTS_PER_PIECE = 1 << 16  # worked on at a time, so that millions are not copied at once
_SHORT_WORDS = frozenset({"no", "ja", "si", "sí", "ok", "da", "ne", "nee", "non", "on", "off", "all", "na"})
_INITIALS = frozenset("ynjtfmw")  # of yes, no, true, false and the sexes
_DECOMPOSED = pc.Utf8NormalizeOptions("NFKD")


@dataclass(frozen=True, eq=False)
class Labelling:
    """The categories of a text column, and which of its distinct values stand for each."""

    labels: Sequence[str]
    codes: NDArray[np.int32]  # for each distinct value, its position in `labels`, or MISSING
    stored: dict[str, tuple[str | float, ...]] = field(default_factory=dict)
    stored_missing: tuple[str | float, ...] = ()
    notes: tuple[str, ...] = ()


def label_values(
    values: pa.Array, counts: Counts, *, missing: Sequence[str] = (), ordered: bool = False
) -> Labelling:
    """Labels for distinct text values. Blank values and the `missing` codes get none."""
    spellings = _may_change(values, missing)
    absent = [i for i, text in spellings.items() if tidy(text) in ("", *missing)]
    stored_missing = tuple(text for text in map(spellings.pop, absent) if text)
    renamed, notes = _merge(spellings, counts)
    if len(values) <= FEW_LABELS and {label.lower() for label in renamed.values()} <= {"true", "false"}:
        # Spreadsheets, databases and languages each have their own spelling.
        if respelt := sorted({label for label in renamed.values() if not label.istitle()}):
            notes.append(f"{listed(respelt)} read as {listed([label.title() for label in respelt])}.")
        renamed = {i: label.title() for i, label in renamed.items()}
    plain = set(renamed.values())
    if dotted := sorted(label for label in plain if label.endswith(".") and label[:-1] in plain):
        notes.append(
            f"{quoted(dotted[0])} and {quoted(dotted[0][:-1])} differ by a full stop, and were kept apart."
        )
    if coded := sorted({text.strip() for text in stored_missing} - {""}):
        notes.append(f"{listed(coded)} read as missing.")

    stored: dict[str, tuple[str | float, ...]] = {}
    changed = {label for i, label in renamed.items() if label != spellings[i]}
    for i in sorted((i for i in renamed if renamed[i] in changed), key=spellings.__getitem__):
        stored[renamed[i]] = (*stored.get(renamed[i], ()), spellings[i])
    labels, codes = _arrange(values, renamed | dict.fromkeys(absent), ordered)
    return Labelling(labels, codes, stored, stored_missing, tuple(notes))


def _may_change(values: pa.Array, missing: Sequence[str]) -> dict[int, str]:
    """By position, the values that may have to change. Of many values, Arrow rules out most."""
    if len(values) <= FEW_LABELS:
        return dict(enumerate(values.to_pylist()))
    suspect, is_upper, is_lower = np.zeros(len(values), bool), True, True
    is_ascii = pc.all(pc.string_is_ascii(values)).as_py()

    def plain(trimmed: pa.Array) -> pa.Array:
        return trimmed if is_ascii else pc.utf8_normalize(trimmed, options=_DECOMPOSED)

    for start in range(0, len(values), _TEXTS_PER_PIECE):
        piece = values.slice(start, _TEXTS_PER_PIECE)
        keys = pc.utf8_trim_whitespace(piece)
        odd = pc.or_(pc.not_equal(keys, piece), pc.is_in(keys, pa.array(["", *missing], keys.type)))
        if not is_ascii:
            odd = pc.or_(odd, pc.match_substring_regex(piece, r"[\pM\x{1100}-\x{11ff}]"))
        suspect[start : start + len(piece)] = odd
        is_upper = is_upper and pc.utf8_upper(plain(keys)).equals(piece)
        is_lower = is_lower and pc.utf8_lower(plain(keys)).equals(piece)
    # Distinct values that are all in one case, as identifiers are, cannot be alike.
    if not is_upper and not is_lower:
        groups = raw_text(pc.utf8_lower(plain(pc.utf8_trim_whitespace(values)))).codes
        suspect |= (np.bincount(groups) > 1)[groups]
    positions = np.flatnonzero(suspect)
    return dict(zip(positions.tolist(), values.take(positions).to_pylist(), strict=True))


def _merge(spellings: dict[int, str], counts: Counts) -> tuple[dict[int, str], list[str]]:
    """The label of each spelling, and notes on those that were merged or kept apart."""
    labels = {i: tidy(text) for i, text in spellings.items()}
    groups: dict[str, list[int]] = defaultdict(list)
    for i, label in labels.items():
        groups[caseless(label)].append(i)
    notes = []
    if padded := sorted(text for text in spellings.values() if text != text.strip()):
        notes.append(f"spaces around labels were removed, as in {quoted(padded[0])}.")
    alike = {key: {labels[i] for i in group} for key, group in groups.items() if len(group) > 1}
    if not alike:
        return labels, notes

    codes = {key for key, forms in alike.items() if is_short_code(key, forms)}
    if all(is_likely_a_typo(key, alike[key]) for key in codes):
        codes = set()
    n_rows, merged = counts(), []
    for key in sorted(alike.keys() - codes):
        totals: Counter[str] = Counter()
        for i in groups[key]:
            totals[labels[i]] += int(n_rows[i])
        # Among equally common spellings, `Male` comes before `male` and `MALE`.
        winner = min((-n, form.isupper(), form) for form, n in totals.items())[-1]
        labels.update(dict.fromkeys(groups[key], winner))
        merged.append(f"{listed(sorted(spellings[i] for i in groups[key]))} as {quoted(winner)}")
    if merged:
        more = f"; and {len(merged) - 5:,} more" if len(merged) > 5 else ""
        notes.append(f"spellings were merged: {'; '.join(merged[:5])}{more}.")
    if codes:
        apart = [form for key in sorted(codes) for form in sorted(alike[key])]
        notes.append(f"{listed(apart)} differ only in case, and were kept apart as they may be codes.")
    return labels, notes


def is_short_code(key: str, forms: set[str]) -> bool:
    """Whether case may carry meaning, as in the genotypes `Aa` and `AaBb` or the rating `Baa`."""
    forms = set(map(half_width, forms))
    if len(forms) == 1 or len(key) > 4 or key in _SHORT_WORDS:
        return False
    unlike_a_word = any(form not in (key, key.upper(), key.title()) for form in forms)
    return len(set(key)) <= 2 or (unlike_a_word and key not in ("yes", "true", "male"))


def is_likely_a_typo(key: str, forms: set[str]) -> bool:
    """Whether a short code's cases are as `y` beside `Y`, `uk` beside `UK`, or `mr` beside `Mr`."""
    is_pair = key.isalpha() and len(key) == len(set(key)) == 2
    return key in _INITIALS or (
        is_pair and set(map(half_width, forms)) - {key} in ({key.upper()}, {key.title()})
    )


def _arrange(
    values: pa.Array, replaced: dict[int, str | None], ordered: bool
) -> tuple[Sequence[str], NDArray[np.int32]]:
    """The labels in order, and each value's code, once some values are replaced by a label or None."""
    if len(values) <= FEW_LABELS:
        distinct = [label for label in dict.fromkeys(map(replaced.get, range(len(values)))) if label]
        labels = tuple(distinct if ordered else sorted(distinct, key=natural_key))
        position: dict[str | None, int] = {label: code for code, label in enumerate(labels)}
        return labels, np.array([position.get(replaced[i], MISSING) for i in range(len(values))], np.int32)

    values, groups = values.cast(pa.large_string()), np.arange(len(values), dtype=np.int32)
    if replaced:
        positions = sorted(replaced)
        changes = pa.array([replaced[i] for i in positions], values.type)
        merged = raw_text(pc.replace_with_mask(values, np.isin(groups, positions), changes))
        values, groups = merged.values, merged.codes.astype(np.int32)
    if not ordered:
        order = order_of(values)
        ranks = np.full(len(order) + 1, MISSING, np.int32)
        ranks[order] = np.arange(len(order), dtype=np.int32)
        values, groups = values.take(order), ranks[groups]
    return tuple(values.to_pylist()) if len(values) <= FEW_LABELS else PackedLabels.of(values), groups
