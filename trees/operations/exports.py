"""Taking a run's result away: at once if it is small, and otherwise through a worker."""

from typing import Any

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.http import Http404

from trees.analysis.result import Result
from trees.exports.formats import FORMATS, Format, check_template_size
from trees.models import Export, Run, Status
from trees.models.export import MONITORING, write_export
from trees.operations.jobs import find
from trees.operations.quotas import within_quota

# Up to this many nodes a file takes about a second at most, and a request may build it.
QUICK_NODES = {"pptx": 60, "xlsx": 800, "html": 800} | dict.fromkeys(
    ["svg", "pmml", "sql", "sps", "json"], 2000
)
# Of the stored trees. Few nodes can hold much, where predictors, classes or categories are many.
QUICK_BYTES = 2**20
# Each node names every class. That packs so well that the stored size does not show it.
_QUICK_CLASS_TEXT = 2**21
_QUICK_PROFILE = 5_000  # figures


def is_quick(run: Run, result: Result, name: str) -> bool:
    """Whether a request may build the file of this format."""
    tree = result.tree
    if len(tree.nodes) > QUICK_NODES[name] or run.size > QUICK_BYTES:
        return False
    if len(tree.nodes) * sum(map(len, tree.target.labels)) > _QUICK_CLASS_TEXT:
        return False
    columns = run.profile["columns"] if name in ("pptx", "xlsx", "html", "json") and run.profile else ()
    return sum(len(each["measures"]) * len(each["bases"]) for each in columns) <= _QUICK_PROFILE


def export_run(
    user: User, run_id: int, name: str, template: "UploadedFile[bytes] | None" = None, **options: Any
) -> bytes | Export:
    """The file of a format in `FORMATS`, or else the job that builds it, which may be done already.

    `options` are those of `write_export`. A job that is done has the file at its `path`.
    """
    run = find(user, Run, pk=run_id, status=Status.DONE)
    if not (chosen := FORMATS.get(name)):
        raise Http404
    if template is not None:  # which may be of any size itself
        check_template_size(template.size or 0)
        with within_quota(user, run.dataset.owner):
            return Export.objects.start(run, chosen, user, options, template.read())
    if is_quick(run, run.result_to_show(), name):
        return write_export(run, chosen, **options)
    with within_quota(user, run.dataset.owner):
        return Export.objects.start(run, chosen, user, options)


def file_name(run_id: int, chosen: Format) -> str:
    return f"run-{run_id}-{chosen.name if chosen is MONITORING else 'result'}{chosen.suffix}"
