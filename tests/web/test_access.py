import re

import pytest
from django.contrib.auth.models import Permission
from django.test import Client
from django.urls import reverse

from chaidweb.accounts import owner_sign_in_path
from trees.chaid.settings import Settings
from trees.models import Audit, Comparison, Connection, Experiment, Lookup, Scoring
from trees.urls import urlpatterns


@pytest.fixture
def private_urls(run, user):
    """Every address with a number in it."""
    user.user_permissions.add(Permission.objects.get(codename="add_connection"))
    connection = Connection.objects.create(
        owner=user, name="plans.csv", engine="spark", master="spark://local"
    )
    lookup = Lookup.objects.start(connection)
    owned = {
        "runs": run,
        "experiments": Experiment.objects.start(run.dataset, user, Settings(target="left"), None),
        "audits": Audit.objects.start(run),
        "comparisons": Comparison.objects.start(run, run),
        "scorings": Scoring.objects.start(run, run.dataset),
        "datasets": run.dataset,
        "connections": connection,
        "lookups": lookup,
    }
    return [
        reverse(
            url.name,
            kwargs=dict.fromkeys(url.pattern.converters, 0)
            | {"pk": owned[str(url.pattern).partition("/")[0]].pk},
        )
        for url in urlpatterns
        if "pk" in url.pattern.converters
    ]


def test_a_stranger_is_sent_to_sign_in(private_urls):
    for url in [
        "/",
        "/upload/",
        "/examples/survey/",
        "/connections/",
        "/connections/new/",
        "/datasets/",
        "/runs/",
        "/experiments/",
        "/experiments/paper/",
        *private_urls,
    ]:
        assert Client().get(url).url.startswith("/sign-in/")


def test_another_user_finds_nothing(client, private_urls, django_user_model):
    client.force_login(django_user_model.objects.create_superuser("other"))

    for url in private_urls:
        assert client.post(url).status_code == 404, url
    for url in ("/", "/connections/", "/datasets/", "/runs/", "/experiments/"):
        assert "plans.csv" not in client.get(url).text


def test_pages_have_a_strict_policy_and_nothing_inline(client, private_urls):
    for url in [
        "/",
        "/connections/",
        "/connections/new/",
        "/datasets/",
        "/runs/",
        "/sign-in/",
        "/nowhere/",
        *private_urls,
    ]:
        response = client.get(url)
        assert "unsafe" not in response["Content-Security-Policy"]
        if response["Content-Type"].startswith("text/html"):
            inline = r"\sstyle=|<style|\son[a-z]+=|<script(?![^>]*(src=|application/json))"
            assert not re.search(inline, response.text), url


def test_the_link_signs_in_the_owner(db):
    response = Client().get(owner_sign_in_path(), follow=True)

    assert response.context["user"].username == "owner"


def test_an_expired_link_tells_how_to_get_another(db, settings):
    settings.SESAME_MAX_AGE = -1

    response = Client().get(owner_sign_in_path(), follow=True)

    assert not response.context["user"].is_authenticated
    assert "has expired" in response.text
    assert "chaidweb link" in response.text
