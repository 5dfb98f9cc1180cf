import re

import pytest
from django.contrib.auth.models import Permission, User
from django.db import connection
from django.test.utils import CaptureQueriesContext

from trees.models import Access, Connection, Contest, Dataset, Profiling, Resampling, Run, Scoring


@pytest.mark.parametrize("model", ["dataset", "run"])
def test_the_admin_searches_and_filters(admin_client, run, model):
    def count(**query):
        return admin_client.get(f"/admin/trees/{model}/", query).context["cl"].result_count

    assert [count(q="plans"), count(q="analyst"), count(q="nothing")] == [1, 1, 0]
    assert [count(status__exact="done"), count(status__exact="failed")] == [1, 0]


def test_the_admin_shows_a_runs_trees_and_times(admin_client, run):
    text = admin_client.get(f"/admin/trees/run/{run.pk}/change/").text

    assert "Sampled tree" in text
    assert "sampled grow" in text


def test_the_admin_renames_a_dataset(admin_client, dataset):
    admin_client.post(f"/admin/trees/dataset/{dataset.pk}/change/", {"name": "Plans"})

    assert Dataset.objects.get().name == "Plans"


def test_the_admin_cancels_runs(admin_client, queued_run):
    admin_client.post("/admin/trees/run/", {"action": "cancel", "_selected_action": [queued_run.pk]})

    assert Run.objects.get().status == "cancelled"


def test_deleting_in_the_admin_removes_the_files(admin_client, run, django_capture_on_commit_callbacks):
    action = {"action": "delete_selected", "_selected_action": [run.dataset.pk], "post": "yes"}
    assert run.dataset.folder.exists()

    with django_capture_on_commit_callbacks(execute=True):
        admin_client.post("/admin/trees/dataset/", action)

    assert not run.dataset.folder.exists()
    assert not Run.objects.exists()


def test_the_admin_retries_only_what_came_to_nothing(admin_client, queued_run, work):
    action = {"action": "retry", "_selected_action": [queued_run.pk]}
    queued_run.cancel()

    admin_client.post("/admin/trees/run/", action)
    work()
    admin_client.post("/admin/trees/run/", action)

    assert Run.objects.get().status == "done"


def reassign(admin_client, owned, owner):
    url = f"/admin/trees/{owned._meta.model_name}/"
    action = {"action": "reassign", "_selected_action": [owned.pk]}
    assert "New owner" in admin_client.post(url, action).text
    admin_client.post(url, action | {"owner": owner.pk, "confirmed": ""})
    owned.refresh_from_db()


def test_a_reassigned_dataset_takes_its_runs_along(admin_client, admin_user, client, run):
    reassign(admin_client, run.dataset, admin_user)

    assert Run.objects.get().owner == admin_user
    assert [each.get(f"/runs/{run.pk}/").status_code for each in (admin_client, client)] == [200, 404]


def test_work_on_a_reassigned_datasets_runs_outlives_the_former_owner(admin_client, admin_user, user, run):
    (
        Contest.objects.start(run, user),
        Resampling.objects.start(run, user),
        Profiling.objects.start(run, [], user),
    )

    reassign(admin_client, run.dataset, admin_user)
    user.delete()

    assert [model.objects.get().owner for model in (Contest, Resampling, Profiling)] == [admin_user] * 3


def test_a_reassigned_connection_loses_its_password(admin_client, admin_user, user):
    connection = Connection.objects.create(owner=user, name="Sales", encrypted_password="token")

    reassign(admin_client, connection, admin_user)

    assert (connection.owner, connection.encrypted_password) == (admin_user, "")


@pytest.fixture
def scoring(run, user, work):
    Scoring.objects.start(run, run.dataset, user)
    work()
    return Scoring.objects.get()


@pytest.mark.parametrize("in_bulk", [False, True])
@pytest.mark.parametrize("kind", ["trees/dataset", "trees/run", "auth/user"])
def test_a_deletion_is_counted_and_done_without_loading_a_tree(admin_client, scoring, kind, in_bulk):
    pk = getattr(
        scoring, {"trees/dataset": "dataset_id", "trees/run": "run_id", "auth/user": "owner_id"}[kind]
    )
    url = f"/admin/{kind}/" if in_bulk else f"/admin/{kind}/{pk}/delete/"
    action = {"action": "delete_selected", "_selected_action": [pk]}

    with CaptureQueriesContext(connection) as queries:
        page = admin_client.post(url, action) if in_bulk else admin_client.get(url)
        admin_client.post(url, action | {"post": "yes"})
        loaded = [query["sql"] for query in queries if query["sql"].startswith("SELECT")]

    assert ("Runs: 1" in page.text, "Scored files: 1" in page.text) == (True, True)
    assert not Run.objects.exists()
    assert loaded
    assert not [sql for sql in loaded if re.search(r"trees_storedtree.\..content|candidates|summary", sql)]


def test_staff_who_may_not_delete_runs_cannot_delete_them_with_their_dataset(client, user, run):
    User.objects.update(is_staff=True)
    user.user_permissions.add(Permission.objects.get(codename="delete_dataset"))

    assert client.post(f"/admin/trees/dataset/{run.dataset_id}/delete/", {"post": "yes"}).status_code == 403


def test_scored_files_outlive_a_datasets_former_owner(
    admin_client, admin_user, user, scoring, work, django_capture_on_commit_callbacks
):
    scoring.dataset.shares.create(user=admin_user, access=Access.ANALYSE)
    Scoring.objects.start(scoring.run, scoring.dataset, admin_user)
    work()

    reassign(admin_client, scoring.dataset, admin_user)
    with django_capture_on_commit_callbacks(execute=True):
        admin_client.post(f"/admin/auth/user/{user.pk}/delete/", {"post": "yes"})

    assert list(User.objects.all()) == [admin_user]
    assert [each.has_file for each in Scoring.objects.all()] == [True, True]
    assert admin_client.get(f"/scorings/{scoring.pk}/scored.csv").status_code == 200
