"""Running an experiment: corpus → features → normalise → method → classifier → result."""

import time
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from awtsl_core.experiments.defaults import make_method, pin
from awtsl_core.experiments.experiment import Experiment
from awtsl_core.experiments.registry import method_class
from awtsl_core.experiments.result import Result
from awtsl_core.experiments.selection import selected_by
from awtsl_core.experiments.splits import Split, count_splits, make_split
from awtsl_core.experiments.task import Task, make_task
from awtsl_core.methods.base import Method
from awtsl_core.methods.classifiers import Labeller, Predictions
from awtsl_core.methods.estimator import Callback
from awtsl_core.runtime.cache import digest
from awtsl_core.runtime.jobs import Progress, no_progress

if TYPE_CHECKING:
    from awtsl_core.corpora.library import Library


def run(experiment: Experiment, *, library: "Library | None" = None, progress: Progress = no_progress) -> Result:
    """Run an experiment, extracting any features that are not stored yet.

    Raises:
        InputError: A corpus cannot be read, or the corpora do not fit each other or the method.
    """
    return evaluate(load_task(experiment, library=library, progress=progress), experiment)


def load_task(
    experiment: Experiment,
    *,
    library: "Library | None" = None,
    progress: Progress = no_progress,
    unlabelled: bool = False,
) -> Task:
    """The experiment's corpora. `unlabelled` drops the target's labels, so that every clip of it is kept."""
    from awtsl_core.loading import load_dataset  # workers that only evaluate need no audio libraries

    *sources, target = (
        experiment.data.get(corpus) or load_dataset(corpus, experiment.features, library=library, progress=progress)
        for corpus in (*experiment.source, experiment.target)
    )
    if unlabelled:
        target = replace(target, labels=np.full(len(target), ""))
    return make_task(sources, target, experiment.emotions, experiment.max_clips, experiment.seed)


def evaluate(task: Task, experiment: Experiment, callback: Callback | None = None) -> Result:
    """Fit and classify on corpora that are already loaded. The two reference scores wait until they are asked for.

    Raises:
        Cancelled: The callback raised it.
    """
    kind = method_class(experiment.method)
    kind.check_size(len(task.source), len(task.target))
    predicted, confidence = np.empty(len(task.target), np.array(task.classes).dtype), np.empty(len(task.target))
    seconds, saturated = 0.0, frozenset(kind.parameters())
    for fold in range(count_splits(experiment.protocol)):
        split = make_split(task, experiment.normalize, experiment.protocol, experiment.seed, fold)
        started = time.perf_counter()
        pinned = pin(task, experiment)
        method = fit(make_method(pinned), split, callback)
        seconds += time.perf_counter() - started
        saturated &= method.saturated_
        answer = classify(method, split, experiment.classifier)
        predicted[split.asked], confidence[split.asked] = answer.labels, answer.confidence
        if fold == 0:
            shown, notes = method, [*task.notes, *split.notes, *method.notes_]
    if len(set(predicted)) == 1:
        notes.append(f"Every target clip was given the same label, {predicted[0]}: this set-up tells none apart.")
    if (chosen_by := selected_by(task, pinned)) != pinned.selected_by:
        pinned = pinned.replace(selected_by="")  # a claim that no longer holds must not reach a link or a run file
    fingerprint = digest(task.fingerprint, pinned.fingerprint)
    return Result(pinned, task, shown, predicted, confidence, seconds, chosen_by, tuple(notes), saturated, fingerprint)


def fit(method: Method, split: Split, callback: Callback | None = None) -> Method:
    return method.fit(
        split.Xs,
        split.ys,
        split.Xt,
        speakers=split.source_speakers,
        target_speakers=split.target_speakers[split.seen],
        callback=callback,
    )


def classify(method: Method, split: Split, classifier: str) -> Predictions:
    """Label the clips that this split asks about."""
    labeller = Labeller(method, classifier, split.ys, split.source_speakers, split.target_speakers[split.seen])
    if split.seen.all():
        return labeller.label_fitted()
    return labeller.label_new(split.X_target[split.asked], split.target_speakers[split.asked])
