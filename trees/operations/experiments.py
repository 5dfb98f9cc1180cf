"""Starting and resuming an experiment, and opening its rows."""

from django.contrib.auth.models import User
from django.shortcuts import get_object_or_404

from trees.analysis.experiment_plan import ExperimentPlan
from trees.growing.settings import Settings
from trees.models import Access, Dataset, Experiment, Run
from trees.models.job import UNSUCCESSFUL
from trees.operations.jobs import find, require
from trees.operations.quotas import within_quota
from trees.operations.runs import feasibility_on, with_corrections


def start_experiment(user: User, dataset_id: int, settings: Settings, plan: ExperimentPlan) -> Experiment:
    """Settings without `columns` take the dataset's corrections."""
    dataset = find(user, Dataset, Access.ANALYSE, pk=dataset_id)
    settings = with_corrections(settings, dataset)
    feasibility_on(dataset, settings).check_experiment(plan)
    with within_quota(user):
        return Experiment.objects.start(dataset, user, settings, plan)


def start_paper_experiments(user: User) -> Experiment:
    from trees.analysis.paper import SETTINGS  # slow to import

    with within_quota(user):
        return Experiment.objects.start(Dataset.objects.of_example(user, "survey"), user, SETTINGS, None)


def resume_experiment(user: User, experiment_id: int) -> Experiment:
    """After its last finished row, if it has failed or was cancelled."""
    experiment = find(user, Experiment, Access.CHANGE, pk=experiment_id)
    if experiment.status in UNSUCCESSFUL:
        with within_quota(user):
            experiment.restart()
    return experiment


def open_row(user: User, experiment_id: int, position: int) -> Run:
    experiment = find(user, Experiment, pk=experiment_id)
    trial = get_object_or_404(experiment.trials.exclude(size=0), position=position)
    if trial.run_id is None:  # the first opening makes a run
        require(experiment, Access.ANALYSE)
    return trial.as_run()
