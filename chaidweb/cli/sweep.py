"""`chaidweb sweep`."""

import argparse
import sys

from chaidweb.cli import flags, output
from trees.analysis.experiment_plan import ExperimentPlan


def add_commands(add_parser: flags.AddParser) -> None:
    parser = add_parser("sweep", help="compare many sampled trees with the full one, and time them")
    flags.add_source(parser)
    group = parser.add_argument_group("experiment", "Every count is tried with every rate and design.")
    group.add_argument("--rates", type=_items, metavar="R,R", help="shares of the rows, such as 0.1,0.05")
    group.add_argument("--designs", type=_items, metavar="D,D", help="of balanced, paper and simple")
    group.add_argument("--repeats", metavar="N", help="draws of each. Default: 1.")
    group.add_argument("--by", metavar="rate|predictors|rows", help="what to vary. Default: rate.")
    group.add_argument("--counts", type=_items, metavar="N,N", help="of strongest predictors, or random rows")
    flags.add_settings(parser, without=("full", "holdout", "holdout_where", "folds"))
    flags.add_json(parser)
    parser.add_argument("--csv", action="store_true", help="write every draw as CSV")
    parser.set_defaults(run=_sweep)


def _items(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _sweep(arguments: argparse.Namespace) -> None:
    settings, options = flags.settings_from(arguments), flags.source_options(arguments)
    varied = {name: getattr(arguments, name) for name in ExperimentPlan.model_fields}

    from trees.analysis.api import sweep
    from trees.exports.draws import experiment_csv
    from trees.reports.experiment_tables import sweep_text

    with output.progress_line() as progress:
        found = sweep(flags.location(arguments), settings, progress=progress, **varied, **options)
    output.warn(found.notes)
    if arguments.json:
        output.print_json(found.to_dict())
    elif arguments.csv:
        sys.stdout.buffer.write(experiment_csv(found.rows))
    else:
        output.print_text(sweep_text(found.rows, found.plan.by, found.seconds))
