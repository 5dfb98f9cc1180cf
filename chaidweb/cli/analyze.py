"""`chaidweb analyze`."""

import argparse

from chaidweb.cli import flags, output


def add_commands(add_parser: flags.AddParser) -> None:
    parser = add_parser("analyze", help="grow a tree; with --rate, on a sample as well")
    flags.add_source(parser)
    flags.add_settings(parser)
    flags.add_json(parser)
    parser.set_defaults(run=_analyze)


def _analyze(arguments: argparse.Namespace) -> None:
    settings, options = flags.settings_from(arguments), flags.source_options(arguments)

    from trees.analysis.api import analyze
    from trees.exports.text import result_text

    with output.progress_line() as progress:
        result = analyze(flags.location(arguments), settings, progress=progress, **options)
    output.warn([*result.notes, *result.warnings])
    if arguments.json:
        output.print_json(result.to_dict())
    else:
        output.print_text(result_text(result))
