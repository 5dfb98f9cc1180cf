"""What the views of jobs share. `model` is a kind of job, and comes from the URL."""

import re
from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from trees.analysis.result import Result
from trees.models import Access, Audit, Dataset, Extract, Scoring
from trees.models.deletion import deleted_with
from trees.operations.jobs import JobModel, cancel_job, delete_job, find
from trees.reports.pages.page import SEGMENTS_A_PAGE
from trees.reports.pages.upper_levels import Asked

PAGE_SIZE = 50
_MOST_ASKED = 100  # deep nodes at once, as in static/result/nodes.js


def signed_in_user(request: HttpRequest) -> User:
    assert request.user.is_authenticated  # LoginRequiredMiddleware sees to it
    return request.user


def page_of(request: HttpRequest, items: QuerySet[Any] | Sequence[Any], size: int = PAGE_SIZE) -> Page[Any]:
    return Paginator(items, size).get_page(request.GET.get("page"))


def segments_page(request: HttpRequest, n_segments: int, start_at: int = 1) -> tuple[Page[Any], slice]:
    """A page of ranked segments, and their positions. Unless one is asked for, it has the `start_at`th."""
    number = request.GET.get("page", max(start_at - 1, 0) // SEGMENTS_A_PAGE + 1)
    page = Paginator(range(n_segments), SEGMENTS_A_PAGE).get_page(number)
    return page, slice(page.start_index() - 1, page.end_index())


def nodes_asked(request: HttpRequest) -> Asked:
    """`nodes` has each node as its side, a hyphen and its id, and may start with `all`."""
    asked = request.GET.get("nodes", "")
    nodes = re.findall(r"(\d)-(\d{1,9})", asked)[:_MOST_ASKED]
    return Asked([(int(side), int(node)) for side, node in nodes], everything=asked.startswith("all"))


def for_class(request: HttpRequest, result: Result) -> Result:
    """With the class of interest that the address asks for, if the target has it."""
    labels = {str(code): label for code, label in enumerate(result.tree.target.labels)}
    return result.with_focus(labels.get(request.GET.get("class", ""), result.settings.focus))


def file_of(request: HttpRequest, work: Audit | Extract | Scoring, name: str) -> HttpResponseBase:
    """The download of finished work. A file that is lost is made again, if the same rows are still there."""
    if work.has_file:
        return FileResponse(work.path.open("rb"), as_attachment=True, filename=name)
    lost = "The stored file is missing or damaged"
    if work.is_outdated:
        remedy = "Score the table again" if isinstance(work, Scoring) else "Repeat the run"
        messages.error(request, f"{lost}, and the dataset has been read again since. {remedy} for a new one.")
    else:
        messages.warning(request, f"{lost}, so it is being made again.")
        work.restart(size=0)
    return redirect(work)


@never_cache
def status(request: HttpRequest, model: JobModel, pk: int) -> HttpResponse:
    job = find(request.user, model, pk=pk)
    shown = job.waits_for or job
    state = {"status": job.status, "ended": not job.is_unfinished, "stage": shown.doing, "share": shown.share}
    further = {"error": job.reason, "so_far": job.so_far}
    return JsonResponse(state | {key: value for key, value in further.items() if value})


@require_POST
def cancel(request: HttpRequest, model: JobModel, pk: int) -> HttpResponse:
    return redirect(cancel_job(signed_in_user(request), model, pk))


def delete(request: HttpRequest, model: JobModel, pk: int) -> HttpResponse:
    job = find(request.user, model, Access.CHANGE, pk=pk)
    if request.method != "POST":
        context = {"subject": job, "is_dataset": model is Dataset, "losses": deleted_with(job)}
        return render(request, "delete.html", context)
    delete_job(signed_in_user(request), model, pk)
    messages.success(request, f"Deleted “{job}”.")
    return redirect(f"{model._meta.model_name}s")
