"""Taking in a result that was grown elsewhere, so that it can be opened and shared like any run."""

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.template.defaultfilters import filesizeformat
from django.utils import timezone
from pydantic_core import from_json

from trees.analysis.checking import checked_result, refusing_damage
from trees.analysis.labelling import labelled
from trees.analysis.result import Result
from trees.base.errors import InputError, concerning
from trees.models import Access, Dataset, Run, Status
from trees.models.dataset_source import NO_ROWS
from trees.models.job import one_at_a_time
from trees.models.run import EarlyTree, listed_figures
from trees.models.stored_tree import PackedResult
from trees.models.work import ELSEWHERE
from trees.operations.jobs import find
from trees.operations.quotas import check_storage
from trees.reports.cards import card
from trees.reports.origins import FULL, named_trees
from trees.reports.pages.assessment_page import assessment_context
from trees.reports.pages.page import result_context, segments_context
from trees.reports.tables import ALL_ROWS

MAX_RESULT_BYTES = 10 * 2**20  # it is checked within the request, at some seconds for this much


def import_result(user: User, file: "UploadedFile[bytes]", dataset_id: int | None = None) -> Run:
    """As a run of the dataset, or else of a new one that has no rows."""
    dataset = None if dataset_id is None else find(user, Dataset, Access.ANALYSE, pk=dataset_id)
    stored_for = dataset.owner if dataset else user
    check_storage(user, stored_for)  # before the work of checking the file
    with concerning("file"):
        result = _read(file)
        with refusing_damage():
            packed = PackedResult(result)
            _try_pages(labelled(result))
    with one_at_a_time(user):
        check_storage(user, stored_for, packed.size)
        # As one whose reading never ended, from which no work expects rows.
        dataset = dataset or Dataset.objects.create(
            owner=user, name=file.name or "", error=NO_ROWS, status=Status.CANCELLED
        )
        run = Run.objects.create(
            dataset=dataset,
            owner=user,
            reading=ELSEWHERE,
            status=Status.DONE,
            share=1,
            size=packed.size,
            ended=timezone.now(),
            settings=result.settings.to_dict(),
            target=result.settings.target,
            target_title=labelled(result).tree.target.title,
            names={str(node.id): node.name for node in result.tree.nodes if node.name},
            early_tree=EarlyTree.FIRST_LOOK if result.is_first_look else "",
            **listed_figures(result),
        )
        packed.save(run_id=run.pk)
    return run


def _read(file: "UploadedFile[bytes]") -> Result:
    if (file.size or 0) > MAX_RESULT_BYTES:
        raise InputError(f"A result to take in has at most {filesizeformat(MAX_RESULT_BYTES)}.")
    try:
        values = from_json(file.read().removeprefix(b"\xef\xbb\xbf"), allow_inf_nan=False)
    except ValueError as error:
        raise InputError(f"The file is not JSON: {error}.") from None
    try:
        return checked_result(values)
    except InputError as error:  # whose fields would be those of the result's settings
        raise InputError(str(error)) from None


def _try_pages(result: Result) -> None:
    """What cannot be shown is refused now, and not when a colleague opens it."""
    result_context(result)
    for name, grown in named_trees(result):
        for node in grown.tree.nodes:
            card(grown.tree, node, result.settings, result.focus, sampled=name != FULL)
    segments_context(result, ALL_ROWS)
    assessment_context(result, result.focus, ALL_ROWS)
