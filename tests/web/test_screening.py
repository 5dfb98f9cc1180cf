from pathlib import Path

import pytest
from django.urls import reverse

from trees.models import Run

FILES = Path(__file__).parent.parent / "sources" / "screening" / "files"


@pytest.mark.parametrize(
    ("name", "target", "said", "box", "default", "overruled"),
    [
        ("copy_of_target.csv", "left", "left_flag is left out", "keep_suspects", "contract", "left_flag"),
        (
            "undeclared_special_codes.csv",
            "outcome",
            "(-9, -7)",
            "codes_as_amounts",
            "months_since_arrears",
            None,
        ),
    ],
)
def test_the_form_says_what_will_be_done_and_one_box_overrules_it(
    upload, run_by_form, name, target, said, box, default, overruled
):
    dataset = upload((FILES / name).read_bytes(), name)

    for ticked, expected in (({}, default), ({box: "on"}, overruled)):
        page, result = run_by_form(dataset, target, **ticked)
        assert said in page
        assert next(iter(result.tree.order), None) == expected


@pytest.fixture
def run_by_form(client, work):
    def run(dataset, target, **fields):
        url = f"{dataset.get_absolute_url()}runs/new/"
        fields = {"target": target, "predictors": [column["name"] for column in dataset.columns], **fields}
        assert client.post(url, fields).status_code == 302
        work()
        return client.get(url, {"target": target}).text, Run.objects.latest("pk").result()

    return run


def test_a_copy_stays_out_when_another_predictor_is_unticked(upload, run_by_form):
    dataset = upload((FILES / "copy_of_target.csv").read_bytes())

    _, result = run_by_form(dataset, "left", predictors=["contract", "left_flag"])

    assert result.left_out == (("left_flag", "it is the target, recoded"),)


def test_the_files_weight_is_applied_unless_the_box_is_ticked(upload, run_by_form):
    dataset = upload((FILES / "weight_cases_on.sav").read_bytes(), "survey.sav")

    page, weighted = run_by_form(dataset, "buyer", predictors=["area", "wgt"])
    _, plain = run_by_form(dataset, "buyer", unweighted="on")

    assert "applies wgt as a survey weight" in page
    assert (weighted.settings.weight, plain.settings.weight, plain.tree.order[0]) == ("wgt", None, "area")


def test_one_box_drops_the_targets_codes(upload, run_by_form):
    dataset = upload((FILES / "undeclared_special_codes.csv").read_bytes())

    page, result = run_by_form(dataset, "months_since_arrears", drop_target_codes="on")

    assert "would count as real values" in page
    assert result.dropped == (("the target is missing", 120),)


@pytest.mark.parametrize(("typed", "codes"), [("", (-9, -7)), ("-9", (-9,)), ("None", ())])
def test_a_columns_page_states_its_codes(client, upload, run_by_form, typed, codes):
    dataset = upload((FILES / "undeclared_special_codes.csv").read_bytes())
    url = reverse("dataset-column", args=[dataset.pk, 0])

    assert client.post(url, {"name": "months_since_arrears", "codes": typed}).status_code == 302

    assert not typed or f'value="{typed.lower()}"' in client.get(url).text
    assert run_by_form(dataset, "outcome")[1].settings.column("months_since_arrears").codes == codes
