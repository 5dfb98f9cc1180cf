"""What cannot work is refused beside its field, and starts no job."""

import pytest

from tests.web.test_experiments import FORM
from trees.models import Experiment, Run

RUN = {"target": "left", "predictors": ["plan", "score"]}
# Twenty rows have a `rare` value, and none a weight above zero.
SPARSE = "x,rare,zero,n\n" + "".join(f"{i % 2},{'ab'[i % 2] if i < 20 else ''},0,100\n" for i in range(600))


def errors(response):
    assert not Run.objects.exists()
    assert not Experiment.objects.exists()
    return {field: " ".join(messages) for field, messages in response.context["form"].errors.items()}


@pytest.mark.parametrize(
    ("values", "field", "words"),
    [
        ({"rate": "5-10"}, "rate", "not a number"),
        ({"max_depth": "4e"}, "max_depth", "not a whole number"),
        ({"rate": "0.01"}, "rate", "0.01% takes no rows at all out of 600"),
        ({"rate": "0.1"}, "rate", "a row from each of the target's 2 classes"),
        ({"rate": "1", "validation": "holdout", "holdout": "99"}, "rate", "out of 6."),
        ({"validation": "holdout", "holdout": "0.01"}, "holdout", "none to test on"),
        ({"validation": "holdout", "holdout": "99.99"}, "holdout", "none to grow on"),
        ({"first_split": "left"}, "first_split", "'left' is the target, so it cannot split the root."),
        ({"costs-actual": "yes", "costs-predicted": "no", "costs-cost": "1,500"}, "costs", "1500 or 1.5"),
    ],
)
def test_a_run_is_refused_beside_its_field(client, dataset, values, field, words):
    found = errors(client.post(f"/datasets/{dataset.pk}/runs/new/", RUN | values))

    assert list(found) == [field]
    assert words in found[field]


@pytest.mark.parametrize(
    ("values", "field"),
    [
        ({"rate": "2"}, "rate"),
        ({"weight": "zero"}, "weight"),
        ({"validation": "folds", "folds": 21}, "folds"),
    ],
)
def test_only_the_rows_that_take_part_count(client, upload, values, field):
    url = f"/datasets/{upload(SPARSE).pk}/runs/new/"

    assert list(errors(client.post(url, {"target": "rare", "predictors": "x"} | values))) == [field]


@pytest.mark.parametrize("values", [{"rate": "10"}, {"rate": "0.1", "frequency": "n"}])
def test_the_smallest_sample_that_works_is_not_refused(client, upload, work, values):
    client.post(f"/datasets/{upload(SPARSE).pk}/runs/new/", {"target": "rare", "predictors": "x"} | values)
    work()

    assert Run.objects.get().result().sample.rows == 2


def test_numbers_are_taken_as_people_type_them(client, dataset):
    typed = {"alpha_split": "0,01", "rate": "12,5 %", "min_parent": "1,000", "seed": str(2**63 - 1)}
    client.post(f"/datasets/{dataset.pk}/runs/new/", RUN | typed)

    assert [Run.objects.get().settings[name] for name in typed] == [0.01, 0.125, 1000, 2**63 - 1]


@pytest.mark.parametrize(
    ("values", "field", "words"),
    [
        ({"by": "predictors", "counts": "40"}, "counts", "There are 2 usable predictors"),
        ({"by": "rows", "counts": "601"}, "counts", "There are 600 usable rows"),
        ({"by": "rows", "counts": "100,200,500"}, "counts", "“100, 200, 500” for 3"),
        ({"by": "rows", "counts": "0"}, "counts", "It should be at least 1."),
        ({"rates": "10, 0.01"}, "rates", "takes no rows"),
        ({"rates": "0,5"}, "rates", "more than one way"),
        ({"rates": ",%"}, "rates", "required"),
        ({"repeats": "600"}, "repeats", "1,200 runs"),
        ({"max_depth": "31"}, "max_depth", "It should be at most 30."),
    ],
)
def test_an_experiment_is_refused_beside_its_field(client, dataset, values, field, words):
    found = errors(client.post(f"/datasets/{dataset.pk}/experiments/new/", FORM | values))

    assert list(found) == [field]
    assert words in found[field]


def test_a_form_sent_while_its_table_is_read_again_says_so(client, dataset):
    dataset.restart()

    for path in ("", "columns/0/", "runs/new/", "experiments/new/"):
        assert "not saved or started" in client.post(f"/datasets/{dataset.pk}/{path}", RUN, follow=True).text
