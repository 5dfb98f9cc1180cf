"""Taking a run's result away."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBadRequest
from django.utils.http import content_disposition_header

from trees.analysis.result import Result
from trees.base.errors import InputError
from trees.exports import about
from trees.exports.formats import DEFAULT_DIALECT, DEFAULT_TABLE, FORMATS
from trees.exports.sql_dialects import DIALECTS
from trees.models import Run, Status
from trees.operations.jobs import find
from trees.reports.verdict import named_trees
from trees.views.common import for_class

# Should a browser show a download after all, it has no scripts and is not of our origin.
_INERT = "sandbox; default-src 'none'"


def choices(request: HttpRequest, run: Run, result: Result) -> dict[str, Any]:
    """The context of the Export tab. `result` is labelled, which the SQL must not be."""
    options = _sql_options(request)
    titles = {name: dialect.title for name, dialect in DIALECTS.items()}
    view = {"formats": FORMATS, "dialects": titles, "subtitle": about.subtitle(result), **options}
    view["tree"] = named_trees(result)[0][0]
    try:
        view["sql"] = FORMATS["sql"].write(run.result(candidates=False), **options).decode()
    except InputError as error:
        view["error"] = str(error)
    return {"export": view}


def download(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    run = find(request.user, Run, pk=pk, status=Status.DONE)
    if not (chosen := FORMATS.get(name)):
        raise Http404
    try:
        content = chosen.write(for_class(request, run.result()), **_sql_options(request))
    except InputError as error:
        return HttpResponseBadRequest(str(error), content_type="text/plain; charset=utf-8")
    headers = {
        "Content-Disposition": content_disposition_header(True, f"run-{pk}-result{chosen.suffix}"),
        "Content-Security-Policy": _INERT,
    }
    return HttpResponse(content, content_type=chosen.media_type, headers=headers)


def _sql_options(request: HttpRequest) -> dict[str, str]:
    return {
        "dialect": request.GET.get("dialect", DEFAULT_DIALECT),
        "table": request.GET.get("table", "").strip() or DEFAULT_TABLE,
    }
