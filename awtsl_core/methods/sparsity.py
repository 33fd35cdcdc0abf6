"""The two penalties that make things sparse: ℓ2,1 by reweighting, and ℓ1 by accelerated proximal steps."""

import math
from collections.abc import Callable

import numpy as np

from awtsl_core.methods.linalg import row_norms

#: Keeps the weight of a row of zeros finite.
_SMOOTHING = 1e-12


def l21_norm(A: np.ndarray) -> float:
    return float(_smooth_norms(A).sum())


def l21_weights(A: np.ndarray) -> np.ndarray:
    """The diagonal of G. Up to a constant, tr(PᵀGP) lies above ‖P‖₂,₁ and touches it at A."""
    return 0.5 / _smooth_norms(A)


def _smooth_norms(A: np.ndarray) -> np.ndarray:
    return np.sqrt(row_norms(A) ** 2 + _SMOOTHING)


def lasso_steps(start: np.ndarray, descend: Callable[[np.ndarray], np.ndarray], cut: float, steps: int) -> np.ndarray:
    """FISTA on f + w‖·‖₁. The result is never worse than `start`.

    `descend(S)` returns a new array, S − t·∇f(S), for a step t within the inverse of f's curvature; `cut` is t·w.
    """
    current = ahead = start
    pace = 1.0
    for _ in range(steps):
        previous, current = current, descend(ahead)
        current -= np.clip(current, -cut, cut)
        old_pace, pace = pace, (1 + math.sqrt(1 + 4 * pace**2)) / 2
        ahead = current - previous
        ahead *= (old_pace - 1) / pace
        ahead += current
    return current
