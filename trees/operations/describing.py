"""What a user says of a run without growing it again: its name, a note, and the class of interest."""

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from trees.base.errors import InputError
from trees.models import Access, Run, Status
from trees.operations.jobs import find

# A choice is passed on in the request that makes it, so only to this many of the latest versions.
_MOST_VERSIONS = 100


def describe_run(user: User, run_id: int, title: str, note: str) -> Run:
    run = find(user, Run, Access.CHANGE, pk=run_id)
    _versions(run).update(title=title, note=note)
    return run


def choose_class(user: User, run_id: int, position: str) -> Run:
    """The class is given by its position among the target's."""
    run = find(user, Run, Access.CHANGE, pk=run_id, status=Status.DONE)
    labels = {str(code): label for code, label in enumerate(run.result_to_show().tree.target.labels)}
    if position not in labels:
        raise InputError("Choose one of the target’s classes.")
    for version in done_versions(run):
        version.set_focus(labels[position])
    return run


def done_versions(run: Run) -> list[Run]:
    """The run, and those of its versions that a choice made on it is passed on to."""
    return [run, *_versions(run).filter(status=Status.DONE).exclude(pk=run.pk)[:_MOST_VERSIONS]]


def _versions(run: Run) -> QuerySet[Run]:
    """The run and its owner's other versions of it, which are one piece of work."""
    original = run.original_id or run.pk
    return Run.objects.filter(Q(pk=original) | Q(original=original), owner=run.owner_id)
