"""The `chaidweb` command. Each subcommand imports what it needs when it runs, so that --help is quick."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version

from chaidweb.cli import analyze, compare, decide, export, inspect, score, serve, sweep, team, waves
from trees.base.errors import InputError


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="chaidweb", description="CHAID decision trees, grown on full data or on a cube sample."
    )
    parser.add_argument("--version", action="version", version=f"chaidweb {version('chaidweb')}")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for module in (serve, inspect, analyze, compare, sweep, decide, score, waves, export, team):
        module.add_commands(commands.add_parser)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = make_parser().parse_args(argv)
    # Collecting all that numba and pandas have loaded, only to exit, takes a tenth of a short command's time.
    atexit.register(gc.freeze)
    try:
        arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain when it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        print(f"chaidweb: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
