"""The one rule for matching the names of columns and sheets, and the labels of categories.

A text means the name that it spells exactly. Failing that, outer spaces, Unicode normal form, character
width and letter case are ignored, unless two names would then match.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


def tidy(text: str) -> str:
    """Without outer spaces, and with each accent joined to its letter."""
    return unicodedata.normalize("NFC", text.strip())


def half_width(text: str) -> str:
    """With ASCII in place of its full-width forms, which East Asian keyboards type."""
    return text if text.isascii() else text.translate(_HALF_WIDTH)


def caseless(text: str) -> str:
    """What the spellings of one name have in common. `ß` is kept, since `Maße` and `Masse` are two words."""
    return half_width(tidy(text)).lower()


@dataclass(frozen=True)
class NameIndex:
    """Finds the code of a name or label, however it is typed."""

    codes: Mapping[str, int]  # by known spelling
    # Given a `caseless` key and its known spellings: whether only those, and no other case, may match.
    case_matters: Callable[[str, set[str]], bool] = lambda key, spellings: False

    def find(self, text: str) -> int | None:
        if text in self.codes:
            return self.codes[text]
        if (tidied := tidy(text)) in self._by_tidied:
            return self._by_tidied[tidied]
        key = caseless(text)
        # Capitals have no `ß`, so `Straße` means `STRASSE`.
        if key not in self._by_caseless and key.upper() in self._by_tidied:
            key = key.replace("ß", "ss")
        return self._by_caseless.get(key)

    def ignores_case(self, spelling: str) -> bool:
        """Whether this known spelling is found in any letter case."""
        return self._by_caseless.get(caseless(spelling)) is not None

    @cached_property
    def _by_tidied(self) -> dict[str, int]:
        return {tidy(text): self.codes[text] for text in reversed(list(self.codes))}  # the first one wins

    @cached_property
    def _by_caseless(self) -> dict[str, int | None]:
        """None where the case decides."""
        spellings: dict[str, set[str]] = defaultdict(set)
        for text in self._by_tidied:
            spellings[caseless(text)].add(text)
        found: dict[str, int | None] = {}
        for key, texts in spellings.items():
            code, *others = {self._by_tidied[text] for text in texts}
            found[key] = None if others or self.case_matters(key, texts) else code
        for key, meant in list(found.items()):
            if (folded := key.replace("ß", "ss")) not in spellings:  # and `STRASSE` means `Straße`
                found[folded] = meant if found.get(folded, meant) == meant else None
        return found


def find_name(name: str, names: Collection[str]) -> str | None:
    """The one of `names` that is meant, if any."""
    if name in names:
        return name
    position = NameIndex({other: i for i, other in enumerate(names)}).find(name)
    return None if position is None else list(names)[position]
