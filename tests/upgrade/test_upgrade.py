"""Release 0.1.0 fills a home folder. Today's server then opens all of it, and works on it.

The release's code is kept beside this file, so that a clone needs no history:
`git archive 618008f chaidweb sampling trees | xz -9e`.
"""

import csv
import io
import json
import secrets
import subprocess
import sys
import tarfile
from pathlib import Path
from urllib.parse import urlsplit

import lxml.html
import numpy as np
import pandas as pd
import pytest

from tests.conftest import Server
from tests.stack import CHAIDWEB, ROOT, Client, environment_with
from tests.upgrade.fill_home import PASSWORD, number
from tests.web.test_damage import zero_a_part
from trees.exports.formats import FORMATS

HERE = Path(__file__).parent
CHANGED = "The data have changed"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(HERE / "release-0.1.0.tar.xz") as archive:
        assert archive.pax_headers["comment"].startswith("618008f")  # git records the commit
        for member in filter(tarfile.TarInfo.isfile, archive):
            (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
            (folder / member.name).write_bytes(archive.extractfile(member).read())
    return folder


@pytest.fixture(scope="module")
def customers(tmp_path_factory, mariadb):
    """As a file, and as a table. On the basic plan the young leave most, and on the other the south."""
    rng, n = np.random.default_rng(0), 1200
    plan, region = rng.choice(["basic", "plus"], n), rng.choice(["north", "south", "서울"], n)
    age = rng.integers(18, 80, n)
    chance = np.where(plan == "basic", np.where(age < 45, 0.95, 0.6), np.where(region == "south", 0.4, 0.05))
    frame = pd.DataFrame({"plan": plan, "région": region, "age": age, "score": rng.choice([1, 2, 99], n)})
    frame["spend"] = rng.normal(age + 20 * (plan == "plus"), 5).round(2)
    frame["left"] = np.where(rng.random(n) < chance, "yes", "no")
    mariadb.load("customers", frame)
    path = tmp_path_factory.mktemp("customers") / "customers.csv"
    frame.to_csv(path, index=False)
    return path


@pytest.fixture(scope="module", params=["sqlite", "mariadb"])
def upgraded(request, release, customers, mariadb, tmp_path_factory):
    """Today's server, with `made` and `output` as fill_home.py describes them."""
    output = tmp_path_factory.mktemp("upgrade")
    team = {}
    if request.param == "mariadb":
        mariadb.execute("CREATE DATABASE upgraded")
        team["CHAIDWEB_DATABASE_URL"] = f"{mariadb.url.rpartition('/')[0]}/upgraded"
        team |= {"CHAIDWEB_SECRET_KEY": secrets.token_hex(32), "CHAIDWEB_SIGN_IN_LINK": "true"}
    old = {"PYTHONPATH": str(release), "DJANGO_SETTINGS_MODULE": "chaidweb.settings"}
    subprocess.run(
        [sys.executable, HERE / "fill_home.py", customers, mariadb.url, output],
        env=environment_with(CHAIDWEB_HOME=str(output / "home"), **old, **team),
        cwd=release,  # Celery imports from here first
        check=True,
    )
    server = Server(output / "home", CHAIDWEB_WORKERS="1", **team)
    server.output, server.made = output, json.loads((output / "made.json").read_text())
    zero_a_part(Path(server.made.pop("table to damage")))
    yield server.start()
    server.close()
    assert "Traceback" not in server.log.read_text()


@pytest.fixture(scope="module")
def made(upgraded):
    return upgraded.made


@pytest.fixture(scope="module")
def ada(upgraded):
    return Client(upgraded.url).sign_in("ada", PASSWORD)


def files_in(folder):
    """Their contents, by their addresses."""
    return {f"/{path.relative_to(folder)}": path.read_bytes() for path in sorted(folder.rglob("*.*"))}


def known_to(old, new):
    """`new` without the keys that later releases have added to `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: known_to(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(known_to, old, new))
    return new


def outline(node):
    """What two growings of one tree share: its splits and its counts."""
    split = node["split"] and node["split"]["predictor"]
    branch = node.get("values"), node.get("interval")
    return branch, round(node["n"], 6), split, [outline(child) for child in node["children"]]


def tree_of(client, run, kind="full"):
    return client.get(f"{run}result.json").json()[kind]["tree"]


def start(client, url, form=None):
    """The address of the job that a request starts, once it has ended."""
    response = client.post(url, form, allow_redirects=False)
    assert response.status_code in (200, 302), response.text
    job = urlsplit(response.headers.get("Location") or response.json()["url"]).path
    if not job.endswith("/audit/"):
        client.wait(job)
    return job


def submit(client, url):
    """Sends a page's form as it comes."""
    form = next(form for form in lxml.html.fromstring(client.get(url).text).forms if "target" in form.inputs)
    return start(client, url, form.form_values())


def cells_of(content):
    return pd.read_csv(io.BytesIO(content)).astype(object).fillna(-1).to_dict("list")


def test_every_download_is_as_the_release_gave_it(upgraded, ada):
    downloads = files_in(upgraded.output / "downloads")

    assert len(downloads) > 30
    for url, old in downloads.items():
        new = ada.get(url)
        if url.endswith(".json"):
            assert known_to(json.loads(old), new.json()) == json.loads(old), url
        elif url.endswith("table.csv"):
            assert cells_of(new.content) == cells_of(old), url
        else:
            assert new.content == old, url


def test_every_page_opens(ada, made):
    runs = [url for name, url in made.items() if url.count("/") == 3 and url.startswith("/runs/")]
    for job in ("queued", "queued too late", "cut off"):
        ada.wait(made[job])
    runs.remove(made["queued too late"])
    pages = ["/", "/datasets/", "/runs/", "/experiments/", "/connections/", *made.values()]
    pages += [f"{run}{tab}/" for run in runs for tab in ("segments", "validation", "trees/0/nodes/0")]
    pages += [f"{made['run']}{tab}/" for tab in ("compare", "score", "export", "trees/1/nodes/0")]
    pages += [f"{made['edited twice']}result.{name}" for name in FORMATS]
    pages += [f"/admin/trees/run/{number(made['run'])}/change/", "/admin/trees/storage/"]

    assert {url: status for url in pages if (status := ada.get(url).status_code) != 200} == {}


def test_pages_show_what_was_stored(ada, made, customers):
    assert "Basic 플랜" in ada.get(f"{made['edited twice']}trees/0/nodes/1/").text
    assert "Pruned, at" in ada.get(made["edited twice"]).text
    assert "score" in ada.get(f"{made['run']}trees/0/nodes/0/").text  # a candidate that never splits
    assert 'value="99"' in ada.get(made["dataset"]).text
    assert "An earlier release wrote this file" in ada.get(made["scoring"]).text
    assert ada.get(f"{made['dataset']}original/").content == customers.read_bytes()


def test_a_scored_file_gets_the_names_given_since(ada, made):
    run = made["run"]
    leaf = tree_of(ada, run)["children"][0]["children"][0]
    ada.post(f"{run}nodes/{leaf['id']}/name/", {"name": "Leavers"})

    rows = list(csv.reader(io.StringIO(ada.get(f"{made['scoring']}scored.csv").text)))

    assert sum(row[-1] == "Leavers" for row in rows) == leaf["n"]
    ada.post(f"{run}nodes/{leaf['id']}/name/", {"name": ""})


def test_each_row_of_an_experiment_opens_as_it_would_have(upgraded, ada, made):
    rows = files_in(upgraded.output / "rows")

    assert len(rows) == 9
    for url, old in rows.items():
        run = urlsplit(ada.get(url.removesuffix("result.json")).url).path
        assert known_to(json.loads(old), ada.get(f"{run}result.json").json()) == json.loads(old), url
    assert ada.get(f"{made['experiment']}rows/1/").url.endswith(made["opened row"])


def test_a_share_lets_in_as_far_as_it_did(upgraded, made):
    grace = Client(upgraded.url).sign_in("grace", PASSWORD)
    urls = made["run"], f"{made['run']}sample.csv", made["snapshot run"], made["connection"]

    assert [grace.get(url).status_code for url in urls] == [200, 403, 404, 404]


def test_unfinished_work_is_finished(ada, made):
    assert [ada.wait(made[job]) for job in ("queued", "cut off")] == ["done", "done"]
    assert outline(tree_of(ada, made["queued"])) == outline(tree_of(ada, made["run"]))
    resumed, whole = (ada.get(f"{made[job]}rows/2/").url for job in ("cut off", "experiment"))
    for kind in ("full", "sampled"):
        first, second = (outline(tree_of(ada, urlsplit(url).path, kind)) for url in (resumed, whole))
        assert first == second


@pytest.mark.parametrize("name", ["run", "held out", "folded", "scale", "snapshot run", "in place run"])
def test_running_again_gives_the_same_tree(ada, made, name):
    again = submit(ada, f"{made[name]}again/")

    assert again != made[name]
    assert outline(tree_of(ada, again)) == outline(tree_of(ada, made[name]))


def test_old_runs_can_be_edited_verified_compared_and_scored(ada, made):
    edited = start(ada, f"{made['edited twice']}nodes/1/edit/", {"action": "prune"})
    verified = start(ada, f"{made['sampled alone']}verify/")
    comparison = start(ada, f"{made['run']}compare/{number(edited)}/")
    scoring = start(ada, f"{made['scale']}score/start/", {"dataset": number(made["snapshot"])})

    basic, plus = tree_of(ada, edited)["children"]
    assert (basic["name"], basic["children"]) == ("Basic 플랜", [])
    assert outline(plus) == outline(tree_of(ada, made["edited twice"])["children"][1])
    assert outline(tree_of(ada, verified)) == outline(tree_of(ada, made["run"]))
    assert ada.status(comparison) == "done"
    assert len(ada.get(f"{scoring}scored.csv").text.splitlines()) == 1 + 1200


def test_the_stored_password_takes_the_same_snapshot_again(ada, made):
    assert ada.status(start(ada, f"{made['snapshot']}read/")) == "done"
    assert ada.status(start(ada, f"{made['snapshot run']}verify/")) == "done"


def test_work_is_of_the_last_reading_if_it_began_after_it(ada, made):
    def has_its_rows(reading):
        rows = ada.get(f"{made[f'{reading} run']}trees/0/nodes/1/rows.csv")
        row = urlsplit(ada.get(f"{made[f'{reading} experiment']}rows/1/").url).path
        assert ada.get(f"{row}trees/0/nodes/1/rows.csv").status_code == rows.status_code
        assert rows.ok or CHANGED in rows.text
        return rows.ok

    ada.wait(made["queued too late"])
    assert CHANGED in ada.get(made["queued too late"]).text
    assert (has_its_rows("earlier"), has_its_rows("later")) == (False, True)
    for missing, expected in (("", False), ("99", True)):
        start(ada, f"{made['read twice']}read/", {"missing": missing})
        assert has_its_rows("later") == expected


def test_a_table_damaged_before_it_had_checksums_is_found_out_and_read_again(ada, made):
    verified = start(ada, f"{made['run to damage']}verify/")

    assert outline(tree_of(ada, verified)) == outline(tree_of(ada, made["run to damage"]))


def test_a_sample_that_is_cut_short_is_found_out_and_made_again(upgraded, ada, made):
    (path,) = upgraded.home.glob(f"files/*/sample-{number(made['later run'])}-*.csv")
    path.write_bytes(path.read_bytes()[:-70])

    assert "is being made again" in ada.get(f"{made['later run']}sample.csv").text


@pytest.mark.parametrize("upgraded", ["sqlite"], indirect=True)
def test_the_command_line_takes_downloaded_results_and_settings(upgraded, made, customers, tmp_path):
    def chaidweb(*arguments):
        return subprocess.check_output([*CHAIDWEB, *arguments], cwd=ROOT)

    folder = upgraded.output / f"downloads{made['edited twice']}"
    old = json.loads((folder / "result.json").read_text())["full"]["tree"]

    grown = chaidweb("analyze", customers, "--settings", folder / "settings.json", "--json")
    chaidweb("score", folder / "result.json", customers, "--out", tmp_path / "scored.csv")

    assert outline(json.loads(grown)["full"]["tree"]) == outline(old)
    sizes = pd.read_csv(tmp_path / "scored.csv").node_id.value_counts().to_dict()
    assert sizes == {leaf["id"]: leaf["n"] for leaf in leaves_of(old)}


def leaves_of(node):
    return [leaf for child in node["children"] for leaf in leaves_of(child)] or [node]
