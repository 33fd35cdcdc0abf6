"""`awtsl run`: one experiment."""

import argparse
from pathlib import Path

from awtsl_core.commands import options
from awtsl_core.commands.output import check_output, print_json, progress_bar, tell
from awtsl_core.evaluation.experiment import Experiment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "awtsl run SOURCE [SOURCE ...] TARGET [options]\n       awtsl run RUN_FILE [options]"
    parser.add_argument("corpora", nargs="+", metavar="CORPUS", help=f"{options.CORPUS_HELP}; sources are pooled")
    options.add_method_options(parser)
    options.add_setup_options(parser)
    parser.add_argument("--save", type=Path, metavar="FILE", help="write a run file, which awtsl run replays")
    parser.add_argument("--report", type=Path, metavar="FILE", help="write a self-contained HTML report")


def run(args: argparse.Namespace) -> None:
    from awtsl_core.evaluation import running
    from awtsl_core.export import repeat, summary

    *sources, target = args.corpora
    base, expected = (Experiment(sources, target), "") if sources else repeat.read_run_file(Path(target))
    experiment = options.experiment_from(args, base)
    for path in (args.save, args.report):
        check_output(path, *args.corpora)
    with progress_bar() as progress:
        result = running.run(experiment, progress=progress)
    if expected and experiment == base and repeat.predictions_digest(result) != expected:
        tell("These predictions differ from the run file's: the corpora, the release or the machine's rounding differ.")

    if args.save:
        *sources, target = (_from_anywhere(corpus) for corpus in (*experiment.source, experiment.target))
        args.save.write_text(repeat.run_file(result, result.experiment.replace(source=sources, target=target)), "utf-8")
    if args.report:
        from awtsl_core.export.report import report_html

        args.report.write_text(report_html([result]), "utf-8")
    if args.json:
        print_json(summary.result_json(result))
    else:
        print(summary.result_text(result))


def _from_anywhere(corpus: str) -> str:
    from awtsl_core.corpora.library import Library

    return corpus if corpus in Library().names() else str(Path(corpus).expanduser().absolute())
