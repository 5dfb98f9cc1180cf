"""Following a run's tree to later data."""

from typing import TYPE_CHECKING

from django.contrib.auth.models import User
from django.db.models import Max

from trees.base.errors import InputError
from trees.base.names import find_name
from trees.models import Access, Comparison, Dataset, Export, Run, Scoring, Status
from trees.models.access import AnyUser
from trees.models.export import MONITORING, write_export
from trees.models.scoring import trend_over
from trees.operations.jobs import find
from trees.operations.quotas import within_quota
from trees.operations.runs import start_on
from trees.operations.scorings import scorable_datasets

if TYPE_CHECKING:
    from trees.analysis.result import Result
    from trees.analysis.trend import Trend

_MOST_OFFERED = 30  # as each one's preview is loaded
# A figure is of one segment in one wave.
_MOST_WAVES_SHOWN, _MOST_FIGURES_SHOWN, QUICK_FIGURES = 50, 5_000, 1_000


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


def latest_trend(user: AnyUser, run: Run, result: "Result") -> tuple["Trend | None", int]:
    """Over as many of the latest waves as a request can go through, and the number of those before them."""
    waves = _waves(user, run)
    latest = waves[-min(_MOST_WAVES_SHOWN, max(1, _MOST_FIGURES_SHOWN // len(result.tree.leaves))) :]
    return trend_over(result, latest) if waves else None, len(waves) - len(latest)


def monitoring_of(user: User, run_id: int) -> bytes | Export:
    """The report on all the waves, or else the job that builds it, which may be done already."""
    run = find(user, Run, pk=run_id, status=Status.DONE)
    if not (waves := _waves(user, run)):
        raise InputError("Score a table first. The report follows the tree over its scored tables.")
    if len(waves) * len(run.result_to_show().tree.leaves) <= QUICK_FIGURES:
        return write_export(run, MONITORING, waves=waves)
    ended = Scoring.objects.filter(pk__in=waves).aggregate(last=Max("ended"))["last"]
    with within_quota(user, run.dataset.owner):
        return Export.objects.start(run, MONITORING, user, {"waves": waves}, since=ended)


def _waves(user: AnyUser, run: Run) -> list[int]:
    """A scoring of each dataset that the run has scored, in the order in which those were added."""
    done = Scoring.objects.visible_to(user).filter(run=run, status=Status.DONE).order_by("dataset", "ended")
    # Each user has their own scoring of a dataset, and the latest stands for all.
    return list(dict(done.values_list("dataset", "pk")).values())
