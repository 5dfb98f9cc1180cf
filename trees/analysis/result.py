"""What a run gives back."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from os import PathLike
from types import ModuleType
from typing import Any, Self

from trees.base.errors import InputError
from trees.base.wording import counted
from trees.expressions.facts import Base, Facts
from trees.expressions.nodes import Input
from trees.growing.settings import Settings
from trees.sampled.advice import Advice
from trees.tree.assessment import Assessment, importance
from trees.tree.assessment_json import assessment_from_dict, assessment_to_dict
from trees.tree.comparison import Pair, TreeComparison
from trees.tree.gains import focus_class
from trees.tree.nodes import Candidate, PruningStep, Tree
from trees.tree.nodes_json import (
    NodeReader,
    node_to_dict,
    plain,
    variable_from_dict,
    variable_to_dict,
)
from trees.tree.profiles import Profile
from trees.tree.profits import policy_of
from trees.tree.stability import Stability

FORMAT = 1


@dataclass(frozen=True, slots=True)
class Grown:
    """A tree, and what it cost."""

    tree: Tree
    seconds: Mapping[str, float]  # `grow` and `total`; `sample` too, for a sampled or verified tree
    scans: int  # passes over the full data
    training: Assessment  # on the rows that it was grown on; for a sampled tree, an estimate
    test: Assessment | None = None  # on held-out rows, with `holdout` or `folds`

    def with_tree(self, tree: Tree) -> Self:
        """For the same splits, with more known about their nodes."""
        return replace(self, tree=tree, training=replace(self.training, tree=tree))


@dataclass(frozen=True, slots=True)
class SampleFacts:
    """What a result keeps of its sample."""

    rows: int
    cube_columns: tuple[str, ...]  # the predictors in the cube
    cells: int  # the cube's non-empty cells


@dataclass(frozen=True, slots=True)
class Result:
    """What a run found: its trees, how they compare, what they cost, and what the user should know."""

    settings: Settings  # resolved: it lists the predictors and their levels
    rows: float  # rows used, a row with a frequency counting that many times
    full: Grown | None
    sampled: Grown | None = None
    sample: SampleFacts | None = None
    comparison: TreeComparison | None = None
    advice: Advice | None = None
    stability: Stability | None = None
    left_out: tuple[tuple[str, str], ...] = ()  # (column, why it is no predictor)
    dropped: tuple[tuple[str, int], ...] = ()  # (why, number of rows)
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # what was decided in reading the source
    # Shared by both trees and in neither's total: `read`, `prepare`, `compile`, `compare` and others.
    seconds: Mapping[str, float] = field(default_factory=dict)
    # When each tree was ready, in seconds from the start of the call: `first_look`, `sampled`, `full`.
    ready: Mapping[str, float] = field(default_factory=dict)
    is_counted: bool = True  # False where `rows` and `dropped` are a first look's estimates
    base: Base | None = None  # with `where`
    inputs: tuple[Input, ...] = ()  # the columns that its expressions read
    saved_profile: Profile | None = None  # of the tree to use, for exports to carry

    def __repr__(self) -> str:
        tree, which = self.tree, "tree" if self.full else "sampled tree"
        return (
            f"<Result: {self.settings.growing.title} {which} of {tree.target.name!r}, "
            f"{counted(self.rows, 'row')}, {counted(len(tree.leaves), 'segment')}, "
            f"depth {max(leaf.depth for leaf in tree.leaves)}>"
        )

    def _repr_html_(self) -> str:
        """What Jupyter shows."""
        return str(_notebook().html(self))

    @property
    def is_first_look(self) -> bool:
        return self.settings.first_look

    @property
    def grown(self) -> Grown:
        """The tree to use, with its figures: the full one if there is one."""
        grown = self.full or self.sampled
        assert grown
        return grown

    @property
    def tree(self) -> Tree:
        return self.grown.tree

    @property
    def focus(self) -> int | None:
        """The class that gains are for; None for a scale target."""
        return focus_class(self.tree, self.settings.focus)

    def prepared(self, facts: Facts) -> Self:
        return replace(self, base=facts.base, inputs=facts.inputs)

    def with_focus(self, label: str | None) -> Self:
        return replace(self, settings=self.settings.model_copy(update={"focus": label}))

    def with_profits(self, profits: Mapping[Any, float] | None, cutoff: float | None = None) -> Self:
        """With other `profits` and another `cutoff`, and the same trees."""
        from trees.sources.plan import with_profits

        settings = with_profits(self.settings, self.tree.target, profits, cutoff)
        policy = policy_of(settings, self.tree.target)
        full, sampled = (
            grown and grown.with_tree(replace(grown.tree, policy=policy))
            for grown in (self.full, self.sampled)
        )
        return replace(self, settings=settings, full=full, sampled=sampled)

    def with_profile(self, frame: Any, columns: Sequence[str] | str) -> Self:
        """With the segments' profile on these columns of a table, which its exports then carry."""
        from trees.scoring.profiling import profile_of_frame

        return replace(self, saved_profile=profile_of_frame(self, frame, columns))

    def named(self, names: Mapping[int, str]) -> Self:
        """With these names, by id, for the nodes of the tree to use."""
        return self.with_tree(self.tree.named(names))

    def with_tree(self, tree: Tree) -> Self:
        """In place of the tree to use, for the same splits."""
        if self.full:
            return replace(self, full=self.full.with_tree(tree))
        return replace(self, sampled=self.sampled and self.sampled.with_tree(tree))

    def read_candidates(self, entries: Iterable[Mapping[str, Any]]) -> tuple[Candidate, ...]:
        """A node's candidates, from their JSON."""
        positions = {predictor.name: i for i, predictor in enumerate(self.tree.predictors)}
        return tuple(
            self.settings.growing.read_candidate(positions[each["predictor"]], each) for each in entries
        )

    def predict(self, frame: Any) -> Any:
        """`node_id`, `prediction` and the class probabilities for a pandas, Polars or Arrow table's rows."""
        from trees.scoring.predicting import predict  # it needs the kernels, which pages do not

        return predict(self, frame)

    def segments(self) -> Any:
        """A pandas frame with a row for each leaf, best first: by profit if there is any, else by rate."""
        return _notebook().segments(self)

    def profile(self, frame: Any, columns: Sequence[str] | str) -> Any:
        """A long pandas frame of each segment's shares and means on these columns of a table."""
        return _notebook().profile_frame(self.with_profile(frame, columns).saved_profile)

    def export(self, format: str, path: str | PathLike[str] | None = None, **options: Any) -> bytes | None:
        """Writes a file as `chaidweb export` does, with its options. Without a path, returns the bytes."""
        content: bytes | None = _notebook().export(self, format, path, **options)
        return content

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON, enough alone to draw, score and export the trees."""
        sampled = self.sampled and _grown_to_dict(self.sampled, self.focus)
        if sampled and self.sample:
            cube = {"columns": list(self.sample.cube_columns), "cells": self.sample.cells}
            sampled |= {"rows": self.sample.rows, "cube": cube}
        if sampled and self.sampled and (own := self.sampled.tree.predictors) != self.tree.predictors:
            sampled["predictors"] = list(map(variable_to_dict, own))
        return {
            "format": FORMAT,
            "settings": self.settings.to_dict(),
            "rows": plain(self.rows),
            "rows_counted": self.is_counted,
            "base": self.base and self.base._asdict(),
            "inputs": [each.to_dict() for each in self.inputs],
            "target": variable_to_dict(self.tree.target),
            "predictors": [variable_to_dict(predictor) for predictor in self.tree.predictors],
            "costs": [list(row) for row in self.tree.costs],
            "priors": list(self.tree.priors),
            "left_out": [{"column": column, "reason": reason} for column, reason in self.left_out],
            "dropped": [{"reason": reason, "rows": rows} for reason, rows in self.dropped],
            "warnings": list(self.warnings),
            "notes": list(self.notes),
            "seconds": dict(self.seconds),
            "ready": dict(self.ready),
            "full": self.full and _grown_to_dict(self.full, self.focus),
            "sampled": sampled,
            "stability": self.stability and self.stability.to_dict(),
            "profile": self.saved_profile and self.saved_profile.to_dict(),
            "advice": self.advice and asdict(self.advice),
            "comparison": self.comparison and _comparison_to_dict(self.comparison),
        }

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        if not isinstance(values, Mapping) or values.get("format") != FORMAT:
            raise InputError(f"This is not a chaidweb result of format {FORMAT}.")
        try:
            return cls._from_dict(values)
        except (KeyError, IndexError, TypeError, AttributeError) as error:
            raise InputError(f"The result is incomplete or damaged, at {error}.") from error

    @classmethod
    def _from_dict(cls, values: Mapping[str, Any]) -> Self:
        target = variable_from_dict(values["target"])
        predictors = tuple(map(variable_from_dict, values["predictors"]))
        costs, settings = tuple(map(tuple, values["costs"])), Settings.parse(values["settings"])

        def grown(part: Mapping[str, Any] | None) -> Grown | None:
            if part is None:
                return None
            own = tuple(map(variable_from_dict, part.get("predictors", ()))) or predictors
            root = NodeReader(target, own, settings.growing.read_candidate).whole(part["tree"])
            pruning = tuple(PruningStep(**step) for step in part.get("pruning", ()))
            priors, policy = tuple(values.get("priors", ())), policy_of(settings, target)
            tree = Tree(target, own, root, costs, priors, pruning, policy)
            training, test = (
                part[key] and assessment_from_dict(part[key], tree) for key in ("training", "test")
            )
            return Grown(tree, part["seconds"], part["scans"], training, test)

        sampled = values["sampled"]
        return cls(
            settings=settings,
            rows=values["rows"],
            full=grown(values["full"]),
            sampled=grown(sampled),
            sample=sampled
            and SampleFacts(sampled["rows"], tuple(sampled["cube"]["columns"]), sampled["cube"]["cells"]),
            comparison=values["comparison"] and _comparison_from_dict(values["comparison"]),
            stability=Stability.from_dict(values["stability"]) if values.get("stability") else None,
            saved_profile=Profile.from_dict(values["profile"]) if values.get("profile") else None,
            advice=values["advice"] and Advice(**values["advice"]),
            left_out=tuple((entry["column"], entry["reason"]) for entry in values["left_out"]),
            dropped=tuple((entry["reason"], entry["rows"]) for entry in values["dropped"]),
            warnings=tuple(values["warnings"]),
            notes=tuple(values["notes"]),
            seconds=values["seconds"],
            ready=values.get("ready", {}),
            is_counted=values.get("rows_counted", True),
            base=Base(**values["base"]) if values.get("base") else None,
            inputs=tuple(map(Input.from_dict, values.get("inputs", ()))),
        )


def _notebook() -> ModuleType:
    """The one import that points up the layers, so that users find words and files on the result itself."""
    from trees.exports import notebook

    return notebook


def _grown_to_dict(grown: Grown, focus: int | None) -> dict[str, Any]:
    return {
        "tree": node_to_dict(grown.tree, grown.tree.root),
        "order": list(grown.tree.order),
        "pruning": [step._asdict() for step in grown.tree.pruning],
        "seconds": dict(grown.seconds),
        "scans": grown.scans,
        "training": assessment_to_dict(grown.training, focus),
        "test": grown.test and assessment_to_dict(grown.test, focus),
        "importance": [{"predictor": name, "share": share} for name, share in importance(grown.tree).items()],
    }


def _comparison_to_dict(comparison: TreeComparison) -> dict[str, Any]:
    def pair_to_dict(pair: Pair) -> dict[str, Any]:
        children = [pair_to_dict(child) for child in pair.children]
        return {"full": pair.full, "sampled": pair.sampled, "status": pair.status, "children": children}

    return {
        "verdict": comparison.verdict,
        "splits_kept": comparison.splits_kept,
        "close_cuts": comparison.n_close,
        "levels": list(comparison.levels),
        "agreement": comparison.agreement,
        "accuracy": {"full": comparison.full_accuracy, "sampled": comparison.sampled_accuracy},
        "pairs": pair_to_dict(comparison.root),
    }


def _comparison_from_dict(values: Mapping[str, Any]) -> TreeComparison:
    return TreeComparison(
        values["verdict"],
        values["splits_kept"],
        tuple(values["levels"]),
        values["agreement"],
        values["accuracy"]["full"],
        values["accuracy"]["sampled"],
        root=Pair.from_dict(values["pairs"]),
        n_close=values.get("close_cuts", 0),
    )
