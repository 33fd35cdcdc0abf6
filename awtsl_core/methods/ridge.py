"""Ridge regression on both corpora, factorised once, that scores each target clip without its own label."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve

_LARGEST_GROUP = 500  # a speaker with more clips is dealt into groups, since leaving one out costs its size cubed


class Ridge:
    """The W that minimises Σᵢ weightᵢ‖xᵢW − yᵢ‖² + ridge·‖W‖², in the primal or the dual form, whichever is smaller."""

    def __init__(self, X: np.ndarray, weights: np.ndarray, ridge: float) -> None:
        self._roots = np.sqrt(weights).astype(X.dtype)[:, None]
        self._X = X * self._roots
        self._dual = len(X) < X.shape[1]
        gram = self._X @ self._X.T if self._dual else self._X.T @ self._X
        diagonal = np.diag_indices_from(gram)
        gram[diagonal] += ridge
        try:
            self._factor = cho_factor(gram.T, check_finite=False)
        except np.linalg.LinAlgError:  # many equal rows, and a ridge so small that it drowned in their rounding
            gram[diagonal] += 1e-3 * np.trace(gram)
            self._factor = cho_factor(gram.T, check_finite=False)

    def fit(self, Y: np.ndarray) -> np.ndarray:
        """W, features × outputs, if the first rows have targets Y and the rest have 0."""
        right = np.zeros((len(self._X), Y.shape[1]), self._X.dtype)
        right[: len(Y)] = Y * self._roots[: len(Y)]
        return self._X.T @ self._solve(right) if self._dual else self._solve(self._X.T @ right)

    def influence(self, start: int) -> np.ndarray:
        """For each row from `start` on, what a target of 1 there adds to W: rows × features."""
        if self._dual:
            picked = np.eye(len(self._X), len(self._X) - start, -start, self._X.dtype, order="F")
            return (self._roots[start:] * self._solve(picked).T) @ self._X
        return self._solve((self._roots[start:] * self._X[start:]).T).T

    def _solve(self, right: np.ndarray) -> np.ndarray:
        return cho_solve(self._factor, right, overwrite_b=True, check_finite=False)


def one_minus_leverage(X: np.ndarray, influence: np.ndarray) -> np.ndarray:
    """A column. Dividing a row's residual by it gives the residual of the regression that left that row out."""
    return np.maximum(1 - np.einsum("ij,ij->i", X, influence), 1e-4)[:, None]


@dataclass(frozen=True)
class Refit:
    """The regression for one set of soft labels."""

    W: np.ndarray
    residuals: np.ndarray  #: the soft labels less their fitted values
    scores: np.ndarray  #: of each target clip, by the regression that never saw that clip
    speaker_scores: np.ndarray  #: the part of `scores` that is lost if it never sees that clip's speaker either
    speaker_W: dict[str, np.ndarray]  #: the part of W that each speaker's clips add


class LeaveOut:
    """Everything about the regression that does not depend on the target's soft labels.

    With H the hat matrix and r the residuals, a group G of clips that is left out has residuals (I − H_GG)⁻¹ r_G.
    """

    def __init__(
        self, X: np.ndarray, Ys: np.ndarray, source_weights: np.ndarray, speakers: np.ndarray, ridge: float
    ) -> None:
        ns = len(Ys)
        regression = Ridge(X, np.concatenate([source_weights, np.ones(len(X) - ns)]), ridge)
        self._Xt, self._source_W, self._influence = X[ns:], regression.fit(Ys), regression.influence(ns)
        self._slack = one_minus_leverage(self._Xt, self._influence)
        self._groups = []
        names, index, sizes = np.unique(speakers, return_inverse=True, return_counts=True)
        for name, rows in zip(names, np.split(np.argsort(index, kind="stable"), np.cumsum(sizes)[:-1]), strict=True):
            parts = -(-len(rows) // _LARGEST_GROUP) if name and len(names) > 1 and len(rows) > 1 else 0
            for group in (rows[part::parts] for part in range(parts)):
                hat = self._Xt[group] @ self._influence[group].T
                self._groups.append((name, parts, group, np.linalg.inv(np.eye(len(group), dtype=hat.dtype) - hat)))

    def refit(self, Yt: np.ndarray) -> Refit:
        W = self._source_W + (Yt.T @ self._influence).T
        residuals = Yt - self._Xt @ W
        alone = residuals / self._slack
        speaker_scores = np.zeros_like(Yt)
        speaker_W: dict[str, np.ndarray] = {}
        for name, parts, rows, inverse in self._groups:
            together = inverse @ residuals[rows]
            speaker_scores[rows] = together - alone[rows]
            speaker_W[name] = speaker_W.get(name, 0) + (together.T / parts @ self._influence[rows]).T
        return Refit(W, residuals, Yt - alone, speaker_scores, speaker_W)
