"""Transfer LDA with feature selection, after Song and Zheng (IEEE Trans. Affective Computing 11, 2020)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from awtsl_core.methods.base import Terms
from awtsl_core.methods.estimator import Domains
from awtsl_core.methods.graphs import laplacian, neighbour_graph
from awtsl_core.methods.linalg import mmd_vector, squared_norm
from awtsl_core.methods.params import tolerance, weight
from awtsl_core.methods.sparsity import l21_norm, l21_weights
from awtsl_core.methods.subspace import Subspace, neighbours, pca_first, rounds, summed


@dataclass(kw_only=True, eq=False, repr=False)
class TLDA(Subspace):
    """LDA that also matches the corpora's means, keeps neighbours together and drops features.

    LDA as a regression onto its graph embedding Y, which has one dimension fewer than there are classes.

    Args:
        alpha: How hard the corpora's means are drawn together.
        beta: How hard neighbouring clips are kept together.
        gamma: How many principal components are dropped.
        n_neighbors: Nearest clips that each clip is linked to.
        pca_components: Principal components of both corpora that the method works on.
        max_iter: The most rounds that the solver takes.
        tol: Stop when an iteration changes the objective by less than this share.
        random_state, memory: As in `Method`.

    Returns:
        A transformer, which has `Method`'s attributes after `fit`.

    Example:
        >>> source, target = load_dataset("demo-studio"), load_dataset("demo-room")
        >>> model = CrossCorpusClassifier(TLDA())
        >>> model.fit(source.values, source.labels, target.values).method_.target_embedding_.shape
        (180, 4)
    """

    name = "tlda"
    title = "TLDA"
    summary = "LDA that also matches the corpora's means, keeps neighbours together and drops features."
    equation = (
        r"\min_P\ \|X_s^\top P-Y\|_F^2+\alpha\,\mathrm{tr}(P^\top XM_0X^\top P)"
        r"+\beta\,\mathrm{tr}(P^\top XLX^\top P)+\gamma\|P\|_{2,1}"
    )
    terms: ClassVar[dict[str, str]] = {"fit": "‖XsᵀP − Y‖²", "mmd": "α·MMD", "graph": "β·graph", "rows": "γ‖P‖₂,₁"}
    reconstruction = True

    alpha: float = weight(
        1.0, "α", 1e-4, 1e4, "How hard the corpora's means are drawn together.", label="Match the means"
    )
    beta: float = weight(
        0.1, "β", 1e-4, 1e4, "How hard neighbouring clips are kept together.", label="Keep neighbours close"
    )
    gamma: float = weight(0.1, "γ", 1e-4, 1e3, "How many principal components are dropped.", label="Use few components")
    n_neighbors: int = neighbours(5)
    pca_components: int = pca_first(150)
    max_iter: int = rounds(10)
    tol: float = tolerance(1e-6)

    def _solve(self, data: Domains) -> Iterator[Terms]:
        X = self._reduce(data)
        Xs, Y = X[: data.ns], class_embedding(data.ys)
        e = mmd_vector(data.ns, data.nt)
        gap = e @ X / np.linalg.norm(e)
        roughness = X.T @ (laplacian(neighbour_graph(X, self.n_neighbors)) @ X)
        quadratic = Xs.T @ Xs + self.alpha * np.outer(gap, gap) + self.beta * roughness
        weights = np.ones(X.shape[1])
        for _ in range(self.max_iter):
            P = np.linalg.solve(quadratic + self.gamma * np.diag(weights), Xs.T @ Y)
            self._project_by(P)
            yield summed(
                fit=squared_norm(Xs @ P - Y),
                mmd=self.alpha * squared_norm(gap @ P),
                graph=self.beta * float(np.vdot(P, roughness @ P)),
                rows=self.gamma * l21_norm(P),
            )
            if self._converged():
                return
            weights = l21_weights(P)


def class_embedding(classes: np.ndarray) -> np.ndarray:
    """An orthonormal basis of the centred class indicators."""
    members = np.eye(classes.max() + 1)[classes]
    return np.linalg.qr((members - members.mean(axis=0))[:, :-1]).Q
