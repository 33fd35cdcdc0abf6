"""The steps of AWTSL's ADMM, each a function that can be tested alone.

Samples are rows, so W, E and C are nt × d: the transposes of the paper's. Z is ns × nt and P is m × d, as there.
Y = XP is the centred data in the subspace, and YᵀY = I is the constraint PᵀXHXᵀP = I.
"""

import numpy as np

from awtsl_core.methods.linalg import row_norms, squared_norm, symmetric_power

#: Momentum of the steps on Z and P.
MOMENTUM = 0.6

#: How many principal directions the P step's preconditioner treats one by one.
STIFF_DIRECTIONS = 30

#: A row of P is set to zero for good when it is under this share of the mean length, and its gradient is under this
#: share of γ.
FADED, PULL = 0.3, 0.9


def project_rows_onto_simplex(V: np.ndarray) -> np.ndarray:
    """The nearest point to each row that is non-negative and sums to 1."""
    V = V - V.max(axis=1, keepdims=True)  # changes no projection, and keeps the 1 from being lost beside large rows
    levels = (np.cumsum(np.sort(V, axis=1)[:, ::-1], axis=1) - 1) / np.arange(1, V.shape[1] + 1, dtype=V.dtype)
    return np.maximum(V - levels.max(axis=1, keepdims=True), 0)


def update_w(E: np.ndarray, alpha: float) -> np.ndarray:
    """Step 1: minimise Σ W·E² + α‖W‖² with each clip's weights on the simplex."""
    if alpha < 1e-20:  # the limit: all of a clip's weight on its smallest error
        return np.eye(E.shape[1], dtype=E.dtype)[np.abs(E).argmin(axis=1)]
    return project_rows_onto_simplex(E * E * (-0.5 / alpha))


def trusted_dimensions(W: np.ndarray) -> float:
    """How many dimensions a clip spreads its weight over, on average: 1 / Σw², from 1 to d."""
    return float(np.mean(W.sum(axis=1) ** 2 / (W * W).sum(axis=1)))


def update_e(G: np.ndarray, W: np.ndarray, mu: float) -> np.ndarray:
    """Step 2: minimise Σ W·E² + μ/2 ‖G − E‖²."""
    return mu * G / (mu + 2 * W)


def entry_levels(Ys: np.ndarray, pull: np.ndarray) -> np.ndarray:
    """For each source clip, the β below which its row of Z leaves zero, given the fit's gradient −Ys·pullᵀ."""
    gradient = Ys @ pull.T
    return row_norms(np.maximum(gradient, 0, out=gradient))


def reconstruction_error(Y: np.ndarray, Z: np.ndarray) -> np.ndarray:
    """What is left of each target clip once the source clips have rebuilt it."""
    return Y[len(Z) :] - Z.T @ Y[: len(Z)]


class Reconstruction:
    """Step 3: inertial proximal gradient steps on ½‖M − ZᵀYs‖² + threshold·‖Z‖₂,₁ with Z ≥ 0.

    As YᵀY = I, the Hessian YsYsᵀ has norm at most 1, so the step length is 1.

    Attributes:
        Z: The current coefficients. The array is reused two steps later.
        norms: The length of each of Z's rows.
    """

    def __init__(self, ns: int, nt: int, dtype: np.dtype) -> None:
        self.Z, self._before, self._spare = (np.zeros((ns, nt), dtype) for _ in range(3))
        self.norms = np.zeros(ns, dtype)

    def step(self, Ys: np.ndarray, misfit: np.ndarray, threshold: float) -> None:
        """`misfit` is M − ZᵀYs at the current Z."""
        Z, ahead = np.matmul(Ys, misfit.T, out=self._spare), self._before
        ahead -= self.Z
        ahead *= -MOMENTUM
        ahead += self.Z
        Z += ahead
        np.maximum(Z, 0, out=Z)
        lengths = row_norms(Z)
        self.norms = np.maximum(lengths - threshold, 0)
        Z *= (self.norms / np.maximum(lengths, np.finfo(Z.dtype).tiny))[:, None]
        self.Z, self._before, self._spare = Z, self.Z, ahead


class Projection:
    """Step 4: descent steps on μ/2 ‖Yt − ZᵀYs − T‖² + γ‖P‖₂,₁ along the constraint YᵀY = I, from whitened PCA.

    A step costs two products with the features that are still in use; nothing of size m × m is built.

    Attributes:
        Y: The data under the current projection.
        norms: The lengths of P's rows, for the features still in use.
    """

    def __init__(self, X: np.ndarray, axes: np.ndarray, singular: np.ndarray) -> None:
        self._features, self._used, self._width = X.T, np.arange(X.shape[1]), X.shape[1]
        self._P, self.Y = orthonormalize(axes / singular, X @ (axes / singular))
        self.norms = row_norms(self._P)
        self._stiff = axes[:, :STIFF_DIRECTIONS] * singular[:STIFF_DIRECTIONS]
        self._soft = float(singular[-1]) ** 2
        self._last = np.zeros_like(self._P)

    @property
    def P(self) -> np.ndarray:
        whole = np.zeros((self._width, self._P.shape[1]), self._P.dtype)
        whole[self._used] = self._P
        return whole

    def step(self, Z: np.ndarray, T: np.ndarray, mu: float, gamma: float, *, prune: bool = True) -> np.ndarray:
        """Take one step that does not raise the cost, and return the new reconstruction error.

        With `prune`, it may drop features for good.
        """
        error = reconstruction_error(self.Y, Z)
        misfit = error - T
        curvature = gamma / np.maximum(self.norms, 1e-4 * self.norms.max())  # ‖p‖ ≤ (‖p‖²/c + c)/2, touching at c
        shrinkage = curvature[:, None] * self._P
        gradient = self._gradient(Z, error, mu * misfit, shrinkage)
        move = self._precondition(gradient, curvature, mu * len(T) / len(self.Y))
        if np.vdot(gradient, 0.5 * move + MOMENTUM * self._last) < 0:
            move += MOMENTUM * self._last
        fading = self._fading(gradient, shrinkage, gamma) if prune else np.arange(0)
        move[fading] = -self._P[fading]
        moved = self._features.T @ move

        cost = mu / 2 * squared_norm(misfit) + gamma * self.norms.sum()
        for backtracks in range(8):
            P, Y = orthonormalize(self._P + move, self.Y + moved)
            new_error, norms = reconstruction_error(Y, Z), row_norms(P)
            if mu / 2 * squared_norm(new_error - T) + gamma * norms.sum() <= cost:
                self._P, self.Y, self.norms, self._last = P, Y, norms, move
                if len(fading) and not backtracks:
                    self._drop(fading)
                return new_error
            move /= 3
            moved /= 3
        self._last = np.zeros_like(self._P)
        return error

    def _fading(self, gradient: np.ndarray, shrinkage: np.ndarray, gamma: float) -> np.ndarray:
        """The rows of P to drop: short ones whose gradient is below γ. Reweighting shrinks these but never zeroes them.

        None is dropped until there are enough to be worth a copy of X, or if too few would be left.
        """
        short = np.flatnonzero(self.norms < FADED * self.norms.mean())
        fading = short[row_norms(gradient[short] - shrinkage[short]) < PULL * gamma]
        worthwhile = len(self.norms) / 25 <= len(fading) <= len(self.norms) - 2 * self._P.shape[1]
        return fading if worthwhile else fading[:0]

    def _drop(self, rows: np.ndarray) -> None:
        for name in ("_features", "_used", "_P", "norms", "_stiff", "_last"):
            setattr(self, name, np.delete(getattr(self, name), rows, axis=0))

    def _gradient(self, Z: np.ndarray, error: np.ndarray, force: np.ndarray, shrinkage: np.ndarray) -> np.ndarray:
        """The gradient G, projected on the constraint's tangent space: G − XᵀY·sym(PᵀG)."""
        multipliers = error.T @ force + self._P.T @ shrinkage
        per_clip = self.Y @ (-0.5 * (multipliers + multipliers.T))
        per_clip[: len(Z)] -= Z @ force
        per_clip[len(Z) :] += force
        gradient = self._features @ per_clip
        gradient += shrinkage
        return gradient

    def _precondition(self, gradient: np.ndarray, curvature: np.ndarray, stiffness: float) -> np.ndarray:
        """Approximate Newton step for the Hessian diag(curvature) + stiffness·XᵀX.

        XᵀX is modelled as low rank plus a multiple of I, and the sum is inverted by Woodbury's identity.
        """
        inverse = (1 / (curvature + stiffness * self._soft))[:, None]
        scaled = inverse * self._stiff
        core = self._stiff.T @ scaled + np.eye(scaled.shape[1], dtype=scaled.dtype) / stiffness
        move = scaled @ (np.linalg.inv(core) @ (scaled.T @ gradient))
        move -= inverse * gradient
        move *= 0.9  # a full step often fails the line search
        return move


def orthonormalize(P: np.ndarray, Y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both times (YᵀY)^(−1/2): the nearest point that meets the constraint."""
    gram = Y.T @ Y
    identity = np.eye(len(gram), dtype=gram.dtype)
    off = gram - identity
    if np.linalg.norm(off) < 0.5:
        # Near the identity, Newton and Schulz's few small products are quicker than an eigendecomposition.
        root = identity - off / 2
        while np.linalg.norm(off) ** 2 > 10 * np.finfo(gram.dtype).eps:
            off = root @ gram @ root - identity
            root -= root @ off / 2
    else:
        root = symmetric_power(gram, -0.5)
    return P @ root, Y @ root
