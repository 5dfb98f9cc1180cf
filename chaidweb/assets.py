"""Where templates and static files are, and how static files are made ready to serve."""

import hashlib
import shutil
from importlib.metadata import distribution, version
from pathlib import Path

from django.conf import settings
from django.core.management import call_command

_PACKAGE = Path(__file__).resolve().parent
# A wheel has templates/ and static/ inside the package; a checkout has them beside it.
ROOT: Path = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
PLOTLY: Path = Path(str(distribution("plotly").locate_file("plotly/package_data")))


def fingerprint() -> str:
    """Changes with any static file. It is part of their URLs, so browsers may keep them for ever."""
    digest = hashlib.sha256(f"{version('django')} {version('plotly')}".encode())
    for path in sorted((ROOT / "static").rglob("*.*")):
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()[:12]


def collect() -> None:
    """Gather and compress the static files, once for each fingerprint."""
    folder = Path(settings.STATIC_ROOT)
    complete = folder / ".complete"
    if complete.exists():
        return
    for outdated in folder.parent.glob("[0-9a-f]" * len(folder.name)):
        shutil.rmtree(outdated, ignore_errors=True)
    plotly_extras = [path.name for path in PLOTLY.iterdir() if path.name != "plotly.min.js"]
    call_command("collectstatic", interactive=False, verbosity=0, ignore_patterns=plotly_extras)
    complete.touch()
