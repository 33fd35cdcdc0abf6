"""Circular validation: how good a fit's labels for the target are, judged with no true label of the target.

A classifier is trained on those labels and sent back to the source, where the truth is known. The classifier is a
ridge regression on the normalised features, the same for every trial, so a trial cannot pass by a subspace that has
memorised the source. Labels that merely copy the source's decision boundary also come back well, so the same
classifier must predict each target clip's label from the other target clips too. `docs/tuning.md` has the evidence.
"""

import numpy as np
from scipy.special import softmax

from awtsl_core.experiments.splits import Split, make_split
from awtsl_core.experiments.task import Task
from awtsl_core.methods.ridge import LeaveOneOutRidge
from awtsl_core.runtime.workspace import workspace

_RIDGE = 1.0
_TEMPERATURE = 0.5


def circular_score(task: Task, normalize: str, predicted: np.ndarray) -> float:
    """From 0 to 1; higher is better. `predicted` holds an index into `task.classes` for each target clip."""
    split = make_split(task, normalize)
    Xs, regression = workspace.cache.get(("circular", task.fingerprint, normalize), lambda: _regression(split))
    labels = np.eye(len(task.classes))[predicted]
    P, left_out = regression.fit(labels - labels.mean(axis=0))
    on_source = _soft_recall(Xs @ P, np.searchsorted(task.classes, split.ys.astype(str)))
    return (on_source + _soft_recall(left_out, predicted)) / 2


def _regression(split: Split) -> tuple[np.ndarray, LeaveOneOutRidge]:
    """The centred source, and the regression on the centred target."""
    Xs, Xt = split.Xs - split.Xs.mean(axis=0), split.X_target - split.X_target.mean(axis=0)
    return Xs, LeaveOneOutRidge(Xt, np.ones(len(Xt)), _RIDGE)


def _soft_recall(scores: np.ndarray, classes: np.ndarray) -> float:
    """UAR with probabilities in place of hits, which is far less noisy. A class with no clip counts as 0."""
    probabilities = softmax(scores / (_TEMPERATURE * scores.std() or 1), axis=1)
    right = probabilities[np.arange(len(classes)), classes]
    return float(np.sum(right / np.bincount(classes)[classes]) / scores.shape[1])
