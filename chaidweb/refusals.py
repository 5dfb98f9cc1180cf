"""What a visitor is told of a damaged file, of a click past a quota, and at an address that has no page."""

import re

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from trees.models.stored_rows import MENDING, holder_of, mend
from trees.operations.quotas import QuotaError
from trees.sources.checksums import DamagedError


class RefusalMiddleware(MiddlewareMixin):
    """Mends the file, or shows the reason and the remedy, so that no view has to."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, QuotaError):
            return render(request, "over_quota.html", {"reason": error}, status=409)
        if not isinstance(error, DamagedError):
            return None
        if (dataset := holder_of(error)) is None:
            raise Http404
        context = {"dataset": dataset, "message": mend(dataset, error) or MENDING}
        return render(request, "damaged.html", context, status=409)

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        """Signing in again leads on to where a form was sent, and Django's answer there is empty."""
        if response.status_code != 405 or request.method != "GET" or response.content:
            return response
        subject = re.match(r"/(runs|datasets)/\d+/", request.path)
        page = render(request, "405.html", {"back": subject[0] if subject else "/"}, status=405)
        page["Allow"] = response["Allow"]
        return page
