"""Where templates and static files are, and how static files are made ready to serve."""

from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from django.core.management import call_command
from whitenoise.storage import CompressedManifestStaticFilesStorage

_PACKAGE = Path(__file__).resolve().parent
# A wheel has templates/ and static/ inside the package; a checkout has them beside it.
ROOT: Path = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
PLOTLY: Path = Path(str(distribution("plotly").locate_file("plotly/package_data")))
_IMPORT = r'(?P<matched>(?P<verb>from |import |import\()"(?P<url>\.[^"]+)")'


class Storage(CompressedManifestStaticFilesStorage):  # type: ignore[misc]
    """WhiteNoise's storage, made to follow our scripts' imports and to be quick enough for every start."""

    # Django's pattern for styles. Its patterns for imports would take a second to search Plotly.
    patterns = (
        CompressedManifestStaticFilesStorage.patterns[0],
        ("*/*.js", [(_IMPORT, '%(verb)s"%(url)s"')]),
    )

    def compress_files(self, paths: set[str]) -> Any:
        return super().compress_files([path for path in paths if not self.exists(f"{path}.gz")])


def collect() -> None:
    plotly_extras = [path.name for path in PLOTLY.iterdir() if path.name != "plotly.min.js"]
    call_command("collectstatic", interactive=False, verbosity=0, ignore_patterns=plotly_extras)
