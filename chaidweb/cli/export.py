"""`chaidweb export`."""

import argparse
import sys
from pathlib import Path

from chaidweb.cli import flags, output
from trees.base.errors import InputError
from trees.exports.formats import DEFAULT_DIALECT, DEFAULT_TABLE, FORMATS
from trees.exports.sql.dialects import DIALECTS
from trees.sources.replacing import replacing

# Those that promise one format. Any other, such as .txt or .xml, is the user's choice.
_OTHER_ENDINGS = {".csv", ".sav", ".parquet", ".xls", ".ppt", ".docx", ".pdf", ".png"}
_ENDINGS = {each.suffix for each in FORMATS.values()} | _OTHER_ENDINGS


def add_commands(add_parser: flags.AddParser) -> None:
    parser = add_parser("export", help="write a result as slides, a workbook, a report, SQL or PMML")
    parser.add_argument("result", type=Path, metavar="RESULT.json", help="from analyze --json, or downloaded")
    parser.add_argument("--format", choices=FORMATS, required=True, type=str.lower)
    parser.add_argument("--out", type=Path, metavar="FILE", help="by default, standard output")
    group = parser.add_argument_group("documents")
    group.add_argument(
        "--statistics",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="show the splits' tests, intervals, validation and settings (yes)",
    )
    group.add_argument("--template", type=Path, metavar="FILE", help="your own .pptx or .potx, for slides")
    group = parser.add_argument_group("SQL")
    group.add_argument(
        "--dialect", choices=DIALECTS, default=DEFAULT_DIALECT, type=str.lower, help="(%(default)s)"
    )
    group.add_argument(
        "--table", default=DEFAULT_TABLE, metavar="NAME", help="the table to score (%(default)s)"
    )
    parser.set_defaults(run=_export)


def _export(arguments: argparse.Namespace) -> None:
    chosen, out, template = FORMATS[arguments.format], arguments.out, arguments.template
    if not out and not chosen.is_text and sys.stdout.isatty():
        raise InputError(f"A terminal cannot show {chosen.name}. Give --out FILE{chosen.suffix}.")
    if out:
        output.check_destination("--out", out, {"result": arguments.result, "template": template})
        if out.suffix.lower() in _ENDINGS - {chosen.suffix}:
            raise InputError(
                f"{chosen.name} cannot be written as a {out.suffix} file. "
                f"Give a name that ends in {chosen.suffix}."
            )

    from trees.analysis.result import Result

    result = Result.from_dict(flags.read_json(arguments.result))
    content = chosen.write(
        result, arguments.dialect, arguments.table, statistics=arguments.statistics, template=template
    )
    if out:
        with output.writing(out), replacing(out) as file:
            file.write(content)
    else:
        sys.stdout.buffer.write(content)
