"""Cross-validation: a run's trees, grown again without each fold of its rows."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from trees.analysis.growing import grow_again
from trees.analysis.pruning import Fold, tested_steps
from trees.analysis.validation import fold_parts
from trees.base.progress import Progress
from trees.growing.repeats import held_at
from trees.growing.settings import Settings
from trees.sources.plan import Plan
from trees.sources.population import Part, Population, Source
from trees.sources.selection import Selection
from trees.tree.nodes import PruningStep, Tree
from trees.tree.pruning import CostComplexity, simplest

# Past so many nodes in all, a fold's tree is grown a second time rather than held in memory.
_MOST_NODES_KEPT = 30_000


class Test(NamedTuple):
    """Test rows. With folds, the trees that were grown without them stand in for the run's own."""

    rows: Population
    full: Tree | None = None
    sampled: Tree | None = None


class CrossValidation:
    """Each fold does all that the run did, its sampling included."""

    def __init__(self, source: Source, selection: Selection) -> None:
        self._source, self._selection = source, selection
        self._unpruned: dict[Part, Tree] = {}  # by their training rows; full trees, if the run has any

    def choose_size(
        self, population: Population, plan: Plan, progress: Progress
    ) -> tuple[Plan, tuple[PruningStep, ...]]:
        """The plan, with the complexity that the folds choose if it asks for one; and their risk at each."""
        settings = plan.settings
        unpruned = settings.replace(prune=False)
        unpruned = unpruned if settings.full == "skip" else unpruned.replace(rate=None, full="grow")
        tree = grow_again(plan, population, unpruned, held_at(progress, "Choosing the size", 0.0)).tree

        def folds() -> Iterator[Fold]:
            n_nodes = 0
            for training, test, held in self._folds(settings, progress):
                grown = grow_again(plan, self._rows(training, unpruned), unpruned, held).tree
                if (n_nodes := n_nodes + len(grown.nodes)) <= _MOST_NODES_KEPT:
                    self._unpruned[training] = grown
                yield Fold(grown, self._rows(test, unpruned))

        steps = tested_steps(tree.pruning, folds())
        if not settings.growing.is_pruned_by_risk(settings):
            return plan, steps
        complexity = simplest(steps, dict(settings)["prune_se"]).complexity
        return replace(plan, settings=settings.replace(complexity=complexity)), steps

    def tests(self, plan: Plan, progress: Progress) -> Iterator[Test]:
        settings = plan.settings
        for training, test, held in self._folds(settings, progress):
            full, sampled = self._trees(plan, training, held)
            yield Test(self._rows(test, settings), full, sampled)

    def _trees(self, plan: Plan, training: Part, progress: Progress) -> tuple[Tree | None, Tree | None]:
        """The full and the sampled one. What was grown to choose the size need only be pruned."""
        settings, full = plan.settings, None
        if kept := self._unpruned.pop(training, None):
            chosen = dict(settings)
            full = CostComplexity(kept).pruned(chosen["complexity"]) if chosen["prune"] else kept
            if settings.full == "skip":
                return None, full
            if not settings.rate:
                return full, None
            settings = settings.replace(full="skip", stability=None)
        grown = grow_again(plan, self._rows(training, settings), settings, progress)
        return grown.full.tree if grown.full else full, grown.sampled.tree if grown.sampled else None

    @staticmethod
    def _folds(settings: Settings, progress: Progress) -> Iterator[tuple[Part, Part, Progress]]:
        parts = fold_parts(settings)
        for i, (training, test) in enumerate(parts):
            yield (
                training,
                test,
                held_at(progress, f"Testing on fold {i + 1} of {len(parts)}", i / len(parts)),
            )

    def _rows(self, part: Part, settings: Settings) -> Population:
        population = self._source.select(self._selection, part)
        population.expect(settings)
        return population
