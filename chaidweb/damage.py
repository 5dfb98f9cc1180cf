"""What a visitor is told when a page meets a stored file that is missing or damaged."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from trees.models.stored_rows import MENDING, holder_of, mend
from trees.sources.checksums import DamagedError


class DamageMiddleware(MiddlewareMixin):
    """Mends the file or names the remedy, so that no view has to."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, DamagedError):
            return None
        if (dataset := holder_of(error)) is None:
            raise Http404
        context = {"dataset": dataset, "message": mend(dataset, error) or MENDING}
        return render(request, "damaged.html", context, status=409)
