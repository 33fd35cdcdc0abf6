"""Unweighted average recall, accuracy, and how far to trust them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

#: With fewer speakers than this, their spread says too little to set an interval by.
FEWEST_SPEAKERS = 4


@dataclass(frozen=True, eq=False)
class Score:
    """Rates are fractions. Rows of `confusion` are true classes and columns predicted ones."""

    confusion: np.ndarray
    interval: tuple[float, float]  #: 95%, for UAR

    @property
    def recall(self) -> np.ndarray:
        """NaN for a class with no clip."""
        clips = self.confusion.sum(axis=1)
        return np.diag(self.confusion) / np.where(clips, clips, np.nan)

    @property
    def uar(self) -> float:
        return float(np.nanmean(self.recall))

    @property
    def accuracy(self) -> float:
        return float(np.trace(self.confusion) / self.confusion.sum())


def score(labels: np.ndarray, predicted: np.ndarray, classes: Sequence[str], speakers: np.ndarray) -> Score:
    """Score the clips that have a label; there must be one. `classes` is sorted.

    One speaker's clips go right or wrong together, so the interval is the wider of two: a binomial one over clips,
    and a jackknife over speakers.
    """
    known = labels != ""
    voices = np.unique(speakers[known], return_inverse=True)[1]
    by_voice = np.zeros((voices.max() + 1, len(classes), len(classes)), int)
    np.add.at(
        by_voice, (voices, np.searchsorted(classes, labels[known]), np.searchsorted(classes, predicted[known])), 1
    )
    confusion = by_voice.sum(axis=0)
    present = confusion.any(axis=1)
    hits, clips = np.diag(confusion)[present], confusion.sum(axis=1)[present]

    rate = (hits + 1) / (clips + 2)  # pulled in from 0 and 1, where the plain variance vanishes
    margin = ndtri(0.975) * np.sqrt(np.sum(rate * (1 - rate) / clips)) / len(clips)
    if len(by_voice) >= FEWEST_SPEAKERS:
        others = (confusion - by_voice)[:, present]
        left = others.sum(axis=2)
        right = others[:, np.arange(len(clips)), np.flatnonzero(present)]
        without = np.where(left, right / np.maximum(left, 1), hits / clips).mean(axis=1)
        margin = max(margin, stdtrit(len(without) - 1, 0.975) * np.sqrt((len(without) - 1) * without.var()))
    uar = np.mean(hits / clips)
    return Score(confusion, (float(max(uar - margin, 0)), float(min(uar + margin, 1))))
