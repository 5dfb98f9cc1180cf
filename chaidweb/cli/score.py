"""`chaidweb score`."""

import argparse
from pathlib import Path

from chaidweb.cli import flags, output


def add_commands(add_parser: flags.AddParser) -> None:
    parser = add_parser("score", help="apply a tree to a table")
    parser.add_argument("result", type=Path, metavar="RESULT.json", help="from analyze --json")
    flags.add_source(parser)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE.csv", help="each row, with its node and prediction"
    )
    flags.add_json(parser)
    parser.set_defaults(run=_score)


def _score(arguments: argparse.Namespace) -> None:
    location, options = flags.location(arguments), flags.source_options(arguments)
    is_file = isinstance(location, str) and "://" not in location and not (arguments.table or arguments.query)
    inputs = {"result": arguments.result, "data": Path(arguments.source) if is_file else None}
    output.check_destination("--out", arguments.out, inputs)
    values = flags.read_json(arguments.result)

    from trees.analysis.predicting import score_file
    from trees.analysis.result import Result
    from trees.analysis.scoring import score
    from trees.exports.files.csv_file import write_csv
    from trees.exports.terminal.scoring_text import scoring_text
    from trees.sources.columns import Table
    from trees.sources.opening import open_source

    result = Result.from_dict(values)
    with output.progress_line() as progress:
        if is_file:
            scored, table = score_file(result, Path(arguments.source), options["read"], progress)
        else:
            options["snapshot"] = True
            with open_source(location, progress=progress, **options) as copy:
                assert isinstance(copy, Table)
                scored, table = score(result, copy), copy
        progress("Writing the rows", 1.0)
        write_csv(arguments.out, table, extra=list(scored.columns().values()))
    output.warn([*table.notes, *scored.notes])
    if arguments.json:
        output.print_json(scored.to_dict())
    else:
        output.print_text(scoring_text(scored, result.settings))
