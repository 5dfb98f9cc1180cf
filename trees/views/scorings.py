"""Applying a run's tree to an upload or to another dataset."""

from io import BytesIO
from pathlib import PurePath
from typing import Any

from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from trees.analysis.result import Result
from trees.base.errors import InputError
from trees.models import Access, Run, Scoring, Status
from trees.operations.jobs import delete_job, find
from trees.operations.scorings import (
    analysable_datasets,
    scorable_datasets,
    score_dataset,
    score_upload,
    scores_as,
)
from trees.operations.waves import latest_trend
from trees.reports.pages.scoring_page import scoring_context
from trees.views import waves
from trees.views.common import file_of, for_class, page_of, segments_page, signed_in_user
from trees.views.home import answer_upload, upload_limits

_MOST_OFFERED = 500  # the latest datasets


def choices(request: HttpRequest, run: Run, result: Result) -> dict[str, Any]:
    """The context of a run's Score tab."""
    user, said = signed_in_user(request), None
    # Stored scores name the classes as the data does, and `result` is labelled.
    trend, n_earlier = latest_trend(user, run, for_class(request, run.result_to_show()))
    if trend:
        from trees.reports.trend import TrendWords  # slow to import

        said = TrendWords(trend)
    return {
        "trend": said,
        "n_earlier_waves": n_earlier,
        "datasets": scorable_datasets(user)[:_MOST_OFFERED],
        "needed": result.tree.order,
        "has_in_place": analysable_datasets(user).filter(in_place=True).exists(),
        "scorings": page_of(request, Scoring.objects.visible_to(user).filter(run=run)),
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
    if "grow" in request.POST:
        return waves.next_wave(request, pk, dataset)
    try:
        return redirect(score_dataset(signed_in_user(request), pk, dataset))
    except InputError as error:
        messages.error(request, str(error))
        return redirect("run-score", pk)


def detail(request: HttpRequest, pk: int) -> HttpResponseBase:
    scoring = find(request.user, Scoring, pk=pk)
    if request.GET.get("as") == "report":
        return waves.monitoring(request, scoring.run_id)
    context: dict[str, Any] = {"scoring": scoring, "trees_url": scoring.run.get_absolute_url()}
    if scoring.is_done:
        result = scoring.run.result_to_show()
        context["page"], part = segments_page(request, len(result.tree.leaves))
        context |= scoring_context(result, scoring.content, part)
    return render(request, "scorings/detail.html", context)


def download(request: HttpRequest, pk: int) -> HttpResponseBase:
    if (other := request.GET.get("as", "csv")) != "csv":
        return _download_as(request, pk, other)
    scoring = find(request.user, Scoring, Access.ANALYSE, pk=pk, status=Status.DONE)
    name = _file_name(scoring, "csv")
    if scoring.has_old_decisions:
        if scoring.is_outdated:
            messages.error(request, "The cut-off and the data have both changed. Score the table again.")
        else:
            messages.warning(request, "The cut-off has changed, so the file is made again. Download it then.")
            scoring.restart(size=0)
        return redirect(scoring)
    if scoring.has_file and (pieces := scoring.renamed_file()):
        headers = {"Content-Disposition": content_disposition_header(True, name)}
        return StreamingHttpResponse(pieces, content_type="text/csv", headers=headers)
    return file_of(request, scoring, name)


def _download_as(request: HttpRequest, pk: int, name: str) -> HttpResponseBase:
    """In another format than the CSV that is kept."""
    scoring, name = find(request.user, Scoring, Access.ANALYSE, pk=pk), name.lower()
    try:
        made = scores_as(signed_in_user(request), pk, f".{name}")
    except InputError as error:
        messages.error(request, str(error))
        return redirect(scoring)
    if isinstance(made, bytes):
        return FileResponse(BytesIO(made), as_attachment=True, filename=_file_name(scoring, name))
    if made.has_file:
        return FileResponse(made.path.open("rb"), as_attachment=True, filename=_file_name(scoring, name))
    if made.is_done:  # and its file is lost
        made.restart(size=0)
    return redirect(made)


def _file_name(scoring: Scoring, ending: str) -> str:
    return f"{PurePath(scoring.dataset.name).stem}-scored-by-run-{scoring.run_id}.{ending}"


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    """It does not ask first, as scoring again brings everything back."""
    scoring = find(request.user, Scoring, Access.CHANGE, pk=pk)
    delete_job(signed_in_user(request), Scoring, pk)
    messages.success(request, f"Deleted “{scoring}”. The dataset is kept.")
    return redirect("run-score", scoring.run_id)
