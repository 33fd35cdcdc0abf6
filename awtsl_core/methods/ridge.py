"""Weighted ridge regression that also scores every row without that row's own target. Samples are rows."""

import numpy as np
from scipy.linalg import cholesky, get_lapack_funcs

FEW_CLIPS = 200  #: see `clip_weights`


def class_shares(classes: np.ndarray) -> np.ndarray:
    """A weight for each clip, such that the weights sum to 1 and every class that has clips has the same total."""
    sizes = np.bincount(classes)
    return 1 / (np.count_nonzero(sizes) * sizes[classes])


def centre_corpora(Xs: np.ndarray, ys: np.ndarray, Xt: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Stack the source on the target, each centred, and scale them to a mean squared row length of 1.

    Centring stands in for an intercept of each corpus's own. The source is centred on its average class.

    Returns:
        The rows as float32, then the two means and the length that map an unseen clip: (x − mean) / length.
    """
    means = np.array([class_shares(ys) @ Xs, Xt.mean(axis=0, dtype=float)])
    X = np.concatenate([Xs - means[0], Xt - means[1]])
    length = float(np.sqrt(np.vdot(X, X) / len(X))) or 1.0
    X /= length
    return X.astype(np.float32), means, length


def clip_weights(ys: np.ndarray, nt: int, mu: float, few_clips: float = FEW_CLIPS) -> np.ndarray:
    """Regression weights for the source's clips and then the target's `nt`. They sum to 1.

    The source weighs `mu`, in equal parts for each class, and a large target weighs 1. A small target is weak
    evidence, so it weighs less: a half at `few_clips`, and almost nothing at a tenth of that.
    """
    weights = np.concatenate([mu * class_shares(ys), np.full(nt, nt / (nt**2 + few_clips**2))])
    return weights / weights.sum()


def whitening(scores: np.ndarray, power: float) -> np.ndarray:
    """A square matrix that evens out the scores' variances along their principal axes: not at all at 0, fully at 1.

    Without it the strongest contrast between emotions, usually arousal, hides the weaker ones.
    """
    scores = scores.astype(float)
    values, vectors = np.linalg.eigh(scores.T @ scores)
    relative = np.maximum(values / (values[-1] or 1), 1e-3)  # each row sums to 0, so one axis is empty
    return ((vectors * relative ** (-power / 2)) @ vectors.T).astype(np.float32)


class LeaveOneOutRidge:
    """Minimises Σᵢ weightsᵢ‖xᵢP − tᵢ‖² + Σₖ penaltiesₖ‖pₖ‖² over P, whose rows are pₖ.

    One Cholesky factorisation, primal or dual, whichever is smaller, serves any number of targets T. With hᵢ the
    leverage of row i, the regression fitted without that row scores it (xᵢP − hᵢtᵢ) / (1 − hᵢ).

    Args:
        X: Clips × features.
        weights: One for each clip, none negative.
        penalties: One positive number, or one for each feature.

    Attributes:
        slack: 1 − hᵢ, as a column.
    """

    def __init__(self, X: np.ndarray, weights: np.ndarray, penalties: float | np.ndarray) -> None:
        self._X = X
        self._roots = np.sqrt(weights).astype(X.dtype)[:, None]
        self._variances = np.broadcast_to(1 / np.asarray(penalties, X.dtype), X.shape[1])[:, None]
        self._dual = len(X) < X.shape[1]
        scaled = X * self._roots
        scaled *= np.sqrt(self._variances.T)
        self._factor = _inverse_factor(scaled @ scaled.T if self._dual else scaled.T @ scaled)
        if self._dual:
            slack = np.einsum("ij,ij->j", self._factor, self._factor)
        else:
            whitened = scaled @ self._factor.T
            slack = 1 - np.einsum("ij,ij->i", whitened, whitened)
        self.slack = np.maximum(slack, 1e-5)[:, None]  # kept above its rounding error

    def fit(self, T: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """P (features × outputs) for the targets T (clips × outputs), and every clip's leave-one-out scores."""
        T = T.astype(self._X.dtype, copy=False)
        if self._dual:
            P = self._variances * ((self._roots * self._solve(self._roots * T)).T @ self._X).T
        else:
            spreads = np.sqrt(self._variances)
            P = spreads * self._solve(spreads * ((self._roots**2 * T).T @ self._X).T)
        return P, T - (T - self._X @ P) / self.slack

    def influence(self, start: int) -> np.ndarray:
        """For each row from `start` on, what a target of 1 there adds to P: rows × features."""
        if self._dual:
            inverse = self._factor[start:, start:].T @ self._factor[start:]
            return (self._roots[start:] * inverse * self._roots.T) @ self._X * self._variances.T
        factor = self._factor * np.sqrt(self._variances.T)
        return (self._roots[start:] ** 2 * self._X[start:]) @ (factor.T @ factor)

    def _solve(self, right: np.ndarray) -> np.ndarray:
        return self._factor.T @ (self._factor @ right)


def _inverse_factor(gram: np.ndarray) -> np.ndarray:
    """L⁻¹, where LLᵀ = gram + I. Overwrites `gram`."""
    gram[np.diag_indices_from(gram)] += 1
    try:
        factor = cholesky(gram.T, lower=True, check_finite=False)
    except np.linalg.LinAlgError:  # many equal rows, and a penalty so small that rounding swallowed it
        gram[np.diag_indices_from(gram)] += 1e-5 * np.trace(gram)
        factor = cholesky(gram.T, lower=True, check_finite=False)
    return get_lapack_funcs("trtri", (factor,))(factor, lower=True, overwrite_c=True)[0]
