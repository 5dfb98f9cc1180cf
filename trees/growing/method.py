"""What a growing method is. The grower, the editor, the sampler and the reports know methods only as this."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, NamedTuple, Protocol, TypeVar, cast

from trees.base.errors import InputError
from trees.base.settings import CommonSettings
from trees.base.variable import Variable
from trees.tree.nodes import Candidate, Node, Split, Tree
from trees.tree.routes import Path

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from trees.counting.rows import RowCounter
    from trees.counting.tables import Counter, Schema, Tables

S = TypeVar("S", bound=CommonSettings)
C = TypeVar("C", bound=Candidate)

# A sum of weights may fall short of a size limit by its rounding.
SIZE_SLACK = 1 - 1e-9


class Level(NamedTuple):
    """Nodes of one depth that may split."""

    paths: Sequence[Path]
    totals: NDArray[np.float64]  # each node's row of a count table
    tables: Callable[[], Tables]  # counts them
    counter: Counter  # for a method that needs more than tables


class Division(NamedTuple):
    """A split, with each child's row of a count table."""

    split: Split
    totals: NDArray[np.float64]


class Search(Protocol):
    """What a method found in a level. Nodes go by their position in it."""

    def candidates(self, node: int) -> Sequence[Candidate]:
        """One for each predictor."""

    def choice(self, node: int) -> int | str:
        """The predictor that should split the node, or the key of the reason why none should."""

    def divisions(self, chosen: Mapping[int, int]) -> Sequence[Division | str]:
        """For each of these nodes, the split of a candidate with two groups or more, or why it fails."""


class Splitter(Protocol):
    """A method at work on one tree. It sees the root first."""

    def search(self, level: Level) -> Search: ...

    def tested(self, candidate: Any, totals: NDArray[np.float64]) -> Candidate:
        """The candidate's predictor in groups that were set by hand, given each group's totals."""


class Evidence(NamedTuple):
    """A candidate's figures in words, such as `χ² = 12.3`; empty where a method has none."""

    statistic: str
    df: str = ""
    p: str = ""
    effect: str = ""


class Method(ABC, Generic[S, C]):
    """One way to grow a tree, with settings of the type S and candidates of the type C.

    `--help` imports it, so its module must not import numpy. Kernels are imported in `splitter`.
    """

    name: ClassVar[str]  # the value of the setting `method`
    title: ClassVar[str]
    settings: type[S]  # those that apply
    defaults: ClassVar[Mapping[str, Any]] = {}  # where they are not those of the settings' fields
    # What it needs counted: tables of categories and intervals, or also each scale predictor's own values.
    statistics: ClassVar[Literal["tables", "values"]] = "tables"
    learns_at_root: ClassVar[bool] = False  # whether what it finds there decides the nodes below
    # Sentences for the keys of its candidates' obstacles.
    obstacles: ClassVar[Mapping[str, str]]

    @abstractmethod
    def splitter(self, schema: Schema, settings: S) -> Splitter: ...

    @abstractmethod
    def load_kernels(self) -> None:
        """Imports them, so that they can be compiled before anything is timed."""

    def check(self, target: Variable, settings: S) -> None:
        """Refuses settings that make no sense for this target."""

    def counter(self, counter: Counter) -> Counter:
        """What its trees are counted by, given what the rows are in."""
        return counter

    def finished(self, tree: Tree, counter: Counter, settings: S) -> Tree:
        """The grown tree, pruned if the method prunes."""
        return tree

    def is_pruned_by_risk(self, settings: S) -> bool:
        """Whether the size of its tree is chosen from `Tree.pruning`, which folds can then judge."""
        return False

    @abstractmethod
    def rough_settings(self, settings: S) -> dict[str, Any]:
        """For a pilot's tree, which should split on its best candidate however weak that is."""

    @abstractmethod
    def read_candidate(self, predictor: int, figures: Mapping[str, Any]) -> C: ...

    @abstractmethod
    def evidence(self, candidate: C, target: Variable, settings: S) -> Evidence: ...

    @abstractmethod
    def evidence_note(self, settings: S) -> str:
        """A sentence on how to read the figures of every split."""

    @abstractmethod
    def weakness(self, candidate: C, settings: S) -> str:
        """A sentence on why a candidate is too weak to split; empty if it is not."""

    @abstractmethod
    def merit(self, node: Node, predictor: str) -> str:
        """A sentence on why this predictor won the node."""

    @abstractmethod
    def stop_reasons(self, settings: S) -> Mapping[str, str]:
        """Clauses for the keys that its searches give in place of a choice."""


class ValueMethod(Method[S, C]):
    """A method that cuts a scale at any value, and so needs the rows themselves."""

    statistics = "values"
    takes_scale_target: ClassVar[bool] = False
    spreads_missing: ClassVar[bool] = False  # over all of a split's branches, in growing

    def check(self, target: Variable, settings: S) -> None:
        if target.level == "scale" and not self.takes_scale_target:
            raise InputError(
                f"{self.title} needs a target with classes, and {target.name!r} is a scale. "
                "Use CART or CHAID.",
                "method",
            )

    def counter(self, counter: Counter) -> Counter:
        from trees.counting.members import MemberCounter

        if isinstance(counter, MemberCounter):
            return counter
        return MemberCounter(cast("RowCounter", counter).in_memory(), spreads=self.spreads_missing)

    def rough_settings(self, settings: S) -> dict[str, Any]:
        """A cube holds intervals, so CHAID plans it."""
        return {"method": "chaid", "alpha_split": 1.0}
