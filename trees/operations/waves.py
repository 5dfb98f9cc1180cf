"""Following a run's tree to later data."""

from typing import TYPE_CHECKING

from django.contrib.auth.models import User

from trees.base.errors import InputError
from trees.base.names import find_name
from trees.models import Access, Comparison, Dataset, Run, Scoring, Status
from trees.models.access import AnyUser
from trees.operations.jobs import find
from trees.operations.quotas import within_quota
from trees.operations.runs import start_on
from trees.operations.scorings import scorable_datasets

if TYPE_CHECKING:
    from trees.analysis.result import Result
    from trees.analysis.trend import Trend

_MOST_OFFERED = 30  # as each one's preview is loaded


def wave_datasets(user: User, run: Run, result: "Result") -> list[Dataset]:
    """Those of the user's latest datasets that have the run's columns."""
    needed = {*result.settings.named_columns(), *(each.name for each in result.inputs)}
    needed -= result.settings.derived.keys()
    others = scorable_datasets(user).filter(status=Status.DONE, n_columns__gte=len(needed))

    def has_them(dataset: Dataset) -> bool:
        names = [each["name"] for each in dataset.preview["columns"]]
        return all(find_name(name, names) for name in needed)

    return list(filter(has_them, others.exclude(pk=run.dataset_id)[:_MOST_OFFERED]))


def start_next_wave(user: User, run_id: int, dataset_id: int | None) -> Comparison:
    """Starts a run with this one's settings on another dataset, and the comparison that waits for it."""
    from trees.analysis.next_wave import wave_settings  # slow to import

    run = find(user, Run, Access.ANALYSE, pk=run_id, status=Status.DONE)
    dataset = scorable_datasets(user).exclude(pk=run.dataset_id).filter(pk=dataset_id or 0).first()
    if dataset is None:
        raise InputError("Choose another of your files or snapshots.", "dataset")
    if run.is_on_subset or run.is_first_look:
        raise InputError("This tree was grown on only a part of its dataset. Run it on all the rows first.")
    with within_quota(user):
        later = start_on(user, dataset, wave_settings(run.result_to_show()), repeats=run)
        return Comparison.objects.start(run, later, user)


def trend_of(user: AnyUser, run: Run, result: "Result") -> "Trend | None":
    """Over the datasets that the run has scored, in the order in which they were added. None if none is."""
    done = Scoring.objects.visible_to(user).filter(run=run, status=Status.DONE).order_by("dataset", "ended")
    # Each user has their own scoring of a dataset, and the latest stands for all.
    latest = {
        pk: (name, content) for pk, name, content in done.values_list("dataset", "dataset__name", "content")
    }
    if not latest:
        return None
    from trees.analysis.trend import Trend  # slow to import

    return Trend.of(result, list(latest.values()))
