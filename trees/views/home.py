"""The first page: upload a file, or try an example."""

import shutil
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from trees.forms.datasets import UploadForm, too_large_message
from trees.forms.runs import USUAL_RATE
from trees.growing.settings import Settings
from trees.models import Dataset, Run
from trees.sources.examples import EXAMPLES
from trees.views.common import signed_in_user

RECENT_RUNS = 5


def home(request: HttpRequest) -> HttpResponse:
    context = {
        "examples": EXAMPLES,
        "runs": Run.objects.listed_for(request.user)[:RECENT_RUNS],
        **upload_limits(),
    }
    return render(request, "home.html", context)


def upload_limits() -> dict[str, Any]:
    """The context of templates/parts/dropzone.html."""
    return {"max_bytes": settings.MAX_UPLOAD_BYTES, "too_large": too_large_message()}


@require_POST
def upload(request: HttpRequest) -> HttpResponse:
    return take_upload(request, Dataset.get_absolute_url)


def take_upload(request: HttpRequest, next_url: Callable[[Dataset], str]) -> HttpResponse:
    """Answers the page's script, which shows the upload's progress."""
    form = UploadForm(request.POST, request.FILES)
    if not form.is_valid():
        return JsonResponse({"error": form.errors["file"][0]}, status=400)
    file = form.cleaned_data["file"]
    dataset = Dataset(owner=signed_in_user(request), name=file.name, upload=file, size=file.size)
    try:
        dataset.save()
    except Exception:
        shutil.rmtree(dataset.folder, ignore_errors=True)
        raise
    dataset.send()
    return JsonResponse({"url": next_url(dataset)}, status=201)


@require_POST
def try_example(request: HttpRequest, name: str) -> HttpResponse:
    if name not in EXAMPLES:
        raise Http404
    example = EXAMPLES[name]
    with transaction.atomic():
        dataset = Dataset.objects.of_example(signed_in_user(request), name)
        values = {"target": example.target, "rate": USUAL_RATE, "columns": dataset.corrections}
        run = Run.objects.start(dataset, signed_in_user(request), Settings.parse(values))
    return redirect(run)
