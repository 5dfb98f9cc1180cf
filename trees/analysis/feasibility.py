"""Refusing, before any job starts, settings that cannot work on a table. Each error names its setting.

It neither codes a predictor nor needs the engine, so a request can wait for it. What only counting can tell,
such as the collapse of the paper's design, is left to the job.
"""

import numpy as np

from sampling.designs import check_room_for_classes, sample_size
from trees.analysis.experiment_plan import ExperimentPlan
from trees.base.errors import InputError
from trees.counting.codes import code_counts
from trees.growing.settings import Settings
from trees.sampled.drawing import design_errors_as_input
from trees.sources.columns import Field, Table
from trees.sources.memory.source import MemorySource
from trees.sources.plan import make_plan
from trees.sources.prepared.inputs import formulas_on
from trees.sources.prepared.tables import HELD_OUT, prepare_table


class Feasibility:
    """Whether work with these settings can start. Making one checks the columns and their roles."""

    def __init__(self, table: Table, settings: Settings, n_rows: int) -> None:
        """A table that stays in its database has only its fields here, and had `n_rows` when last seen."""
        self._n_cases: int | None = None  # if unknown
        self._n_predictors: int | None = None
        self._settings = settings
        if settings.is_prepared and not table.n_rows:
            formulas_on(settings.preparation, table.fields)
            return  # the rest hangs on the rows that are kept
        if settings.is_prepared:
            table, tally, _ = prepare_table(table, settings)
            tally.check(settings)
        self._source = MemorySource(table)
        self._has_rows = table.n_rows > 0
        fields = dict(self._source.fields(settings.columns_to_read()))
        fields.pop(HELD_OUT, None)
        rows = self._source if self._has_rows else None
        self._selection = make_plan(settings, fields, self._categories, rows).selection
        self._n_predictors = len(self._selection.predictors)
        self._n_cases = None if settings.frequency else n_rows
        if self._has_rows:
            self._cases = self._source.cases(self._selection)
            self._n_cases = int(self._cases.count)

    @design_errors_as_input()
    def check_run(self) -> None:
        settings, n_cases = self._settings, self._n_cases
        if n_cases is None:
            return
        if settings.holdout or settings.folds:
            n_cases = _fewest_to_grow_on(settings, n_cases)
        if isinstance(settings.rate, float):
            size = sample_size(settings.rate, n_cases)
            if (
                settings.design == "balanced"
                and size < self._selection.target.variable.n_codes
                and self._has_rows
            ):
                check_room_for_classes(size, self._n_classes())

    @design_errors_as_input()
    def check_experiment(self, experiment: ExperimentPlan) -> None:
        n_cases = self._n_cases
        if experiment.by == "predictors" and self._n_predictors:
            experiment.counts_up_to(self._n_predictors)
        if n_cases is None:
            return
        if experiment.by == "rows":
            n_cases = experiment.counts_up_to(n_cases)[-1]
        sample_size(min(experiment.rates), n_cases)

    def _categories(self, name: str) -> Field:
        field = self._source.table.columns[name].field
        return self._source.categories(name) if self._has_rows or field.labels is None else field

    def _n_classes(self) -> int:
        """Of those that have rows."""
        target, used = self._selection.target, self._cases.used
        if target.codes is None:
            return 1
        classes = target.codes[self._source.data(target)]
        counts = code_counts(classes if used is None else classes[used], target.variable.n_codes)
        return int(np.count_nonzero(counts))


def _fewest_to_grow_on(settings: Settings, n_cases: int) -> int:
    """Once the test rows are kept back."""
    n_test = round(settings.holdout * n_cases) if settings.holdout else -(-n_cases // (settings.folds or 1))
    if settings.folds and settings.folds > n_cases:
        raise InputError(f"There are {n_cases:,} rows, too few for {settings.folds} folds.", "folds")
    if not 0 < n_test < n_cases:
        use = "grow" if n_test else "test"
        raise InputError(f"Of {n_cases:,} rows, the hold-out leaves none to {use} on.", "holdout")
    return n_cases - n_test
