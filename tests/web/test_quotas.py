"""Quotas of storage and of waiting jobs."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from chaidweb.accounts import owner_sign_in_path
from trees.growing.settings import Settings
from trees.models import Access, Audit, Dataset, Run, Scoring
from trees.models.quota import GB, Quota
from trees.models.storage import recorded_bytes
from trees.operations.exports import QUICK_NODES
from trees.operations.importing import import_result
from trees.operations.quotas import QuotaError
from trees.operations.runs import audit_run, start_run
from trees.operations.scorings import score_dataset


def start(user, dataset, seed):
    return start_run(user, dataset.pk, Settings(target="left", seed=seed))


def send(client, url="/upload/"):
    return client.post(url, {"file": SimpleUploadedFile("a.csv", b"a,b\n" + b"1,2\n" * 24)})  # 100 bytes


def test_a_users_own_quota_comes_before_everyones_and_the_local_owner_has_none(user, django_user_model):
    assert (Quota.of(user).storage_gb, Quota.of(user).waiting_jobs) == (100, 200)
    Quota.objects.create(waiting_jobs=5)
    assert Quota.of(user).waiting_jobs == 5
    Quota.objects.create(user=user, waiting_jobs=None)
    assert Quota.of(user).waiting_jobs is None
    owner_sign_in_path()
    local = Quota.of(django_user_model.objects.get(username="owner"))
    assert (local.storage_gb, local.waiting_jobs) == (None, None)


def test_jobs_are_refused_until_one_is_out_of_the_way(user, dataset):
    Quota.objects.create(waiting_jobs=2)
    first, second = start(user, dataset, 1), start(user, dataset, 2)
    with pytest.raises(QuotaError, match="quota is 2 waiting jobs, and you have 2"):
        start(user, dataset, 3)
    assert Run.objects.count() == 2
    assert start(user, dataset, 2) == second  # a double click asks for nothing new
    first.cancel()
    assert start(user, dataset, 3).is_unfinished


def test_a_click_past_the_quota_says_why_and_leaves_nothing(client, user, run):
    Quota.objects.create(waiting_jobs=2)
    start(user, run.dataset, 1)
    assert "waiting jobs" in send(client, f"/runs/{run.pk}/score/upload/").json()["error"]
    start(user, run.dataset, 2)
    clicks = ("audit/start", "verify", "compare/methods", "resample")
    for url in ("/examples/survey/", "/experiments/paper/", *(f"/runs/{run.pk}/{each}/" for each in clicks)):
        assert "Your quota is 2 waiting jobs" in client.post(url, follow=True).text, url
    assert (Dataset.objects.count(), Run.objects.count(), Audit.objects.count()) == (1, 3, 0)


def test_an_upload_must_fit(client, dataset, tmp_path):
    quota = Quota.objects.create(storage_gb=(dataset.size + 99) / GB)
    assert "The file takes 100\xa0bytes. Your storage quota is" in send(client).json()["error"]
    assert list(tmp_path.iterdir()) == [dataset.folder]
    quota.storage_gb = (dataset.size + 100) / GB
    quota.save()
    assert send(client).status_code == 201


def test_files_count_for_the_datasets_owner_who_can_still_grow_trees(user, run, work, django_user_model):
    other = django_user_model.objects.create_user("other")
    run.dataset.shares.create(user=other, access=Access.ANALYSE)
    score_dataset(other, run.pk, run.dataset_id)
    work()
    assert recorded_bytes(user) == run.dataset.size + Scoring.objects.get().path.stat().st_size
    assert recorded_bytes(other) == 0
    Quota.objects.create(user=user, storage_gb=0)
    with pytest.raises(QuotaError, match="would count for analyst"):
        audit_run(other, run.pk)
    assert start(user, run.dataset, 1).is_unfinished


def test_the_admin_takes_one_quota_for_everyone(admin_client):
    url, sent = "/admin/trees/quota/add/", {"storage_gb": "5", "waiting_jobs": "10"}
    assert admin_client.post(url, sent).status_code == 302
    assert "for everyone already" in admin_client.post(url, sent).text
    assert "Everyone else" in admin_client.get("/admin/trees/quota/").text


def test_an_imported_result_must_fit_and_counts_until_it_is_deleted(user, run):
    def take_in():
        return import_result(user, SimpleUploadedFile("r.json", run.result().export("json")))

    before, first = recorded_bytes(user), take_in()
    taken = recorded_bytes(user) - before
    assert taken > 1000
    Quota.objects.create(storage_gb=(before + 1.5 * taken) / GB)
    with pytest.raises(QuotaError, match="Your storage quota is"):
        take_in()
    assert (Run.objects.count(), Dataset.objects.count()) == (2, 2)
    first.delete()
    assert take_in().is_done


def test_a_download_past_the_quota_says_why_on_the_export_tab(client, run, monkeypatch):
    Quota.objects.create(storage_gb=0)
    monkeypatch.setitem(QUICK_NODES, "xlsx", 1)
    page = client.get(f"/runs/{run.pk}/result.xlsx", headers={"Accept": "text/html,*/*"}, follow=True)
    assert page.redirect_chain == [(f"/runs/{run.pk}/export/", 302)]
    assert "Your storage quota is" in page.text
