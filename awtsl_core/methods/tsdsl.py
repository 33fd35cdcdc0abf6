"""Transfer sparse discriminant subspace learning, after Zhang and Song (IEEE/ACM TASLP 28, 2020)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from awtsl_core.methods.base import Terms
from awtsl_core.methods.eigen import leading
from awtsl_core.methods.estimator import Domains
from awtsl_core.methods.graphs import laplacian, two_corpus_graph
from awtsl_core.methods.linalg import fix_signs
from awtsl_core.methods.params import tolerance, weight
from awtsl_core.methods.sparsity import l21_norm, l21_weights
from awtsl_core.methods.subspace import Subspace, dimensions, neighbours, own_class_means, pca_first, rounds, summed


@dataclass(kw_only=True, eq=False, repr=False)
class TSDSL(Subspace):
    """Separates the source's classes while it keeps neighbours together, within and across the corpora.

    PCA comes first because directions that hold no data would otherwise win the minimisation.

    Args:
        beta: How hard the source's classes are pushed apart.
        lam: How hard neighbouring clips are kept together.
        gamma: How many principal components are dropped.
        n_components: Dimensions of the common subspace.
        n_neighbors: Nearest clips that each clip is linked to.
        pca_components: Principal components of both corpora that the method works on.
        max_iter: The most rounds that the solver takes.
        tol: Stop when an iteration changes the objective by less than this share.
        random_state, memory: As in `Method`.

    Returns:
        A transformer, which has `Method`'s attributes after `fit`.

    Example:
        >>> source, target = load_dataset("demo-studio"), load_dataset("demo-room")
        >>> model = CrossCorpusClassifier(TSDSL())
        >>> model.fit(source.values, source.labels, target.values).method_.target_embedding_.shape
        (180, 30)
    """

    name = "tsdsl"
    title = "TSDSL"
    summary = "Separates the source's classes while it keeps neighbours together, within and across the corpora."
    equation = (
        r"\min_{P^\top P=I}\ \mathrm{tr}(P^\top(S_w-\beta S_b)P)"
        r"+\lambda\,\mathrm{tr}(P^\top XLX^\top P)+\gamma\|P\|_{2,1}"
    )
    terms: ClassVar[dict[str, str]] = {
        "within": "scatter within classes",
        "between": "−β·scatter between classes",
        "graph": "λ·graph",
        "rows": "γ‖P‖₂,₁",
    }
    reconstruction = True

    beta: float = weight(
        10.0, "β", 1e-3, 1e4, "How hard the source's classes are pushed apart.", label="Separate the emotions"
    )
    lam: float = weight(
        0.1, "λ", 1e-4, 1e4, "How hard neighbouring clips are kept together.", label="Keep neighbours close"
    )
    gamma: float = weight(0.1, "γ", 1e-4, 1e4, "How many principal components are dropped.", label="Use few components")
    n_components: int = dimensions(30)
    n_neighbors: int = neighbours(5)
    pca_components: int = pca_first(150)
    max_iter: int = rounds(10)
    tol: float = tolerance(1e-6)

    def _solve(self, data: Domains) -> Iterator[Terms]:
        X = self._reduce(data)
        k = self._components(X.shape[1])
        Xs = X[: data.ns]
        means = own_class_means(Xs, data)
        within, between = Xs - means, means - Xs.mean(axis=0)
        forms = {
            "within": within.T @ within,
            "between": -self.beta * between.T @ between,
            "graph": self.lam * X.T @ (laplacian(two_corpus_graph(X, data.ns, self.n_neighbors)) @ X),
        }
        weights = np.ones(X.shape[1])
        for _ in range(self.max_iter):
            P = fix_signs(leading(-sum(forms.values(), self.gamma * np.diag(weights)), k)[1])
            self._project_by(P)
            traces = {name: float(np.vdot(P, form @ P)) for name, form in forms.items()}
            yield summed(**traces, rows=self.gamma * l21_norm(P))
            if self._converged():
                return
            weights = l21_weights(P)
