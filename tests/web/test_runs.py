import pytest
from django.http import QueryDict
from django.utils.http import urlencode

from trees.analysis.result import Result
from trees.forms.runs import RunForm
from trees.forms.screening import OVERRULES
from trees.growing.settings import Settings
from trees.models import Dataset, Run

CHOSEN = {"target": "left", "predictors": ["plan", "score", "left"], "rate": "10", "bonferroni": "on"}


def test_the_form_has_every_setting_but_those_that_other_pages_set(dataset):
    elsewhere = {"columns", "derived", "edits", "profits", "cutoff"}

    assert {*RunForm(None, dataset, {}).fields, *OVERRULES.values(), *elsewhere} >= {*Settings.model_fields}


@pytest.mark.parametrize("rows", [600, 10_000_000])
def test_the_untouched_form_gives_the_defaults_and_no_sample_of_a_file(dataset, rows):
    dataset.n_rows = rows
    blank = RunForm(None, dataset, {})
    shown = {field.name: field.value() for field in blank if field.value() is not None}
    form = RunForm(QueryDict(urlencode(shown | {"target": "left"}, doseq=True)), dataset, {})

    assert form.is_valid()
    assert form.parsed == Settings(target="left")


@pytest.mark.parametrize(
    "change",
    [
        {"rate": "0"},
        {"rate": "101"},
        {"rate": "nan"},
        {"target": "nothing"},
        {"predictors": ["left"]},
        {"max_depth": "-1"},
        {"alpha_split": "2"},
    ],
)
def test_a_bad_value_is_marked_at_its_field(client, dataset, change):
    response = client.post(f"/datasets/{dataset.pk}/runs/new/", CHOSEN | change)

    assert list(response.context["form"].errors) == list(change)
    assert not Run.objects.exists()


def test_without_a_rate_the_full_tree_is_grown_alone(client, dataset, work):
    url = client.post(f"/datasets/{dataset.pk}/runs/new/", CHOSEN | {"rate": "", "full": "skip"}).url
    work()

    assert [tree.kind for tree in Run.objects.get().trees.all()] == ["full"]
    assert 'class="result"' in client.get(url).text


def test_the_downloaded_result_holds_both_trees_and_their_times(client, run):
    values = client.get(f"/runs/{run.pk}/result.json").json()

    children = values["full"]["tree"]["children"]
    assert {child["values"][0]: child["counts"]["yes"] for child in children} == {"basic": 270, "plus": 30}
    assert values["sampled"]["rows"] == 300
    assert {"sample", "grow", "total"} <= set(values["sampled"]["seconds"])
    assert Result.from_dict(values).comparison.verdict == run.verdict == "identical"


def test_the_downloaded_settings_are_resolved(client, run):
    settings = Settings.parse(client.get(f"/runs/{run.pk}/settings.json").json())

    assert settings.predictors == ("plan", "score")


def test_running_again_starts_from_the_runs_settings(client, dataset):
    changes = {"rate": "7", "max_depth": "2", "predictors": ["plan"], "seed": "4"}
    url = client.post(f"/datasets/{dataset.pk}/runs/new/", CHOSEN | changes).url

    form = client.get(f"{url}again/").context["form"]

    assert [form[name].value() for name in changes] == ["7", 2, ["plan"], 4]
    assert form.further_fields_matter


def test_an_example_is_made_once_for_all_its_runs(client, work):
    client.post("/examples/survey/")
    Run.objects.get().cancel()
    client.post("/examples/survey/")
    work()

    assert Dataset.objects.get().n_rows == 100_000
    assert [run.status for run in Run.objects.all()] == ["done", "cancelled"]


@pytest.mark.parametrize("url", ["/", "/runs/", "/datasets/"])
def test_lists_load_no_json_and_take_few_queries(client, run, django_assert_max_num_queries, url):
    for seed in range(60):
        Run.objects.start(run.dataset, run.owner, Settings(target="left", seed=seed))

    with django_assert_max_num_queries(5) as queries:  # two ask for the user's permissions
        assert client.get(url).status_code == 200

    assert not [query for query in queries if '"summary"' in query["sql"] or '"preview"' in query["sql"]]
