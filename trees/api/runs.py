"""Starting runs, and using their results. A view's docstring is its text in the OpenAPI document."""

from django.http import Http404, HttpRequest
from ninja import File, Form, Query, Router, UploadedFile
from ninja.errors import HttpError

from trees.api.errors import looking_up, within
from trees.api.schemas import NewRun, Predictions, Rows, RunList, RunReply, RunSummary, Window, as_object
from trees.growing.settings import Settings
from trees.models import Dataset, Run
from trees.operations import importing, predicting, runs
from trees.operations.jobs import cancel_job, delete_job, find
from trees.views.common import signed_in_user

router = Router(tags=["Runs"])


@router.post("/runs", response={201: RunReply}, url_name="runs")
def start_run(request: HttpRequest, body: NewRun) -> RunReply:
    """Queues a run. The same request, sent again while the run is unfinished, gives the same run."""
    with looking_up("dataset"), within("settings", but="dataset"):
        settings = Settings.parse(as_object(body.settings, "settings"))
        run = runs.start_run(signed_in_user(request), body.dataset, settings)
    return get_run(request, run.pk)


@router.get("/runs", response=RunList, url_name="runs")
def list_runs(request: HttpRequest, window: Query[Window], dataset: int | None = None) -> RunList:
    """All that you may see, or those of one dataset."""
    found = Run.objects.listed_for(request.user)
    if dataset is not None:
        with looking_up("dataset"):
            found = found.filter(dataset=find(request.user, Dataset, pk=dataset))
    return RunList.of(found, window, RunSummary.of)


@router.post("/runs/import", response={201: RunReply}, url_name="run-import")
def import_result(
    request: HttpRequest, file: File[UploadedFile], dataset: Form[int | None] = None
) -> RunReply:
    """Takes in a result's JSON as a finished run, which all who may see the `dataset` can open.

    Without a `dataset` it gets one of its own, which has no rows and can be shared like any other.
    """
    with looking_up("dataset"):
        run = importing.import_result(signed_in_user(request), file, dataset)
    return get_run(request, run.pk)


@router.get("/runs/{int:id}", response=RunReply, url_name="run")
def get_run(request: HttpRequest, id: int) -> RunReply:
    """Its status, progress and settings."""
    run = find(request.user, Run, pk=id)
    return RunReply.of(run, settings=run.resolved_settings)


@router.delete("/runs/{int:id}", response={204: None}, url_name="run")
def delete_run(request: HttpRequest, id: int) -> None:
    """Deletes it with its scored files."""
    delete_job(signed_in_user(request), Run, id)


@router.post("/runs/{int:id}/cancel", response=RunReply, url_name="run-cancel")
def cancel_run(request: HttpRequest, id: int) -> RunReply:
    """Stops it. One that has ended stays as it is."""
    return get_run(request, cancel_job(signed_in_user(request), Run, id).pk)


@router.post("/runs/{int:id}/predict", response=Predictions, url_name="run-predict")
def predict(request: HttpRequest, id: int, body: Rows) -> Predictions:
    """Applies the tree to some rows at once. Nothing is stored."""
    try:
        return Predictions(rows=predicting.predict_rows(signed_in_user(request), id, body.rows))
    except Http404:
        finished_run(request, id)  # which tells an unfinished run from one that is not there
        raise


def finished_run(request: HttpRequest, id: int) -> Run:
    run = find(request.user, Run, pk=id)
    if not run.is_done:
        raise HttpError(409, f"The run has no result, as its status is {run.status}. {run.reason}".strip())
    return run
