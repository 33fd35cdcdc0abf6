"""Latent sparse domain transfer, after Zhang, Zuo and Zhang (IEEE Trans. Image Processing 25, 2016)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from awtsl_core.methods.base import Terms
from awtsl_core.methods.eigen import leading
from awtsl_core.methods.estimator import Domains
from awtsl_core.methods.linalg import fix_signs, squared_norm
from awtsl_core.methods.params import tolerance, weight
from awtsl_core.methods.sparsity import lasso_steps
from awtsl_core.methods.subspace import Subspace, dimensions, pca_first, rounds, summed

_LASSO_STEPS = 15


@dataclass(kw_only=True, eq=False, repr=False)
class LSDT(Subspace):
    """Finds a subspace in which a few clips of either corpus rebuild each target clip.

    Alternates a lasso in Z with an eigenproblem in P, from PCA.

    Args:
        lambda1: How closely target clips are rebuilt; larger uses more clips.
        lambda2: How much variance is kept; a large value gives PCA.
        n_components: Dimensions of the common subspace.
        pca_components: Principal components of both corpora that the method works on.
        max_iter: The most rounds that the solver takes.
        tol: Stop when an iteration changes the objective by less than this share.
        random_state, memory: As in `Method`.

    Returns:
        A transformer, which has `Method`'s attributes after `fit`.

    Attributes:
        weights_: Zᵀ. Each row rebuilds one target clip from all the other clips, the source's first.

    Example:
        >>> source, target = load_dataset("demo-studio"), load_dataset("demo-room")
        >>> model = CrossCorpusClassifier(LSDT(max_iter=2))
        >>> model.fit(source.values, source.labels, target.values).method_.target_embedding_.shape
        (180, 50)
    """

    name = "lsdt"
    title = "LSDT"
    summary = "Finds a subspace in which a few clips of either corpus rebuild each target clip."
    equation = r"\min_{Z,\,P^\top P=I}\ \|Z\|_1+\lambda_1\|P^\top X_t-P^\top XZ\|_F^2+\lambda_2\|X-PP^\top X\|_F^2"
    terms: ClassVar[dict[str, str]] = {"sparsity": "‖Z‖₁", "rebuild": "λ₁‖PᵀXt − PᵀXZ‖²", "lost": "λ₂‖X − PPᵀX‖²"}
    reconstruction = True
    max_clips = 7_000

    lambda1: float = weight(
        10.0, "λ₁", 1e-2, 1e4, "How closely target clips are rebuilt; larger uses more clips.", label="Rebuild closely"
    )
    lambda2: float = weight(
        10.0, "λ₂", 1e-2, 1e4, "How much variance is kept; a large value gives PCA.", label="Keep variance"
    )
    n_components: int = dimensions(50)
    pca_components: int = pca_first(150)
    max_iter: int = rounds(10)
    tol: float = tolerance(1e-6)

    def _solve(self, data: Domains) -> Iterator[Terms]:
        X = self._reduce(data).astype(data.X.dtype)
        scatter = (X.T @ X).astype(float)
        P = np.eye(X.shape[1], self._components(X.shape[1]))
        self.weights_ = np.zeros((data.nt, len(X)), X.dtype)
        for _ in range(self.max_iter):
            self.weights_ = rebuild_targets(X @ P.astype(X.dtype), self.weights_, self.lambda1, _LASSO_STEPS)
            errors = (X[data.ns :] - self.weights_ @ X).astype(float)
            P = fix_signs(leading(self.lambda2 * scatter - self.lambda1 * errors.T @ errors, P.shape[1])[1])
            self._project_by(P)
            yield summed(
                sparsity=float(np.abs(self.weights_).sum(dtype=float)),
                rebuild=self.lambda1 * squared_norm(errors @ P),
                lost=self.lambda2 * max(float(np.trace(scatter) - np.vdot(P, scatter @ P)), 0),
            )
            if self._converged():
                break
        if not self.weights_.any():
            self.notes_.append("λ₁ is so small that Z = 0: no target clip is rebuilt from other clips.")


def rebuild_targets(Y: np.ndarray, start: np.ndarray, weight: float, steps: int) -> np.ndarray:
    """Lower ‖Z‖₁ + weight·‖Yt − ZY‖², where Yt is the end of Y and no clip may use itself."""
    ns = len(Y) - len(start)
    curvature = max(float(np.linalg.eigvalsh(Y.T @ Y)[-1]), 1e-30)

    def descend(Z: np.ndarray) -> np.ndarray:
        moved = ((Y[ns:] - Z @ Y) / curvature) @ Y.T
        moved += Z
        np.fill_diagonal(moved[:, ns:], 0)
        return moved

    return lasso_steps(start, descend, 1 / (2 * weight * curvature) if weight else np.inf, steps)
