"""However long a table's texts are, and however large a tree, its pages stay small."""

import json
import re
import tracemalloc
from functools import partial
from html import unescape

import pytest

from tests.web.test_api import Caller
from trees.base.wording import brief
from trees.growing.settings import Settings
from trees.models import Dataset, Run
from trees.operations.deciding import profile_run
from trees.operations.exports import QUICK_BYTES
from trees.operations.runs import audit_run, start_comparison, start_run
from trees.operations.scorings import score_dataset

FILLER = "x" * 2000


def text(end):
    """They differ only at the end, where a plain cut would make them alike."""
    return f"{FILLER} {end}"


@pytest.fixture
def wordy(upload):
    rows = (f"{text(i)},{text(i % 3)},{text(i % 3 == 0)},{i % 7}\n" for i in range(300))
    return upload(f"{text('comment')},{text('answer')},{text('outcome')},n\n" + "".join(rows))


def test_no_page_holds_a_long_text(client, wordy, user, work):
    settings = Settings(target=text("outcome"), predictors=[text("answer"), "n"], min_parent=20, min_child=10)
    run = start_run(user, wordy.pk, settings.replace(rate=0.5))
    other = start_run(user, wordy.pk, settings.replace(holdout=0.3))
    work()
    jobs = [
        audit_run(user, run.pk),
        start_comparison(user, run.pk, other.pk),
        score_dataset(user, run.pk, wordy.pk),
    ]
    work()
    of_dataset = ["", "columns/0/", "columns/1/", "rows/", "new-column/", "builder/", "experiments/new/"]
    of_dataset += ["runs/new/", f"runs/new/?target={brief(text('outcome')).replace('#', '%23')}"]
    of_run = ["", "segments/", "decision/", "validation/", "compare/", "score/", "again/", "describe/"]
    of_run += ["trees/0/nodes/0/", "trees/0/nodes/1/", "delete/"]
    urls = ["/", "/runs/", *(job.get_absolute_url() for job in jobs)]
    urls += [f"/datasets/{wordy.pk}/{each}" for each in of_dataset]
    urls += [f"/runs/{each.pk}/{part}" for each in (run, other) for part in of_run]
    pages = {url: client.get(url) for url in urls}
    assert {page.status_code for page in pages.values()} == {200}
    assert {url: page.text.split(FILLER)[0][-80:] for url, page in pages.items() if FILLER in page.text} == {}


def test_long_sql_is_whole_in_its_file_and_not_on_the_page(client, upload, user, work):
    long = "x" * 600_000
    dataset = upload("a,b\n" + f"{long}1,yes\n{long}2,no\n" * 8)
    run = start_run(user, dataset.pk, Settings(target="b", predictors=["a"], min_parent=2, min_child=1))
    work()
    page = client.get(f"/runs/{run.pk}/export/").text
    assert "too long to show" in page
    assert len(page) < 50_000
    assert long in client.get(f"/runs/{run.pk}/result.sql").text


def test_every_request_loads_a_preview_without_the_long_values(wordy):
    assert json.dumps(wordy.preview).count(FILLER) == 3  # the names
    assert [column["distinct"] for column in wordy.columns] == [300, 3, 2, 7]


def test_a_form_means_the_whole_text_by_the_cut_one(client, wordy):
    url = f"/datasets/{wordy.pk}/columns/1/"
    page = client.get(url).text
    name, *order = map(unescape, re.findall(r'name="(?:name|order)" value="([^"]*)"', page))
    client.post(url, {"name": name, "level": "ordinal", "order": order[::-1]})
    assert Dataset.objects.get().corrections[text("answer")]["order"] == [text(2), text(1), text(0)]
    sent = {"target": brief(text("outcome")), "predictors": [name], "focus": brief(text(True))}
    client.post(f"/datasets/{wordy.pk}/runs/new/", sent)
    settings = Run.objects.get().settings
    assert (settings["target"], settings["focus"]) == (text("outcome"), text(True))
    assert settings["predictors"] == [text("answer")]


def test_a_panel_has_the_last_merges_of_very_many(client, upload, user, work):
    dataset = upload("a,b\n" + "".join(f"c{i},{i % 2}\n" for i in range(300)) * 20)
    run = start_run(user, dataset.pk, Settings(target="b", predictors=["a"]))
    work()
    node = client.get(f"/runs/{run.pk}/trees/0/nodes/0/").context["node"]
    assert (len(node["steps"]), node["n_earlier_steps"]) == (100, 198)


def test_a_large_profile_is_cut_on_the_page_and_exported_by_a_worker(client, upload, user, work):
    names = [f"c{i}" for i in range(14)]
    rows = (f"{i % 2},{i % 2}" + f",v{i // 2 % 200}" * 14 + "\n" for i in range(800))
    dataset = upload(",".join(["a", "b", *names]) + "\n" + "".join(rows))
    run = start_run(user, dataset.pk, Settings(target="b", predictors=["a"]))
    work()
    profile_run(user, run.pk, names)
    work()
    shown = client.get(f"/runs/{run.pk}/segments/").context["profile"]
    assert (len(shown["blocks"]), shown["n_unshown"]) == (5000 // (2 * 201), 2)
    assert client.get(f"/runs/{run.pk}/result.xlsx").url.startswith("/exports/")


def test_forms_do_not_read_a_column_of_many_long_texts(client, upload, monkeypatch):
    """Each ends in a space, so its spelling in the file is stored beside its label."""
    texts = [f"{i} {FILLER} " for i in range(6000)]
    monkeypatch.setattr("trees.sources.prepared.bench._MOST_BYTES", 1)
    dataset = upload("t,y\n" + "".join(f'"{each}",{i % 2}\n' for i, each in enumerate(texts)))
    sent = {"builder/": {"text": "t = 'a'"}, "columns/0/?saved": {"name": "t", "missing": "n/a"}}
    for page in ("columns/0/", "runs/new/?target=y", "runs/new/?target=t", *sent):
        url = f"/datasets/{dataset.pk}/{page}"
        ask = partial(client.post, url, sent[page]) if page in sent else partial(client.get, url)
        assert ask().status_code < 400  # which also imports what it needs
        tracemalloc.start()
        ask()
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert peak < sum(map(len, texts)) / 4, page
    assert dataset.load().columns["t"].field.stored[texts[7].strip()] == (texts[7],)


def test_long_classes_send_a_small_trees_result_to_a_worker_and_limit_predictions(upload, user, work):
    dataset = upload("a,b\n" + "".join(f"{i % 2},{'x' * 500_000}{i % 2}\n" for i in range(16)))
    run = start_run(user, dataset.pk, Settings(target="b", predictors=["a"], min_parent=2, min_child=1))
    work()
    assert Run.objects.get().size < QUICK_BYTES
    api = Caller(user)

    assert api.get(f"runs/{run.pk}/result").status_code == 202
    work()
    assert json.loads(api.get(f"runs/{run.pk}/result").getvalue())["full"]["tree"]["n"] == 16
    refusal = api.post(f"runs/{run.pk}/predict", rows=[{"a": 1}] * 20).json()
    assert (refusal["field"], "at most 19 rows" in refusal["error"]) == ("rows", True)
    assert len(api.post(f"runs/{run.pk}/predict", rows=[{"a": 1}] * 19).json()["rows"]) == 19
