#!/usr/bin/env python
"""Django's management commands, on the same home folder as `chaidweb serve`."""

import sys

from chaidweb.cli import main

if __name__ == "__main__":
    raise SystemExit(main(["manage", *sys.argv[1:]]))
