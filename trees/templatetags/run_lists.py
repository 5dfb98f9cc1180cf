"""The columns of a list of runs."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from django import template

from trees.models import Run
from trees.reports.wording import count, percent, rate

register = template.Library()


class Column(NamedTuple):
    """A figure that some runs have. `key` is the run's field, and what the list is sorted by."""

    key: str
    title: str
    worded: Callable[[float], str]


_FIGURES = (
    Column("n_leaves", "Leaves", count),
    Column("test_accuracy", "Test accuracy", percent),
    Column("test_auc", "Test AUC", "{:.3f}".format),
    Column("test_r_squared", "Test R²", "{:z.3f}".format),
    Column("rate", "Sample", rate),
    Column("splits_kept", "Splits kept", lambda share: percent(share, 0)),
)


@register.simple_tag
def run_table(runs: Iterable[Run]) -> dict[str, Any]:
    """Without the columns that are empty for all of these runs."""
    runs = list(runs)
    columns = [each for each in _FIGURES if any(getattr(run, each.key) is not None for run in runs)]

    def cells(run: Run) -> list[str]:
        return ["–" if (value := getattr(run, each.key)) is None else each.worded(value) for each in columns]

    return {
        "columns": columns,
        "rows": [(run, cells(run)) for run in runs],
        "can_compare": any(run.is_done and run.may_analyse and not run.is_first_look for run in runs),
    }
