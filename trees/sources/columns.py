"""Coded columns: what every file and frame becomes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from trees.base.variable import Kind, Level

if TYPE_CHECKING:
    from trees.sources.cells import Cells

# Numbers with at most this many distinct values are categories, unless a level is stated.
FEW_VALUES = 12


@dataclass(frozen=True, eq=False)
class Field:
    """What is known of a column without its rows. Files, frames and databases all give these."""

    name: str
    kind: Kind
    n_missing: int
    # The category of each code. Text is in its natural order, unless the source gives one; numbers and
    # dates rise. None for numbers and dates with many distinct values, which are not coded.
    labels: Sequence[str] | None
    numbers: NDArray[np.float64] | None = None  # the value of each code of a coded number or date
    level: Level | None = None  # as stated by the source
    title: str = ""
    # By label, all the values that stand for it in the source, where that is not just the label
    # (text) or its number: merged spellings, or several codes with one value label.
    stored: Mapping[str, tuple[str | float, ...]] = field(default_factory=dict)
    stored_missing: tuple[str | float, ...] = ()  # values in the source that were read as missing
    why_unusable: str | None = None  # why it is no predictor by default, such as "it has only one value"
    notation: str | None = None  # as a Variable's
    is_guessed: bool = False  # whether nothing in the data, and no option, settled the notation
    is_formatted: bool = False  # as a Variable's

    @property
    def has_open_ends(self) -> bool:
        """Whether it is numbers in their order, kept as text for the sake of some such as `65+`."""
        return self.kind == "text" and self.notation is not None

    def default_level(self, *, as_target: bool = False) -> Level:
        if self.level:
            return self.level
        if self.kind == "text":
            return "ordinal" if self.has_open_ends and not as_target else "nominal"
        if self.labels is None or len(self.labels) > FEW_VALUES:
            return "scale"
        return "nominal" if as_target else "ordinal"


@dataclass(frozen=True, eq=False)
class Column:
    """A field with its value in each row."""

    field: Field
    # Contiguous, maybe read-only. With labels: codes, -1 for missing, as int8 where they fit, else int16
    # or int32. Without: float64 values, NaN for missing, none infinite.
    data: NDArray[Any]


@dataclass(frozen=True, eq=False)
class Table:
    """The typed columns of a file, frame or snapshot, and how they were read."""

    n_rows: int
    columns: Mapping[str, Column]
    notes: tuple[str, ...] = ()  # what was decided in reading it, a sentence each
    reading: Mapping[str, Any] = field(default_factory=dict)  # of a file: format, encoding, delimiter, ...
    cells: "Cells | None" = None  # kept only for work that gives the rows back

    @property
    def fields(self) -> Mapping[str, Field]:
        return {name: column.field for name, column in self.columns.items()}
