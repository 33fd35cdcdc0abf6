"""A classifier that is five plain arrays, so it can be saved without code and used without its source.

This module imports NumPy alone, to start quickly. `source_model.fit_linear_model` makes one.
"""

from dataclasses import dataclass

import numpy as np

from awtsl_core.errors import InputError

LIMIT = 3.0  #: z-scores are cut here, since acoustic features have heavy tails


@dataclass(frozen=True, eq=False)
class LinearModel:
    """softmax(z · weights + bias), where z is a clip's z-scores, cut at ±`LIMIT`."""

    classes: np.ndarray  #: the labels, sorted
    mean: np.ndarray  #: of each feature
    spread: np.ndarray  #: of each feature; finite and positive
    weights: np.ndarray  #: features × classes
    bias: np.ndarray  #: of each class

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        """Clips × classes, for raw features of any voice and recording set-up. Each clip is taken alone.

        Raises:
            InputError: X is not a table of finite numbers with this model's features.
        """
        X = np.asarray(X, dtype=float)
        if X.ndim != 2 or X.shape[1] != len(self.mean):
            raise InputError(f"This model takes clips × {len(self.mean):,} features, not shape {X.shape}.")
        if not np.isfinite(X).all():
            raise InputError("The features hold a value that is not a finite number.")
        logits = np.clip((X - self.mean) / self.spread, -LIMIT, LIMIT) @ self.weights + self.bias
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)
