"""The options that commands share, and how they become an experiment."""

import argparse
from collections.abc import Sequence
from typing import Any

from awtsl_core.errors import InputError
from awtsl_core.experiments.experiment import CLASSIFIERS, PROTOCOLS, Experiment
from awtsl_core.features import FEATURE_NAMES
from awtsl_core.methods.normalization import NORMALIZATIONS

_SETTINGS = ("method", "features", "normalize", "classifier", "protocol", "emotions", "seed", "max_clips")

CORPUS_HELP = "a folder, a table, or a name such as demo-studio"


def add_feature_options(parser: argparse.ArgumentParser, default: str = Experiment.features) -> None:
    parser.add_argument("--features", type=str.lower, choices=FEATURE_NAMES, help=f"default: {default}")
    parser.add_argument("--model-dir", metavar="FOLDER", help="Whisper weights to use")


def add_setup_options(parser: argparse.ArgumentParser, features: str = Experiment.features) -> None:
    """Everything but the corpora and the method. Each is None when it is not given."""
    add_feature_options(parser, features)
    for name, choices in (("normalize", NORMALIZATIONS), ("classifier", CLASSIFIERS), ("protocol", PROTOCOLS)):
        parser.add_argument(f"--{name}", type=str.lower, choices=choices, help=f"default: {getattr(Experiment, name)}")
    parser.add_argument(
        "--emotions", metavar="A,B,C", help="default: the papers' five, else the labels that are shared"
    )
    parser.add_argument("--max-clips", type=int, metavar="N", help="take a stratified subsample of each corpus")
    parser.add_argument("--seed", type=int, metavar="N", help="default: 0")
    add_json_option(parser)


def add_method_options(parser: argparse.ArgumentParser, default: str = Experiment.method) -> None:
    parser.add_argument("--method", type=str.lower, help=f"see awtsl methods; default: {default}")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="a parameter; repeatable")


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON value and nothing else")


def given_settings(args: argparse.Namespace) -> dict[str, Any]:
    """`Experiment`'s keyword arguments, for the options that were given."""
    return {name: getattr(args, name) for name in _SETTINGS if getattr(args, name, None) is not None}


def assignments(texts: Sequence[str]) -> dict[str, Any]:
    for text in texts:
        if "=" not in text:
            raise InputError(f"A parameter is given as NAME=VALUE, such as alpha=0.1, not '{text}'.")
    return {
        name.strip().lower().replace("-", "_"): value.strip() for name, value in (text.split("=", 1) for text in texts)
    }


def experiment_from(args: argparse.Namespace, base: Experiment) -> Experiment:
    """`base`, changed by the options that were given."""
    experiment = base.replace(**given_settings(args))
    return experiment.replace(params={**experiment.params, **assignments(args.set)})
