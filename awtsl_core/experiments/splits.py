"""The protocols: which target clips a fit may see and which it is asked about, and the fit on them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from awtsl_core.errors import InputError
from awtsl_core.experiments.task import Task
from awtsl_core.methods.base import Method
from awtsl_core.methods.classifiers import Labeller, Predictions
from awtsl_core.methods.estimator import Callback
from awtsl_core.methods.hints import known_codes
from awtsl_core.methods.normalization import Normalizer
from awtsl_core.runtime.cache import digest
from awtsl_core.runtime.workspace import workspace

FOLDS = 5


@dataclass(frozen=True, eq=False)
class Split:
    """One fit's data. It holds no target label but those that the user gave as `known`."""

    Xs: np.ndarray
    ys: np.ndarray
    source_speakers: np.ndarray
    X_target: np.ndarray  #: every target clip, normalised with what was learned from the `seen` ones
    target_speakers: np.ndarray
    seen: np.ndarray  #: a mask over the target: the clips that the fit sees
    notes: tuple[str, ...] = ()
    shares: Mapping[str, float] | None = None  #: of the target, told or estimated; None for an even mixture
    known: np.ndarray | None = None  #: for every target clip, a label that it must keep, or ""
    trust: float = 1.0  #: the method's part in the answer
    source_says: np.ndarray | None = None  #: the other part: probabilities for the `asked` clips

    @property
    def Xt(self) -> np.ndarray:
        return self.X_target if self.seen.all() else self.X_target[self.seen]

    @property
    def asked(self) -> np.ndarray:
        """The clips that this fit's predictions are kept for: the held-out ones, or all if none is."""
        return self.seen if self.seen.all() else ~self.seen


def count_splits(protocol: str) -> int:
    return FOLDS if protocol == "holdout" else 1


def make_split(
    task: Task,
    normalize: str,
    protocol: str = "whole",
    seed: int = 0,
    fold: int = 0,
    *,
    shares: Mapping[str, float] | None = None,
    known: np.ndarray | None = None,
) -> Split:
    """Normalise the data of one fit. The held-out fifths are drawn at random, so no target label affects them."""
    seen = np.ones(len(task.target), bool)
    if protocol == "holdout":
        if len(seen) < FOLDS:
            raise InputError(
                f"The holdout protocol needs {FOLDS} target clips, and {task.target.name} has {len(seen)}."
            )
        seen = np.random.default_rng(seed).permutation(len(seen)) % FOLDS != fold
    key = "split", task.fingerprint, normalize, seen.tobytes(), digest(shares, known)
    return workspace.cache.get(key, lambda: _normalized(task, normalize, seen, shares, known))


def _normalized(
    task: Task, normalize: str, seen: np.ndarray, shares: Mapping[str, float] | None, known: np.ndarray | None
) -> Split:
    source, target = task.source, task.target
    normalizer = Normalizer(normalize, memory=workspace.cache)
    Xs = normalizer.fit_transform(
        source.values,
        source.labels,
        target.values[seen],
        speakers=source.speakers,
        target_speakers=target.speakers[seen],
        corpora=task.corpora,
        shares=shares,
        known=None if known is None else known[seen],
    )
    X_target = normalizer.transform(target.values, target.speakers)
    source_says = normalizer.source_says(None if seen.all() else target.values[~seen])
    estimate = normalizer.shares_, known, normalizer.trust_, source_says
    return Split(
        Xs, source.labels, source.speakers, X_target, target.speakers, seen, tuple(normalizer.notes_), *estimate
    )


def fit(method: Method, split: Split, callback: Callback | None = None) -> Method:
    return method.fit(
        split.Xs,
        split.ys,
        split.Xt,
        speakers=split.source_speakers,
        target_speakers=split.target_speakers[split.seen],
        shares=split.shares,
        known=None if split.known is None else split.known[split.seen],
        callback=callback,
    )


def classify(method: Method, split: Split, classifier: str) -> Predictions:
    """Label the clips that this split asks about."""
    labeller = Labeller(method, classifier, split.ys, split.source_speakers, split.target_speakers[split.seen])
    if split.seen.all():
        answer = labeller.label_fitted()
    else:
        answer = labeller.label_new(split.X_target[split.asked], split.target_speakers[split.asked])
    known = known_codes(split.known, answer.classes, len(split.seen))[split.asked]
    return answer.leaning(split.trust, split.source_says).keeping(known)
