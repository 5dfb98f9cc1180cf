"""Uploading and following datasets. A view's docstring is its text in the OpenAPI document."""

from django.http import HttpRequest
from ninja import File, Query, Router, UploadedFile

from trees.api.errors import within
from trees.api.schemas import DatasetList, DatasetReply, DatasetSummary, NewReading, Window, as_object
from trees.models import Dataset
from trees.operations.datasets import read_again, upload_file
from trees.operations.jobs import cancel_job, delete_job, find
from trees.sources.options import ReadOptions
from trees.views.common import signed_in_user

router = Router(tags=["Datasets"])


@router.post("/datasets", response={201: DatasetReply}, url_name="datasets")
def upload_dataset(request: HttpRequest, file: File[UploadedFile]) -> DatasetReply:
    """Uploads a table in any format that the pages take, and queues its reading."""
    return get_dataset(request, upload_file(signed_in_user(request), file).pk)


@router.get("/datasets", response=DatasetList, url_name="datasets")
def list_datasets(request: HttpRequest, window: Query[Window]) -> DatasetList:
    """Yours, and those shared with you."""
    return DatasetList.of(Dataset.objects.visible_to(request.user), window, DatasetSummary.of)


@router.get("/datasets/{int:id}", response=DatasetReply, url_name="dataset")
def get_dataset(request: HttpRequest, id: int) -> DatasetReply:
    """The progress of its reading, and then its columns."""
    dataset = find(request.user, Dataset, pk=id)
    if not dataset.is_done:
        return DatasetReply.of(dataset, columns=[], notes=[])
    return DatasetReply.of(dataset, columns=dataset.columns, notes=dataset.preview.get("notes", []))


@router.delete("/datasets/{int:id}", response={204: None}, url_name="dataset")
def delete_dataset(request: HttpRequest, id: int) -> None:
    """Deletes it with all the work on it, other people's too."""
    delete_job(signed_in_user(request), Dataset, id)


@router.post("/datasets/{int:id}/read", response=DatasetReply, url_name="dataset-read")
def read_dataset_again(request: HttpRequest, id: int, body: NewReading) -> DatasetReply:
    """Reads it again with other options, such as a sheet or an encoding."""
    with within("options", but="dataset"):
        read_again(signed_in_user(request), id, ReadOptions.parse(as_object(body.options, "options")))
    return get_dataset(request, id)


@router.post("/datasets/{int:id}/cancel", response=DatasetReply, url_name="dataset-cancel")
def cancel_reading(request: HttpRequest, id: int) -> DatasetReply:
    """Stops its reading. One that has ended stays as it is."""
    return get_dataset(request, cancel_job(signed_in_user(request), Dataset, id).pk)
