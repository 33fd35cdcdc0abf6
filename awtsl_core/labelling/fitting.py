"""Labelling a target by adapting to it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from awtsl_core.corpora.corpus import Corpus
from awtsl_core.corpora.demo import DEMO_NAMES
from awtsl_core.corpora.library import Library
from awtsl_core.dataset import Dataset
from awtsl_core.errors import InputError
from awtsl_core.experiments.experiment import MOST_ACCURATE, Experiment
from awtsl_core.experiments.running import evaluate
from awtsl_core.experiments.task import make_task
from awtsl_core.labelling.labels import MEANINGLESS, Labels, class_named, known_labels
from awtsl_core.labelling.targets import labelled_corpora

_RARE = "Too few of the sources have {}, so no clip is labelled so. Name the emotions to choose others."


def usual_experiment(sources: Any, target: Corpus, target_name: str) -> Experiment:
    """The most accurate set-up. With None for `sources`, all the user's labelled corpora, or else the demo voices."""
    if sources is None and not (sources := labelled_corpora(Library(), target.location)):
        offline = MOST_ACCURATE | {"features": Experiment.features}
        return Experiment(DEMO_NAMES, target_name, **offline)
    return Experiment(sources, target_name, **MOST_ACCURATE)


def label_by_fitting(
    sources: Sequence[Dataset],
    target: Dataset,
    experiment: Experiment,
    shares: Mapping[str, object] | None = None,
    known: Mapping[str, str] | None = None,
) -> Labels:
    """Fit on the sources and every target clip. Any labels that the target has are thrown away first."""
    target = replace(target, labels=np.full(len(target), ""))
    if known and 0 < experiment.max_clips < len(target):
        raise InputError("A subsample could leave out the known clips; drop either max_clips or the known labels.")
    task = make_task(sources, target, experiment.emotions, experiment.max_clips, experiment.seed)
    told = known_labels(task.target, task.classes, known or {})
    expected = _parsed_shares(shares, task.classes) if shares else None
    result = evaluate(task, experiment, shares=expected, known=told if known else None)
    rare = [] if experiment.emotions else [label for label in task.source_labels if label not in task.classes]
    notes = (*[MEANINGLESS] * task.source.synthetic, *[_RARE.format(", ".join(rare))] * bool(rare), *result.notes)
    return Labels(
        task.target,
        task.classes,
        result.probabilities,
        result.predicted,
        told,
        task.source.name,
        notes,
        task.synthetic,
        result,
    )


def _parsed_shares(shares: Mapping[str, object], classes: Sequence[str]) -> dict[str, float]:
    """Shares as people type them, such as Neutral and 70%. The fit checks their values."""
    parsed: dict[str, float] = {}
    for name, given in shares.items():
        label = class_named(classes, name)
        if label is None or label in parsed:
            raise InputError(f"Give a share once each to any of {', '.join(classes)}, and not to '{name}'.")
        text = str(given).strip().replace(",", ".")
        try:
            parsed[label] = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        except ValueError:
            raise InputError(f"The share of {label} must be a number such as 0.7 or 70%, not '{given}'.") from None
    return parsed
