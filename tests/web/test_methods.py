"""CART, QUEST and C4.5 in the pages."""

import io
import re
import zipfile

import numpy as np
import pandas as pd
import pytest

from trees.models import Contest, Run


def customers(n=900):
    random = np.random.default_rng(0)
    age, plan = random.uniform(18, 80, n), random.choice(["basic", "plus", "gold"], n)
    left = random.random(n) < 0.1 + 0.5 * (age < 41) + 0.3 * (plan == "basic")
    columns = {
        "age": np.where(random.random(n) < 0.1, np.nan, age),
        "tenure": (age + random.normal(0, 5, n)).round(1),
        "plan": plan,
        "kids": random.integers(0, 4, n),
        "left": np.where(left, "yes", "no"),
    }
    return pd.DataFrame(columns)


@pytest.fixture
def new(upload):
    return f"/datasets/{upload(customers().to_csv(index=False)).pk}/runs/new/"


@pytest.fixture
def start(client, new):
    def start(**values):
        return client.post(new, {"target": "left", "predictors": ["age", "tenure", "plan", "kids"], **values})

    return start


def shown(page):
    return set(re.findall(r'data-field="(\w+)">', page))


AS_DRAWN_FOR_CHAID = {"defaults_of": "chaid", "max_depth": "3", "min_parent": "100", "min_child": "7"}


def test_without_a_script_another_method_brings_its_defaults_and_keeps_what_was_typed(start):
    start(method="c45", alpha_merge="0.2", **AS_DRAWN_FOR_CHAID)

    settings = Run.objects.get().settings
    assert [settings[key] for key in ("max_depth", "min_parent", "min_child", "prune")] == [30, 2, 7, True]
    assert "alpha_merge" not in settings


def test_the_form_shows_only_the_methods_settings(client, new, start):
    assert {"alpha_merge", "surrogates", "confidence"} & shown(client.get(new).text) == {"alpha_merge"}

    redrawn = start(method="cart", redraw="", **AS_DRAWN_FOR_CHAID)

    assert {"alpha_merge", "surrogates", "confidence"} & shown(redrawn.text) == {"surrogates"}
    assert redrawn.context["form"]["max_depth"].value() == "5"
    assert not Run.objects.exists()


def test_priors_by_class_come_back_when_running_again(client, start):
    shares = {"shares-class": ["no", "yes"], "shares-share": ["80%", "20"]}
    url = start(method="quest", priors="by-class", **shares).url

    form = client.get(f"{url}again/").context["form"]
    assert Run.objects.get().settings["priors"] == {"no": 80, "yes": 20}
    assert (form["priors"].value(), form.prior_shares) == ("by-class", [("no", "80"), ("yes", "20")])


@pytest.mark.parametrize(
    ("values", "field"),
    [
        ({"method": "quest", "target": "tenure"}, "method"),
        ({"method": "cart", "target": "tenure", "priors": "equal"}, "priors"),
        ({"method": "cart", "priors": "by-class", "shares-class": "no", "shares-share": "1"}, "shares"),
        ({"method": "cart", "surrogates": "some"}, "surrogates"),
        ({"method": "cart", "complexity": "0.1"}, "complexity"),
        ({"method": "c45", "confidence": "0.9"}, "confidence"),
        ({"method": "id3"}, "method"),
    ],
)
def test_what_makes_no_sense_is_refused_beside_its_field(start, values, field):
    assert list(start(**values).context["form"].errors) == [field]


def test_an_experiment_with_another_method_takes_its_depth(client, start, work):
    url = start(alpha_merge="0.2").url
    assert client.get(f"{url}experiment/").context["form"]["max_depth"].value() is None
    values = {"target": "left", "method": "cart", "by": "rate", "rates": "50", "designs": "simple"}

    experiment = client.post(f"{url}experiment/", values | {"repeats": 1}).url
    work()

    assert client.get(experiment).context["experiment"].settings["max_depth"] == 5


def words_of(response):
    content = response.getvalue()
    if not content.startswith(b"PK"):
        return content.decode()
    archive = zipfile.ZipFile(io.BytesIO(content))
    return " ".join(archive.read(name).decode() for name in archive.namelist() if name.endswith(".xml"))


@pytest.mark.parametrize(("method", "missing"), [("cart", "surrogates"), ("c45", "in part in each branch")])
def test_nothing_speaks_of_tests_or_merging_where_the_method_has_none(client, start, work, method, missing):
    url = start(method=method, rate="50", max_depth="3", prune="on").url
    work()
    client.post(f"{url}audit/start/")
    work()

    for part in ("", "segments/", "trees/0/nodes/1/", "result.html", "result.xlsx", "result.pptx"):
        assert missing in words_of(client.get(url + part)), part
    for part in (
        "",
        "validation/",
        "audit/",
        "trees/0/nodes/0/",
        "trees/1/nodes/1/",
        "result.html",
        "result.svg",
    ):
        text = words_of(client.get(url + part))
        assert not re.findall(r".{0,30}(?:CHAID|χ²|\bp = |merged|Bonferroni|, ,|, <\/t).{0,30}", text), part


def test_the_panel_lists_surrogates_with_where_they_send_rows(client, start, work):
    url = start(method="cart", first_split="age").url
    work()

    best = client.get(f"{url}trees/0/nodes/0/").context["node"]["surrogates"][0]

    assert best["name"] == "tenure"
    assert [(child, values[:3]) for child, values in best["ways"]] == [(1, "≤ 4"), (2, "> 4")]


@pytest.mark.parametrize("method", ["cart", "quest", "c45"])
def test_each_methods_tree_can_be_edited(client, start, work, method):
    url = start(method=method, max_depth="2", min_child="20").url
    work()
    edits = [
        ({"action": "split", "predictor": 2}, "plan"),
        ({"action": "regroup", "group-0": 1, "group-1": 1, "group-2": 2}, "plan"),
        ({"action": "split", "predictor": 0}, "age"),
        ({"action": "regroup", "cuts": "30, 50"}, "age"),
        ({"action": "prune"}, None),
    ]
    for edit, predictor in edits:
        client.post(f"{url}nodes/0/edit/", edit)
        work()
        run = Run.objects.latest("pk")
        url = run.get_absolute_url()
        assert run.is_done, run.error
        assert next(iter(run.result().tree.order), None) == predictor
        assert client.get(f"{url}trees/0/nodes/0/").status_code == 200
    assert run.n_edits == len(edits)


def test_a_picked_size_gives_that_tree_and_keeps_the_cross_validated_risks(client, start, work):
    url = start(method="cart", min_parent="20", min_child="10", validation="folds", folds="3").url
    work()
    steps = Run.objects.get().result().tree.pruning
    assert "Cross-validated" in client.get(f"{url}validation/").text

    client.post(f"{url}prune/", {"step": len(steps) - 2})
    work()

    picked = Run.objects.latest("pk").result().tree
    assert 1 < len(picked.leaves) == steps[-2].n_leaves < steps[0].n_leaves
    assert picked.pruning == steps
    assert client.post(f"{url}prune/", {"step": "99"}).url == url


def test_methods_are_compared_in_one_click_and_each_opens_as_a_run(client, start, work):
    url = start().url
    work()
    assert "Risk against size" not in client.get(f"{url}validation/").text

    for _ in range(2):
        assert client.post(f"{url}compare/methods/").url == f"{url}compare/"
    work()

    contest = Contest.objects.get()
    assert "Gini for yes" in client.get(f"{url}compare/").text
    client.post(f"/contests/{contest.pk}/run/", {"method": "cart"})
    work()
    entry = next(each for each in contest.content["entries"] if each["method"] == "cart")
    assert Run.objects.latest("pk").result().full.test.risk.estimate == entry["risk"]
