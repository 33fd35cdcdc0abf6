"""Plain versions of what the product does in a quicker way."""

import numpy as np


def multiplicative_tsnmf(X: np.ndarray, ys: np.ndarray, k: int, lam: float, iterations: int) -> float:
    """TSNMF's objective after the paper's multiplicative updates, mended to fit in shape. Source rows come first.

    U's columns are brought back to length 1 after each update, so this is the objective that the product minimises.
    """
    classes, codes = np.unique(ys, return_inverse=True)
    ns, nt = len(ys), len(X) - len(ys)
    rows = np.concatenate([codes, len(classes) + np.arange(nt)])
    sizes = np.bincount(rows)
    sums = np.concatenate([np.eye(len(classes))[codes].T @ X[:ns], X[ns:]]).T
    source = np.where(np.arange(len(sizes)) < len(classes), sizes / ns, 0)
    target = np.where(source, 0, 1 / nt)

    rng = np.random.default_rng(0)
    U, D = rng.random((X.shape[1], k)), rng.random((k, len(sizes)))
    for _ in range(iterations):
        U *= sums @ D.T / (U @ (D * sizes @ D.T) + 1e-12)
        lengths = np.linalg.norm(U, axis=0)
        U, D = U / lengths, D * lengths[:, None]
        alike = np.outer(D @ source, source) + np.outer(D @ target, target)
        across = np.outer(D @ source, target) + np.outer(D @ target, source)
        D *= (U.T @ sums + lam * across) / (U.T @ U @ D * sizes + lam * alike + 1e-12)
    return float(np.sum((X.T - U @ D[:, rows]) ** 2) + lam * np.sum((D @ (source - target)) ** 2))
