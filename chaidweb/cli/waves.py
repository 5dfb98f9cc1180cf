"""`chaidweb monitor` and `chaidweb next-wave`."""

import argparse
from pathlib import Path

from chaidweb.cli import flags, output
from trees.base.errors import InputError
from trees.base.wording import printable


def add_commands(add_parser: flags.AddParser) -> None:
    parser = add_parser("monitor", help="follow a tree over later tables, and flag the segments that moved")
    parser.add_argument("result", type=Path, metavar="RESULT.json", help="from analyze --json")
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE", help="the waves, the latest last")
    parser.add_argument("--out", type=Path, metavar="FILE.html", help="write the monitoring report")
    flags.add_reading(parser)
    flags.add_json(parser)
    parser.set_defaults(run=_monitor)

    parser = add_parser("next-wave", help="run a result's settings on other data, and align the two trees")
    parser.add_argument("result", type=Path, metavar="RESULT.json", help="from analyze --json")
    flags.add_source(parser)
    flags.add_json(parser)
    parser.set_defaults(run=_next_wave)


def _monitor(arguments: argparse.Namespace) -> None:
    files, out = arguments.files, arguments.out
    if out:
        inputs = {"result": arguments.result, **{f"wave {path}": path for path in files}}
        output.check_destination("--out", out, inputs)
        if out.suffix.lower() not in ("", ".html", ".htm"):
            raise InputError(f"The report cannot be a {out.suffix} file. Give a name that ends in .html.")
    are_distinct = len({path.stem for path in files}) == len(files)
    waves = {path.stem if are_distinct else str(path): path for path in files}
    values, read = flags.read_json(arguments.result), flags.read_options(arguments)

    from trees.analysis.result import Result
    from trees.analysis.trend import monitor
    from trees.exports.monitoring import write_monitoring
    from trees.reports.terminal.text import table_lines
    from trees.reports.trend import TrendWords

    with output.progress_line() as progress:
        trend = monitor(Result.from_dict(values), waves, read=read, progress=progress)
    output.warn(f"{wave.name}: {note}" for wave in trend.waves for note in wave.scored.notes)
    if out:
        with output.writing(out):
            write_monitoring(trend, out)
    with output.clear_of(out):
        if arguments.json:
            output.print_json(trend.to_dict())
            return
        said = TrendWords(trend)
        lines = [f"{said.verdict.headline}. {said.verdict.explanation}"]
        lines += [*(f"  {segment}. {how}" for segment, how in said.movers), ""]
        output.print_text(
            "\n".join([*map(printable, lines), *table_lines(said.waves_table, most=len(files))])
        )


def _next_wave(arguments: argparse.Namespace) -> None:
    values, options = flags.read_json(arguments.result), flags.source_options(arguments)

    from trees.analysis.labelling import labelled
    from trees.analysis.next_wave import next_wave
    from trees.analysis.result import Result
    from trees.reports.pages.two_runs_page import two_runs_context

    earlier = Result.from_dict(values)
    with output.progress_line() as progress:
        later, compared = next_wave(earlier, flags.location(arguments), progress=progress, **options)
    output.warn([*later.notes, *labelled(later).warnings])
    if arguments.json:
        output.print_json(later.to_dict() | {"against_earlier": compared.to_dict()})
        return
    context = two_runs_context(compared, (labelled(earlier), labelled(later)), ("Earlier", "Later"))
    said = context["result_view"]["verdict"]
    lines = [f"{said.headline}. {said.explanation}".strip()]
    lines += [f"  {each.label}: {each.value} ({each.note})" for each in said.figures]
    output.print_text("\n".join(map(printable, lines)))
