"""Starting an experiment, following it, and reading its rows."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from trees.analysis.experiment_plan import MAX_RUNS
from trees.forms.experiments import ExperimentForm
from trees.forms.fields import errors_beside_fields
from trees.models import Access, Dataset, Experiment, Run
from trees.operations.experiments import (
    open_row,
    resume_experiment,
    start_experiment,
    start_paper_experiments,
)
from trees.operations.jobs import find
from trees.views.common import page_of, signed_in_user
from trees.views.datasets import warn_if_sent_too_soon


def index(request: HttpRequest) -> HttpResponse:
    page = page_of(request, Experiment.objects.visible_to(request.user))
    return render(request, "experiments/index.html", {"page": page})


def new(request: HttpRequest, pk: int) -> HttpResponse:
    return _start(request, find(request.user, Dataset, Access.ANALYSE, pk=pk), {})


def from_run(request: HttpRequest, pk: int) -> HttpResponse:
    run = find(request.user, Run, Access.ANALYSE, pk=pk)
    return _start(request, run.dataset, run.unedited_settings)


def again(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = find(request.user, Experiment, Access.ANALYSE, pk=pk)
    return _start(request, experiment.dataset, experiment.settings | experiment.plan)


@require_POST
def paper(request: HttpRequest) -> HttpResponse:
    return redirect(start_paper_experiments(signed_in_user(request)))


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = find(request.user, Experiment, pk=pk)
    context: dict[str, Any] = {"experiment": experiment}
    if not experiment.is_unfinished and (rows := experiment.rows()):
        from trees.reports.experiment_tables import METHODS, timing_note
        from trees.reports.pages.experiment_page import experiment_context

        with_trees = dict(experiment.trials.exclude(size=0).values_list("position", "run"))
        to_open = {position for position, run in with_trees.items() if run or experiment.may_analyse}
        if not experiment.is_paper:  # whose tables have the names' initials, as published
            titles = {
                name: each["title"] for name, each in experiment.dataset.words.items() if "title" in each
            }
            rows = [replace(row, order=[titles.get(name, name) for name in row.order]) for row in rows]
        context |= experiment_context(rows, experiment.by, to_open, is_paper=experiment.is_paper)
        context["note"] = METHODS[experiment.by] + timing_note(experiment.seconds)
        context["n_unkept"] = sum(not row.problem for row in rows) - len(with_trees)
    return render(request, "experiments/detail.html", context)


@require_POST
def resume(request: HttpRequest, pk: int) -> HttpResponse:
    return redirect(resume_experiment(signed_in_user(request), pk))


def row(request: HttpRequest, pk: int, position: int) -> HttpResponse:
    return redirect(open_row(signed_in_user(request), pk, position))


def download(request: HttpRequest, pk: int) -> HttpResponse:
    from trees.exports.draws import experiment_csv

    return HttpResponse(
        experiment_csv(find(request.user, Experiment, pk=pk).rows()),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, f"experiment-{pk}.csv")},
    )


def _start(request: HttpRequest, dataset: Dataset, earlier: Mapping[str, Any]) -> HttpResponse:
    if not dataset.is_done:
        warn_if_sent_too_soon(request)
        return redirect(dataset)
    form = ExperimentForm(request.POST if request.method == "POST" else None, dataset, earlier)
    if form.is_valid():
        with errors_beside_fields(form, rate="rates"):
            return redirect(start_experiment(signed_in_user(request), dataset.pk, form.settings, form.plan))
    context = {"dataset": dataset, "form": form, "earlier": earlier, "max_runs": MAX_RUNS}
    return render(request, "experiments/new.html", context)
