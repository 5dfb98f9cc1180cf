"""`chaidweb score`."""

import argparse
from pathlib import Path

from chaidweb.cli import flags, output
from chaidweb.cli.scored_source import ScoredSource


def add_commands(add_parser: flags.AddParser) -> None:
    parser = add_parser("score", help="apply a tree to a table")
    parser.add_argument("result", type=Path, metavar="RESULT.json", help="from analyze --json")
    flags.add_source(parser)
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="FILE",
        help="each row, with its node and prediction: .csv, .xlsx, .sav or .parquet",
    )
    flags.add_json(parser)
    parser.set_defaults(run=_score)


def _score(arguments: argparse.Namespace) -> None:
    source = ScoredSource(arguments)
    inputs = {"result": arguments.result, "data": source.file}
    output.check_destination("--out", arguments.out, inputs)
    values = flags.read_json(arguments.result)

    from trees.analysis.result import Result
    from trees.exports.rows.writing import write_rows, writer_for
    from trees.reports.terminal.scoring_text import scoring_text
    from trees.sources.values.decoding import cells_of

    writer_for(arguments.out)
    result = Result.from_dict(values)
    with output.progress_line() as progress:
        scored, table = source.scored_by(result, progress)
        with output.writing(arguments.out):
            write_rows(arguments.out, cells_of(table), list(scored.columns().values()), progress)
    output.warn([*table.notes, *scored.notes])
    with output.clear_of(arguments.out):
        if arguments.json:
            output.print_json(scored.to_dict())
        else:
            output.print_text(scoring_text(scored, result.settings))
