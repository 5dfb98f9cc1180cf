"""One store holds the trees of runs and of experiments' rows."""

import json

import pytest

from tests.web.test_operations import LEFT
from trees.analysis.experiment_plan import ExperimentPlan
from trees.analysis.run import run_analysis
from trees.models import Experiment, Run
from trees.models.stored_tree import NodeCandidates, PackedResult, StoredTree


@pytest.fixture
def experiment(dataset, user, work):
    """Two groups of rows, each with a full tree and two sampled ones."""
    plan = ExperimentPlan(by="rows", counts=(300, 600), rates=(0.5,), designs=("balanced",), repeats=2)
    Experiment.objects.start(dataset, user, LEFT, plan)
    work()
    return Experiment.objects.get()


def test_a_run_keeps_many_results_whole_and_shows_the_last(run):
    changes = [{"rate": 0.2, "full": "skip"}, {"rate": 0.5}, {"method": "exhaustive"}]
    results = [run_analysis(run.table(), LEFT.replace(**each)) for each in changes]

    stored = [PackedResult(result).save(run_id=run.pk) for result in results]

    for tree, result in zip(stored, results, strict=True):
        assert StoredTree.objects.get(pk=tree.pk).result_dict() == json.loads(json.dumps(result.to_dict()))
    assert run.result().settings.method == "exhaustive"


def test_sampled_rows_share_their_groups_full_tree_after_a_resumption_too(experiment, work):
    experiment.trials.filter(position=5).delete()
    experiment.restart()
    work()

    results = [trial.as_run().result() for trial in experiment.trials.all()]

    assert [result.full.tree.root.summary.n for result in results] == [
        row.full_rows for row in experiment.rows()
    ]
    assert [tree.kind for tree in StoredTree.objects.all()] == ["full", "sampled", "sampled"] * 2


def test_a_rows_trees_outlive_its_run_and_go_with_the_experiment(experiment):
    def opened():
        return experiment.trials.get(position=1).as_run()

    before = opened().result_dict()
    Run.objects.all().delete()

    assert opened().result_dict() == before
    assert [each["predictor"] for each in opened().candidates_in("full", 0)] == ["plan", "score"]
    experiment.delete()
    assert (StoredTree.objects.count(), NodeCandidates.objects.count()) == (0, 0)


def test_past_the_limit_rows_keep_their_figures_alone(monkeypatch, request, client):
    monkeypatch.setattr("trees.models.experiment.MAX_STORED_BYTES", 1)
    experiment = request.getfixturevalue("experiment")
    url = experiment.get_absolute_url()

    assert [client.get(f"{url}rows/{position}/").status_code for position in (0, 1)] == [302, 404]
    assert (len(experiment.rows()), client.get(url).context["n_unkept"]) == (6, 5)
