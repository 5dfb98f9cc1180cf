"""Set up `.venv` in a checkout, with nothing but Python, and run the product or its tests there.

python3 -m chaidweb.bootstrap serve     any chaidweb command
python3 -m chaidweb.bootstrap test      pytest on all cores, with any of its arguments
python3 -m chaidweb.bootstrap install   only set up, with any extras named
"""

from __future__ import annotations  # so that an old Python gets as far as the message about it

import hashlib
import os
import platform
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# Where these have no wheel, building them would take long and then fail for want of LLVM, Rust or Fortran.
NEVER_BUILT = "cryptography,llvmlite,numba,numpy,pandas,pyarrow,scipy"
SUPPORTED = (
    "chaidweb's libraries come ready-built for Python 3.11 to 3.15 (to 3.13 on an Intel Mac), "
    "on macOS 12 or later and on Linux with glibc 2.28 or later."
)
# Each process starts its own servers and browser, so more would mostly cost memory.
ON_ALL_CORES = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadgroup"]


def install(extras: list[str]) -> None:
    """Does nothing if the same extras of the same requirements are there already."""
    constraints = ROOT / "constraints.txt"
    wanted = (ROOT / "pyproject.toml").read_bytes() + constraints.read_bytes()
    wanted += repr((ROOT, extras, sys.version_info[:2])).encode()
    stamp = VENV / f"installed-{hashlib.sha256(wanted).hexdigest()[:16]}"
    if stamp.exists() and PYTHON.exists():
        return
    print(f"Installing chaidweb into {VENV}. This takes a minute or two, once.", file=sys.stderr)
    if not _has_pip_for_this_python():
        _make_environment()
    project = f"{ROOT}[{','.join(extras)}]" if extras else str(ROOT)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    pip += ["--only-binary", NEVER_BUILT, "--constraint", str(constraints), "--editable", project]
    if subprocess.run(pip, stdout=sys.stderr).returncode:
        sys.exit(
            f"The installation failed; pip's message is above. To start afresh, delete {VENV}.\n"
            f"{SUPPORTED}\nThis is Python {platform.python_version()} on {platform.platform()}."
        )
    stamp.touch()


def _has_pip_for_this_python() -> bool:
    """Not so after an interrupted start, or when the Python that made `.venv` is another, or is gone."""
    if not PYTHON.exists():
        return False
    said = subprocess.run([str(PYTHON), "-m", "pip", "--version"], capture_output=True, text=True).stdout
    return f"(python {sys.version_info.major}.{sys.version_info.minor})" in said


def _make_environment() -> None:
    """Over what is there, which may hold packages of the user's own."""
    for outdated in (*PYTHON.parent.glob("python*"), *VENV.glob("installed-*")):
        outdated.unlink()
    try:
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    except subprocess.CalledProcessError:
        sys.exit(f"This Python cannot put pip into {VENV}. On Debian and Ubuntu, install python3-venv.")


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036  # this file runs before pip can check
        sys.exit(f"This is Python {platform.python_version()}. {SUPPORTED}")
    command, *rest = arguments or ["serve"]
    install(["postgresql", *{"test": ["test"], "install": rest}.get(command, [])])
    if command != "install":
        module = ["pytest", *ON_ALL_CORES] if command == "test" else ["chaidweb", command]
        os.execv(PYTHON, [str(PYTHON), "-m", *module, *rest])


if __name__ == "__main__":
    main(sys.argv[1:])
