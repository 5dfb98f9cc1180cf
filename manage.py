#!/usr/bin/env python
"""Django's management commands, on the same home folder as `chaidweb serve`."""

import os
import sys

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "chaidweb.settings")
    execute_from_command_line(sys.argv)
