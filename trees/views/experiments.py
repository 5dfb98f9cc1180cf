"""Starting an experiment, following it, and reading its rows."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from trees.analysis.experiment_plan import MAX_RUNS
from trees.forms.experiments import ExperimentForm
from trees.models import Access, Dataset, Experiment, Run
from trees.models.job import IN_VAIN
from trees.views.common import find, page_of, require, signed_in_user
from trees.views.datasets import warn_if_sent_too_soon


def index(request: HttpRequest) -> HttpResponse:
    page = page_of(request, Experiment.objects.visible_to(request.user))
    return render(request, "experiments/index.html", {"page": page})


def new(request: HttpRequest, pk: int) -> HttpResponse:
    return _start(request, find(request, Dataset, Access.ANALYSE, pk=pk), {})


def from_run(request: HttpRequest, pk: int) -> HttpResponse:
    run = find(request, Run, Access.ANALYSE, pk=pk)
    return _start(request, run.dataset, run.unedited_settings)


def again(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = find(request, Experiment, Access.ANALYSE, pk=pk)
    return _start(request, experiment.dataset, experiment.settings | experiment.plan)


@require_POST
def paper(request: HttpRequest) -> HttpResponse:
    from trees.analysis.paper import SETTINGS

    with transaction.atomic():
        dataset = Dataset.objects.of_example(signed_in_user(request), "survey")
        return redirect(Experiment.objects.start(dataset, signed_in_user(request), SETTINGS, None))


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = find(request, Experiment, pk=pk)
    context: dict[str, Any] = {"experiment": experiment}
    if not experiment.is_unfinished and (rows := experiment.rows()):
        from trees.reports.experiment_tables import METHODS, timing_note
        from trees.reports.pages.experiment_page import sweep_context

        with_trees = dict(experiment.trials.exclude(packed=None).values_list("position", "run"))
        to_open = {position for position, run in with_trees.items() if run or experiment.may_analyse}
        context |= sweep_context(rows, experiment.by, to_open, is_paper=experiment.is_paper)
        context["note"] = METHODS[experiment.by] + timing_note(experiment.seconds)
        context["n_unkept"] = sum(not row.problem for row in rows) - len(with_trees)
    return render(request, "experiments/detail.html", context)


@require_POST
def resume(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = find(request, Experiment, Access.CHANGE, pk=pk)
    if experiment.status in IN_VAIN:
        experiment.restart()
    return redirect(experiment)


def row(request: HttpRequest, pk: int, position: int) -> HttpResponse:
    experiment = find(request, Experiment, pk=pk)
    trial = get_object_or_404(experiment.trials.exclude(packed=None), position=position)
    if trial.run_id is None:  # the first opening stores a run
        require(experiment, Access.ANALYSE)
    return redirect(trial.as_run())


def download(request: HttpRequest, pk: int) -> HttpResponse:
    from trees.exports.csv_file import experiment_csv

    return HttpResponse(
        experiment_csv(find(request, Experiment, pk=pk).rows()),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, f"experiment-{pk}.csv")},
    )


def _start(request: HttpRequest, dataset: Dataset, earlier: Mapping[str, Any]) -> HttpResponse:
    if not dataset.is_done:
        warn_if_sent_too_soon(request)
        return redirect(dataset)
    form = ExperimentForm(request.POST if request.method == "POST" else None, dataset, earlier)
    if not form.is_valid():
        context = {"dataset": dataset, "form": form, "earlier": earlier, "max_runs": MAX_RUNS}
        return render(request, "experiments/new.html", context)
    return redirect(Experiment.objects.start(dataset, signed_in_user(request), form.settings, form.plan))
