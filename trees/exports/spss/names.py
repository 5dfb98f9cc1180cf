"""Names that SPSS accepts, for a .sav file and for the syntax that runs on it."""

import re
import unicodedata
from collections.abc import Sequence

DAY_ZERO = -141_428  # SPSS counts seconds from 14 October 1582, which is this many days from 1970
_LONGEST = 64  # bytes
_RESERVED = {"all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"}


def spss_names(names: Sequence[str]) -> list[str]:
    """A name that SPSS accepts stays. `Q1 (age)` becomes `Q1_age`, numbered if that is taken."""
    found, taken = [""] * len(names), set[str]()
    for position in sorted(range(len(names)), key=lambda i: _legal(names[i]) != names[i]):
        name, copy = _legal(names[position]), 1
        while name.casefold() in taken:
            copy += 1
            name = _legal(names[position], f"_{copy}")
        taken.add(name.casefold())
        found[position] = name
    return found


def cut(text: str, n_bytes: int) -> str:
    """SPSS's limits are in bytes, and a letter must not be cut in two."""
    return text.encode()[:n_bytes].decode(errors="ignore")


def _legal(name: str, ending: str = "") -> str:
    def is_allowed(letter: str) -> bool:
        return letter in "._@#$" or unicodedata.category(letter).startswith(("L", "M", "Nd"))

    name = re.sub(" +", "_", "".join(c if is_allowed(c) else " " for c in name).strip())
    if not name[:1].isalpha() or name.lower() in _RESERVED:
        name = "v" + name if name[:1] != "@" else name
    return cut(name, _LONGEST - len(ending)).rstrip(".") + ending  # a full stop would end a command
