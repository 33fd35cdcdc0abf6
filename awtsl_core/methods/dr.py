"""Dimension reduction by MMD embedding, after Song et al. (IEICE Trans. Inf. & Syst. E97-D, 2014)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from sklearn.neighbors import KNeighborsRegressor

from awtsl_core.methods.base import Terms
from awtsl_core.methods.eigen import leading
from awtsl_core.methods.estimator import Domains
from awtsl_core.methods.graphs import connected, incidence, neighbour_graph
from awtsl_core.methods.linalg import fix_signs, mmd_vector, squared_norm
from awtsl_core.methods.params import tolerance, weight
from awtsl_core.methods.subspace import Subspace, dimensions, neighbours, pca_first, rounds, summed


@dataclass(kw_only=True, eq=False, repr=False)
class DR(Subspace):
    """Unfolds the clips and draws the corpora's means together, while neighbours keep their distances.

    The semidefinite programme over a kernel K, with K = YYᵀ and its distance constraints as a penalty.

    Y starts at the principal components, where every constraint holds, and moves by conjugate gradients. Along a line
    the objective is a quartic, so each step is exact. An unseen clip moves as its nearest fitted clips did.

    Args:
        lam: How hard the clips are pulled apart.
        rho: How firmly neighbours keep their distances.
        n_components: Dimensions of the common subspace.
        n_neighbors: Nearest clips that each clip is linked to.
        pca_components: Principal components of both corpora that the method works on.
        max_iter: The most rounds that the solver takes.
        tol: Stop when an iteration changes the objective by less than this share.
        random_state, memory: As in `Method`.

    Returns:
        A transformer, which has `Method`'s attributes after `fit`.

    Attributes:
        points_: Y, one row a fitted clip. The embedding is its first principal components.

    Example:
        >>> source, target = load_dataset("demo-studio"), load_dataset("demo-room")
        >>> model = CrossCorpusClassifier(DR(max_iter=5))
        >>> model.fit(source.values, source.labels, target.values).method_.target_embedding_.shape
        (180, 50)
    """

    name = "dr"
    title = "DR"
    summary = "Unfolds the clips and draws the corpora's means together, while neighbours keep their distances."
    equation = (
        r"\min_Y\ \|Y^\top e\|^2-\tfrac{\lambda}{n}\|Y\|_F^2"
        r"+\rho\operatorname*{mean}_{i\sim j}\left(\|y_i-y_j\|^2-\|x_i-x_j\|^2\right)^2"
    )
    terms: ClassVar[dict[str, str]] = {"mmd": "MMD", "variance": "−λ·variance", "strain": "ρ·strain on neighbours"}
    reconstruction = True
    max_clips = 7_500

    lam: float = weight(0.01, "λ", 1e-4, 1e2, "How hard the clips are pulled apart.", label="Spread the clips")
    rho: float = weight(
        100.0,
        "ρ",
        1e-1,
        1e4,
        "How firmly neighbours keep their distances.",
        label="Keep neighbours' distances",
        zero=False,
    )
    n_components: int = dimensions(50)
    n_neighbors: int = neighbours(20)
    pca_components: int = pca_first(100)
    max_iter: int = rounds(50, 500)
    tol: float = tolerance(1e-6)

    def _solve(self, data: Domains) -> Iterator[Terms]:
        self._start = Y = self._reduce(data)
        self._components(Y.shape[1])
        B = incidence(connected(neighbour_graph(Y, self.n_neighbors), Y))
        e, spread, stiffness = mmd_vector(data.ns, data.nt), self.lam / len(Y), self.rho / B.shape[0]
        links = B @ Y
        lengths = np.vecdot(links, links)
        strain = np.zeros(len(links))
        direction = previous = np.zeros_like(Y)
        for _ in range(self.max_iter):
            gradient = 2 * np.outer(e, e @ Y) - 2 * spread * Y + 4 * stiffness * ((B.T * strain) @ links)
            carry = np.vdot(gradient, gradient - previous) / (squared_norm(previous) or np.inf)  # Polak–Ribière
            direction, previous = max(carry, 0) * direction - gradient, gradient
            direction -= direction.mean(axis=0)  # keep Y centred, or a drift would count as variance

            moves = B @ direction
            first, second = 2 * np.vecdot(links, moves), np.vecdot(moves, moves)
            square = squared_norm(e @ direction) - spread * squared_norm(direction)
            quartic = stiffness * np.array([second @ second, 2 * first @ second, first @ first + 2 * strain @ second])
            step = _lowest([*quartic[:2], quartic[2] + square, np.vdot(gradient, direction), 0])
            self.points_ = Y = Y + step * direction
            moves *= step
            links += moves
            strain = np.vecdot(links, links) - lengths
            yield summed(
                mmd=squared_norm(e @ Y), variance=-spread * squared_norm(Y), strain=stiffness * squared_norm(strain)
            )
            if self._converged():
                return

    def _embed(self, data: Domains) -> np.ndarray:
        return self._leading(self.points_)

    def _transform(self, X: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        start = ((X - self.mean_) @ self.axes_).astype(float)
        moves = KNeighborsRegressor(min(self.n_neighbors, len(self._start)), weights="distance", algorithm="brute")
        return self._leading(start + moves.fit(self._start, self.points_ - self._start).predict(start))

    def _leading(self, Y: np.ndarray) -> np.ndarray:
        axes = leading(self.points_.T @ self.points_, int(self.params_["n_components"]))[1]
        return (Y @ fix_signs(axes)).astype(self.axes_.dtype)


def _lowest(polynomial: list[float]) -> float:
    """Where a polynomial of even degree is lowest; 0 if it is flat."""
    candidates = np.append(0, np.roots(np.polyder(polynomial)).real)
    return float(candidates[np.polyval(polynomial, candidates).argmin()])
