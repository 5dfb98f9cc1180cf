"""`chaidweb profile` and `chaidweb decide`: more about a result's segments, with nothing grown again."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chaidweb.cli import flags, output
from chaidweb.cli.scored_source import ScoredSource
from trees.base.errors import InputError
from trees.base.wording import printable
from trees.sources.replacing import replacing

if TYPE_CHECKING:
    from trees.analysis.result import Result


def add_commands(add_parser: flags.AddParser) -> None:
    profile = add_parser("profile", help="describe a result's segments by any columns")
    decide = add_parser("decide", help="rank a result's segments by profit, and set the cut-off")
    for parser in (profile, decide):
        parser.add_argument("result", type=Path, metavar="RESULT.json", help="from analyze --json")
        parser.add_argument(
            "--out", type=Path, metavar="FILE.json", help="the result with this added, to score and export"
        )
        flags.add_json(parser)
    flags.add_source(profile)
    profile.add_argument(
        "--columns", required=True, metavar="COL,COL", help="the columns to describe them by"
    )
    profile.set_defaults(run=_profile)
    flags.add_profits(decide)
    decide.add_argument("--cutoff", metavar="SHARE|best", help="the largest share of the rows to select")
    decide.set_defaults(run=_decide)


def _profile(arguments: argparse.Namespace) -> None:
    source = ScoredSource(arguments)
    result = _read(arguments, source.file)

    from trees.analysis.labelling import labelled
    from trees.exports.notebook import profile_frame
    from trees.reports.profiles import PROFILE_NOTE, profile_table
    from trees.reports.terminal.text import table_lines
    from trees.scoring.profiling import profile

    with output.progress_line() as progress:
        scored, table = source.scored_by(result, progress)
        names = [name.strip() for name in arguments.columns.split(",") if name.strip()]
        found = profile(result, table, scored, names, progress)
    result = replace(result, saved_profile=found)
    output.warn(found.notes)
    shown = profile_table(labelled(result))
    _finish(
        arguments, result, profile_frame(found), [*table_lines(shown, most=len(shown.rows)), "", PROFILE_NOTE]
    )


def _decide(arguments: argparse.Namespace) -> None:
    result = _read(arguments)

    from trees.analysis.labelling import labelled
    from trees.reports.terminal.text import profit_lines

    profits: Any = flags.profits_from(arguments) or result.settings.profits
    if not profits:
        raise InputError("The result has no profits. Give --profit CLASS=AMOUNT for each class.")
    cutoff = {None: result.settings.cutoff, "best": None}.get(arguments.cutoff, arguments.cutoff)
    result = result.with_profits(profits, cutoff)
    _finish(arguments, result, result.segments(), profit_lines(labelled(result)))


def _read(arguments: argparse.Namespace, data: Path | None = None) -> "Result":
    """`--out` may name the result itself, which loses nothing by it."""
    if arguments.out:
        output.check_destination("--out", arguments.out, {"data": data})

    from trees.analysis.result import Result

    return Result.from_dict(flags.read_json(arguments.result))


def _finish(arguments: argparse.Namespace, result: "Result", frame: Any, lines: list[str]) -> None:
    from trees.exports.formats import FORMATS

    if arguments.out:
        with output.writing(arguments.out), replacing(arguments.out) as file:
            file.write(FORMATS["json"].write(result))
    with output.clear_of(arguments.out):
        if arguments.json:
            output.print_json(frame.astype(object).where(frame.notna(), None).to_dict("records"))
        else:
            output.print_text("\n".join(map(printable, lines)))
