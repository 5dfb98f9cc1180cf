"""What each exception of an operation, of Django or of django-ninja is answered with."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.exceptions import BadRequest, PermissionDenied, RequestDataTooBig, SuspiciousOperation
from django.http import Http404, HttpRequest, HttpResponse
from django.http.multipartparser import MultiPartParserError
from django.template.defaultfilters import filesizeformat
from ninja.errors import HttpError, ValidationError

from trees.api.refusals import refusal
from trees.base.errors import InputError, Problem
from trees.models.stored_rows import MENDING, holder_of, mend
from trees.sources.checksums import DamagedError

_NOT_FOUND = "It does not exist, or is not shared with you."
OWN_TO_NINJA = (Http404, HttpError, ValidationError)  # which it would answer in a form of its own


def answer(request: HttpRequest, error: Exception | type[Exception]) -> HttpResponse:
    """Any other exception goes on to Django."""
    match error:
        case NamedNotFoundError():
            return refusal(404, f"{error.field}: {_NOT_FOUND}", [Problem(_NOT_FOUND, (error.field,))])
        case Http404():
            return refusal(404, _NOT_FOUND)
        case PermissionDenied():
            return refusal(403, "You may see this, but your access to its dataset does not allow that.")
        case DamagedError():
            dataset = holder_of(error)
            return refusal(409, mend(dataset, error) or MENDING) if dataset else refusal(404, _NOT_FOUND)
        case InputError():
            return refusal(400, str(error), error.problems)
        case ValidationError():
            problems = [Problem(f"{each['msg']}.", _path(*each["loc"])) for each in error.errors]
            said = (f"{'.'.join(map(str, each.path))}: {each.message}" for each in problems)
            return refusal(400, " ".join(said), problems)
        case HttpError(__cause__=RequestDataTooBig()) | RequestDataTooBig():
            limit = filesizeformat(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
            return refusal(413, f"Apart from a file, a request holds at most {limit}.")
        case HttpError(__cause__=ValueError()):
            return refusal(400, f"The body is not JSON: {error.__cause__}.")
        case HttpError():
            return refusal(error.status_code, str(error))
        case MultiPartParserError() | SuspiciousOperation() | BadRequest():
            return refusal(400, "The request's form cannot be read. Send it as multipart/form-data.")
    raise error


def _path(place: str, *path: str | int) -> tuple[str | int, ...]:
    """Within a body, django-ninja first names the view's argument, which the caller never sees."""
    return (path[1:] if place == "body" else path) or (place,)


class NamedNotFoundError(Exception):
    """What a field of the request refers to cannot be found."""

    def __init__(self, field: str) -> None:
        self.field = field


@contextmanager
def looking_up(field: str) -> Iterator[None]:
    try:
        yield
    except Http404:
        raise NamedNotFoundError(field) from None


@contextmanager
def within(field: str, *, but: str) -> Iterator[None]:
    """Puts the errors' fields below this one, as the request has them."""
    try:
        yield
    except InputError as error:
        error.problems = tuple(
            each if each.path == (but,) else each._replace(path=(field, *each.path))
            for each in error.problems
        )
        raise
