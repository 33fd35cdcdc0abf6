"""What `tune` and `compare` share: their options, loading the corpora, and running the trials."""

import argparse
from collections.abc import Iterable
from typing import TYPE_CHECKING

from awtsl_core.commands.output import progress_bar, tell
from awtsl_core.studies.grids import DEFAULT_TRIALS

if TYPE_CHECKING:
    from awtsl_core.dataset import Dataset
    from awtsl_core.studies.study import Study


def add_study_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--grid",
        type=str.lower,
        choices=["paper", "around"],
        help="sweep the paper's grid, or search around the defaults (the default)",
    )
    parser.add_argument(
        "--trials", type=int, metavar="N", help=f"settings to try in a search; default: {DEFAULT_TRIALS}"
    )
    parser.add_argument("--workers", type=int, default=0, metavar="N", help="processes to use; default: one a core")
    parser.add_argument("--scheduler", default="", metavar="ADDRESS", help="run the trials on this Dask cluster")


def load_corpora(names: Iterable[str], features: str) -> "dict[str, Dataset]":
    from awtsl_core.loading import load_dataset

    with progress_bar() as progress:
        return {name: load_dataset(name, features, progress=progress) for name in names}


def run_study(study: "Study", args: argparse.Namespace) -> None:
    if study.outcomes and not study.finished:
        tell(f"Resuming: {len(study.outcomes):,} of {len(study.trials):,} trials are finished.")
    try:
        with progress_bar("Fitting", "trial") as progress:
            study.run(progress, workers=args.workers, scheduler=args.scheduler)
    except KeyboardInterrupt:
        tell(f"Stopped after {len(study.outcomes):,} of {len(study.trials):,} trials; the same command resumes.")
        raise
