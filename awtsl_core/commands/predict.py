"""`awtsl predict`: an emotion and a confidence for every clip of the target."""

import argparse
from pathlib import Path

from awtsl_core.commands import options
from awtsl_core.commands.output import Outputs, print_json, progress_bar, show, tell
from awtsl_core.experiments.experiment import MOST_ACCURATE, Experiment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", nargs="+", metavar="SOURCE", help=f"{options.CORPUS_HELP}; several are pooled")
    parser.add_argument("target", metavar="TARGET", help="every clip is labelled; any labels that it has are ignored")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="the CSV to write; default: standard output")
    parser.add_argument("--least-certain-first", action="store_true", help="sort by confidence, for checking by ear")
    options.add_method_options(parser, MOST_ACCURATE["method"])
    options.add_setup_options(parser, MOST_ACCURATE["features"])


def run(args: argparse.Namespace) -> None:
    from awtsl_core.experiments.running import evaluate, load_task
    from awtsl_core.plaintext import csv_text
    from awtsl_core.report.frames import predictions_table
    from awtsl_core.report.summary import result_json, result_text

    experiment = options.experiment_from(args, Experiment(args.source, args.target, **MOST_ACCURATE))
    outputs = Outputs([args.output], [*args.source, args.target], experiment.features)
    with progress_bar() as progress:
        result = evaluate(load_task(experiment, progress=progress, unlabelled=True), experiment)
    table = csv_text(predictions_table(result, least_certain_first=args.least_certain_first))
    if args.output:
        outputs.write(args.output, table)
    if args.json:
        print_json(result_json(result))
    elif args.output:
        show(result_text(result))
    else:
        print(table, end="")
        tell(result_text(result))
