"""How to ask this very installation for a sign-in link."""

import os
import shlex
import sys

from chaidweb.environment import home_folder


def link_command() -> str:
    """For any terminal: `chaidweb` need not be on its PATH, nor CHAIDWEB_HOME be set there."""
    if os.environ.get("CHAIDWEB_DATABASE_URL"):
        return "chaidweb link"  # a team's page is public, and its server's paths are not
    home = f"CHAIDWEB_HOME={shlex.quote(str(home_folder()))} " if os.environ.get("CHAIDWEB_HOME") else ""
    return f"{home}{shlex.quote(sys.executable)} -m chaidweb link"
