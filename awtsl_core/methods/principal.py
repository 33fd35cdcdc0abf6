"""The principal axes of the pooled corpora: a method in itself, and where several others start."""

import numpy as np
import scipy.linalg

from awtsl_core.memo import Memo
from awtsl_core.methods.base import Domains
from awtsl_core.methods.linalg import fix_signs

Axes = tuple[np.ndarray, np.ndarray, np.ndarray]

#: Axes are found in batches of this many, so that most moves of a dimension slider find theirs ready.
_BATCH = 100

_found: Memo[Axes] = Memo(100e6, lambda axes: axes[1].nbytes)


def principal_axes(data: Domains, k: int) -> Axes:
    """The mean, the first min(k, rank) axes as columns, and their singular values. Do not write to them."""
    batch = -(-k // _BATCH) * _BATCH
    mean, axes, singular = _found.get((data.fingerprint, batch), lambda: _decompose(data.X, batch))
    return mean, axes[:, :k], singular[:k]


def _decompose(X: np.ndarray, k: int) -> Axes:
    """Through the smaller of the two Gram matrices, which is several times quicker than an SVD."""
    mean = X.mean(axis=0)
    centred = X - mean
    wide = X.shape[0] < X.shape[1]
    gram = centred @ centred.T if wide else centred.T @ centred
    size = len(gram)
    wanted = max(size - k, 0), size - 1
    values, vectors = scipy.linalg.eigh(gram.T, subset_by_index=wanted, overwrite_a=True, check_finite=False)
    # A Gram matrix squares the rounding error: eigenvalues this near to it are not directions of the data.
    real = values > values[-1] * np.finfo(X.dtype).eps * 100
    singular, vectors = np.sqrt(values[real][::-1]), np.ascontiguousarray(vectors[:, real][:, ::-1])
    return mean, fix_signs(centred.T @ vectors / singular if wide else vectors), singular
