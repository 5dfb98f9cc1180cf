"""Starting a run, and the work that follows from a finished one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from django.contrib.auth.models import User
from django.http import Http404

from trees.base.errors import InputError, concerning
from trees.growing.settings import Settings
from trees.models import Access, Audit, Comparison, Contest, Dataset, Resampling, Run, Status
from trees.operations.jobs import find
from trees.operations.quotas import within_quota
from trees.sampled.savings import Saving, propose_saving
from trees.sources.examples import EXAMPLES

if TYPE_CHECKING:
    from trees.analysis.feasibility import Feasibility

# Where no rate saves time, a sample that is asked for takes the lowest of these that gives it enough rows.
_RATES_TO_TRY, _ENOUGH_ROWS = (0.1, 0.2, 0.5), 1000


def start_run(user: User, dataset_id: int, settings: Settings) -> Run:
    """Settings without `columns`, `where` or `derived` take the dataset's."""
    return start_on(user, find(user, Dataset, Access.ANALYSE, pk=dataset_id), settings)


def repeat_run(user: User, run_id: int, settings: Settings) -> Run:
    """Starts another run on the same dataset, which takes over this one's segment names."""
    run = find(user, Run, Access.ANALYSE, pk=run_id)
    # One that did not reach its last tree passes on the names that it would have had.
    named = run if run.is_done and (run.names or not run.was_stopped) else run.previous or run.repeats
    # Settings from before there were these two must not take what the dataset has now.
    return start_on(
        user, run.dataset, settings.replace(where=settings.where, derived=settings.derived), repeats=named
    )


def run_example(user: User, name: str) -> Run:
    """On the user's copy of an example. It has a sample only where that saves time."""
    if name not in EXAMPLES:
        raise Http404
    with within_quota(user):
        dataset = Dataset.objects.of_example(user, name)
        settings = Settings(target=EXAMPLES[name].target, rate=EXAMPLES[name].rate)
        return Run.objects.start(dataset, user, with_corrections(settings, dataset))


def compare_with_sample(user: User, run_id: int) -> Run:
    """Starts the run that has a sampled tree beside this one's full tree, less any edits."""
    run = _whole_run(user, run_id)
    rate = rate_to_try(run.dataset, run.settings.get("predictors"))
    return repeat_run(user, run_id, Settings.parse({**run.unedited_settings, "rate": rate, "full": "grow"}))


def saving_on(dataset: Dataset, predictors: Sequence[str] | None) -> Saving | None:
    """The rate that saves time in a run on these predictors, by default all, if any rate does."""
    return propose_saving(dataset.preview, len(predictors) + 1 if predictors else len(dataset.columns))


def rate_to_try(dataset: Dataset, predictors: Sequence[str] | None) -> float:
    if saving := saving_on(dataset, predictors):
        return saving.rate
    enough = (rate for rate in _RATES_TO_TRY if rate * (dataset.n_rows or 0) >= _ENOUGH_ROWS)
    return next(enough, _RATES_TO_TRY[-1])


def verify_run(user: User, run_id: int) -> Run:
    """Starts the run that verifies this one's sampled tree into the full tree."""
    run = _sampled_run(user, run_id)
    settings = Settings.parse({**run.settings, "rate": run.rate, "full": "verify"})
    with within_quota(user):
        return Run.objects.start(run.dataset, user, settings, repeats=run, reading=run.reading, verifies=True)


def audit_run(user: User, run_id: int) -> Audit:
    run = _sampled_run(user, run_id)
    with within_quota(user, run.dataset.owner):
        return Audit.objects.start(run, user)


def start_comparison(user: User, first_id: int, second_id: int) -> Comparison:
    first = find(user, Run, Access.ANALYSE, pk=first_id, status=Status.DONE)
    second = find(user, Run, pk=second_id, status=Status.DONE, dataset=first.dataset_id)
    with within_quota(user):
        return Comparison.objects.start(first, second, user)


def start_contest(user: User, run_id: int) -> Contest:
    with within_quota(user):
        return Contest.objects.start(_whole_run(user, run_id), user)


def resample_run(user: User, run_id: int) -> Resampling:
    run = _whole_run(user, run_id)
    if not run.result_to_show().full:
        raise InputError("Resampling needs the full tree.")
    with within_quota(user):
        return Resampling.objects.start(run, user)


def run_of_contest(user: User, contest_id: int, method: str) -> Run:
    """Starts the run that has one method's tree, as it was compared."""
    contest = find(user, Contest, Access.ANALYSE, pk=contest_id, status=Status.DONE)
    for entry in contest.content["entries"]:
        if entry["method"] == method:
            return repeat_run(user, contest.run_id, Settings.parse(entry["settings"]))
    raise InputError("Choose one of the methods that were compared.")


def prune_run(user: User, run_id: int, step: str) -> Run:
    """Starts the run whose tree is pruned to a step, which is given by its position."""
    run = _whole_run(user, run_id)
    steps = {str(i): each for i, each in enumerate(run.result_to_show().tree.pruning)}
    if step not in steps or run.is_first_look:
        raise InputError("Choose one of the sizes on offer.")
    changes: dict[str, object] = {"prune": True, "complexity": steps[step].complexity, "rate": run.rate}
    if run.was_stopped:  # the sizes are those of the sampled tree
        changes["full"] = "skip"
    return repeat_run(user, run_id, Settings.parse(run.settings | changes))


def with_corrections(settings: Settings, dataset: Dataset) -> Settings:
    """With what is saved with the dataset, for each of these that the settings do not state."""
    preparation, stated = dataset.preparation, settings.model_fields_set
    derived = settings.derived if "derived" in stated else dict(preparation.derived)
    absent = dict(dataset.derived).keys() - derived
    columns = {name: each for name, each in dataset.corrections.items() if name not in absent}
    saved = {"columns": columns, "where": preparation.where, "derived": derived}
    return settings.replace(**{key: each for key, each in saved.items() if key not in stated})


def feasibility_on(dataset: Dataset, settings: Settings) -> "Feasibility":
    from trees.analysis.feasibility import Feasibility  # slow to import

    with concerning("dataset"):
        table = dataset.load()
    if settings.is_prepared and dataset.bench(settings.preparation).table.n_rows < table.n_rows:
        table = replace(table, n_rows=0)  # preparing them all would take too long, so the job checks the rest
    return Feasibility(table, settings, dataset.n_rows or 0)


def start_on(user: User, dataset: Dataset, settings: Settings, **links: Run | None) -> Run:
    settings = with_corrections(settings, dataset)
    if not dataset.is_unfinished:  # else the job waits for the table, and then fails if it cannot work
        feasibility_on(dataset, settings).check_run()
    with within_quota(user):
        return Run.objects.start(dataset, user, settings, **links)


def _sampled_run(user: User, run_id: int) -> Run:
    return _whole_run(user, run_id, rate__isnull=False)


def _whole_run(user: User, run_id: int, **lookups: object) -> Run:
    """A finished one, on all of its dataset."""
    run = find(user, Run, Access.ANALYSE, pk=run_id, status=Status.DONE, **lookups)
    if run.lacks_its_rows:
        raise Http404
    return run
