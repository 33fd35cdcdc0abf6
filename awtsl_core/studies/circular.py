"""Circular validation: how good a fit's labels for the target are, judged with no true label of the target.

A classifier is trained on those labels and sent back to the source, where the truth is known. The classifier is a
ridge regression on the normalised features, the same for every trial, so a trial cannot pass by a subspace that has
memorised the source. Labels that merely copy the source's decision boundary also come back well, so the same
classifier must predict each target clip's label from the other target clips too. `docs/tuning.md` has the evidence.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from awtsl_core.evaluation.splits import Split, make_split
from awtsl_core.evaluation.task import Task
from awtsl_core.memo import Memo

_RIDGE = 1.0
_TEMPERATURE = 0.5


class _Judge(NamedTuple):
    Xs: np.ndarray
    Xt: np.ndarray
    fit: np.ndarray  #: times the target's labels, gives the regression's weights
    leverage: np.ndarray  #: how much of each target clip's fitted value is its own label


_judges: Memo[_Judge] = Memo(200e6, lambda judge: sum(part.nbytes for part in judge))


def circular_score(task: Task, normalize: str, predicted: np.ndarray) -> float:
    """From 0 to 1, for one predicted place in `task.classes` a target clip. Higher is better."""
    split = make_split(task, normalize)
    judge = _judges.get((task.fingerprint, normalize), lambda: _judge(split))
    labels = np.eye(len(task.classes), dtype=judge.fit.dtype)[predicted]
    labels -= labels.mean(axis=0)
    weights = judge.fit @ labels
    returned = _soft_recall(judge.Xs @ weights, np.searchsorted(task.classes, split.ys.astype(str)))
    coherent = _soft_recall((judge.Xt @ weights - judge.leverage * labels) / (1 - judge.leverage), predicted)
    return (returned + coherent) / 2


def _judge(split: Split) -> _Judge:
    Xs, Xt = split.Xs - split.Xs.mean(axis=0), split.X_target - split.X_target.mean(axis=0)
    wide = len(Xt) < Xt.shape[1]
    gram = Xt @ Xt.T if wide else Xt.T @ Xt
    inverse = np.linalg.inv(gram + _RIDGE * np.eye(len(gram), dtype=gram.dtype))
    fit = Xt.T @ inverse if wide else inverse @ Xt.T
    return _Judge(Xs, Xt, fit, np.einsum("ij,ji->i", Xt, fit)[:, None])


def _soft_recall(scores: np.ndarray, classes: np.ndarray) -> float:
    """UAR with probabilities in place of hits, which is far less noisy. A class with no clip counts as 0."""
    probabilities = softmax(scores / (_TEMPERATURE * scores.std() or 1), axis=1)
    right = probabilities[np.arange(len(classes)), classes]
    return float(np.sum(right / np.bincount(classes)[classes]) / scores.shape[1])
