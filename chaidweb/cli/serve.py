"""`chaidweb serve`, `chaidweb link` and `chaidweb token`."""

import argparse

from chaidweb.cli.flags import AddParser


def add_commands(add_parser: AddParser) -> None:
    parser = add_parser("serve", help="run the web application and its worker on this machine")
    parser.add_argument("--port", type=int, metavar="N", help="the port to listen on")
    parser.add_argument("--no-browser", action="store_true", help="print the sign-in link without opening it")
    parser.set_defaults(run=_serve)
    add_parser("link", help="print a new sign-in link for the local owner").set_defaults(run=_link)
    add_parser("token", help="print a new API token of the local owner").set_defaults(run=_token)


def _serve(arguments: argparse.Namespace) -> None:
    from chaidweb.serve import serve

    serve(arguments.port, not arguments.no_browser)


def _link(arguments: argparse.Namespace) -> None:
    from chaidweb.serve import sign_in_link

    print(sign_in_link())


def _token(arguments: argparse.Namespace) -> None:
    from chaidweb.serve import owner_token

    print(owner_token())
