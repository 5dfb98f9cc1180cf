"""`chaidweb compare-methods`."""

import argparse
from dataclasses import replace

from chaidweb.cli import flags, output


def add_commands(add_parser: flags.AddParser) -> None:
    parser = add_parser("compare-methods", help="test every method that suits the target on the same rows")
    flags.add_source(parser)
    flags.add_settings(parser, without=("rate", "design", "full", "first_look", "folds"))
    flags.add_json(parser)
    parser.set_defaults(run=_compare)


def _compare(arguments: argparse.Namespace) -> None:
    settings, options = flags.settings_from(arguments), flags.source_options(arguments)

    from trees.analysis.api import compare_methods
    from trees.reports import contest
    from trees.reports.terminal.text import table_lines

    with output.progress_line() as progress:
        compared = compare_methods(flags.location(arguments), settings, progress=progress, **options)
    if arguments.json:
        output.print_json(compared.to_dict())
    else:
        if compared.focus:
            labels = settings.column(settings.target).labels
            compared = replace(compared, focus=labels.get(compared.focus, compared.focus))
        table = table_lines(contest.contest_table(compared))
        output.print_text("\n".join([f"{contest.headline(compared)}.", contest.basis(compared), "", *table]))
