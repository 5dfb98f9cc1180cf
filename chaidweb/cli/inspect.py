"""`chaidweb inspect`."""

import argparse
from pathlib import Path

from chaidweb.cli import flags, output


def add_commands(add_parser: flags.AddParser) -> None:
    parser = add_parser("inspect", help="show how a table is read: its columns, levels and categories")
    flags.add_source(parser)
    flags.add_json(parser)
    parser.set_defaults(run=_inspect)


def _inspect(arguments: argparse.Namespace) -> None:
    from trees.exports.inspection_text import inspection_text
    from trees.sources.files import read_file
    from trees.sources.inspection import inspect

    with output.progress_line() as progress:
        table = read_file(Path(arguments.source), flags.read_options(arguments), progress)
    output.warn(table.notes)
    if arguments.json:
        output.print_json(inspect(table))
    else:
        output.print_text(inspection_text(inspect(table)))
