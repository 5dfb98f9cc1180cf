"""The operations, called as an API would: with no page, form or view before them."""

import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import Http404

from tests.web.conftest import PLANS
from trees.analysis.experiment_plan import ExperimentPlan
from trees.base.errors import InputError
from trees.base.settings import Edit
from trees.growing.settings import Settings
from trees.models import Access, Dataset, Experiment, Run
from trees.operations import datasets, experiments, history, jobs, nodes, runs, scorings
from trees.sources.options import ReadOptions

LEFT = Settings(target="left")
HALF = ExperimentPlan(rates=(0.5,), designs=("balanced",))
PRUNE = Edit(node=0, action="prune")


def edit(user, run, change):
    return nodes.edit_node(nodes.find_node(user, run.pk, change.node), change)


def file(content=PLANS):
    return SimpleUploadedFile("plans.csv", content.encode())


FOR_ANALYSTS = [
    lambda user, run: runs.start_run(user, run.dataset_id, LEFT),
    lambda user, run: runs.repeat_run(user, run.pk, LEFT),
    lambda user, run: runs.verify_run(user, run.pk),
    lambda user, run: runs.audit_run(user, run.pk),
    lambda user, run: runs.start_comparison(user, run.pk, run.pk),
    lambda user, run: edit(user, run, PRUNE),
    lambda user, run: history.switch_version(user, run.pk, run.pk),
    lambda user, run: scorings.score_dataset(user, run.pk, run.dataset_id),
    lambda user, run: scorings.score_upload(user, run.pk, file()),
    lambda user, run: experiments.start_experiment(user, run.dataset_id, LEFT, HALF),
    lambda user, run: experiments.open_row(user, Experiment.objects.last().pk, 0),
]
FOR_OWNERS = [
    lambda user, run: nodes.name_node(user, run.pk, 1, "Leavers"),
    lambda user, run: experiments.resume_experiment(user, Experiment.objects.last().pk),
    lambda user, run: datasets.correct_column(user, run.dataset_id, "score", {"level": "nominal"}),
    lambda user, run: datasets.correct_columns(user, run.dataset_id, {"score": {}}),
    lambda user, run: jobs.cancel_job(user, Run, run.pk),
    lambda user, run: datasets.read_again(user, run.dataset_id, ReadOptions()),
    lambda user, run: jobs.delete_job(user, Run, run.pk),
]


def test_each_operation_checks_access_itself(run, user, admin_user, work):
    def outcomes(who, operations):
        found = set()
        for operation in operations:
            try:
                operation(who, run)
                found.add("done")
            except (Http404, PermissionDenied) as error:
                found.add(type(error))
        return found

    experiments.start_experiment(user, run.dataset_id, LEFT, HALF)
    work()

    assert outcomes(admin_user, FOR_ANALYSTS + FOR_OWNERS) == {Http404}
    run.dataset.shares.create(user=admin_user, access=Access.VIEW)
    assert outcomes(admin_user, FOR_ANALYSTS + FOR_OWNERS) == {PermissionDenied}
    run.dataset.shares.update(access=Access.ANALYSE)
    assert (outcomes(admin_user, FOR_ANALYSTS), outcomes(admin_user, FOR_OWNERS)) == (
        {"done"},
        {PermissionDenied},
    )
    assert outcomes(user, FOR_OWNERS) == {"done"}


def test_what_cannot_work_is_refused_with_its_field_and_changes_nothing(run, user):
    dataset, tiny = run.dataset_id, HALF.model_copy(update={"rates": (1e-6,)})
    refusals = [
        ("target", lambda: runs.start_run(user, dataset, Settings(target="absent"))),
        ("rate", lambda: runs.start_run(user, dataset, LEFT.replace(rate=1e-6))),
        ("holdout", lambda: runs.repeat_run(user, run.pk, LEFT.replace(holdout=1e-6))),
        ("rate", lambda: experiments.start_experiment(user, dataset, LEFT, tiny)),
        ("file", lambda: datasets.upload_file(user, None)),
        ("file", lambda: scorings.score_upload(user, run.pk, file(""))),
        ("dataset", lambda: scorings.score_dataset(user, run.pk, dataset + 1)),
        ("column", lambda: datasets.correct_column(user, dataset, "absent", {})),
        ("level", lambda: datasets.correct_column(user, dataset, "plan", {"level": "scale"})),
        ("cuts", lambda: datasets.correct_columns(user, dataset, {"score": {"cuts": [2, 1]}})),
        ("name", lambda: nodes.name_node(user, run.pk, 1, "x" * 81)),
        ("predictor", lambda: edit(user, run, Edit(node=0, action="split", predictor="absent"))),
        ("node", lambda: nodes.edit_node(nodes.find_node(user, run.pk, 1), PRUNE)),
    ]

    for field, operation in refusals:
        with pytest.raises(InputError) as refusal:
            operation()
        assert refusal.value.field == field

    assert (Dataset.objects.get().corrections, Run.objects.get().names, Experiment.objects.count()) == (
        {},
        {},
        0,
    )


def test_a_run_takes_the_datasets_corrections_unless_it_states_columns(dataset, user):
    datasets.correct_column(user, dataset.pk, "score", {"missing": ["99"]})

    plain, stated = (runs.start_run(user, dataset.pk, each) for each in (LEFT, LEFT.replace(columns={})))

    assert (plain.settings["columns"]["score"]["missing"], stated.settings["columns"]) == (["99"], {})


def test_a_run_can_be_started_while_its_upload_is_being_read(user, work):
    run = runs.start_run(user, datasets.upload_file(user, file()).pk, LEFT)
    work()

    assert Run.objects.get(pk=run.pk).result().tree.order == ("plan",)
