"""What a visitor is told when a quota refuses a click that has no form to show the reason in."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from trees.operations.quotas import QuotaError


class QuotaMiddleware(MiddlewareMixin):
    """Shows the refusal, so that no view has to."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, QuotaError):
            return None
        return render(request, "over_quota.html", {"reason": error}, status=409)
