"""Taking a run's result away."""

from typing import Any

from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBadRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header

from trees.analysis.result import Result
from trees.base.errors import InputError
from trees.exports import about
from trees.exports.formats import DEFAULT_DIALECT, DEFAULT_TABLE, FORMATS, Format
from trees.exports.sql.dialects import DIALECTS
from trees.models import Export, Run
from trees.models.export import write_export
from trees.operations.exports import export_run, file_name, is_quick
from trees.operations.jobs import find
from trees.reports.origins import named_trees
from trees.views.common import signed_in_user

# Should a browser show a download after all, it has no scripts and is not of our origin.
_INERT = "sandbox; default-src 'none'"
_MOST_SQL_BYTES = 500_000  # on the page


def choices(request: HttpRequest, run: Run, result: Result) -> dict[str, Any]:
    """The context of the Export tab. `result` is labelled, which the SQL must not be."""
    options = _sql_options(request)
    titles = {name: dialect.title for name, dialect in DIALECTS.items()}
    view = {"formats": FORMATS, "dialects": titles, "subtitle": about.subtitle(result), **options}
    view["tree"] = named_trees(result)[0][0]
    view["has_png"] = is_quick(run, result, "svg")
    view["is_long"] = not is_quick(run, result, "sql")
    try:
        sql = b"" if view["is_long"] else write_export(run, FORMATS["sql"], **options)
        view["is_long"] |= len(sql) > _MOST_SQL_BYTES
        if view["is_long"]:
            raise InputError("The SQL is too long to show here. Download it.")
        view["sql"] = sql.decode()
    except InputError as error:
        view["error"] = str(error)
    return {"export": view}


def download(request: HttpRequest, pk: int, name: str) -> HttpResponseBase:
    options = _sql_options(request) if name == "sql" else {}
    if (code := request.GET.get("class", "")).isdecimal() and len(code) < 10:
        options["class_code"] = int(code)
    if (request.POST or request.GET).get("hide") == "statistics":
        options["statistics"] = False
    try:
        made = export_run(signed_in_user(request), pk, name, request.FILES.get("template"), **options)
    except InputError as error:
        # The tab's script shows the words in place. Whoever followed a link would get a bare page.
        if request.method == "POST" or "text/html" in request.headers.get("Accept", ""):
            messages.error(request, str(error))
            return redirect("run-export", pk)
        return HttpResponseBadRequest(str(error), content_type="text/plain; charset=utf-8")
    return sent(request, made, pk, FORMATS[name])


def sent(request: HttpRequest, made: bytes | Export, run_id: int, chosen: Format) -> HttpResponseBase:
    """The file, or else the page that waits for it."""
    if isinstance(made, bytes):
        return attached(HttpResponse(made), run_id, chosen)
    return built_file(request, made.pk) if made.is_done else redirect(made)


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "export.html", {"export": find(request.user, Export, pk=pk)})


def built_file(request: HttpRequest, pk: int) -> HttpResponseBase:
    export = find(request.user, Export, pk=pk)
    if not export.is_done:
        return redirect(export)
    if not export.has_file:
        messages.warning(request, "The stored file is missing or damaged. Download it again for a new one.")
        return redirect("run-export", export.run_id)
    return attached(FileResponse(export.path.open("rb")), export.run_id, export.chosen)


def attached(response: HttpResponseBase, run_id: int, chosen: Format) -> HttpResponseBase:
    response["Content-Type"] = chosen.media_type
    response["Content-Disposition"] = str(content_disposition_header(True, file_name(run_id, chosen)))
    response["Content-Security-Policy"] = _INERT
    return response


def _sql_options(request: HttpRequest) -> dict[str, Any]:
    return {
        "dialect": request.GET.get("dialect", DEFAULT_DIALECT),
        "table": request.GET.get("table", "").strip() or DEFAULT_TABLE,
    }
