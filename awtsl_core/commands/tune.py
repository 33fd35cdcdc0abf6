"""`awtsl tune`: search a method's weights on one pair of corpora."""

import argparse
from pathlib import Path
from typing import Any

from awtsl_core.commands import options, studying
from awtsl_core.commands.output import Outputs, print_json, prints_to_stderr, show
from awtsl_core.errors import InputError
from awtsl_core.experiments.experiment import SEARCHES, Experiment
from awtsl_core.studies import grids


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", nargs="+", metavar="SOURCE", help=f"{options.CORPUS_HELP}; several are pooled")
    parser.add_argument("target", metavar="TARGET", help="it needs no labels")
    parser.add_argument("--select", type=str.lower, choices=SEARCHES, default="circular", help="default: circular")
    parser.add_argument(
        "--sweep",
        action="append",
        default=[],
        metavar="NAME[=A,B,C]",
        help="try these values, or five around the default; repeatable. Without it, every weight is searched",
    )
    studying.add_study_options(parser)
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="write every trial to a CSV")
    options.add_method_options(parser)
    options.add_setup_options(parser)


def run(args: argparse.Namespace) -> None:
    from awtsl_core.report.study_files import choices_text, trials_csv
    from awtsl_core.report.summary import result_json, result_text
    from awtsl_core.studies.tuning import Tuning

    experiment = options.experiment_from(args, Experiment(args.source, args.target))
    axes = _axes(args, experiment)
    outputs = Outputs([args.output], [*args.source, args.target], experiment.features)
    corpora = studying.load_corpora([*experiment.source, experiment.target], experiment.features)
    with prints_to_stderr():
        tuning = Tuning(corpora, experiment, axes, grids.DEFAULT_TRIALS if args.trials is None else args.trials)
    tuning.check_select(args.select)
    studying.run_study(tuning, args)
    with prints_to_stderr():
        result = tuning.result(args.select)
    if args.output:
        outputs.write(args.output, trials_csv(tuning))
    if args.json:
        trials = tuning.records()
        choices = {select: trial for trial in trials for select in trial["chosen_by"]}
        print_json(result_json(result) | {"choices": choices, "trials": trials})
    else:
        show(f"{result_text(result)}\n\n{choices_text(tuning)}")


def _axes(args: argparse.Namespace, experiment: Experiment) -> dict[str, Any]:
    """A weight that `--set` holds is taken out of the paper's grid, and one that `--sweep` names replaces its own."""
    grid = grids.paper_grid(experiment.method) if args.grid == "paper" else {}
    swept = options.assignments([text if "=" in text else f"{text}=" for text in args.sweep])
    for name in swept.keys() & experiment.params.keys():
        raise InputError(f"{name} is both set and swept; leave one of them out.")
    if args.trials is not None and (grid or swept):
        raise InputError("A sweep tries every point of its grid, so leave --trials out.")
    axes = {name: values for name, values in grid.items() if name not in experiment.params}
    if grid and not axes and not swept:
        raise InputError("--set holds every weight of the paper's grid, so there is nothing to sweep.")
    return axes | {name: values.replace(",", " ").split() or None for name, values in swept.items()}
