"""A run's tree on later data: grown again there, or followed over its scorings."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect

from trees.base.errors import InputError
from trees.models.export import MONITORING
from trees.operations.waves import monitoring_of, start_next_wave
from trees.views.common import signed_in_user
from trees.views.exports import sent


def next_wave(request: HttpRequest, pk: int, dataset: int | None) -> HttpResponse:
    try:
        return redirect(start_next_wave(signed_in_user(request), pk, dataset))
    except InputError as error:
        messages.error(request, f"No run was started. {error}")
        return redirect("run-compare", pk)


def monitoring(request: HttpRequest, pk: int) -> HttpResponseBase:
    try:
        made = monitoring_of(signed_in_user(request), pk)
    except InputError as error:
        messages.warning(request, str(error))
        return redirect("run-score", pk)
    return sent(request, made, pk, MONITORING)
