import pytest

from trees.models import Dataset, Run

RUN = {"target": "left", "predictors": ["plan", "score"]}
COST = {"costs-actual": "yes", "costs-predicted": "no", "costs-cost": "5"}


def start(client, dataset, values):
    return client.post(f"/datasets/{dataset.pk}/runs/new/", RUN | values)


def edit(client, dataset, position, **values):
    return client.post(f"/datasets/{dataset.pk}/columns/{position}/", values)


def test_making_text_ordinal_leads_to_its_order(client, dataset):
    response = client.post(dataset.get_absolute_url(), {"column-0-level": "ordinal", "continue": ""})

    assert response.url == f"/datasets/{dataset.pk}/columns/0/"


def test_a_chosen_level_holds_for_a_target_though_it_was_the_inferred_one(client, dataset):
    client.post(dataset.get_absolute_url(), {"column-1-level": "ordinal"})
    start(client, dataset, {"target": "score"})

    assert Run.objects.get().settings["columns"] == {"score": {"level": "ordinal"}}


def test_a_missing_label_takes_no_score(client, dataset):
    edit(client, dataset, 1, level="ordinal", order=["2", "99", "1"], scores=["0", "", "4"], missing="99")

    assert Dataset.objects.get().corrections["score"]["scores"] == [0, 4]
    assert "Scores 0, 4" in client.get(dataset.get_absolute_url()).text


def test_the_cut_points_of_a_date_are_typed_and_shown_as_dates(client, upload):
    dataset = upload("day,y\n" + "".join(f"1970-01-{day:02},{day % 2}\n" for day in range(1, 29)))
    edit(client, dataset, 0, level="scale", cuts="1970-01-11, 1970-01-21")

    assert Dataset.objects.get().corrections["day"]["cuts"] == [10, 20]
    assert "Cut at 1970-01-11, 1970-01-21" in client.get(dataset.get_absolute_url()).text


@pytest.mark.parametrize("bad", [{"cuts": "2, 1"}, {"cuts": "x"}, {"intervals": "1"}, {"missing": "7"}])
def test_a_columns_error_is_beside_its_field(client, dataset, bad):
    assert list(edit(client, dataset, 1, level="scale", **bad).context["form"].errors) == list(bad)


@pytest.mark.parametrize(
    ("values", "field"),
    [
        ({"validation": "holdout", "holdout": "100"}, "holdout"),
        ({"validation": "folds", "holdout": "x"}, "folds"),
        ({"weight": "plan"}, "weight"),
        ({"weight": "score", "frequency": "score"}, "weight"),
        ({"first_split": "left"}, "first_split"),
        ({"focus": "maybe"}, "focus"),
        (COST | {"costs-cost": "-1"}, "costs"),
    ],
)
def test_a_runs_error_is_beside_its_field(client, dataset, values, field):
    assert list(start(client, dataset, values).context["form"].errors) == [field]


def test_running_again_restores_level_validation_costs_and_columns(client, dataset):
    values = {"target_level": "ordinal", "validation": "folds", "folds": 4, "focus": "no"}
    url = start(client, dataset, values | COST | {"holdout": "30"}).url
    edit(client, dataset, 1, level="scale")

    form = client.get(f"{url}again/").context["form"]

    assert {name: form[name].value() for name in values} == values
    assert form.cost_grid[1][0] == {"actual": "yes", "predicted": "no", "cost": "5"}
    assert form.columns_changed
    assert form.corrections == {"left": {"level": "ordinal"}}


def test_another_target_starts_without_the_earlier_costs(client, dataset):
    url = start(client, dataset, COST).url

    assert client.get(f"{url}again/", {"target": "plan"}).context["form"]["costs"].value() == []


def test_many_classes_get_a_list_of_costs(client, upload):
    dataset = upload("a,b\n" + "".join(f"c{i % 20},{i % 2}\n" for i in range(100)))

    assert "Add a cost" in client.get(f"/datasets/{dataset.pk}/runs/new/", {"target": "a"}).text
