"""A tree's versions as one history: the steps that led to a version, and those that were undone."""

from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from trees.analysis.result import Result
from trees.growing.replaced import replaced_edits
from trees.models import Access, Run, Status
from trees.models.run import Place
from trees.operations.jobs import find
from trees.operations.nodes import edits_in_words


class Step(NamedTuple):
    """One edit, and the version that it made."""

    words: str
    version: int | None  # None once that is deleted
    change: str = ""
    is_replaced: bool = False


class History(NamedTuple):
    """The steps after the original, as one version sees them."""

    done: list[Step]  # the last made this version
    undone: list[Step]  # the way forward: each time the latest version that was made from the one before
    others: list[Step]  # earlier ways forward from this version


def history_of(run: Run, result: Result) -> History | None:
    """None for a run that has no other versions."""
    later = run.later_versions
    if not (run.n_edits or later):
        return None
    family, changes = _family(run), dict(_versions(run).values_list("pk", "change")) | {run.pk: run.change}
    words, replaced = edits_in_words(run, result), replaced_edits(result.settings.edits, result.tree)
    chain = [*[None] * len(words), *reversed(_back_from(run.pk, family))][-len(words) :] if words else []
    done = [
        Step(each, pk, changes.get(pk or 0, ""), number in replaced)
        for number, (each, pk) in enumerate(zip(words, chain, strict=True), start=1)
    ]
    latest = {previous: pk for pk, previous in sorted(family.items())}
    ahead = [later[-1].pk] if later else []
    while ahead and ahead[-1] in latest:
        ahead.append(latest[ahead[-1]])
    tip = Run.objects.filter(pk__in=ahead[-1:]).values_list("edit_words", flat=True).first() or []
    undone = [Step(each, pk, changes.get(pk, "")) for each, pk in zip(tip[len(words) :], ahead, strict=False)]
    others = [Step(each.edit_words[-1], each.pk, changes.get(each.pk, "")) for each in later[:-1]]
    return History(done, undone, others)


def switch_version(user: User, run_id: int, version_id: int) -> Run:
    """Undo or redo, by any number of steps: the user's lists then show that version in place of this one."""
    run = find(user, Run, Access.ANALYSE, pk=run_id)
    version = find(user, Run, pk=version_id, dataset=run.dataset_id, status=Status.DONE)
    family, own = _family(run) | {version.pk: version.previous_id}, Run.objects.filter(owner=user)
    behind, ahead = _back_from(run.pk, family), _back_from(version.pk, family)
    with transaction.atomic():
        if run.pk in ahead:
            own.filter(pk__in=ahead[: ahead.index(run.pk) + 1]).update(place="")
        else:
            own.filter(pk__in=behind[: behind.index(version.pk) if version.pk in behind else 1]).update(
                place=Place.LEFT
            )
        own.filter(pk=version.pk).update(place=Place.CHOSEN)
    return version


def _versions(run: Run) -> QuerySet[Run]:
    return Run.objects.filter(original=run.original_id or run.pk, status=Status.DONE)


def _family(run: Run) -> dict[int, int | None]:
    """The version before each version."""
    return dict(_versions(run).values_list("pk", "previous")) | {run.pk: run.previous_id}


def _back_from(pk: int, family: dict[int, int | None]) -> list[int]:
    chain = [pk]
    while previous := family.get(chain[-1]):
        chain.append(previous)
    return chain
