"""A sample is proposed only where it saves time, and is one click from any full tree."""

import pytest

from trees.forms.runs import RunForm
from trees.growing.settings import Settings
from trees.models import Run
from trees.sources.costs import FetchCost


def full_run(dataset, work, **settings):
    run = Run.objects.start(dataset, dataset.owner, Settings(target="left", **settings))
    work()
    return Run.objects.get(pk=run.pk)


@pytest.mark.parametrize("edits", [[], [{"node": 0, "action": "prune"}]])
def test_one_click_sets_a_sample_beside_a_full_tree(client, dataset, work, edits):
    run = full_run(dataset, work, max_depth=1, edits=edits)
    assert "Compare with a sample" in client.get(run.get_absolute_url()).text

    url = client.post(f"/runs/{run.pk}/with-sample/").url
    work()

    result = Run.objects.first().result()
    assert (result.settings.max_depth, result.sample.rows, result.comparison.verdict) == (1, 300, "identical")
    assert "Compare with a sample" not in client.get(url).text


def test_a_sample_that_cannot_work_is_refused_on_the_runs_page(client, upload, work):
    run = full_run(upload("plan,left\na,x\nb,y\na,z\nb,w\n"), work)

    page = client.post(f"/runs/{run.pk}/with-sample/", follow=True)

    assert "No run was started." in page.text
    assert Run.objects.count() == 1


@pytest.mark.parametrize(
    ("a_column", "to_pick", "rate"),
    [(1.0, 0.0, 0.1), (0.005, 0.0, None), (1.0, 100.0, None)],
    ids=["slow to read", "quick anyway", "slow to pick rows"],
)
def test_the_form_proposes_a_rate_from_the_measured_cost(dataset, a_column, to_pick, rate):
    cost = FetchCost(1_000_000, 0.0, a_column, a_column, to_pick)
    columns = [dataset.columns[0] | {"name": f"x{i}"} for i in range(100)]
    dataset.preview |= {"cost": cost._asdict(), "columns": columns}

    assert RunForm(None, dataset, {})["rate"].value() == RunForm.base_fields["rate"].prepare_value(rate)
