"""The first page: upload a file, or try an example."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from trees.base.errors import InputError
from trees.models import Dataset, Run, Scoring
from trees.operations.datasets import too_large_message, upload_file
from trees.operations.runs import run_example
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
    return answer_upload(lambda: upload_file(signed_in_user(request), request.FILES.get("file")))


def answer_upload(take: Callable[[], Dataset | Scoring]) -> HttpResponse:
    """Tells the page's script, which shows the upload's progress, where to go next or what is wrong."""
    try:
        return JsonResponse({"url": take().get_absolute_url()}, status=201)
    except InputError as error:
        return JsonResponse({"error": str(error)}, status=400)


@require_POST
def try_example(request: HttpRequest, name: str) -> HttpResponse:
    return redirect(run_example(signed_in_user(request), name))
