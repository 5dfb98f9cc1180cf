"""`chaidweb inspect`."""

import argparse

from chaidweb.cli import flags, output


def add_commands(add_parser: flags.AddParser) -> None:
    parser = add_parser("inspect", help="show how a table is read: its columns, levels and categories")
    flags.add_source(parser)
    flags.add_json(parser)
    parser.set_defaults(run=_inspect)


def _inspect(arguments: argparse.Namespace) -> None:
    from trees.reports.terminal.inspection_text import inspection_text
    from trees.sources.columns import Table
    from trees.sources.inspection import inspect
    from trees.sources.opening import open_source

    with (
        output.progress_line() as progress,
        open_source(
            flags.location(arguments), progress=progress, **flags.source_options(arguments)
        ) as source,
    ):
        summary = inspect(source) if isinstance(source, Table) else source.inspect()
    output.warn(summary["notes"])
    if arguments.json:
        output.print_json(summary)
    else:
        output.print_text(inspection_text(summary))
