"""How much to trust self-training's scores, judged without a target label."""

import numpy as np
from scipy.special import ndtri

# log sharpness = a + b·agreement + c·separation, fitted for the likelihood of being right; see docs/accuracy.md.
_COEFFICIENTS = (-6.8, 3.85, 3.6)
_SHARPEST = 5.0


def agreement(scores: np.ndarray, others: np.ndarray) -> float:
    """How often two tables of scores pick the same class: 1 for always, 0 for as often as by chance."""
    c = scores.shape[1]
    return (float(np.mean(scores.argmax(axis=1) == others.argmax(axis=1))) * c - 1) / (c - 1)


def separation(scores: np.ndarray) -> float:
    """How clearly the clips fall into classes: 1 for one Gaussian cloud cut into parts, more for real clusters.

    It is the mean winning score after whitening, over the expected largest of c normal values (Blom's formula).
    """
    n, c = scores.shape
    U, values, Vt = np.linalg.svd(scores - scores.mean(axis=0), full_matrices=False)
    kept = values > 1e-3 * values[0]  # each row sums to 0, so one direction is empty
    winning = np.sqrt(n) * (U[:, kept] @ Vt[kept])[np.arange(n), scores.argmax(axis=1)]
    ratio = winning.mean() / ndtri((c - 0.375) / (c + 0.25))
    return float(1 + (ratio - 1) * n / (n + 2 * c))  # a handful of clips always looks clustered


def sharpness(agreement: float, separation: float) -> float:
    """The factor that turns scores with a spread of 1 into log-probabilities."""
    return min(float(np.exp(np.dot(_COEFFICIENTS, [1, agreement, separation]))), _SHARPEST)
