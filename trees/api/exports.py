"""A run's result as a file. A view's docstring is its text in the OpenAPI document."""

from typing import TYPE_CHECKING, Any, Literal

from django.http import FileResponse, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from ninja import Router, Status
from ninja.errors import HttpError

from trees.api.runs import finished_run
from trees.api.schemas import ExportReply
from trees.exports.formats import DEFAULT_DIALECT, DEFAULT_TABLE, FORMATS
from trees.exports.sql.dialects import DIALECTS
from trees.models import Export
from trees.operations.exports import export_run
from trees.operations.jobs import cancel_job, find
from trees.views.common import signed_in_user
from trees.views.exports import attached

if TYPE_CHECKING:
    FormatName = str
    DialectName = str
else:
    FormatName, DialectName = Literal[*FORMATS], Literal[*DIALECTS]

_FILE = {"responses": {200: {"description": "The file", "content": {"*/*": {"schema": {}}}}}}

router = Router(tags=["Exports"])


@router.get("/runs/{int:id}/export", response={202: ExportReply}, url_name="run-export", openapi_extra=_FILE)
def export_result(
    request: HttpRequest,
    id: int,
    format: FormatName,
    dialect: DialectName = DEFAULT_DIALECT,
    table: str = DEFAULT_TABLE,
) -> HttpResponseBase | Status[ExportReply]:
    """The file or, with 202, the job that builds a large one. Follow that job, and then fetch its file.

    Only SQL has a `dialect` and a `table`.
    """
    finished_run(request, id)
    options: dict[str, Any] = (
        {"dialect": dialect, "table": table.strip() or DEFAULT_TABLE} if format == "sql" else {}
    )
    made = export_run(signed_in_user(request), id, format, **options)
    if isinstance(made, bytes):
        return attached(HttpResponse(made), id, FORMATS[format])
    return get_exported_file(request, made.pk) if made.is_done else Status(202, get_export(request, made.pk))


@router.get("/runs/{int:id}/result", response={200: dict[str, Any], 202: ExportReply}, url_name="run-result")
def get_result(request: HttpRequest, id: int) -> HttpResponseBase | Status[ExportReply]:
    """The result, as `chaidweb analyze --json` gives it. A large one answers 202, as its export does."""
    return export_result(request, id, "json")


@router.get("/exports/{int:id}", response=ExportReply, url_name="export")
def get_export(request: HttpRequest, id: int) -> ExportReply:
    """The status and progress of a large export."""
    return ExportReply.of(find(request.user, Export, pk=id))


@router.get("/exports/{int:id}/file", url_name="export-file", openapi_extra=_FILE)
def get_exported_file(request: HttpRequest, id: int) -> HttpResponseBase:
    """It is kept for an hour."""
    export = find(request.user, Export, pk=id)
    if not export.is_done:
        raise HttpError(409, f"The export has no file, as its status is {export.status}.")
    if not export.has_file:
        raise HttpError(409, "The stored file is missing or damaged. Ask for the run's export again.")
    return attached(FileResponse(export.path.open("rb")), export.run_id, export.chosen)


@router.post("/exports/{int:id}/cancel", response=ExportReply, url_name="export-cancel")
def cancel_export(request: HttpRequest, id: int) -> ExportReply:
    """Stops it. One that has ended stays as it is."""
    return get_export(request, cancel_job(signed_in_user(request), Export, id).pk)
