"""The eigenproblem of TCA, JDA and TJM.

With F the features or their kernel matrix, M = EEᵀ an MMD matrix and G diagonal, the problem is

    min tr(AᵀFᵀMFA) + λ·tr(AᵀGA)    s.t.  AᵀFᵀHFA = I

Write FᵀHF = ZZᵀ and B = FᵀMF + λG. The best columns are B⁻¹Zy for the leading eigenvectors y of ZᵀB⁻¹Z. That matrix
is symmetric, is no larger than the smaller side of the features (unless the kernel is Gaussian), and by Woodbury's
identity differs from ZᵀG⁻¹Z/λ by a matrix of M's rank. Neither M nor H is ever built.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel

from awtsl_core.errors import TooLargeError
from awtsl_core.methods.eigen import leading, leading_after_downdate
from awtsl_core.methods.estimator import Domains
from awtsl_core.methods.linalg import fix_signs, squared_norm, symmetric_power, unit_rows
from awtsl_core.methods.params import choice
from awtsl_core.methods.subspace import Subspace

#: From each corpus. The Gaussian kernel has no low-rank form, so it takes memory in the square of the clips.
GAUSSIAN_MAX_CLIPS = 2_500


def kernels(*choices: str) -> Any:
    """Declare `kernel`. The first is the default."""
    return choice(
        choices[0],
        "kernel",
        choices,
        "How clips are compared: rbf is exp(−‖x − x′‖²), primal is no kernel.",
        label="Similarity",
    )


class Problem:
    """What depends on the data and the kernel, but on no weight."""

    def __init__(self, X: np.ndarray, kernel: str, pairs: int) -> None:
        self.X, self.kernel = X.astype(float), kernel
        wide = len(X) <= X.shape[1]
        if kernel == "rbf" or (kernel == "linear" and wide):
            self.Z = rbf_kernel(self.X, gamma=1) if kernel == "rbf" else self.X @ self.X.T
            self.centre = self.Z.mean(axis=0)
            self.Z -= self.centre[:, None]
        else:
            centred = self.X - self.X.mean(axis=0)
            root = centred.T if wide else symmetric_power(centred.T @ centred, 0.5)
            self.Z = self.X @ root if kernel == "linear" else root
        self.gram = self.Z.T @ self.Z
        self.spectrum = leading(self.gram, pairs)

    def lift(self, E: np.ndarray) -> np.ndarray:
        """FᵀE."""
        if self.kernel == "rbf":
            return self.Z @ E + np.outer(self.centre, E.sum(axis=0))
        return self.X @ (self.X.T @ E) if self.kernel == "linear" else self.X.T @ E


@dataclass(kw_only=True, eq=False, repr=False)
class Matching(Subspace):
    """A subclass declares `lam`, `n_components` and `kernel`.

    Attributes:
        coefficients_: A, scaled as the constraint says. Clips are embedded with its columns at length 1 instead, which
            is what the authors' code does and what their published figures need.
    """

    def _problem(self, data: Domains) -> Problem:
        kernel = str(self.params_["kernel"])
        if kernel == "rbf" and max(data.ns, data.nt) > GAUSSIAN_MAX_CLIPS:
            raise TooLargeError(
                f"The rbf kernel takes at most {GAUSSIAN_MAX_CLIPS:,} clips from each corpus; use the linear kernel.",
                GAUSSIAN_MAX_CLIPS,
            )
        self.mean_ = np.zeros(data.X.shape[1], data.X.dtype)
        self._anchors = data.X if kernel == "rbf" else None
        # Well over the dimension, and rounded up, so that fits of nearby dimensions can share them.
        pairs = (int(self.params_["n_components"]) + data.n_classes + 80) // 50 * 50
        return data.cached(Problem, data.X, kernel, pairs)

    def _match(self, problem: Problem, E: np.ndarray, weights: np.ndarray | None = None) -> float:
        """Solve for M = EEᵀ/‖EEᵀ‖ and G = diag(weights), or I. Returns the MMD term."""
        lam, Z = float(self.params_["lambda"]), problem.Z
        U = problem.lift(E) / np.sqrt(np.linalg.norm(E.T @ E))
        scaled = U if weights is None else U / weights[:, None]
        V = scaled @ symmetric_power(lam * np.eye(U.shape[1]) + U.T @ scaled, -0.5)  # λB⁻¹ = G⁻¹ − VVᵀ
        W = Z.T @ V
        k = int(self.params_["n_components"])
        if weights is None:
            known = problem.spectrum
            k = self._components(max(int(np.sum(known[0] > 1e-11 * known[0][0])), 1))
            Y = leading_after_downdate(problem.gram, known, W, k)[1]
            A = Z @ Y - V @ (W.T @ Y)
        else:
            whitened = Z / np.sqrt(weights)[:, None]
            Y = leading(whitened.T @ whitened - W @ W.T, k)[1]
            A = Z @ Y / weights[:, None] - V @ (W.T @ Y)
        A = fix_signs(unit_rows(A.T).T)
        self.projection_ = (problem.X.T @ A if problem.kernel == "linear" else A).astype(self.mean_.dtype)
        self.coefficients_ = A / np.maximum(np.linalg.norm(Z.T @ A, axis=0), 1e-100)
        return squared_norm(U.T @ self.coefficients_)

    def _transform(self, X: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        return (X if self._anchors is None else rbf_kernel(X, self._anchors, gamma=1)) @ self.projection_
