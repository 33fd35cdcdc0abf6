"""`awtsl predict`: an emotion, with every emotion's probability, for every clip of the target."""

import argparse
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from awtsl_core.commands import options
from awtsl_core.commands.output import Outputs, print_json, progress_bar, show, tell
from awtsl_core.errors import InputError
from awtsl_core.experiments.experiment import MOST_ACCURATE

if TYPE_CHECKING:
    from awtsl_core.corpora.corpus import Corpus
    from awtsl_core.labelling.labels import Labels


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "awtsl predict [SOURCE ...] TARGET [options]\n       awtsl predict --model FILE TARGET [options]"
    add = parser.add_argument
    add(
        "corpora",
        nargs="+",
        metavar="CORPUS",
        help="the sources, which are pooled; with none, all your labelled corpora. Then the target: a corpus, whose "
        "labels are ignored, or any number of recordings",
    )
    add("-o", "--output", type=Path, metavar="FILE", help="the CSV to write; default: standard output")
    add("--least-certain-first", action="store_true", help="sort by confidence, for checking by ear")
    add("--shares", action="append", default=[], metavar="EMOTION=SHARE", help="expected, as neutral=0.7; repeatable")
    add("--known", type=Path, metavar="FILE", help="a list of file and label that the fit keeps fixed")
    add(
        "--cut",
        action=argparse.BooleanOptionalAction,
        help="cut recordings over 20 s at their pauses; default: those named",
    )
    add("--audacity", type=Path, metavar="FILE", help="write one recording's times as Audacity labels")
    add("--textgrid", type=Path, metavar="FILE", help="write them as a Praat TextGrid")
    add("--save-model", type=Path, metavar="FILE", help="write a model that labels new clips with no source at hand")
    add("--model", type=Path, metavar="FILE", help="label with a saved model")
    options.add_method_options(parser, MOST_ACCURATE["method"])
    options.add_setup_options(parser, MOST_ACCURATE["features"])


def run(args: argparse.Namespace) -> None:
    from awtsl_core.labelling.labels import read_known
    from awtsl_core.labelling.targets import is_recording, open_target
    from awtsl_core.plaintext import csv_text
    from awtsl_core.report import label_files

    first = 0 if args.model else next((at for at, one in enumerate(args.corpora) if is_recording(one)), -1)
    sources, target = args.corpora[:first], open_target(args.corpora[first:])
    if (args.audacity or args.textgrid) and (len(target.clips) > 1 or target.is_table):
        raise InputError("Times are written for one recording at a time; label that recording alone.")
    known = read_known(args.known) if args.known else None
    labels, outputs = _by_model(args, target, known) if args.model else _by_fitting(args, sources, target, known)

    def table() -> str:
        return csv_text(label_files.labels_table(labels, least_certain_first=args.least_certain_first))

    files: list[tuple[Path | None, Callable[[], str]]] = [
        (args.output, table),
        (args.audacity, lambda: label_files.audacity_text(labels)),
        (args.textgrid, lambda: label_files.textgrid_text(labels)),
    ]
    for path, make in files:
        if path:
            outputs.write(path, make())
    if args.json:
        print_json(_json(labels))
    elif args.output:
        show(label_files.labels_text(labels))
    else:
        print(table(), end="")
        tell(label_files.labels_text(labels))


def _by_model(args: argparse.Namespace, target: "Corpus", known: dict[str, str] | None) -> "tuple[Labels, Outputs]":
    from awtsl_core.labelling.models import read_model
    from awtsl_core.labelling.targets import load_target

    unused = [
        *(options.given_settings(args).keys() - {"features"}),
        *(name for name in ("set", "shares", "save_model") if getattr(args, name)),
    ]
    if unused:
        raise InputError(f"A saved model is not fitted again, so leave out --{min(unused).replace('_', '-')}.")
    model = read_model(args.model)
    features = model.features_for(target, args.features)
    outputs = _outputs(args, [], target, features)
    with progress_bar() as progress:
        return model.label(load_target(target, features, args.cut, progress), known), outputs


def _by_fitting(
    args: argparse.Namespace, sources: list[str], target: "Corpus", known: dict[str, str] | None
) -> "tuple[Labels, Outputs]":
    from awtsl_core.experiments.running import load_datasets
    from awtsl_core.labelling.fitting import label_by_fitting, usual_experiment
    from awtsl_core.labelling.models import learn_model
    from awtsl_core.labelling.targets import load_target

    experiment = options.experiment_from(args, usual_experiment(sources or None, target, args.corpora[-1]))
    pairs = [pair for text in args.shares for pair in re.split(r",(?=[^,\d][^,]*=)", text)]
    if not all("=" in pair for pair in pairs):
        raise InputError("A share is given as EMOTION=SHARE, such as neutral=0.7.")
    shares = {name.strip(): share for name, share in (pair.rsplit("=", 1) for pair in pairs)}
    outputs = _outputs(args, experiment.source, target, experiment.features)
    with progress_bar() as progress:
        corpora = load_datasets(experiment.source, experiment.data, experiment.features, progress=progress)
        clips = load_target(target, experiment.features, args.cut, progress)
        labels = label_by_fitting(corpora, clips, experiment, shares, known)
    if args.save_model:
        model = learn_model(corpora, labels.classes, experiment.features, labels)
        outputs.write(args.save_model, model.to_bytes())
        tell("\n".join([f"Saved the model to {args.save_model}. It was learnt from:", *model.terms]))
    return labels, outputs


def _outputs(args: argparse.Namespace, sources: Sequence[str], target: "Corpus", features: str) -> Outputs:
    read = [*map(Path, target.inputs), *filter(None, [args.known, args.model])]
    return Outputs([args.output, args.audacity, args.textgrid, args.save_model], sources, features, read)


def _json(labels: "Labels") -> dict[str, Any]:
    from awtsl_core.report.label_files import label_rows

    about: dict[str, Any] = {"classes": list(labels.classes), "synthetic": labels.synthetic, "notes": []}
    if labels.result:
        from awtsl_core.report.summary import result_json

        about = result_json(labels.result)
    return about | {
        "predictions": [{"label": None} | row for row in label_rows(labels) if "predicted" in row],
        "notes": list(dict.fromkeys([*about["notes"], *labels.notes])),
        "skipped": about.get("skipped", [asdict(one) for one in labels.target.skipped]),
    }
