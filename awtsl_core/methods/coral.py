"""Correlation alignment (Sun, Feng and Saenko, AAAI 2016)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from awtsl_core.methods.base import Method, Terms
from awtsl_core.methods.estimator import Domains
from awtsl_core.methods.linalg import squared_norm
from awtsl_core.methods.params import weight


@dataclass(kw_only=True, eq=False, repr=False)
class CORAL(Method):
    """Whitens the source, then gives it the target's mean and correlations.

    Only the source moves, so unseen target clips stay as they are.

    λ counts in units of the features' mean variance, which makes 1 the paper's value whatever their scale.

    Args:
        lam: Added to both covariances; a large value moves only the mean.
        random_state, memory: As in `Method`.

    Returns:
        A transformer, which has `Method`'s attributes after `fit`.

    Example:
        >>> source, target = load_dataset("demo-studio"), load_dataset("demo-room")
        >>> model = CrossCorpusClassifier(CORAL())
        >>> model.fit(source.values, source.labels, target.values).method_.target_embedding_.shape
        (180, 1582)
    """

    name = "coral"
    title = "CORAL"
    summary = "Whitens the source, then gives it the target's mean and correlations."
    equation = r"A^\top(C_s+\lambda I)A=C_t+\lambda I,\qquad A=(C_s+\lambda I)^{-1/2}(C_t+\lambda I)^{1/2}"

    lam: float = weight(
        10.0,
        "λ",
        1e-3,
        1e4,
        "Added to both covariances; a large value moves only the mean.",
        label="Move only the mean",
        zero=False,
    )

    def _solve(self, data: Domains) -> Iterator[Terms]:
        ridge = self.lam * squared_norm(data.X - data.X.mean(axis=0)) / data.X.size
        self._means = data.Xs.mean(axis=0), data.Xt.mean(axis=0)
        self._steps = _power(data.Xs - self._means[0], ridge, -0.5), _power(data.Xt - self._means[1], ridge, 0.5)
        yield {}

    def _transform_source(self, X: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        X = X - self._means[0]
        for vectors, gains in self._steps:
            X = X + (X @ vectors * gains) @ vectors.T
        return X + self._means[1]

    def _transform(self, X: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        return X


def _power(centred: np.ndarray, ridge: float, power: float) -> tuple[np.ndarray, np.ndarray]:
    """V and g, such that (C/ridge + I)^power = I + V·diag(g)·Vᵀ, where C is the covariance of `centred`."""
    A = centred / math.sqrt(ridge * max(len(centred) - 1, 1))
    wide = len(A) < A.shape[1]
    values, vectors = np.linalg.eigh(A @ A.T if wide else A.T @ A)
    values = np.maximum(values, 1e-12)
    gains = np.expm1(power * np.log1p(values))
    return (A.T @ vectors, gains / values) if wide else (vectors, gains)
