"""Unweighted average recall, accuracy, and how far to trust them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from awtsl_core.methods.ridge import class_shares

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

    One speaker's clips tend to be right or wrong together, so the interval is the wider of two: a binomial one over
    clips, and `margin` over speakers.
    """
    known = labels != ""
    truth, guess = np.searchsorted(classes, labels[known]), np.searchsorted(classes, predicted[known])
    confusion = np.zeros((len(classes), len(classes)), int)
    np.add.at(confusion, (truth, guess), 1)
    present = confusion.any(axis=1)
    clips = confusion.sum(axis=1)[present]
    rate = (np.diag(confusion)[present] + 1) / (clips + 2)  # pulled in from 0 and 1, where the variance vanishes
    width = ndtri(0.975) * np.sqrt(np.sum(rate * (1 - rate) / clips)) / len(clips)
    hits, weights = (truth == guess).astype(float), class_shares(truth)
    by_speaker = np.bincount(np.unique(speakers[known], return_inverse=True)[1], weights * residuals(hits, truth))
    if len(by_speaker) >= FEWEST_SPEAKERS:
        width = max(width, margin([by_speaker]))
    return Score(confusion, (float(max(weights @ hits - width, 0)), float(min(weights @ hits + width, 1))))


def residuals(hits: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each clip's hit less its group's hit rate."""
    return hits - (np.bincount(groups, hits) / np.maximum(np.bincount(groups), 1))[groups]


def margin(strata: Sequence[np.ndarray]) -> float:
    """Half of Student's 95% interval, from each corpus's weighted residuals summed by speaker or by clip."""
    freedom = np.array([max(len(totals) - 1, 1) for totals in strata])
    variances = np.array([totals @ totals * len(totals) for totals in strata]) / freedom
    if not variances.any():
        return 0
    pooled_freedom = variances.sum() ** 2 / np.sum(variances**2 / freedom)  # Welch and Satterthwaite's
    return float(stdtrit(pooled_freedom, 0.975) * np.sqrt(variances.sum()))
