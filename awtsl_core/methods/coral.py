"""Correlation alignment (Sun, Feng and Saenko, AAAI 2016)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from awtsl_core.methods.base import Domains, Method, Terms
from awtsl_core.methods.linalg import squared_norm
from awtsl_core.methods.params import weight


@dataclass(kw_only=True, eq=False, repr=False)
class CORAL(Method):
    """Only the source moves, so unseen target clips stay as they are.

    λ counts in units of the features' mean variance, which makes 1 the paper's value whatever their scale.
    """

    name = "coral"
    title = "CORAL"
    summary = "Whitens the source, then gives it the target's mean and correlations."
    equation = r"A^\top(C_s+\lambda I)A=C_t+\lambda I,\qquad A=(C_s+\lambda I)^{-1/2}(C_t+\lambda I)^{1/2}"

    lam: float = weight(10.0, "λ", 1e-3, 1e4, "Added to both covariances; a large value moves only the mean.")

    def _solve(self, data: Domains) -> Iterator[Terms]:
        ridge = self.lam * squared_norm(data.X - data.X.mean(axis=0)) / data.X.size
        source, target = data.Xs - data.Xs.mean(axis=0), data.Xt - data.Xt.mean(axis=0)
        white = _times_power(source, source, ridge, -0.5)
        self._moved = _times_power(white, target, ridge, 0.5) + data.Xt.mean(axis=0)
        yield {}

    def _embed(self, data: Domains) -> np.ndarray:
        return np.concatenate([self._moved, data.Xt])

    def _transform(self, X: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        return X


def _times_power(X: np.ndarray, centred: np.ndarray, ridge: float, power: float) -> np.ndarray:
    """X(C/ridge + I)^power, where C is the covariance of `centred`, through the smaller of its Gram matrices."""
    A = centred / math.sqrt(ridge * (len(centred) - 1))
    wide = len(A) < A.shape[1]
    values, vectors = np.linalg.eigh(A @ A.T if wide else A.T @ A)
    values = np.maximum(values, 1e-12)
    gains = np.expm1(power * np.log1p(values))
    if wide:
        vectors, gains = A.T @ vectors, gains / values
    return X + (X @ vectors * gains) @ vectors.T
