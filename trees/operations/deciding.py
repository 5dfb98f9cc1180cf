"""From a run's segments to a decision: their profile, what they earn, and the cut-off."""

from collections.abc import Mapping, Sequence

from django.contrib.auth.models import User
from django.db import transaction

from trees.base.errors import InputError
from trees.base.wording import listed
from trees.models import Access, Profiling, Run, Status
from trees.models.work import changed_data
from trees.operations.describing import done_versions
from trees.operations.jobs import find
from trees.operations.quotas import within_quota
from trees.tree.profits import cutoff_at


def set_profits(user: User, run_id: int, profits: Mapping[str, float] | None, cutoff: float | None) -> Run:
    """Nothing is grown. The run's other versions follow, so that Undo does not lose them."""
    run = find(user, Run, Access.CHANGE, pk=run_id, status=Status.DONE)
    settings = run.result_to_show().with_profits(profits or None, cutoff).settings
    with transaction.atomic():
        for version in sorted(done_versions(run), key=lambda each: each.pk):  # locked in one order
            version.set_profits(settings.profits, settings.cutoff)
    return run


def cut_after(user: User, run_id: int, node: int | None) -> Run:
    """Selects this leaf and all the more profitable ones; without a leaf, whatever earns most."""
    result = find(user, Run, Access.CHANGE, pk=run_id, status=Status.DONE).result_to_show()
    if not result.tree.policy:
        raise InputError("Say first what a row of each class earns.", "profits")
    if node is not None and node not in result.tree.leaf_ids:
        raise InputError("Choose one of the tree’s segments.", "cutoff")
    cutoff = None if node is None else cutoff_at(result.tree, node)
    return set_profits(user, run_id, result.settings.profits, cutoff)


def columns_to_profile(run: Run) -> dict[str, str]:
    """The columns that the run's rows have, with their titles."""
    dataset = run.dataset.as_in(run.settings)
    return {column["name"]: dataset.title_of(column) or column["name"] for column in dataset.columns}


def profile_run(user: User, run_id: int, columns: Sequence[str]) -> Profiling | None:
    """Without columns, the run's profile is taken away."""
    run = find(user, Run, Access.CHANGE, pk=run_id, status=Status.DONE)
    if not columns:
        with transaction.atomic():
            Profiling.objects.filter(run=run).delete()
            run.set_profile(None)
        return None
    if run.is_outdated:
        raise changed_data(run.dataset)
    offered = columns_to_profile(run)
    if unknown := [name for name in columns if name not in offered]:
        raise InputError(f"The dataset has no column {listed(unknown)}.", "columns")
    with within_quota(user):
        return Profiling.objects.start(run, list(dict.fromkeys(columns)), user)
