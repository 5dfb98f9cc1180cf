import io

import pandas as pd
import pytest
from django.contrib.auth.models import Group
from django.db import connection as own_database
from django.test import Client
from django.test.utils import CaptureQueriesContext

from tests.web.conftest import PLANS
from trees.growing.settings import Settings
from trees.models import Access, Connection, Dataset, Run, Scoring
from trees.models.access import WITHHELD
from trees.models.encryption import encrypt


@pytest.fixture
def other(django_user_model):
    return django_user_model.objects.create_user("민지")


@pytest.fixture
def guest(other):
    guest = Client()
    guest.force_login(other)
    return guest


@pytest.fixture
def share(client, other):
    def share(dataset, access, who=f"user_id:{other.pk}"):
        response = client.post(f"/datasets/{dataset.pk}/sharing/", {"who": who, "access": access.value})
        assert response.status_code == 302

    return share


def test_sharing_widening_and_revoking_take_effect_at_once(client, guest, share, run):
    def answers():
        return [guest.get(f"/runs/{run.pk}/{page}").status_code for page in ("", "again/")]

    assert answers() == [404, 404]
    share(run.dataset, Access.VIEW)
    assert answers() == [200, 403]
    assert "Shared by analyst · you can view" in guest.get(f"/runs/{run.pk}/").text
    url = f"/datasets/{run.dataset.pk}/sharing/{run.dataset.shares.get().pk}/"
    client.post(url, {"access": 2})
    assert answers() == [200, 200]
    client.post(url, {"access": 3})
    assert run.dataset.shares.get().access == Access.ANALYSE
    own = guest.post(f"/runs/{run.pk}/verify/").url
    client.post(url, {"revoke": ""})
    assert [*answers(), guest.get(own).status_code, client.get(own).status_code] == [404, 404, 404, 200]


def test_a_group_lets_in_its_members_and_the_wider_share_counts(guest, other, share, dataset):
    group = Group.objects.create(name="위험 📉")
    share(dataset, Access.VIEW)
    share(dataset, Access.ANALYSE, f"group_id:{group.pk}")
    url = f"/datasets/{dataset.pk}/runs/new/"

    group.user_set.add(other)
    assert guest.get(url).status_code == 200
    assert len(guest.get("/datasets/").context["page"]) == 1
    group.user_set.clear()
    assert guest.get(url).status_code == 403


def test_an_analysts_edit_is_their_own_and_leaves_the_owners_listed(client, guest, share, run, user, work):
    share(run.dataset, Access.ANALYSE)
    client.post(f"/runs/{run.pk}/nodes/0/edit/", {"action": "prune"})
    work()
    owners = Run.objects.first()
    guest.post(f"/runs/{owners.pk}/nodes/0/edit/", {"action": "grow"})
    work()
    theirs = Run.objects.first()

    assert list(Run.objects.listed_for(user)) == [theirs, owners, run]
    assert guest.post(f"/runs/{theirs.pk}/nodes/0/name/", {"name": "All"}).status_code == 200
    assert guest.get(f"/runs/{run.pk}/trees/0/nodes/0/rows.csv").getvalue().count(b"\n") == 601
    assert [guest.post(f"/runs/{each.pk}/delete/").status_code for each in (owners, theirs)] == [403, 302]


@pytest.mark.parametrize("of_tree", [None, Access.VIEW, Access.ANALYSE])
@pytest.mark.parametrize("of_rows", [None, Access.VIEW, Access.ANALYSE])
def test_scoring_needs_both_datasets(guest, other, share, run, upload, user, work, of_tree, of_rows):
    rows = upload(PLANS)
    scoring = Scoring.objects.start(run, rows, user)
    work()
    for dataset, access in ((run.dataset, of_tree), (rows, of_rows)):
        if access:
            share(dataset, access)
    least = min(of_tree or 0, of_rows or 0)

    guest.post(f"/runs/{run.pk}/score/start/", {"dataset": rows.pk})

    assert Scoring.objects.filter(owner=other).exists() == (least == Access.ANALYSE)
    assert guest.get(f"/scorings/{scoring.pk}/").status_code == [404, 200, 200][least]
    assert guest.get(f"/scorings/{scoring.pk}/scored.csv").status_code == [404, 403, 200][least]


def test_a_shared_example_is_not_taken_for_ones_own(client, guest, other, share):
    client.post("/examples/survey/")
    share(Dataset.objects.get(), Access.VIEW)

    guest.post("/examples/survey/")

    assert Run.objects.get(owner=other).dataset.owner == other


def test_longer_lists_take_no_more_queries(guest, share, user):
    def add_and_count():
        dataset = Dataset.objects.create(owner=user, name="plans")
        share(dataset, Access.VIEW)
        Run.objects.start(dataset, user, Settings(target="left"))
        dataset.experiments.create(owner=user, settings={}, plan={})
        with CaptureQueriesContext(own_database) as queries:
            for url in ("/", "/datasets/", "/runs/", "/experiments/"):
                assert "analyst" in guest.get(url).text
        return len(queries)

    assert add_and_count() == add_and_count() == add_and_count()


def test_a_shared_dataset_tells_nothing_of_its_connection(client, guest, share, user, other, work, mariadb):
    mariadb.load("hidden_plans", pd.read_csv(io.StringIO(PLANS)))
    address = mariadb.address
    place = {name: getattr(address, name) for name in ("host", "port", "database", "user", "tls")}
    connection = Connection.objects.create(
        owner=user, name="hidden name", encrypted_password=encrypt(address.password), **place
    )
    choice = {"query": "SELECT * FROM hidden_plans", "in_place": "on"}
    client.post(f"/connections/{connection.pk}/use/", choice)
    work()
    dataset = Dataset.objects.get()
    share(dataset, Access.ANALYSE)
    done = Run.objects.start(dataset, other, Settings(target="left"))
    work()
    Connection.objects.update(user="hidden_user")
    failed = Run.objects.start(dataset, other, Settings(target="left", seed=1))
    client.post(f"/datasets/{dataset.pk}/read/")
    work()

    failures = [
        f"/{job}/{page}"
        for job in (f"datasets/{dataset.pk}", f"runs/{failed.pk}")
        for page in ("", "status/")
    ]
    for url in failures:
        assert "hidden_user" in client.get(url).text
        assert WITHHELD in guest.get(url).text
    results = [f"/runs/{done.pk}/{page}" for page in ("", "export/", "result.json", "result.html")]
    for url in ("/datasets/", "/connections/", *failures, *results):
        text = guest.get(url).text
        for secret in ("hidden_", "hidden name", address.host, address.password):
            assert secret not in text, url
