"""The built wheel, away from the checkout, analyses and serves."""

import json
import os
import re
import subprocess
import sys
import zipfile
from urllib.request import HTTPCookieProcessor, build_opener

import pytest

from tests import conftest
from tests.tables import counted


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel's files, to go on the path ahead of the checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, conftest.ROOT]
    subprocess.run(build, check=True, capture_output=True)
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder / "site")
    return folder / "site"


def test_the_wheel_analyses(installed, tmp_path):
    counted({("a", "yes"): 90, ("a", "no"): 10, ("b", "no"): 80}).to_csv(tmp_path / "t.csv", index=False)
    command = [sys.executable, "-m", "chaidweb", "analyze", tmp_path / "t.csv", "--target", "y", "--json"]

    output = subprocess.check_output(command, cwd=installed, env={**os.environ, "PYTHONPATH": str(installed)})

    assert json.loads(output)["full"]["order"] == ["x"]


def test_the_wheel_serves_its_pages_and_their_files(installed, tmp_path, monkeypatch):
    monkeypatch.setattr(conftest, "ROOT", installed)
    server = conftest.Server(tmp_path / "home", PYTHONPATH=str(installed)).start()
    try:
        browser = build_opener(HTTPCookieProcessor())
        page = browser.open(server.link).read().decode()
        assets = re.findall(r'(?:href|src)="(/static/[^"]+)"', page)

        assert "synthetic" in page.lower()
        assert {browser.open(server.url + asset).status for asset in assets} == {200}
    finally:
        server.close()


@pytest.mark.parametrize(
    ("library", "use", "extra"),
    [
        ("psycopg", "analyze('postgresql://localhost/survey', table='t', target='y')", "postgresql"),
        ("pyspark", "analyze('spark://local[1]', table='t', target='y')", "spark"),
        ("sklearn", "ChaidClassifier", "sklearn"),
    ],
)
def test_a_feature_without_its_extra_names_the_command_that_installs_it(library, use, extra):
    script = f"import sys, chaidweb; sys.modules[{library!r}] = None; chaidweb.{use}"

    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)

    assert done.stderr.endswith(f"Run: pip install 'chaidweb[{extra}]'\n")
