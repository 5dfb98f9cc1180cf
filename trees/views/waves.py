"""A run's tree on later data: grown again there, or followed over its scorings."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header

from trees.base.errors import InputError
from trees.models import Run, Status
from trees.operations.jobs import find
from trees.operations.waves import start_next_wave, trend_of
from trees.views.common import signed_in_user


def next_wave(request: HttpRequest, pk: int, dataset: int | None) -> HttpResponse:
    try:
        return redirect(start_next_wave(signed_in_user(request), pk, dataset))
    except InputError as error:
        messages.error(request, f"No run was started. {error}")
        return redirect("run-compare", pk)


def monitoring(request: HttpRequest, pk: int) -> HttpResponse:
    from trees.exports.monitoring import monitoring_report  # slow to import

    run = find(request.user, Run, pk=pk, status=Status.DONE)
    if not (trend := trend_of(request.user, run, run.result_to_show())):
        messages.warning(request, "Score a table first. The report follows the tree over its scored tables.")
        return redirect("run-score", pk)
    headers = {
        "Content-Disposition": content_disposition_header(True, f"run-{pk}-monitoring.html"),
        "Content-Security-Policy": "sandbox; default-src 'none'",
    }
    return HttpResponse(monitoring_report(trend), headers=headers)
