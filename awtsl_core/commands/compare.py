"""`awtsl compare`: every ordered pair of corpora × methods."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from awtsl_core.commands import options, studying
from awtsl_core.commands.output import Outputs, print_json, show
from awtsl_core.errors import InputError
from awtsl_core.experiments.experiment import SEARCHES
from awtsl_core.experiments.registry import method_class

if TYPE_CHECKING:
    from awtsl_core.studies.comparison import Plan


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("corpora", nargs="+", metavar="CORPUS", help=f"{options.CORPUS_HELP}; two or more")
    add(
        "--methods",
        action=options.Register,
        metavar="A,B,C",
        help="names, all, or FILE.py:Class; none is always included",
    )
    add("--preset", type=str.lower, choices=["awtsl", "tsnmf"], help="that paper's experiment; other options change it")
    add("--select", type=str.lower, choices=["defaults", *SEARCHES], help="what chooses the weights; default: defaults")
    add("--metric", type=str.lower, choices=["uar", "accuracy"], help="default: uar")
    add("--set", action="append", default=[], metavar="[METHOD.]NAME=VALUE", help="hold a parameter; repeatable")
    studying.add_study_options(parser)
    add("--recall", action="store_true", help="print each pair's recall of each emotion too")
    add("-o", "--output", type=Path, action="append", default=[], metavar="FILE", help=".csv, .md or .tex; repeatable")
    options.add_setup_options(parser)


def run(args: argparse.Namespace) -> None:
    from awtsl_core.corpora.library import Library
    from awtsl_core.report import study_files
    from awtsl_core.report.comparison_tables import ComparisonTables, published_table
    from awtsl_core.studies.comparison import Comparison, check_count

    plan = _plan(args)
    check_count(len(set(args.corpora)))
    for path in args.output:
        if path.suffix.lower() not in study_files.FORMATS:
            raise InputError(f"Cannot write {path}: the name must end in {', '.join(study_files.FORMATS)}.")
    outputs = Outputs(args.output, args.corpora, plan.features)
    corpora = studying.load_corpora(args.corpora, plan.features)
    comparison = Comparison(corpora, plan, Library())
    studying.run_study(comparison, args)
    for path in args.output:
        outputs.write(path, study_files.FORMATS[path.suffix.lower()](comparison))
    if args.json:
        print_json(study_files.comparison_json(comparison))
        return
    report = ComparisonTables(comparison)
    tables = [report.scores(), report.means(), *(map(report.recall, comparison.usable_pairs) if args.recall else ())]
    tables += [published_table(report.paper)] if report.paper else []
    show("\n\n".join(map(study_files.table_text, tables)))


def _plan(args: argparse.Namespace) -> "Plan":
    from awtsl_core.studies.comparison import Plan

    plan = Plan.of_paper(args.preset) if args.preset else Plan()
    given = {name: getattr(args, name) for name in ("select", "metric", "trials") if getattr(args, name) is not None}
    if args.methods is not None:
        given["methods"] = args.methods
    setup = {**plan.setup, **options.given_settings(args)}
    plan = replace(plan, **given, paper_grids=args.grid == "paper" if args.grid else plan.paper_grids, setup=setup)
    if plan.select == "defaults" and (args.grid or args.trials is not None):
        raise InputError("--grid and --trials describe a search; add --select circular or --select target-labels.")
    return replace(plan, held=_held(options.assignments(args.set), plan.methods))


def _held(assigned: dict[str, Any], methods: Sequence[str]) -> dict[str, Any]:
    """A bare name goes to every method that has such a parameter."""
    held: dict[str, Any] = {}
    for text, value in sorted(assigned.items(), key=lambda item: "." in item[0]):
        owner, _, name = text.rpartition(".")
        owners = [m for m in methods if owner in ("", m.replace("-", "_")) and name in method_class(m).parameters()]
        if not owners:
            raise InputError(f"None of the chosen methods has a parameter '{text}'; see awtsl methods.")
        for method in owners:
            held[method] = held.get(method, {}) | method_class(method).check_params({name: value})
    return held
