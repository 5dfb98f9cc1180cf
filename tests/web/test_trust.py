from trees.growing.settings import Settings
from trees.models import Audit, Run

FORM = {"target": "left", "predictors": ["plan", "score"]}


def test_an_advised_run_keeps_the_advised_rate(client, dataset, work):
    url = client.post(f"/datasets/{dataset.pk}/runs/new/", FORM | {"advise": "on", "full": "skip"}).url
    assert "rate to be advised" in client.get(url).text
    work()

    run = Run.objects.get()
    assert run.rate == run.result_dict()["advice"]["rate"]
    assert "95% of the splits" in client.get(url).text
    assert client.get(f"{url}again/").context["form"]["advise"].value()


def test_verify_starts_a_run_with_the_same_sample(client, dataset, user, work):
    run = Run.objects.start(dataset, user, Settings(target="left", rate=0.2, seed=7, full="skip"))
    work()
    assert f"/runs/{run.pk}/verify/" in client.get(run.get_absolute_url()).text

    url = client.post(f"/runs/{run.pk}/verify/").url
    work()

    assert Run.objects.first().settings == run.settings | {"full": "verify"}
    assert "now exactly the full tree" in client.get(url).text


def test_the_worker_makes_the_audit_and_its_file_goes_with_the_run(
    client, run, work, django_capture_on_commit_callbacks
):
    url = client.post(f"/runs/{run.pk}/audit/start/").url
    assert "Auditing the sample" in client.get(url).text
    assert client.get(f"/runs/{run.pk}/sample.csv").status_code == 404
    work()

    assert "Cells filled" in client.get(url).text
    assert len(client.get(f"/runs/{run.pk}/sample.csv").getvalue().splitlines()) == 301
    path = Audit.objects.get().path
    with django_capture_on_commit_callbacks(execute=True):
        client.post(f"/runs/{run.pk}/delete/")
    assert not path.exists()


def test_a_cancelled_audit_can_be_asked_for_again(client, run, work):
    client.post(f"/audits/{Audit.objects.start(run, run.owner).pk}/cancel/")
    assert "Audit the sample" in client.get(f"/runs/{run.pk}/audit/").text
    client.post(f"/runs/{run.pk}/audit/start/")
    work()
    assert Audit.objects.get().is_done


def test_a_run_without_a_sample_has_no_audit(client, dataset, user, work):
    run = Run.objects.start(dataset, user, Settings(target="left"))
    work()
    assert "Sample audit" not in client.get(run.get_absolute_url()).text
    assert client.post(f"/runs/{run.pk}/audit/start/").status_code == 404
