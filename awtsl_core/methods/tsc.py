"""Transfer sparse coding, after Long et al. (CVPR 2013) and Song et al. (2015)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from awtsl_core.errors import InputError
from awtsl_core.methods.base import Terms
from awtsl_core.methods.estimator import Domains
from awtsl_core.methods.graphs import laplacian, nearest, neighbour_graph
from awtsl_core.methods.linalg import mmd_vector, squared_norm, unit_rows
from awtsl_core.methods.params import count, tolerance, weight
from awtsl_core.methods.sparsity import lasso_steps
from awtsl_core.methods.subspace import Subspace, neighbours, pca_first, rounds, summed

Map = Callable[[np.ndarray], np.ndarray]

_LASSO_STEPS = 10


@dataclass(kw_only=True, eq=False, repr=False)
class TSC(Subspace):
    """Codes both corpora sparsely with one dictionary, with close mean codes and similar codes for neighbours.

    Alternates proximal steps on the codes with exact steps on each atom, from random clips as atoms.

    Args:
        mu: How hard the corpora's mean codes are drawn together.
        gamma: How alike the codes of neighbouring clips are kept.
        lam: How few atoms each clip uses.
        n_components: Atoms in the dictionary.
        n_neighbors: Nearest clips that each clip is linked to.
        pca_components: Principal components of both corpora that the method works on.
        max_iter: The most rounds that the solver takes.
        tol: Stop when an iteration changes the objective by less than this share.
        random_state, memory: As in `Method`.

    Returns:
        A transformer, which has `Method`'s attributes after `fit`.

    Attributes:
        atoms_: Uᵀ, one atom a row, in principal components.
        codes_: Sᵀ, one row a fitted clip.

    Example:
        >>> source, target = load_dataset("demo-studio"), load_dataset("demo-room")
        >>> model = CrossCorpusClassifier(TSC(n_components=32))
        >>> model.fit(source.values, source.labels, target.values).method_.target_embedding_.shape
        (180, 32)
    """

    name = "tsc"
    title = "TSC"
    summary = "Codes both corpora sparsely with one dictionary, with close mean codes and similar codes for neighbours."
    equation = (
        r"\min_{S,\,\|u_j\|\le 1}\ \|X-US\|_F^2+\mu\,\mathrm{tr}(SM_0S^\top)"
        r"+\gamma\,\mathrm{tr}(SLS^\top)+\lambda\|S\|_1"
    )
    terms: ClassVar[dict[str, str]] = {"fit": "‖X − US‖²", "mmd": "μ·MMD", "graph": "γ·graph", "sparsity": "λ‖S‖₁"}
    reconstruction = True

    mu: float = weight(
        1e3, "μ", 1e-2, 1e5, "How hard the corpora's mean codes are drawn together.", label="Match the means"
    )
    gamma: float = weight(
        0.1, "γ", 1e-4, 1e2, "How alike the codes of neighbouring clips are kept.", label="Keep neighbours close"
    )
    lam: float = weight(0.03, "λ", 1e-4, 1e1, "How few atoms each clip uses.", label="Use few atoms")
    n_components: int = count(128, "K", 2, 300, "Atoms in the dictionary.", label="Dictionary size")
    n_neighbors: int = neighbours(5)
    pca_components: int = pca_first(100)
    max_iter: int = rounds(15)
    tol: float = tolerance(1e-6)

    def _solve(self, data: Domains) -> Iterator[Terms]:
        self._fitted = X = self._reduce(data).astype(data.X.dtype)
        picked = np.random.default_rng(self.random_state).choice(len(X), self._components(len(X)), replace=False)
        self.atoms_, self.codes_ = unit_rows(X[picked]), np.zeros((len(X), len(picked)), X.dtype)
        e = mmd_vector(data.ns, data.nt).astype(X.dtype)
        L = laplacian(neighbour_graph(X, self.n_neighbors))
        degrees = np.sort(L.diagonal())  # no eigenvalue of L exceeds the sum of the two largest
        stiffest = self.mu * squared_norm(e) + self.gamma * float(degrees[-2:].sum())
        L = (self.gamma * L).astype(X.dtype)

        def coupling(S: np.ndarray) -> np.ndarray:
            return L @ S + np.outer(self.mu * e, e @ S)

        for _ in range(self.max_iter):
            self.codes_ = S = self._encode(X, self.codes_, _LASSO_STEPS, coupling, stiffest)
            self._pulls = self.mu * np.outer(e[[0, -1]], e @ S)  # the MMD term's, on a source and a target clip
            update_atoms(self.atoms_, S.T @ X, S.T @ S)
            yield summed(
                fit=squared_norm(X - S @ self.atoms_),
                mmd=self.mu * squared_norm(e @ S),
                graph=float(np.vdot(S, L @ S)),
                sparsity=self.lam * float(np.abs(S).sum(dtype=float)),
            )
            if self._converged():
                break
        if not self.codes_.any():
            raise InputError("λ is so large that every code of tsc is zero; choose a smaller one.")

    def _encode(self, X: np.ndarray, start: np.ndarray, steps: int, coupling: Map, stiffest: float) -> np.ndarray:
        """Lower ‖X − SU‖² + λ‖S‖₁ and a quadratic with the gradient 2·coupling(S), of curvature under 2·stiffest."""
        gram = self.atoms_ @ self.atoms_.T
        curvature = max(float(np.linalg.eigvalsh(gram)[-1]) + stiffest, 1e-30)
        keep, push = np.eye(len(gram), dtype=gram.dtype) - gram / curvature, X @ self.atoms_.T / curvature
        return lasso_steps(start, lambda S: S @ keep + push - coupling(S) / curvature, self.lam / 2 / curvature, steps)

    def _embed(self, data: Domains) -> np.ndarray:
        return self.codes_

    def _transform_source(self, X: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        return self._encode_new(X, self._pulls[0])

    def _transform(self, X: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        return self._encode_new(X, self._pulls[1])

    def _encode_new(self, X: np.ndarray, pull: np.ndarray) -> np.ndarray:
        """The same problem for each new clip alone, linked to its nearest fitted clips, whose codes stay put."""
        X = (X - self.mean_) @ self.axes_
        linked = nearest(X, self._fitted, self.n_neighbors)
        anchor, grip = self.codes_[linked].mean(axis=1), self.gamma * linked.shape[1]
        return self._encode(X, anchor, 100, lambda S: grip * (S - anchor) + pull, grip)


def update_atoms(atoms: np.ndarray, products: np.ndarray, gram: np.ndarray) -> None:
    """Minimise over each atom in turn within the unit ball, in place, given SᵀX and SᵀS."""
    for j in np.flatnonzero(np.diag(gram) > 1e-12):
        atom = atoms[j] + (products[j] - gram[j] @ atoms) / gram[j, j]
        atoms[j] = atom / max(np.linalg.norm(atom), 1)
