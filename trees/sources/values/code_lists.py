"""The rule for answers with several codes, such as `2,10`, which look like numbers with a decimal comma."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from trees.sources.options import ReadOptions
from trees.sources.values.numbers import Numbers, without_missing

# A list of three or more is no number anyway, and `1,234` has a rule of its own.
_ONE_OR_TWO_CODES = r"^(?:-?\d{1,3}|[1-9]\d?,[1-9]\d?)$"
_QUARTERS = {5, 25, 75}


def may_be_code_lists(texts: pa.Array | pa.ChunkedArray, parsed: Numbers, options: ReadOptions) -> bool:
    """Whether texts that read as numbers, with a decimal comma that nobody stated, could be lists too."""
    if parsed.decimal != "," or options.decimal == ",":
        return False
    for some in (texts[:50], texts):
        present = without_missing(some, options.missing)[0]
        if not pc.all(pc.match_substring_regex(present, _ONE_OR_TWO_CODES), min_count=0).as_py():
            return False
    return not any(re.fullmatch(r"(\d+),\1", text) for text in present.drop_null().unique().to_pylist())


def are_code_lists(texts: pa.Array, missing: tuple[str, ...], *, beside_decimal_commas: bool = False) -> bool:
    """Of those that may be: whether what follows the commas is codes, as the other answers show."""
    answers = without_missing(texts, missing)[0].drop_null().to_pylist()
    lists = [list(map(int, answer.split(","))) for answer in answers]
    pairs, alone = [codes for codes in lists if len(codes) == 2], {c[0] for c in lists if len(c) == 1}
    firsts, seconds = {first for first, _ in pairs}, {second for _, second in pairs}
    if seconds <= _QUARTERS:  # as in ratings of 3,5 and 4,5
        return False
    if any(first > second for first, second in pairs):  # in the order of ticking, if they are lists
        return len(pairs) > 3 and firsts | seconds <= alone
    # Whoever writes 1,2 for a number writes 2,1 and not 2,10.
    if min(seconds) < 10 and any(second % 10 == 0 for second in seconds):
        return True
    known = seconds & (alone | firsts)
    if beside_decimal_commas:
        return known == seconds and len(firsts) > 1 and len(pairs) > 2
    return 2 * len(known) > len(seconds)
