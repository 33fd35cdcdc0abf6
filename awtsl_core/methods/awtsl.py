"""Adaptive weighted transfer subspace learning (Zhao et al., IEICE Trans. Inf. & Syst. E105-D, 2022)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from awtsl_core.methods import awtsl_steps as steps
from awtsl_core.methods.base import Method, Terms
from awtsl_core.methods.estimator import Domains
from awtsl_core.methods.linalg import row_norms, squared_norm, symmetric_power
from awtsl_core.methods.params import Value, choice, count, tolerance, weight
from awtsl_core.methods.principal import principal_axes

#: ADMM's penalty μ, in units of 1/d, which is the mean entry of W: its start, growth and cap.
MU_START, RHO, MU_MAX = 1.0, 1.1, 20.0

#: Dropping features briefly raises the residual, so the last few rounds drop none.
SETTLING_ROUNDS = 4

#: The default β, as a share of an estimate of the β that switches Z off.
BETA_SHARE = 0.7


@dataclass(kw_only=True, eq=False, repr=False)
class AWTSL(Method):
    """Finds a subspace, from few features, in which a few source clips rebuild every target clip.

    Minimises the paper's Eq. (5) by its five ADMM steps. With samples as columns, as there,

        min ‖W^½ ⊙ (PᵀXt − PᵀXsZ)‖² + α‖W‖² + β‖Z‖₂,₁ + γ‖P‖₂,₁
        s.t. W ≥ 0,  Wᵀ1 = 1,  Z ≥ 0,  PᵀXHXᵀP = I

    `docs/methods.md` lists where the steps depart from the printed ones, and why.

    Args:
        alpha: How evenly a target clip trusts the dimensions: higher is flatter.
        beta: How few source clips rebuild the target. The default follows the corpora's sizes.
        gamma: How few acoustic features the projection draws on.
        n_components: Dimensions of the common subspace.
        max_iter: Rounds of the five ADMM steps.
        tol: Stop when an iteration changes the objective by less than this share.
        weighting: flat holds W at 1/d, so that α plays no part.
        random_state, memory: As in `Method`.

    Returns:
        A transformer, which has `Method`'s attributes after `fit`.

    Attributes:
        P_: m × d, the projection.
        Z_: ns × nt, how much each source clip gives to each target clip.
        W_: d × nt, how much each target clip trusts each dimension.
        E_: d × nt, ADMM's copy of the reconstruction error, from which W is set.
        start_norms_: The lengths of P's rows at the start.
        components_: m × d, P with the subspace's variance given back. This is what embeds.

    Example:
        >>> source, target = load_dataset("demo-studio"), load_dataset("demo-room")
        >>> model = CrossCorpusClassifier(AWTSL(gamma=0, weighting="flat"))
        >>> model.fit(source.values, source.labels, target.values).method_.target_embedding_.shape
        (180, 100)
    """

    name = "awtsl"
    title = "AWTSL"
    summary = "Finds a subspace, from few features, in which a few source clips rebuild every target clip."
    equation = (
        r"\min_{P,Z,W}\ \|W^{1/2}\odot(P^\top X_t-P^\top X_sZ)\|_F^2"
        r"+\alpha\|W\|_F^2+\beta\|Z\|_{2,1}+\gamma\|P\|_{2,1}"
    )
    terms: ClassVar[dict[str, str]] = {
        "reconstruction": "weighted error",
        "weights": "α‖W‖²",
        "clips": "β‖Z‖₂,₁",
        "features": "γ‖P‖₂,₁",
    }
    monitors: ClassVar[dict[str, str]] = {"residual": "primal residual"}
    can_saturate = ("beta",)
    max_clips = 10_000

    alpha: float = weight(
        1e-2,
        "α",
        1e-5,
        1e4,
        "How evenly a target clip trusts the dimensions: higher is flatter.",
        label="Even out the trust",
    )
    beta: float | None = weight(
        None,
        "β",
        1e-6,
        1e4,
        "How few source clips rebuild the target. The default follows the corpora's sizes.",
        label="Use few source clips",
    )
    gamma: float = weight(
        2e-3, "γ", 1e-6, 1e4, "How few acoustic features the projection draws on.", label="Use few features"
    )
    n_components: int = count(100, "d", 2, 300, "Dimensions of the common subspace.", label="Dimensions")
    max_iter: int = count(20, "iterations", 1, 500, "Rounds of the five ADMM steps.", label="Iterations")
    tol: float = tolerance(0.0)
    weighting: str = choice(
        "adaptive",
        "W",
        ("adaptive", "flat"),
        "flat holds W at 1/d, so that α plays no part.",
        label="Trust",
        advanced=True,
    )

    def _automatic(self, data: Domains) -> dict[str, Value]:
        """β is a share of the value that would hold Z at zero, as a lasso's weight often is."""
        mean, axes, singular = principal_axes(data, self.n_components, rough=True)
        Y = data.X @ (axes / singular) - mean @ (axes / singular)
        E = Y[data.ns :]
        W = steps.update_w(E, AWTSL.alpha)
        level = float(np.median(steps.entry_levels(Y[: data.ns], 2 * W * E)))
        # The fewer dimensions a clip trusts, the more of their error P removes by itself, which lowers the level.
        level *= (steps.trusted_dimensions(W) / len(singular)) ** 2
        return {"beta": float(f"{BETA_SHARE * level:.2g}")}  # further digits would differ between machines

    def _start(self, data: Domains) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The centred data, and the principal axes with their singular values."""
        self.mean_, axes, singular = principal_axes(data, self.n_components, rough=True)
        self._components(len(singular))
        self.start_norms_ = row_norms(axes / singular)
        return data.X - self.mean_, axes, singular

    def _solve(self, data: Domains) -> Iterator[Terms]:
        alpha, beta, gamma = (float(self.params_[name]) for name in ("alpha", "beta", "gamma"))  # keeps float32
        X, axes, singular = self._start(data)
        projection = steps.Projection(X, axes, singular)
        reconstruction = steps.Reconstruction(data.ns, data.nt, X.dtype)
        error = E = projection.Y[data.ns :]
        C = np.zeros_like(E)
        self.saturated_ = {"beta"}
        for done, mu in enumerate(self._penalties(len(singular))):
            W = np.full_like(E, 1 / E.shape[1]) if self._flat else steps.update_w(E, alpha)
            E = steps.update_e(error + C / mu, W, mu)
            T = E - C / mu
            reconstruction.step(projection.Y[: data.ns], error - T, beta / mu)
            error = projection.step(reconstruction.Z, T, mu, gamma, prune=done < self.max_iter - SETTLING_ROUNDS)
            C += mu * (error - E)
            if reconstruction.norms.any():
                self.saturated_.clear()

            self.P_, self.Z_, self.W_, self.E_, self._Y = projection.P, reconstruction.Z, W.T, E.T, projection.Y
            yield self._measure(error, reconstruction.norms, projection.norms)
            if self.tol and self._converged():
                break
        self._note_idle_blocks()

    @property
    def _flat(self) -> bool:
        return self.params_["weighting"] == "flat"

    def _penalties(self, d: int) -> Iterator[float]:
        mu = MU_START
        for _ in range(self.max_iter):
            yield mu / d
            mu = min(RHO * mu, MU_MAX)

    def _measure(self, error: np.ndarray, z_norms: np.ndarray, p_norms: np.ndarray) -> Terms:
        """Eq. (5) at the current P, Z and W, and how far ADMM's E still is from the error that it stands for."""
        terms = {
            "reconstruction": float(np.vdot(self.W_.T, error * error)),
            "weights": self.alpha * squared_norm(self.W_.T),
            "clips": float(self.params_["beta"]) * float(z_norms.sum()),
            "features": self.gamma * float(p_norms.sum()),
        }
        size = np.linalg.norm(self._Y[len(z_norms) :])
        residual = float(np.linalg.norm(error - self.E_.T) / size) if size else 0.0
        return {"objective": sum(terms.values()), **terms, "residual": residual}

    def _note_idle_blocks(self) -> None:
        if not self.Z_.any():
            self.notes_.append(
                "β has switched the reconstruction off: Z = 0, so no source clip rebuilds any target clip. "
                "Lower β to switch it on."
            )
        if not self._flat and len(self.W_) > 1 and np.ptp(self.W_) * len(self.W_) < 0.02:
            self.notes_.append("α has switched the adaptive weights off: W is flat, so every dimension counts alike.")

    def _embed(self, data: Domains) -> np.ndarray:
        """Give the subspace its variance back: Y is whitened, which makes noise as large as signal for an SVM."""
        loadings = data.X.T @ self._Y - np.outer(self.mean_, self._Y.sum(axis=0))
        spread = symmetric_power(loadings.T @ loadings, 0.5)
        self.components_ = self.P_ @ spread
        return self._Y @ spread

    def _transform(self, X: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        return (X - self.mean_) @ self.components_
