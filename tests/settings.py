"""The product's settings on a throw-away home folder, for pytest and mypy.

With TEST_DATABASE=mariadb or mysql, Django's tables are in a throw-away server instead of SQLite.
"""

import atexit
import os
import secrets
import tempfile
from unittest.mock import patch

from tests.servers import MariaDB, MySQL

for _name in [name for name in os.environ if name.startswith("CHAIDWEB_")]:
    del os.environ[_name]
_home = tempfile.TemporaryDirectory(prefix="chaidweb-tests-")
os.environ["CHAIDWEB_HOME"] = _home.name

_team = {}
if _kind := {"sqlite": None, "mariadb": MariaDB, "mysql": MySQL}[os.environ.get("TEST_DATABASE", "sqlite")]:
    _server = _kind().__enter__()
    atexit.register(_server.__exit__)
    _server.execute("SET GLOBAL character_set_server = latin1")  # the tables must not depend on it
    _team = {"CHAIDWEB_DATABASE_URL": _server.url, "CHAIDWEB_SECRET_KEY": secrets.token_hex(32)}
    _team["CHAIDWEB_SIGN_IN_LINK"] = "true"

with patch.dict(os.environ, _team):  # not for the servers that tests start
    from chaidweb.settings import *  # noqa: F403
