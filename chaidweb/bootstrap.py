"""Set up `.venv` in a checkout, with nothing but Python, and run the product or its tests there.

python3 -m chaidweb.bootstrap serve     any chaidweb command
python3 -m chaidweb.bootstrap test      pytest, with any of its arguments
python3 -m chaidweb.bootstrap install   only set up, with any extras named
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: list[str]) -> None:
    """Does nothing if the same extras of the same requirements are there already."""
    constraints = ROOT / "constraints.txt"
    wanted = (ROOT / "pyproject.toml").read_bytes() + constraints.read_bytes() + repr((ROOT, extras)).encode()
    stamp = VENV / f"installed-{hashlib.sha256(wanted).hexdigest()[:16]}"
    if stamp.exists():
        return
    print(f"Installing chaidweb into {VENV}. This takes a minute or two, once.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    project = f"{ROOT}[{','.join(extras)}]" if extras else str(ROOT)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.run(
        [*pip, "--constraint", str(constraints), "--editable", project], stdout=sys.stderr
    ).returncode:
        sys.exit("The installation failed; pip's message is above.")
    stamp.touch()


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036  # this file runs before pip can check
        sys.exit("chaidweb needs Python 3.11 or later.")
    command, *rest = arguments or ["serve"]
    install({"test": ["test"], "install": rest}.get(command, []))
    if command != "install":
        module = ["pytest"] if command == "test" else ["chaidweb", command]
        os.execv(PYTHON, [str(PYTHON), "-m", *module, *rest])


if __name__ == "__main__":
    main(sys.argv[1:])
