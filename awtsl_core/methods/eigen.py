"""The largest eigenpairs of symmetric matrices. Values come largest first, and vectors as columns."""

from contextlib import suppress

import numpy as np
import scipy.linalg
import scipy.sparse.linalg

from awtsl_core.blas import one_blas_thread

Eigenpairs = tuple[np.ndarray, np.ndarray]

#: Lanczos iteration beats a dense solver when the matrix has this many rows for each pair wanted.
_ROWS_A_PAIR = 8

#: A residual below this share of the largest eigenvalue counts as solved.
_TOLERANCE = 1e-10


def leading(A: np.ndarray, k: int) -> Eigenpairs:
    """The k largest eigenpairs, or all if there are fewer."""
    size = len(A)
    if size > max(_ROWS_A_PAIR * k, 400):
        with suppress(scipy.sparse.linalg.ArpackError):  # it stalls on a flat spectrum, or a rank below k
            return _largest(_lanczos(A, k), k)
    if size < 4 * k:
        return _largest(np.linalg.eigh(A), k)
    return _largest(scipy.linalg.eigh(A, subset_by_index=(size - k, size - 1), check_finite=False), k)


def _largest(ascending: Eigenpairs, k: int) -> Eigenpairs:
    values, vectors = ascending
    return values[::-1][:k], np.ascontiguousarray(vectors[:, ::-1][:, :k])


def _lanczos(A: np.ndarray, k: int) -> Eigenpairs:
    """ARPACK on one thread: its products are small, and SciPy's BLAS threads would compete with NumPy's."""
    symv, columns = scipy.linalg.get_blas_funcs("symv", (A,)), np.asfortranarray(A.T)
    operator = scipy.sparse.linalg.LinearOperator(A.shape, lambda v: symv(1, columns, v), dtype=A.dtype)
    start = np.random.default_rng(0).standard_normal(len(A))
    with one_blas_thread():
        return scipy.sparse.linalg.eigsh(operator, k, which="LA", v0=start, tol=_TOLERANCE / 100, maxiter=15)


def leading_after_downdate(A: np.ndarray, known: Eigenpairs, W: np.ndarray, k: int) -> Eigenpairs:
    """The k largest eigenpairs of A − WWᵀ for a narrow W, given A's own: at least k and W's width of them.

    Each wanted vector is (A − w)⁻¹Wc for some c, so what it has outside the known vectors lies in the Krylov space of
    W under A. That space is grown until the pairs found in it are exact.
    """
    values, basis = known
    images = basis * values
    block = W
    while True:
        for _ in range(8):
            block = _new_directions(block, basis)
            basis = np.hstack([basis, block])
            block = A @ block
            images = np.hstack([images, block])
        downdated = images - W @ (W.T @ basis)
        found, mix = leading(basis.T @ downdated, k)
        vectors = basis @ mix
        if not block.size or np.abs(downdated @ mix - vectors * found).max() <= _TOLERANCE * values[0]:
            return found, vectors


def _new_directions(block: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """An orthonormal basis of what `block` has outside the orthonormal `basis`."""
    noise = 1e-11 * np.linalg.norm(block)
    directions, lengths, _ = np.linalg.svd(block - basis @ (basis.T @ block), full_matrices=False)
    directions = directions[:, lengths > noise]
    return np.linalg.qr(directions - basis @ (basis.T @ directions)).Q  # a second pass removes what rounding left
