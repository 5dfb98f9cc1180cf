"""What error reports leave out."""

from django.http import HttpRequest
from django.views.debug import SafeExceptionReporterFilter


class AlwaysSafeFilter(SafeExceptionReporterFilter):
    """Django's own filter is off on debug pages, which would then show database passwords."""

    def is_active(self, request: HttpRequest | None) -> bool:
        return True
