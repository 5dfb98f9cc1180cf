"""`chaidweb score`."""

import argparse
from pathlib import Path

from chaidweb.cli import flags, output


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
    location, options = flags.location(arguments), flags.source_options(arguments)
    is_file = isinstance(location, str) and "://" not in location and not (arguments.table or arguments.query)
    inputs = {"result": arguments.result, "data": Path(arguments.source) if is_file else None}
    output.check_destination("--out", arguments.out, inputs)
    values = flags.read_json(arguments.result)

    from trees.analysis.result import Result
    from trees.exports.rows_file import write_rows, writer_for
    from trees.reports.terminal.scoring_text import scoring_text
    from trees.scoring.predicting import score_cells, score_file
    from trees.sources.columns import Table
    from trees.sources.opening import open_source
    from trees.sources.values.decoding import cells_of

    writer_for(arguments.out)
    result = Result.from_dict(values)
    with output.progress_line() as progress:
        if is_file:
            scored, table = score_file(result, Path(arguments.source), options["read"], progress)
        else:
            options["snapshot"] = True
            with open_source(location, progress=progress, keep_cells=True, **options) as copy:
                assert isinstance(copy, Table)
                scored, table = score_cells(result, copy, options["read"].missing), copy
        with output.writing(arguments.out):
            write_rows(arguments.out, cells_of(table), list(scored.columns().values()), progress)
    output.warn([*table.notes, *scored.notes])
    with output.clear_of(arguments.out):
        if arguments.json:
            output.print_json(scored.to_dict())
        else:
            output.print_text(scoring_text(scored, result.settings))
