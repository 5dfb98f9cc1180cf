"""Applying a run's tree to an upload or to another dataset."""

from pathlib import PurePath
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from trees.analysis.result import Result
from trees.base.errors import InputError
from trees.models import Access, Run, Scoring, Status
from trees.operations.jobs import delete_job, find
from trees.operations.scorings import analysable_datasets, scorable_datasets, score_dataset, score_upload
from trees.reports.pages.scoring_page import scoring_context
from trees.views.common import file_of, signed_in_user
from trees.views.home import answer_upload, upload_limits


def choices(request: HttpRequest, run: Run, result: Result) -> dict[str, Any]:
    """The context of a run's Score tab."""
    user = signed_in_user(request)
    return {
        "datasets": scorable_datasets(user),
        "needed": result.tree.order,
        "has_in_place": analysable_datasets(user).filter(in_place=True).exists(),
        "scorings": Scoring.objects.visible_to(user).filter(run=run),
        **upload_limits(),
    }


@require_POST
def upload(request: HttpRequest, pk: int) -> HttpResponse:
    return answer_upload(lambda: score_upload(signed_in_user(request), pk, request.FILES.get("file")))


@require_POST
def start(request: HttpRequest, pk: int) -> HttpResponse:
    try:
        dataset = int(request.POST.get("dataset", ""))
    except ValueError:
        dataset = None
    try:
        return redirect(score_dataset(signed_in_user(request), pk, dataset))
    except InputError as error:
        messages.error(request, str(error))
        return redirect("run-score", pk)


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    scoring = find(request.user, Scoring, pk=pk)
    shown = scoring_context(scoring.run.result(candidates=False), scoring.content) if scoring.is_done else {}
    context = {"scoring": scoring, "trees_url": scoring.run.get_absolute_url(), **shown}
    return render(request, "scorings/detail.html", context)


def download(request: HttpRequest, pk: int) -> HttpResponseBase:
    scoring = find(request.user, Scoring, Access.ANALYSE, pk=pk, status=Status.DONE)
    name = f"{PurePath(scoring.dataset.name).stem}-scored-by-run-{scoring.run_id}.csv"
    if scoring.has_file and (pieces := scoring.renamed_file()):
        headers = {"Content-Disposition": content_disposition_header(True, name)}
        return StreamingHttpResponse(pieces, content_type="text/csv", headers=headers)
    return file_of(request, scoring, name)


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    """It does not ask first, as scoring again brings everything back."""
    scoring = find(request.user, Scoring, Access.CHANGE, pk=pk)
    delete_job(signed_in_user(request), Scoring, pk)
    messages.success(request, f"Deleted “{scoring}”. The dataset is kept.")
    return redirect("run-score", scoring.run_id)
