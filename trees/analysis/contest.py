"""Every method that suits the target, grown on the same rows and tested on the same others."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from trees.analysis.result import Result
from trees.analysis.run import prepare, run_analysis
from trees.analysis.validation import holdout_parts
from trees.base.memo import Memo
from trees.base.progress import Progress, no_progress, within
from trees.growing.method import ValueMethod
from trees.growing.methods import METHODS
from trees.growing.settings import Settings, overridden
from trees.sources.columns import Table
from trees.sources.data import as_source
from trees.sources.population import Source
from trees.tree.assessment import Assessment
from trees.tree.gains import Gains
from trees.tree.paired import paired_p

FORMAT = 1
HOLDOUT = 0.3  # where the settings hold no rows out
ALPHA = 0.05
PERCENTILES = tuple(i / 100 for i in range(1, 101))


@dataclass(frozen=True, slots=True)
class Entry:
    """One method's tree on the test rows."""

    method: str
    settings: dict[str, Any]  # they grow that tree again
    leaves: int
    risk: float
    risk_se: float
    gini: float | None
    ks: float | None
    r_squared: float | None
    p: float | None  # of its difference from the least risk, adjusted; None in the entry that has that
    gains: list[float]  # cumulative, at each of PERCENTILES; empty if there is nothing to gain

    @property
    def is_beaten(self) -> bool:
        return self.p is not None and self.p < ALPHA


@dataclass(frozen=True, slots=True)
class MethodComparison:
    """The methods by their test risk, least first."""

    entries: tuple[Entry, ...]
    test_rows: float
    focus: str | None  # the class that Gini, KS and gains are for; None for a scale target

    @property
    def winner(self) -> str | None:
        """The method that beats every other by more than chance, if one does."""
        best, *others = self.entries
        return best.method if all(each.is_beaten for each in others) else None

    def to_dict(self) -> dict[str, Any]:
        entries = [asdict(entry) for entry in self.entries]
        figures = {"winner": self.winner, "test_rows": self.test_rows, "focus": self.focus}
        return {"format": FORMAT, **figures, "entries": entries}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        return cls(tuple(Entry(**each) for each in values["entries"]), values["test_rows"], values["focus"])


def run_contest(
    data: Table | Source, settings: Settings, progress: Progress = no_progress
) -> MethodComparison:
    """The settings' own method keeps them all. The others are switched to as the run form does it."""
    source, memo, asked = as_source(data, settings), Memo(), _with_holdout(settings)
    plan, training = prepare(source, asked, {}, within(progress, 0, 0.05), memo)
    is_scale = training.schema.is_scale
    rivals = [
        name
        for name, method in METHODS.items()
        if not is_scale or not isinstance(method, ValueMethod) or method.takes_scale_target
    ]
    results: list[Result] = []
    for i, name in enumerate(rivals):
        start, end = (0.05 + 0.9 * k / len(rivals) for k in (i, i + 1))
        own = Settings.parse(overridden(dict(asked), {"method": name}))
        results.append(
            run_analysis(source, own, within(progress, start, end, f"{own.growing.title}: "), memo)
        )
    progress("Testing the differences", 0.95)
    test = source.select(plan.selection.with_cuts(training.schema), holdout_parts(asked)[1])
    # Of equals, the smaller tree comes first.
    results.sort(key=lambda each: (float(f"{_tested(each).risk.estimate:.12g}"), len(each.tree.leaves)))
    best, focus = results[0], results[0].focus

    def p_against_best(result: Result) -> float:
        crossed = test.cross(*([leaf.path for leaf in each.tree.leaves] for each in (best, result)))
        # The best was picked by these very rows, so any pair of methods could have been the one tested.
        return min(1.0, paired_p(best.tree, result.tree, crossed) * math.comb(len(results), 2))

    entries = [_entry(each, focus) for each in results]
    entries[1:] = [replace(e, p=p_against_best(r)) for e, r in zip(entries[1:], results[1:], strict=True)]
    label = None if focus is None else best.tree.target.labels[focus]
    return MethodComparison(tuple(entries), _tested(best).n, label)


def _with_holdout(settings: Settings) -> Settings:
    """Full trees alone. Edits name nodes, so they stay only if the training rows do."""
    held = {} if settings.has_holdout else {"holdout": HOLDOUT, "folds": None, "edits": ()}
    return settings.replace(rate=None, full="grow", first_look=False, stability=None, **held)


def _tested(result: Result) -> Assessment:
    assert result.full
    assert result.full.test
    return result.full.test


def _entry(result: Result, focus: int | None) -> Entry:
    test = _tested(result)
    gains = Gains(test, focus)
    separation = gains.separation
    return Entry(
        method=result.settings.method,
        settings=result.settings.to_dict(),
        leaves=len(result.tree.leaves),
        risk=test.risk.estimate,
        risk_se=test.risk.standard_error,
        gini=separation.gini if separation else None,
        ks=separation.ks if separation else None,
        r_squared=test.r_squared if focus is None else None,
        p=None,
        gains=[each.gain for each in gains.by_percentile(PERCENTILES) if each.gain is not None],
    )
