"""What the API takes and gives. The descriptions are those of its OpenAPI document."""

from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Any, Generic, Literal, Self, TypeVar

from django.db.models import QuerySet
from pydantic import BaseModel, ConfigDict, Field, SkipValidation, StrictInt, WithJsonSchema

from trees.base.errors import InputError
from trees.growing.settings import Settings
from trees.models import Access, Dataset, Export, Run
from trees.sources.options import ReadOptions

T = TypeVar("T")
Job = TypeVar("Job", Dataset, Run)

MAX_ROWS = 1000
_Cell = Annotated[Any, WithJsonSchema({"type": ["string", "number", "boolean", "null"]})]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class NewRun(_Request):
    """A run to start."""

    dataset: StrictInt = Field(description="The dataset's id. It need not have been read yet.")
    # Settings check themselves, in the words that the pages and the command line use.
    settings: SkipValidation[Settings] = Field(description="Only `target` is required.")


class NewReading(_Request):
    """How to read a dataset's file again."""

    options: SkipValidation[ReadOptions] = Field(description="They replace all earlier options.")


class Rows(_Request):
    """Rows to predict for."""

    rows: list[dict[str, _Cell]] = Field(
        max_length=MAX_ROWS, description="Each has every column that the tree uses, with null for missing."
    )


class Predictions(BaseModel):
    """One for each row, in order."""

    rows: list[dict[str, _Cell]] = Field(
        description="`node_id`, `prediction`, and the other columns that a scored file adds."
    )


class Problem(BaseModel):
    """What is wrong with one field."""

    field: str | None = Field(description="Such as `settings.max_depth`; null if no field is at fault.")
    message: str


class Refusal(BaseModel):
    """Why a request was refused."""

    error: str = Field(description="All that is wrong, in words.")
    field: str | None = Field(description="That of the first problem.")
    problems: list[Problem]


class _JobReply(BaseModel):
    id: int
    status: Literal["queued", "running", "done", "failed", "cancelled"]
    stage: str = Field(description="What it is doing or waiting for, until it ends.")
    share: float = Field(description="How much is done, from 0 to 1.")
    error: str | None = Field(description="Why it failed.")
    owner: str
    access: Literal["view", "analyse", "change"] = Field(description="What you may do with it.")
    created: datetime
    ended: datetime | None
    page: str = Field(description="Its address in the browser, on this server.")


def _life_cycle(job: Dataset | Export | Run) -> dict[str, Any]:
    """Of a job that `visible_to` gave."""
    return {
        "id": job.pk,
        "status": job.status,
        "stage": (job.waits_for or job).doing if job.is_unfinished else "",
        "share": job.share,
        "error": job.reason or None,
        "owner": job.owner.get_username(),
        "access": Access(job.access).name.lower(),
        "created": job.created,
        "ended": job.ended,
        "page": job.get_absolute_url(),
    }


class DatasetSummary(_JobReply):
    """A table. Its status is that of its reading."""

    name: str
    rows: int | None = Field(description="Null until it has been read.")
    rowless: bool = Field(description="Whether it only holds results that were grown elsewhere.")

    @classmethod
    def of(cls, dataset: Dataset, **further: Any) -> Self:
        state = _life_cycle(dataset)
        if dataset.is_rowless:  # there is nothing to read
            state |= {"status": "done", "share": 1, "error": None}
        return cls(name=dataset.name, rows=dataset.n_rows, rowless=dataset.is_rowless, **state, **further)


class DatasetReply(DatasetSummary):
    """A table, with what its reading found."""

    columns: list[dict[str, Any]] = Field(description="As `chaidweb inspect --json` gives them.")
    notes: list[str] = Field(description="What was decided in reading it.")


class RunSummary(_JobReply):
    """One analysis of a dataset."""

    dataset: int
    target: str
    imported: bool = Field(description="Whether its result was grown elsewhere.")
    early_tree: Literal["first_look", "sampled"] | None = Field(
        description="The tree that is ready before the last. Cancelling then ends the run as done, with it."
    )

    @classmethod
    def of(cls, run: Run, **further: Any) -> Self:
        own: dict[str, Any] = {"imported": run.is_imported, "early_tree": run.early_tree or None}
        return cls(dataset=run.dataset_id, target=run.target, **own, **_life_cycle(run), **further)


class RunReply(RunSummary):
    """One analysis of a dataset, with its settings."""

    settings: dict[str, Any] = Field(description="As asked for or, once it is done, as resolved.")


class ExportReply(_JobReply):
    """The building of a large export."""

    run: int
    format: str

    @classmethod
    def of(cls, export: Export) -> Self:
        return cls(run=export.run_id, format=export.format, **_life_cycle(export))


class Window(BaseModel):
    """The part of a list to give."""

    limit: int = Field(default=100, ge=1, le=1000, description="At most this many.")
    offset: int = Field(default=0, ge=0, le=10**9, description="After skipping this many.")


class Listed(BaseModel, Generic[T]):
    """A part of a list, the newest first."""

    items: list[T]
    count: int = Field(description="Of the whole list.")

    @classmethod
    def of(cls, jobs: QuerySet[Job], window: Window, reply: Callable[[Job], T]) -> Self:
        part = jobs.order_by("-pk")[window.offset : window.offset + window.limit]
        return cls(items=list(map(reply, part)), count=jobs.count())


class DatasetList(Listed[DatasetSummary]):
    """Datasets, the newest first."""


class RunList(Listed[RunSummary]):
    """Runs, the newest first."""


def as_object(given: Any, field: str) -> dict[str, Any]:
    """The value of a field that checks itself."""
    if not isinstance(given, dict):
        raise InputError(f"The {field} should be keys with their values.")
    return given
