"""What goes with something that is deleted, counted in the database, for the pages that ask first."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Model, Q, QuerySet

from trees.models.audit import Audit
from trees.models.comparison import Comparison
from trees.models.connection import Connection
from trees.models.contest import Contest
from trees.models.dataset import Dataset
from trees.models.experiment import Experiment
from trees.models.run import Run
from trees.models.scoring import Scoring
from trees.reports.wording import counted


def going_with(model: type[Model], pks: Sequence[int]) -> dict[str, QuerySet[Any]]:
    """By what users call them, all that deleting these users, datasets, experiments or runs deletes.

    Other users' work is among it, as it goes too.
    """
    owned = Q(owner__in=pks if model is User else ())

    def find(kind: Any, *reasons: Q) -> QuerySet[Any]:
        wanted = Q(owned, Q(pk__in=pks if model is kind else ()), *reasons, _connector=Q.OR)
        found: QuerySet[Any] = kind.objects.filter(wanted)
        return found

    datasets = find(Dataset)
    experiments = find(Experiment, Q(dataset__in=datasets))
    runs = find(Run, Q(dataset__in=datasets), Q(experiment__in=experiments))
    return {
        "dataset": datasets,
        "connection": find(Connection),
        "run": runs,
        "experiment": experiments,
        "scored file": find(Scoring, Q(dataset__in=datasets), Q(run__in=runs)),
        "comparison": find(Comparison, Q(first__in=runs), Q(second__in=runs)),
        "method comparison": find(Contest, Q(run__in=runs)),
        "sample audit": find(Audit, Q(run__in=runs)),
    }


def deleted_with(job: Model) -> list[str]:
    """In words. An experiment's rows are part of it, and are not counted as runs."""
    found = going_with(type(job), [job.pk])
    n_names = sum(map(len, found["run"].values_list("names", flat=True).iterator()))
    found["run"] = found["run"].filter(experiment=None)
    counts = {noun: rows.count() for noun, rows in found.items() if not isinstance(job, rows.model)}
    return [counted(n, noun) for noun, n in (counts | {"segment name": n_names}).items() if n]
