"""`chaidweb analyze`."""

import argparse
from pathlib import Path

from chaidweb.cli import flags, output
from trees.base.errors import InputError


def add_commands(add_parser: flags.AddParser) -> None:
    parser = add_parser("analyze", help="grow a tree; with --rate, on a sample as well")
    flags.add_source(parser)
    flags.add_settings(parser)
    flags.add_json(parser)
    parser.add_argument(
        "--sample-out", type=Path, metavar="FILE.csv", help="write the sample and its weights"
    )
    parser.set_defaults(run=_analyze)


def _analyze(arguments: argparse.Namespace) -> None:
    settings, options = flags.settings_from(arguments), flags.source_options(arguments)
    if arguments.sample_out:
        if settings.rate is None:
            raise InputError("--sample-out needs a sample. Give --rate.")
        inputs = {"data": Path(arguments.source), "settings": arguments.settings}
        output.check_destination("--sample-out", arguments.sample_out, inputs)

        from trees.exports.rows.writing import writer_for

        writer_for(arguments.sample_out)
        options["keep_cells"] = True

    from trees.analysis.api import analyzed
    from trees.analysis.labelling import labelled
    from trees.reports.terminal.text import result_text
    from trees.sources.opening import SharedProgress

    with output.progress_line() as line:
        progress = SharedProgress(line)
        with analyzed(flags.location(arguments), settings, progress, **options) as (source, result):
            if arguments.sample_out:
                from trees.analysis.audit import draw_again
                from trees.exports.rows.sample_file import write_drawn
                from trees.sources.columns import Table
                from trees.sources.prepared.tables import with_own_cells

                sample = draw_again(source, result, progress)[1]
                rows = with_own_cells(source, result.settings) if isinstance(source, Table) else None
                with output.writing(arguments.sample_out):
                    write_drawn(sample, rows, arguments.sample_out)
    output.warn([*result.notes, *labelled(result).warnings])
    with output.clear_of(arguments.sample_out):
        if arguments.json:
            output.print_json(result.to_dict())
        else:
            output.print_text(result_text(result))
