"""Every address that the resolver knows, tried by those who should get nothing from it."""

import re
from collections import defaultdict

import pytest
from django.apps import apps
from django.contrib.auth.models import Group, Permission
from django.contrib.contenttypes.models import ContentType
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve, reverse

from chaidweb.api_gate import ADDRESSES
from chaidweb.models import Token
from tests.web.conftest import PLANS
from tests.web.test_experiments import FORM
from trees.api.description import openapi
from trees.exports.formats import FORMATS
from trees.growing.settings import Settings
from trees.models import (
    Access,
    Audit,
    Comparison,
    Connection,
    Contest,
    Experiment,
    Export,
    Extract,
    Lookup,
    Profiling,
    Resampling,
    Run,
    Scoring,
)

# The owner's file, columns, labels and connection are all named with this.
SECRET = "zebra"

JOBS = (
    "dataset",
    "run",
    "audit",
    "comparison",
    "contest",
    "profiling",
    "resampling",
    "scoring",
    "extract",
    "experiment",
)
# Every address outside the admin is in one of these, by who may GET it. Any POST needs more than viewing.
PUBLIC = {"sign-in", "sign-in-link", "health", "api-description", "api-reference"}
ONES_OWN = {
    *("home", "upload", "example", "paper", "password", "sign-out"),
    *("connections", "connection-new", "datasets", "runs", "experiments", "tokens"),
}
VIEWERS = {
    *("dataset", "dataset-runs", "node", "comparison", "scoring", "experiment", "experiment-csv"),
    *("run", "run-segments", "run-decision", "run-validation", "run-audit", "run-score", "run-export"),
    *("run-settings", "run-download"),
    *(f"{job}-status" for job in JOBS),
}
ANALYSTS = {
    "dataset-builder",
    *("run-new", "run-again", "run-verify", "run-audit-start", "run-sample", "run-compare"),
    *("run-with-sample", "run-prune", "resampling-start", "contest-start", "contest-run"),
    *(
        "node-rows",
        "extract",
        "node-edit",
        "comparison-start",
        "scoring-upload",
        "scoring-start",
        "scoring-csv",
    ),
    *("experiment-new", "run-experiment", "experiment-row", "experiment-again", "run-switch"),
}
OWNERS = {
    "token-revoke",
    *("connection", "connection-edit", "connection-use", "connection-delete"),
    *("lookup", "lookup-status", "lookup-cancel"),
    *("dataset-count", "dataset-rows", "dataset-keep-rows", "dataset-new-column"),
    *("dataset-column", "dataset-read", "dataset-original", "dataset-sharing", "dataset-share"),
    *("export", "export-file", "export-status", "export-cancel"),
    *(
        "node-name",
        "run-describe",
        "run-class",
        "run-profits",
        "run-cutoff",
        "profiling-start",
        "experiment-resume",
    ),
    *(f"{job}-cancel" for job in JOBS),
    *(f"{job}-delete" for job in ("dataset", "run", "scoring", "experiment")),
}
# Every operation behind the API's gate, by the least access that it needs. 0 is any account.
API = {
    0: {"GET /datasets", "POST /datasets", "GET /runs"},
    Access.VIEW: {"GET /datasets/ID", "GET /runs/ID", "GET /runs/ID/result", "GET /runs/ID/export"},
    Access.ANALYSE: {"POST /runs", "POST /runs/import", "POST /runs/ID/predict"},
    Access.CHANGE: {
        *("POST /datasets/ID/read", "POST /datasets/ID/cancel", "DELETE /datasets/ID"),
        *("POST /runs/ID/cancel", "DELETE /runs/ID"),
        *("GET /exports/ID", "GET /exports/ID/file", "POST /exports/ID/cancel"),
    },
}


def patterns(resolver=None):
    for each in (resolver or get_resolver()).url_patterns:
        if isinstance(each, URLResolver):
            yield from ((each.namespace, pattern) for _, pattern in patterns(each))
        else:
            yield None, each


@pytest.fixture
def owned(client, upload, user, work):
    """One of everything, by the first part of its address."""
    user.user_permissions.add(Permission.objects.get(codename="add_connection"))
    dataset = upload(PLANS.replace("plan", f"{SECRET}plan").replace("basic", SECRET), f"{SECRET}.csv")
    run = Run.objects.start(dataset, user, Settings(target="left", rate=0.5))
    client.post(f"/datasets/{dataset.pk}/experiments/new/", FORM)
    work()
    jobs = {
        "audits": Audit.objects.start(run, user),
        "comparisons": Comparison.objects.start(run, run, user),
        "contests": Contest.objects.start(run, user),
        "exports": Export.objects.start(run, FORMATS["svg"], user, {}),
        "profilings": Profiling.objects.start(run, ["score"], user),
        "resamplings": Resampling.objects.start(run, user),
        "extracts": Extract.objects.start(run, 0, 0, user),
        "scorings": Scoring.objects.start(run, dataset, user),
    }
    work()
    connection = Connection.objects.create(owner=user, name=SECRET, engine="spark", master="spark://local")
    Token.objects.issue(user, SECRET)
    return jobs | {
        "tokens": user.tokens.get(),
        "datasets": dataset,
        "runs": run,
        "experiments": Experiment.objects.get(),
        "connections": connection,
        "lookups": Lookup.objects.start(connection),
        "shares": dataset.shares.create(group=Group.objects.create(name=SECRET), access=Access.VIEW),
        "users": user,
    }


@pytest.fixture
def urls(owned):
    """An address for each pattern, by its name. A new kind of argument fails here."""
    dataset_type = ContentType.objects.get_for_model(owned["datasets"])
    found = defaultdict(list)
    for namespace, pattern in patterns():
        if not pattern.name:  # the admin's redirection of old addresses, and its catch-all
            assert namespace == "admin"
            found["admin"] += [f"/admin/trees/dataset/{owned['datasets'].pk}/", "/admin/nowhere"]
            continue
        if pattern.name == "api":  # walked with tokens, below
            continue
        noun = f"{(pattern.name.split('_') * 2)[1]}s" if namespace else str(pattern.pattern).split("/")[0]
        pk = owned.get(noun, owned["datasets"]).pk if namespace else getattr(owned.get(noun), "pk", None)
        values = {"pk": pk, "object_id": pk, "id": pk, "other": pk, "share": owned["shares"].pk}
        values |= {"side": 0, "node": 0, "position": 1, "app_label": "trees"}
        values |= {"content_type_id": dataset_type.pk}
        for name in FORMATS if pattern.name == "run-download" else ["survey"]:
            kwargs = {key: (values | {"name": name})[key] for key in pattern.pattern.regex.groupindex}
            url = reverse(f"admin:{pattern.name}" if namespace else pattern.name, kwargs=kwargs)
            found[namespace or pattern.name].append(url)
    return {name: list(dict.fromkeys(addresses)) for name, addresses in found.items()}


@pytest.fixture
def walk(urls, owned, settings):
    """Yields each answer, and fails on one that changed any of the owner's rows or files."""

    def state():
        models = [*apps.get_app_config("trees").get_models(), Token, Group, type(owned["users"])]
        rows = [list(model.objects.order_by("pk").values()) for model in models]
        return rows, {path: path.stat().st_size for path in settings.MEDIA_ROOT.rglob("*")}

    def walk(visitor, names):
        client = Client()
        if visitor:
            client.force_login(visitor)
        before = state()
        # Enough for each form to be valid.
        form = FORM | {"name": "x", "action": "prune", "access": 2, "revoke": "", "post": "yes"}
        form |= {"dataset": owned["datasets"].pk, "who": f"group_id:{owned['shares'].group_id}"}
        for name in sorted(names):
            for url in urls[name]:
                yield name, "GET", client.get(url)
                if visitor and url == "/admin/logout/":
                    continue
                yield name, "POST", client.post(url, form | {"file": SimpleUploadedFile("a.csv", b"a\n1")})
            assert state() == before, name

    return walk


@pytest.fixture
def other(django_user_model):
    other = django_user_model.objects.create_user("other")
    other.user_permissions.add(Permission.objects.get(codename="add_connection"))
    return other


def said(response):
    return (response.getvalue().decode("latin-1") + str(response.headers)).lower()


def test_every_address_has_a_rule():
    assert {pattern.name for namespace, pattern in patterns() if namespace != "admin"} == (
        PUBLIC | ONES_OWN | VIEWERS | ANALYSTS | OWNERS | {"api"}
    )
    paths = openapi("/")["paths"]
    operations = {
        f"{method.upper()} {path.replace('{id}', 'ID')}" for path in paths for method in paths[path]
    }
    assert operations == set().union(*API.values())
    routes = {
        f"/{pattern.pattern}".replace("<int:id>", "{id}") for _, pattern in patterns(get_resolver(ADDRESSES))
    }
    assert routes - {"/"} == paths.keys()


def test_the_owner_reaches_every_address_under_a_strict_policy(client, urls):
    """So a refusal below is the rule's doing, and not a wrong address's."""
    inline = r"\sstyle=|<style|\son[a-z]+=|<script(?![^>]*(src=|application/json))"
    for name in urls.keys() - {"admin", "health"}:
        for url in urls[name]:
            with transaction.atomic():
                response = client.get(url)
                if response.status_code == 405 and name != "sign-out":
                    response = client.post(url)
                transaction.set_rollback(True)
            assert response.status_code not in (403, 404), url
            assert "unsafe" not in response["Content-Security-Policy"]
            if response["Content-Type"].startswith("text/html") and name != "run-download":
                assert not re.search(inline, response.text), url
    assert SECRET in said(client.get(urls["run"][0]))


def test_a_stranger_is_sent_to_sign_in(walk, urls):
    for name, _, response in walk(None, urls):
        path = response.request["PATH_INFO"]
        assert SECRET not in said(response), path
        if name not in PUBLIC and path != "/admin/login/":
            assert response.url.startswith(("/sign-in/", "/admin/")), path


@pytest.mark.parametrize("is_administrator", [False, True])
def test_another_user_finds_nothing(walk, other, is_administrator):
    other.is_staff = other.is_superuser = is_administrator
    other.save()

    for _, method, response in walk(other, VIEWERS | ANALYSTS | OWNERS):
        assert response.status_code in ({404, 405} if method == "GET" else {404}), response.request
        assert SECRET not in said(response)


def test_another_users_own_pages_show_nothing_of_the_owners(urls, other):
    client = Client()
    for name in ONES_OWN | PUBLIC:
        client.force_login(other)
        for response in (client.get(urls[name][0]), client.post(urls[name][0], follow=True)):
            assert SECRET not in said(response), name


def test_the_admin_is_closed_to_those_who_are_not_staff(walk, other, owned):
    owned["datasets"].shares.create(user=other, access=Access.ANALYSE)

    for _, _, response in walk(other, ["admin"]):
        path = response.request["PATH_INFO"]
        assert path == "/admin/login/" or response.url.startswith("/admin/"), path
        assert SECRET not in said(response)


def test_a_viewer_gets_results_but_no_rows_and_changes_nothing(walk, other, owned):
    owned["datasets"].shares.create(user=other, access=Access.VIEW)

    for name, method, response in walk(other, VIEWERS | ANALYSTS | OWNERS):
        if name not in VIEWERS:
            assert response.status_code in (403, 404, 405), response.request
            assert SECRET not in said(response)
        elif method == "GET":
            assert response.status_code == 200, response.request
            assert "first rows" not in said(response)
            assert offered(response) <= VIEWERS | ONES_OWN, name


def test_an_analyst_cannot_touch_what_is_the_owners(walk, other, owned):
    owned["datasets"].shares.create(user=other, access=Access.ANALYSE)

    for name, _, response in walk(other, VIEWERS | OWNERS):
        assert name in VIEWERS or response.status_code in (403, 404, 405), response.request
        assert not offered(response) & OWNERS, name


def test_the_api_keeps_the_same_rules(client, owned, other):
    dataset, run = owned["datasets"], owned["runs"]
    result = client.get(f"/runs/{run.pk}/result.json").content
    bodies = {
        "runs": {"dataset": dataset.pk, "settings": {"target": "left"}},
        "read": {"options": {}},
        "predict": {"rows": [{f"{SECRET}plan": "plus", "score": 1}]},
    }

    def answers(caller, secret=None):
        headers = {"Authorization": f"Bearer {secret}"} if secret else {}
        for needed, operations in API.items():
            for operation in operations:
                method, path = operation.split()
                last = path.split("/")[-1]
                url = "/api/v1" + path.replace("ID", str(owned[path.split("/")[1]].pk))
                with transaction.atomic():
                    if method == "POST" and last in ("datasets", "import"):
                        form = {"file": SimpleUploadedFile("a.json", result), "dataset": dataset.pk}
                        response = caller.post(url, form, headers=headers)
                    elif method == "POST":
                        response = caller.post(url, bodies.get(last, {}), "application/json", headers=headers)
                    else:
                        response = caller.generic(method, f"{url}?format=sql", headers=headers)
                    transaction.set_rollback(True)
                yield operation, needed, response.status_code, said(response)

    for secret in (None, "wrong", owned["tokens"].digest):  # the owner's cookie is no way in
        assert {(status, SECRET in text) for *_, status, text in answers(client, secret)} == {(401, False)}
    for operation, _, status, _ in answers(Client(), Token.objects.issue(owned["users"], "")):
        assert status in (200, 201, 204), operation
    other.is_staff = other.is_superuser = True
    other.save()
    secret = Token.objects.issue(other, "")
    for access in (0, Access.VIEW, Access.ANALYSE):
        if access:
            dataset.shares.update_or_create(user=other, defaults={"access": access})
        for operation, needed, status, text in answers(Client(), secret):
            refusal = (
                403 if access and "/exports/" not in operation else 404
            )  # an export is its asker's alone
            assert status in ((200, 201) if access >= needed else (refusal,)), operation
            assert SECRET not in text or 0 < access >= needed, operation
            assert '"head"' not in text, operation


def offered(response):
    """The names of the addresses that a page's links and buttons lead to."""
    page = re.sub(r"<form(?:(?!<button).)*?</form>", "", said(response), flags=re.S)
    paths = re.findall(r'(?:href|action|data-url)="(/(?!static)[^"?#]*)', page)
    return {resolve(path).url_name for path in paths}
