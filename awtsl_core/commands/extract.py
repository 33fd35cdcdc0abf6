"""`awtsl extract`: a corpus's features as a table."""

import argparse
from dataclasses import asdict
from pathlib import Path

from awtsl_core.commands import options
from awtsl_core.commands.output import Outputs, print_json, progress_bar, show, tell
from awtsl_core.experiments.experiment import Experiment
from awtsl_core.features import uses_opensmile


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", metavar="CORPUS", help=options.CORPUS_HELP)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help="a .csv or .parquet file")
    options.add_feature_options(parser)
    options.add_json_option(parser)


def run(args: argparse.Namespace) -> None:
    from awtsl_core.corpora.tables import check_table_name, write_table
    from awtsl_core.features import OPENSMILE_TERMS
    from awtsl_core.loading import load_dataset

    check_table_name(args.output)
    feature_set = args.features or Experiment.features
    outputs = Outputs([args.output], [args.corpus], feature_set)
    with progress_bar() as progress:
        dataset = load_dataset(args.corpus, feature_set, progress=progress)
    write_table(dataset, args.output, outputs.inputs)

    clips, features = dataset.values.shape
    if args.json:
        counts = {"output": str(args.output), "clips": clips, "features": features, "synthetic": dataset.synthetic}
        print_json(counts | {"skipped": [asdict(skipped) for skipped in dataset.skipped]})
        return
    for skipped in dataset.skipped:
        tell(f"Skipped {skipped.file}: {skipped.reason}")
    for note in dataset.notes:
        tell(note)
    show(f"Wrote {clips:,} {'synthetic ' * dataset.synthetic}clips × {features:,} features to {args.output}.")
    if uses_opensmile(dataset.features):
        tell(OPENSMILE_TERMS)
