"""Starting an experiment, following it, and reading its rows."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from trees.analysis.sweep_plan import MAX_RUNS
from trees.forms.experiments import ExperimentForm
from trees.models import Dataset, Experiment, Run, Status
from trees.views.common import page_of, signed_in_user
from trees.views.home import example_dataset


def _experiment(request: HttpRequest, pk: int) -> Experiment:
    return get_object_or_404(Experiment.objects.visible_to(request.user), pk=pk)


def index(request: HttpRequest) -> HttpResponse:
    page = page_of(request, Experiment.objects.visible_to(request.user))
    return render(request, "experiments/index.html", {"page": page})


def new(request: HttpRequest, pk: int) -> HttpResponse:
    return _start(request, get_object_or_404(Dataset.objects.visible_to(request.user), pk=pk), {})


def from_run(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.visible_to(request.user), pk=pk)
    return _start(request, run.dataset, run.unedited_settings)


@require_POST
def paper(request: HttpRequest) -> HttpResponse:
    from trees.analysis.paper import SETTINGS

    with transaction.atomic():
        dataset = example_dataset(request, "survey")
        return redirect(Experiment.objects.start(dataset, signed_in_user(request), SETTINGS, None))


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = _experiment(request, pk)
    context: dict[str, Any] = {"experiment": experiment}
    if not experiment.is_unfinished and (rows := experiment.rows()):
        from trees.exports.sweep_page import sweep_context
        from trees.exports.sweep_tables import METHODS, timing_note

        with_trees = set(experiment.trials.exclude(packed=None).values_list("position", flat=True))
        context |= sweep_context(rows, experiment.by, with_trees, is_paper=experiment.is_paper)
        context["note"] = METHODS[experiment.by] + timing_note(experiment.seconds)
        context["n_unkept"] = sum(not row.problem for row in rows) - len(with_trees)
    return render(request, "experiments/detail.html", context)


@require_POST
def resume(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = _experiment(request, pk)
    if experiment.status in (Status.CANCELLED, Status.FAILED):
        experiment.restart()
    return redirect(experiment)


def row(request: HttpRequest, pk: int, position: int) -> HttpResponse:
    trials = _experiment(request, pk).trials.exclude(packed=None)
    return redirect(get_object_or_404(trials, position=position).as_run())


def download(request: HttpRequest, pk: int) -> HttpResponse:
    from trees.exports.sweep_tables import sweep_csv

    return HttpResponse(
        sweep_csv(_experiment(request, pk).rows()),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, f"experiment-{pk}.csv")},
    )


def _start(request: HttpRequest, dataset: Dataset, earlier: Mapping[str, Any]) -> HttpResponse:
    if not dataset.is_done:
        return redirect(dataset)
    form = ExperimentForm(request.POST if request.method == "POST" else None, dataset, earlier)
    if not form.is_valid():
        context = {"dataset": dataset, "form": form, "earlier": earlier, "max_runs": MAX_RUNS}
        return render(request, "experiments/new.html", context)
    return redirect(Experiment.objects.start(dataset, signed_in_user(request), form.settings, form.plan))
