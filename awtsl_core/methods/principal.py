"""The principal axes of the pooled corpora: a method in itself, and where several others start."""

import numpy as np
import scipy.linalg

from awtsl_core.methods.estimator import Domains
from awtsl_core.methods.linalg import fix_signs, leading_directions

Axes = tuple[np.ndarray, np.ndarray, np.ndarray]

#: Axes are found in batches of this many, so that fits of nearby dimensions can share them.
_BATCH = 100

_ROUNDS = 6


def principal_axes(data: Domains, k: int, *, rough: bool = False) -> Axes:
    """The mean, the first min(k, rank) axes as columns, and their singular values.

    `rough` axes serve as a solver's start. They are orthonormal and uncorrelated, and hold nearly as much variance
    as the true ones, for a third of the time.
    """
    batch = -(-k // _BATCH) * _BATCH
    rough = rough and min(data.X.shape) > 4 * batch
    mean, axes, singular = data.cached(_decompose, data.X, batch, rough)
    return mean, axes[:, :k], singular[:k]


def _decompose(X: np.ndarray, k: int, rough: bool) -> Axes:
    """Through a Gram matrix, which is several times quicker than an SVD."""
    mean = X.mean(axis=0)
    centred = X - mean
    wide = X.shape[0] < X.shape[1] and not rough
    if rough:
        directions = leading_directions(centred, k + 12, _ROUNDS, np.random.default_rng(0))
        basis = np.linalg.qr(directions.astype(float))[0]  # close eigenvalues magnify rounding, so end in float64
        scores = centred @ basis
        values, vectors = np.linalg.eigh(scores.T @ scores)
        values, vectors = values[-k:].astype(X.dtype), (basis @ vectors[:, -k:]).astype(X.dtype)
    else:
        gram = centred @ centred.T if wide else centred.T @ centred
        wanted = max(len(gram) - k, 0), len(gram) - 1
        values, vectors = scipy.linalg.eigh(gram.T, subset_by_index=wanted, overwrite_a=True, check_finite=False)
    # A Gram matrix squares the rounding error: eigenvalues near that error are noise.
    real = values > values[-1] * np.finfo(X.dtype).eps * 100
    singular, vectors = np.sqrt(values[real][::-1]), np.ascontiguousarray(vectors[:, real][:, ::-1])
    return mean, fix_signs(centred.T @ vectors / singular if wide else vectors), singular
