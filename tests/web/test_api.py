"""The HTTP API, as a script meets it. test_access.py has who may do what."""

import json
import random
import re
from copy import deepcopy

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from chaidweb import analyze
from chaidweb.models import Token
from tests.web.conftest import PLANS
from trees.exports.formats import FORMATS
from trees.models import Access, Audit, Comparison, Contest, Dataset, Quota, Run
from trees.operations import exports, importing

N_DAMAGES = 12


class Caller:
    """Sends JSON, or a form if there is a file."""

    def __init__(self, user):
        self.client = Client(enforce_csrf_checks=True)
        self.client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {Token.objects.issue(user, 'test')}"

    def get(self, address, **query):
        return self.client.get(f"/api/v1/{address}", query)

    def post(self, address, body=None, **fields):
        return self.client.post(f"/api/v1/{address}", body or fields, "application/json")

    def send(self, address, content, name="result.json", **fields):
        content = json.dumps(content) if isinstance(content, dict) else content
        file = SimpleUploadedFile(name, content.encode())
        return self.client.post(f"/api/v1/{address}", {"file": file, **fields})


@pytest.fixture
def api(user):
    return Caller(user)


def table(n=900):
    """Those of over 40 leave, as do the others who are on the basic plan and have children."""
    draw = random.Random(0)
    frame = pd.DataFrame(
        {
            "plan": [draw.choice(["basic", "plus", "007", None]) for _ in range(n)],
            "age": [draw.randrange(18, 70) if i % 20 else None for i in range(n)],
            "kids": [draw.randrange(4) for _ in range(n)],
            "spend": [draw.gauss(50, 10) for _ in range(n)],
        }
    )
    leaves = (frame.age > 40) | ((frame.plan == "basic") & (frame.kids > 0))
    frame["left"] = ["yes" if each != (draw.random() < 0.1) else "no" for each in leaves]
    frame["spend"] += 20 * leaves
    return frame


def grown(**settings):
    return analyze(table(), **{"target": "left", "min_parent": 40, "min_child": 15, **settings})


def records(frame):
    return json.loads(frame.to_json(orient="records", double_precision=15))


def test_a_script_goes_from_a_file_to_predictions(api, work):
    uploaded = api.send("datasets", PLANS, "plans.csv")
    dataset = uploaded.json()["id"]
    started = api.post("runs", dataset=dataset, settings={"target": "left"})
    run = f"runs/{started.json()['id']}"
    assert (uploaded.status_code, started.status_code, started.json()["status"]) == (201, 201, "queued")
    assert api.get(f"{run}/result").status_code == 409
    assert api.post(f"{run}/predict", rows=[]).status_code == 409
    work()

    read = api.get(f"datasets/{dataset}").json()
    assert (read["status"], read["rows"]) == ("done", 600)
    assert [column["name"] for column in read["columns"]] == ["plan", "score", "left"]
    assert api.get(run).json()["status"] == "done"
    assert api.get(f"{run}/result").json()["full"]["tree"]["counts"] == {"no": 300, "yes": 300}
    rows = api.post(f"{run}/predict", rows=[{"plan": "basic"}, {"plan": "plus", "other": [1]}]).json()["rows"]
    assert [(row["prediction"], row["probability_yes"]) for row in rows] == [("yes", 0.9), ("no", 0.1)]
    assert api.post(f"{run}/predict", rows=[]).json() == {"rows": []}
    assert "`people`" in api.get(f"{run}/export", format="sql", dialect="mysql", table="people").text
    assert api.client.delete(f"/api/v1/datasets/{dataset}").status_code == 204
    assert api.get(run).status_code == 404


def test_a_run_can_be_cancelled_and_lists_come_in_parts(api, dataset, upload):
    ids = [
        api.post("runs", dataset=dataset.pk, settings={"target": "left", "seed": seed}).json()["id"]
        for seed in (0, 1, 2, 2)
    ]
    assert ids[2] == ids[3]
    assert api.post(f"runs/{ids[1]}/cancel").json()["status"] == "cancelled"

    listed = api.get("runs", limit=1, offset=1).json()
    assert [(each["id"], each["status"]) for each in listed["items"]] == [(ids[1], "cancelled")]
    assert listed["count"] == 3
    assert api.get("runs", dataset=upload("a\n1\n").pk).json() == {"items": [], "count": 0}


def test_a_file_can_be_read_again_with_options(api, dataset, work):
    assert api.post(f"datasets/{dataset.pk}/read", options={"missing": [99]}).json()["status"] == "queued"
    work()

    assert api.get(f"datasets/{dataset.pk}").json()["columns"][1]["missing"] == 200


def test_a_large_export_is_a_job(api, run, work, monkeypatch):
    assert api.get(f"runs/{run.pk}/export", format="svg").text.count("<svg") == 1
    monkeypatch.setitem(exports.QUICK_NODES, "svg", 1)
    started = api.get(f"runs/{run.pk}/export", format="svg")
    export = f"exports/{started.json()['id']}"
    assert (started.status_code, api.get(f"{export}/file").status_code) == (202, 409)
    work()

    assert api.get(export).json()["status"] == "done"
    assert b"<svg" in api.get(f"{export}/file").getvalue()
    assert b"<svg" in api.get(f"runs/{run.pk}/export", format="svg").getvalue()


def test_errors_name_their_field(api, run):
    def start(settings, dataset=run.dataset_id):
        return api.post("runs", dataset=dataset, settings=settings)

    predict = f"runs/{run.pk}/predict"
    refused = [
        (start({"target": "lft"}), 400, "settings.target"),
        (start({"target": "left", "max_dept": 1}), 400, "settings.max_dept"),
        (start({"target": "left", "columns": {"a": {"cuts": [2, 1]}}}), 400, "settings.columns.a.cuts"),
        (start([]), 400, "settings"),
        (start({"target": "left"}, "one"), 400, "dataset"),
        (start({"target": "left"}, 10**30), 404, "dataset"),
        (api.post("datasets"), 400, "file"),
        (api.send("datasets", ""), 400, "file"),
        (api.post(f"datasets/{run.dataset_id}/read", options={"encoding": "x"}), 400, "options.encoding"),
        (api.get("runs", limit=0), 400, "limit"),
        (api.get(f"runs/{run.pk}/export", format="doc"), 400, "format"),
        (api.post(predict, rows=[{"score": 1}]), 400, "rows"),
        (api.post(predict, rows=[{"plan": "plus"}, {"plna": "plus"}]), 400, "rows.1.plan"),
        (api.post(predict, rows=[{"plan": ["plus"]}]), 400, "rows.0.plan"),
        (api.post(predict, rows=[{"plan": "plus"}] * 1001), 400, "rows"),
        (api.post(predict, rows=[{"plan": "x" * 3_000_000}]), 413, None),
        (api.post(predict, '{"rows": [{"plan": NaN}]}'), 400, None),
        (api.post(predict, '{"rows": [{"plan": "\\ud800"}]}'), 400, None),
        (api.get(predict), 405, None),
        (api.get("nowhere"), 404, None),
    ]

    assert [(each.status_code, each.json()["field"]) for each, *_ in refused] == [
        each[1:] for each in refused
    ]


def test_a_token_is_shown_once_stored_hashed_and_can_be_revoked(client, user):
    def status():
        return Client().get("/api/v1/runs", headers={"Authorization": f"Bearer {secret}"}).status_code

    secret = re.search(r"chaidweb_[\w-]{43}", client.post("/tokens/", {"name": "Nightly"}).text)[0]
    assert secret[9:] not in client.post("/tokens/", {"name": "Nightly"}).text  # as on reloading the page
    token = Token.objects.get()
    assert secret[9:] not in str(Token.objects.values().get()) + str(dict(client.session))
    assert status() == 200
    assert Token.objects.get().last_used

    type(user).objects.update(is_active=False)
    assert status() == 401
    type(user).objects.update(is_active=True)
    client.post(f"/tokens/{token.pk}/revoke/")
    assert status() == 401


KINDS = [
    {"rate": 0.5, "holdout": 0.3},
    {"rate": 0.5, "full": "skip"},
    {"method": "cart", "costs": [{"actual": "yes", "predicted": "no", "cost": 2}], "folds": 3},
    {"method": "quest", "stability": 5},
    {"method": "c45", "profits": {"yes": 3, "no": -1}},
    {"target": "spend", "method": "exhaustive"},
    {"rate": "auto"},
    {"edits": [{"node": 0, "action": "split", "predictor": "spend", "cuts": [55.5]}]},
    {"target": "kids", "max_depth": 0},
    {"first_look": True},
    {"where": "kids < 3", "derived": {"old": "age > 40"}},
]


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_a_result_from_elsewhere_is_kept_whole_and_predicts_as_it_did(api, kind):
    result, frame = grown(**kind).named({0: "All"}), table(60)
    run = f"runs/{api.send('runs/import', result.to_dict()).json()['id']}"

    assert api.get(f"{run}/result").json() == json.loads(json.dumps(result.to_dict()))
    rows = api.post(f"{run}/predict", rows=records(frame)).json()["rows"]
    assert rows == result.predict(frame).to_dict("records")


def test_a_rows_prediction_does_not_hang_on_the_others(api):
    run = api.send("runs/import", grown(predictors=["plan", "age", "kids"]).to_dict()).json()["id"]
    cells = {
        "plan": ["basic", "007", 7, None, True, "new", ""],
        "age": [20, 41.5, "33", None, "", -1e300],
        "kids": [0, 2, "0", "3", None, 1.5, False],
    }
    draw = random.Random(0)
    rows = [{name: draw.choice(values) for name, values in cells.items()} for _ in range(40)]

    def predicted(rows):
        return api.post(f"runs/{run}/predict", rows=rows).json()["rows"]

    assert predicted(rows) == [predicted([row])[0] for row in rows]


def test_predictions_follow_a_new_name(api, client, run):
    def predicted():
        return api.post(f"runs/{run.pk}/predict", rows=[{"plan": "basic"}]).json()["rows"][0]

    client.post(f"/runs/{run.pk}/nodes/{predicted()['node_id']}/name/", {"name": "Leavers"})

    assert predicted()["segment_name"] == "Leavers"


def test_predicting_ends_as_soon_as_a_share_does(run, django_user_model):
    colleague = django_user_model.objects.create_user("colleague")
    share, api = run.dataset.shares.create(user=colleague, access=Access.ANALYSE), Caller(colleague)

    def status():
        return api.post(f"runs/{run.pk}/predict", rows=[{"plan": "basic"}]).status_code

    assert status() == 200
    run.dataset.shares.update(access=Access.VIEW)
    assert status() == 403
    share.delete()
    assert status() == 404


def test_a_colleague_opens_and_scores_with_a_result_from_elsewhere(api, client, django_user_model, work):
    reply = api.send("runs/import", grown(rate=0.5).to_dict()).json()
    colleague = django_user_model.objects.create_user("colleague")
    client.force_login(colleague)
    assert client.get(reply["page"]).status_code == 404
    Dataset.objects.get().shares.create(user=colleague, access=Access.ANALYSE)

    assert "grown elsewhere" in client.get(reply["page"]).text
    seen, waiting = set(), [reply["page"], f"{reply['page']}trees/0/nodes/1/", "/datasets/"]
    while waiting:
        seen.add(url := waiting.pop())
        page = client.get(url, follow=True)
        assert page.status_code == 200, url
        if page["Content-Type"].startswith("text/html"):
            waiting += set(re.findall(r'href="(/(?:runs|datasets)/[^"#?]*)"', page.text)) - seen - {*waiting}
    refused = api.post("runs", dataset=reply["dataset"], settings={"target": "left"}).json()
    assert (refused["field"], "no rows" in refused["error"]) == ("dataset", True)
    file = SimpleUploadedFile("new.csv", table(50).to_csv(index=False).encode())
    client.post(f"{reply['page']}score/upload/", {"file": file})
    work()
    assert Run.objects.get().scorings.get().is_done


def test_a_result_put_with_a_dataset_is_never_mixed_with_its_rows(api, client, dataset, work):
    reply = api.send("runs/import", grown(rate=0.5).to_dict(), dataset=dataset.pk).json()

    assert reply["dataset"] == dataset.pk
    assert not re.search(r"/compare/|How firm", client.get(reply["page"]).text)
    assert client.get(f"{reply['page']}trees/0/nodes/1/rows.csv").status_code in (404, 409)
    for action in ("verify/", "audit/start/", "compare/methods/", f"compare/{reply['id']}/"):
        client.post(reply["page"] + action)
    work()
    done = [model.objects.filter(status="done").count() for model in (Run, Audit, Contest, Comparison)]
    assert done == [1, 0, 0, 0]


def test_what_is_no_result_or_too_large_is_refused(api, monkeypatch):
    values = grown().to_dict()
    for content in ("{", "[]", {"format": 1}, "[" * 10_000, values | {"full": None}):
        assert api.send("runs/import", content).json()["field"] == "file"
    monkeypatch.setattr(importing, "MAX_RESULT_BYTES", 2048)

    assert "at most 2.0" in api.send("runs/import", values).json()["error"]
    assert not Dataset.objects.exists()


def places(value):
    """Each container within JSON's values, with each of its keys."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("kind", [KINDS[0], KINDS[2], KINDS[5]], ids=str)
def test_a_damaged_result_is_refused_or_else_works(api, client, kind):
    whole, draw = json.dumps(grown(max_depth=2, **kind).to_dict()), random.Random(0)
    n_refused = 0
    for _ in range(N_DAMAGES):
        values, by_key = json.loads(whole), {}
        for container, key in places(values):
            by_key.setdefault(key, []).append((container, key))
        container, key = draw.choice(draw.choice(list(by_key.values())))
        container[key] = deepcopy(draw.choice([None, -1, 0, 7, 10**6, 0.5, 1e300, "<b>", [], [3], {}, True]))
        reply = api.send("runs/import", values)
        n_refused += reply.status_code == 400
        if reply.status_code != 400:
            page, run = reply.json()["page"], f"runs/{reply.json()['id']}"
            for part in ("", "segments/", "validation/", "export/", "trees/0/nodes/0/"):
                assert client.get(page + part).status_code == 200, (key, container[key])
            assert api.post(f"{run}/predict", rows=records(table(5))).status_code in (200, 400)
            assert api.get(f"{run}/export", format=draw.choice([*FORMATS])).status_code in (200, 400)
    assert 0 < n_refused < N_DAMAGES


def test_a_quota_holds_here_as_on_the_pages(api):
    Quota.objects.create(storage_gb=0)
    reply = api.client.post("/api/v1/datasets", {"file": SimpleUploadedFile("a.csv", b"a,b\n1,2\n")})
    assert reply.status_code == 400
    assert "Your storage quota is" in reply.text
