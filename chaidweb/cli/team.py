"""`chaidweb web`, `chaidweb worker` and `chaidweb manage`."""

import argparse
import os

from chaidweb.cli.flags import AddParser


def add_commands(add_parser: AddParser) -> None:
    parser = add_parser("web", help="run a team's web server, on MySQL and Redis")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=int, default=8000, metavar="N", help="the port (default: %(default)s)")
    parser.set_defaults(run=_web)
    add_parser("worker", help="run one of a team's workers").set_defaults(run=_worker)
    # No word is an option here, so that all of them reach Django.
    parser = add_parser("manage", help="run a Django management command", add_help=False, prefix_chars="\0")
    parser.add_argument("words", nargs=argparse.REMAINDER)
    parser.set_defaults(run=_manage)


def _web(arguments: argparse.Namespace) -> None:
    from chaidweb.team import web

    web(arguments.host, arguments.port)


def _worker(arguments: argparse.Namespace) -> None:
    from chaidweb.team import worker

    worker()


def _manage(arguments: argparse.Namespace) -> None:
    from django.core.management import execute_from_command_line

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "chaidweb.settings")
    execute_from_command_line(["chaidweb manage", *arguments.words])
