"""What must hold on every database. TEST_DATABASE=mariadb runs these on MariaDB."""

import pytest
from django.contrib.auth.models import Group

from tests.web.conftest import PLANS
from trees.growing.settings import Settings
from trees.models import Dataset, Run
from trees.operations.nodes import name_node


def test_korean_and_emoji_in_names_reach_the_pages_and_downloads(client, user, upload, work):
    text = PLANS.replace("plan,score,left", "요금제 📱,점수,해지 👋").replace("basic", "기본 😀")
    dataset = upload(text.replace("plus", "기본 😎"), "설문 📊.csv")
    run = Run.objects.start(dataset, user, Settings(target="해지 👋", rate=0.5))
    work()
    name_node(run.owner, run.pk, 1, "충성 고객 💎")

    assert "설문 📊.csv" in client.get("/datasets/").text
    assert "요금제 📱" in client.get(dataset.get_absolute_url()).text
    shown = client.get(f"/runs/{run.pk}/segments/").text
    assert [name for name in ("기본 😀", "기본 😎", "충성 고객 💎") if name not in shown] == []
    assert client.get(f"/runs/{run.pk}/settings.json").json()["target"] == "해지 👋"


@pytest.mark.django_db
def test_names_that_differ_stay_apart_while_search_ignores_case():
    names = ["Kim", "kim", "kím", "팀 😀", "팀 😎"]
    for name in names:
        Group.objects.create(name=name)

    assert [Group.objects.get(name=name).name for name in names] == names
    assert {"Kim", "kim"} <= {group.name for group in Group.objects.filter(name__icontains="KI")}
    assert Group.objects.get(name__icontains="😎").name == "팀 😎"


def test_json_keeps_its_order_depth_and_digits(dataset):
    deep = 0.1 + 0.2
    for _ in range(120):
        deep = [deep]
    stored = {"zz": deep, "b": 2**70, "a": "\0"}

    Dataset.objects.update(corrections=stored)

    assert list(Dataset.objects.get().corrections.items()) == list(stored.items())


def test_an_update_that_changes_nothing_still_counts_its_row(dataset):
    assert Dataset.objects.update(name=dataset.name) == 1
