"""How far to believe a fit's labels for the target, judged without a target label."""

import numpy as np
from scipy.special import ndtri

from awtsl_core.methods.ridge import whitening

_SHARPEST = 5.0  # so that data far cleaner than speech do not give probabilities of exactly 1


def separation(scores: np.ndarray) -> float:
    """How clearly the clips fall into classes: 1 for one Gaussian cloud cut into parts, more for real clusters.

    It is the mean winning score after whitening, over the expected largest of c normal values (Blom's formula).
    """
    n, c = scores.shape
    centred = scores - scores.mean(axis=0)
    white = centred @ whitening(centred, 1)
    winning = white[np.arange(n), scores.argmax(axis=1)].mean() / (white.std() * np.sqrt(c / (c - 1)) or 1)
    ratio = winning / ndtri((c - 0.375) / (c + 0.25))
    return float(1 + (ratio - 1) * n / (n + 2 * c))  # a handful of clips always looks clustered


def sharpness(separation: float, calibration: tuple[float, float]) -> float:
    """The factor that turns scores into log-probabilities. Its logarithm is a + b·(separation − 1)."""
    return min(float(np.exp(calibration[0] + calibration[1] * (separation - 1))), _SHARPEST)
