"""Applying a run's tree to an upload or to another dataset."""

from pathlib import PurePath
from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from trees.analysis.result import Result
from trees.forms.datasets import ScoreForm
from trees.models import Access, Dataset, Run, Scoring, Status
from trees.reports.pages.scoring_page import scoring_context
from trees.views.common import file_of, find, signed_in_user
from trees.views.home import take_upload, upload_limits


def choices(request: HttpRequest, run: Run, result: Result) -> dict[str, Any]:
    """The context of a run's Score tab."""
    datasets = _scorable(request)
    return {
        "form": ScoreForm(None, datasets),
        "needed": result.tree.order,
        "has_in_place": datasets.filter(in_place=True).exists(),
        "scorings": Scoring.objects.visible_to(request.user).filter(run=run),
        **upload_limits(),
    }


@require_POST
def upload(request: HttpRequest, pk: int) -> HttpResponse:
    run = _finished_run(request, pk)
    return take_upload(
        request,
        lambda dataset: Scoring.objects.start(run, dataset, signed_in_user(request)).get_absolute_url(),
    )


@require_POST
def start(request: HttpRequest, pk: int) -> HttpResponse:
    run, form = _finished_run(request, pk), ScoreForm(request.POST, _scorable(request))
    if not form.is_valid():
        messages.error(request, "Choose one of your files or snapshots to score.")
        return redirect("run-score", pk)
    return redirect(Scoring.objects.start(run, form.cleaned_data["dataset"], signed_in_user(request)))


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    scoring = find(request, Scoring, pk=pk)
    shown = scoring_context(scoring.run.result(rivals=False), scoring.content) if scoring.is_done else {}
    context = {"scoring": scoring, "trees_url": scoring.run.get_absolute_url(), **shown}
    return render(request, "scorings/detail.html", context)


def download(request: HttpRequest, pk: int) -> HttpResponseBase:
    scoring = find(request, Scoring, Access.ANALYSE, pk=pk, status=Status.DONE)
    name = f"{PurePath(scoring.dataset.name).stem}-scored-by-run-{scoring.run_id}.csv"
    if scoring.has_file and (pieces := scoring.renamed_file()):
        headers = {"Content-Disposition": content_disposition_header(True, name)}
        return StreamingHttpResponse(pieces, content_type="text/csv", headers=headers)
    return file_of(request, scoring, name)


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    """It does not ask first, as scoring again brings everything back."""
    scoring = find(request, Scoring, Access.CHANGE, pk=pk)
    messages.success(request, f"Deleted “{scoring}”. The dataset is kept.")
    scoring.delete()
    return redirect("run-score", scoring.run_id)


def _scorable(request: HttpRequest) -> QuerySet[Dataset]:
    return Dataset.objects.visible_to(request.user).filter(access__gte=Access.ANALYSE)  # type: ignore[misc]


def _finished_run(request: HttpRequest, pk: int) -> Run:
    return find(request, Run, Access.ANALYSE, pk=pk, status=Status.DONE)
