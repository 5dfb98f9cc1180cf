"""Setting up `.venv`, for a project of one empty module so that nothing is downloaded."""

import subprocess
import tomllib
import venv
from itertools import product
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from chaidweb import bootstrap

ROOT = Path(__file__).parent.parent
PROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """
import zipfile

def build_editable(folder, *_, **__):
    with zipfile.ZipFile(f"{folder}/empty-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("empty.py", "")
        wheel.writestr("empty-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: empty\\nVersion: 1\\n")
        wheel.writestr("empty-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr("empty-1.dist-info/RECORD", "")
    return "empty-1-py3-none-any.whl"
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    for name, text in {"pyproject.toml": PROJECT, "backend.py": BACKEND, "constraints.txt": ""}.items():
        (tmp_path / name).write_text(text)
    for name, path in {"ROOT": "", "VENV": ".venv", "PYTHON": ".venv/bin/python"}.items():
        monkeypatch.setattr(bootstrap, name, tmp_path / path)
    return tmp_path


def test_an_environment_without_pip_or_whose_python_is_gone_is_mended(project):
    venv.create(bootstrap.VENV, with_pip=False, symlinks=True)
    (own := bootstrap.VENV / "the user's own").touch()

    bootstrap.install([])
    subprocess.run([bootstrap.PYTHON, "-c", "import empty"], check=True)
    bootstrap.PYTHON.unlink()
    bootstrap.PYTHON.symlink_to(project / "gone")
    bootstrap.install([])

    subprocess.run([bootstrap.PYTHON, "-c", "import empty"], check=True)
    assert own.exists()


def test_a_failed_installation_says_where_it_works_and_is_not_taken_for_done(project):
    (project / "backend.py").unlink()

    with pytest.raises(SystemExit, match=r"(?s)Python 3\.11 to 3\.15.*This is Python 3"):
        bootstrap.install([])

    assert not list(bootstrap.VENV.glob("installed-*"))


@pytest.mark.parametrize(
    ("system", "machine", "python"), list(product(["linux", "darwin"], ["x86_64", "arm64"], ["3.11", "3.15"]))
)
def test_each_dependency_has_one_pin_within_its_range_on_every_platform(system, machine, python):
    here = {"sys_platform": system, "platform_machine": machine, "python_version": python}
    lines = [line for line in (ROOT / "constraints.txt").read_text().splitlines() if not line.startswith("#")]
    pins = [pin for pin in map(Requirement, lines) if not pin.marker or pin.marker.evaluate(here)]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    ranges = project["dependencies"] + project["optional-dependencies"]["postgresql"]

    for wanted in map(Requirement, ranges):
        (pin,) = (pin for pin in pins if pin.name == canonicalize_name(wanted.name))
        assert str(pin.specifier).removeprefix("==") in wanted.specifier, wanted
