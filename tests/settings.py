"""The product's settings on a throw-away home folder, for pytest and mypy."""

import os
import tempfile

_home = tempfile.TemporaryDirectory(prefix="chaidweb-tests-")
os.environ["CHAIDWEB_HOME"] = _home.name
os.environ.pop("CHAIDWEB_BROKER_URL", None)

from chaidweb.settings import *  # noqa: E402, F403
