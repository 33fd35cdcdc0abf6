"""Running an experiment: corpus → features → normalise → method → classifier → result."""

import time
from dataclasses import replace
from typing import TYPE_CHECKING, cast

import numpy as np

from awtsl_core.errors import Cancelled
from awtsl_core.evaluation.classifiers import SUPERVISED, Predictions, most_probable
from awtsl_core.evaluation.experiment import Experiment
from awtsl_core.evaluation.result import Result, embed_target
from awtsl_core.evaluation.splits import Split, count_splits, make_split
from awtsl_core.evaluation.task import Task, make_task
from awtsl_core.jobs import Progress, no_progress
from awtsl_core.memo import Memo
from awtsl_core.methods import method_class
from awtsl_core.methods.base import Callback, Method
from awtsl_core.methods.linalg import unit_rows
from awtsl_core.methods.params import Value

if TYPE_CHECKING:
    from awtsl_core.corpora.library import Library
    from awtsl_core.methods.selftrain import SelfTraining

_defaults: Memo[dict[str, Value]] = Memo(256)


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
        load_dataset(corpus, experiment.features, library=library, progress=progress)
        for corpus in (*experiment.source, experiment.target)
    )
    if unlabelled:
        target = replace(target, labels=np.full(len(target), ""))
    return make_task(sources, target, experiment.emotions, experiment.max_clips, experiment.seed)


def evaluate(task: Task, experiment: Experiment, callback: Callback | None = None) -> Result:
    """Fit and classify on corpora that are already loaded. The two reference scores wait until they are asked for.

    Raises:
        Cancelled: The callback stopped a fit.
    """
    kind = method_class(experiment.method)
    kind.check_size(len(task.source), len(task.target))
    predicted, confidence = np.empty(len(task.target), np.array(task.classes).dtype), np.empty(len(task.target))
    seconds, saturated = 0.0, frozenset(kind.parameters())
    for fold in range(count_splits(experiment.protocol)):
        split = make_split(task, experiment.normalize, experiment.protocol, experiment.seed, fold)
        started = time.perf_counter()
        pinned = pin(task, experiment)
        method = fit(kind.from_params(pinned.params, experiment.seed), split, callback)
        seconds += time.perf_counter() - started
        saturated &= method.saturated_
        answer = classify(method, split, experiment.classifier)
        predicted[split.asked], confidence[split.asked] = answer.labels, answer.confidence
        if fold == 0:
            shown, notes = method, [*task.notes, *split.notes, *method.notes_]
    if len(set(predicted)) == 1:
        notes.append(f"Every target clip was given the same label, {predicted[0]}: this set-up tells none apart.")
    return Result(
        pinned, task, shown, predicted, confidence, seconds, _selected_by(task, pinned), tuple(notes), saturated
    )


def pin(task: Task, experiment: Experiment) -> Experiment:
    """The same experiment with nothing left to a default."""
    params = default_params(task, experiment) | dict(experiment.params)
    return experiment.replace(params=params, emotions=task.classes, selected_by=experiment.selected_by)


def default_params(task: Task, experiment: Experiment) -> dict[str, Value]:
    """Every parameter's default on this task. One that follows the data may follow the experiment's dimension too."""
    kind = method_class(experiment.method)
    fixed = {name: param.default for name, param in kind.parameters().items() if param.default is not None}
    if len(fixed) == len(kind.parameters()):
        return fixed
    size = {name: experiment.params.get(name, value) for name, value in fixed.items() if name == "n_components"}
    setting = experiment.normalize, experiment.protocol, experiment.seed

    def resolve() -> dict[str, Value]:
        split = make_split(task, *setting)
        return kind.from_params(size, experiment.seed).resolve_params(split.Xs, split.ys, split.Xt) | fixed

    return dict(_defaults.get((task.fingerprint, kind.name, setting, *size.values()), resolve))


def fit(method: Method, split: Split, callback: Callback | None = None) -> Method:
    method.fit(
        split.Xs,
        split.ys,
        split.Xt,
        source_speakers=split.source_speakers,
        target_speakers=split.target_speakers[split.seen],
        callback=callback,
    )
    if method.stop_reason_ == "cancelled":
        raise Cancelled
    return method


def classify(method: Method, split: Split, classifier: str) -> Predictions:
    """Label the clips that this split asks about."""
    embedded = embed_target(method, split)
    if method.classifies:
        return most_probable(method.classes_, cast("SelfTraining", method).probabilities(embedded[split.asked]))
    if classifier in SUPERVISED:
        return SUPERVISED[classifier](method.source_embedding_, split.ys, embedded[split.asked])
    subspace = replace(split, Xs=unit_rows(method.source_embedding_), X_target=unit_rows(embedded))
    return classify(fit(method_class(classifier)(random_state=method.random_state), subspace), subspace, classifier)


def _selected_by(task: Task, pinned: Experiment) -> str:
    if pinned.selected_by:
        return pinned.selected_by
    if pinned.params == default_params(task, pinned):
        return "defaults"
    return "target-labels" if task.labelled else "hand"
