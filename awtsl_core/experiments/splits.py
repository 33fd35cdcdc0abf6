"""The protocols: which target clips a fit may see and which it is asked about, normalised."""

from dataclasses import dataclass

import numpy as np

from awtsl_core.errors import InputError
from awtsl_core.experiments.task import Task
from awtsl_core.methods.normalization import Normalizer
from awtsl_core.runtime.workspace import workspace

FOLDS = 5


@dataclass(frozen=True, eq=False)
class Split:
    """One fit's data. It holds no target label."""

    Xs: np.ndarray
    ys: np.ndarray
    source_speakers: np.ndarray
    X_target: np.ndarray  #: every target clip, normalised with what was learned from the `seen` ones
    target_speakers: np.ndarray
    seen: np.ndarray  #: a mask over the target: the clips that the fit sees
    notes: tuple[str, ...] = ()

    @property
    def Xt(self) -> np.ndarray:
        return self.X_target if self.seen.all() else self.X_target[self.seen]

    @property
    def asked(self) -> np.ndarray:
        """The clips that this fit's predictions are kept for: the held-out ones, or all if none is."""
        return self.seen if self.seen.all() else ~self.seen


def count_splits(protocol: str) -> int:
    return FOLDS if protocol == "holdout" else 1


def make_split(task: Task, normalize: str, protocol: str = "whole", seed: int = 0, fold: int = 0) -> Split:
    """Normalise the data of one fit. The held-out fifths are drawn at random, so no target label affects them."""
    seen = np.ones(len(task.target), bool)
    if protocol == "holdout":
        if len(seen) < FOLDS:
            raise InputError(
                f"The holdout protocol needs {FOLDS} target clips, and {task.target.name} has {len(seen)}."
            )
        seen = np.random.default_rng(seed).permutation(len(seen)) % FOLDS != fold
    key = "split", task.fingerprint, normalize, seen.tobytes()
    return workspace.cache.get(key, lambda: _normalized(task, normalize, seen))


def _normalized(task: Task, normalize: str, seen: np.ndarray) -> Split:
    source, target = task.source, task.target
    normalizer = Normalizer(normalize).fit(
        source.values,
        source.labels,
        target.values[seen],
        speakers=source.speakers,
        target_speakers=target.speakers[seen],
    )
    Xs = normalizer.transform(source.values, source.speakers, corpus="source")
    X_target = normalizer.transform(target.values, target.speakers)
    return Split(Xs, source.labels, source.speakers, X_target, target.speakers, seen, tuple(normalizer.notes_))
