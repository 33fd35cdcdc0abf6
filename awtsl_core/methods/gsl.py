"""Guide subspace learning (Zhang et al., IEEE Trans. Neural Networks and Learning Systems, 2019)."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import scipy.linalg
from sklearn.svm import LinearSVC

from awtsl_core.methods.base import Terms
from awtsl_core.methods.estimator import Domains
from awtsl_core.methods.linalg import squared_norm
from awtsl_core.methods.params import count, tolerance, weight
from awtsl_core.methods.principal import principal_axes
from awtsl_core.methods.subspace import Subspace, rounds, summed

Solver = Callable[[np.ndarray], np.ndarray]


@dataclass(kw_only=True, eq=False, repr=False)
class GSL(Subspace):
    """Learns the target's projection from the source's, from the source's clips and from guessed labels.

    Each round guesses the target's labels with an SVM, then solves for Ps, Pt, Z and R afresh by ADMM.

    Each ADMM step adds at most c directions to Z, so Z is kept as `basis_ @ weights_` and never built.

    Args:
        alpha: How low the rank of the source-to-target weights is kept.
        beta: How close the target's projection stays to the source's.
        inner_iter: Steps taken with each round's guesses.
        max_iter: The most rounds that the solver takes.
        tol: Stop when a round changes no more than this share of the guesses.
        random_state, memory: As in `Method`.

    Returns:
        A transformer, which has `Method`'s attributes after `fit`.

    Attributes:
        projection_: Pt, which maps both corpora. It has a column for each class.
        source_projection_: Ps.
        guesses_: The target's classes, as the last round took them.

    Example:
        >>> source, target = load_dataset("demo-studio"), load_dataset("demo-room")
        >>> model = CrossCorpusClassifier(GSL(max_iter=2))
        >>> model.fit(source.values, source.labels, target.values).method_.target_embedding_.shape
        (180, 5)
    """

    name = "gsl"
    title = "GSL"
    summary = "Learns the target's projection from the source's, from the source's clips and from guessed labels."
    equation = (
        r"\min_{P_s,P_t,Z,R\ge 0}\ \beta\|P_s-P_t\|_F^2+\|P_t^\top X_t-P_s^\top X_sZ\|_F^2+\alpha\|Z\|_*"
        r"+\tfrac12\|P_t^\top X-Y\odot R\|_F^2"
    )
    terms: ClassVar[dict[str, str]] = {
        "guide": "β‖Ps − Pt‖²",
        "rebuild": "‖PtᵀXt − PsᵀXsZ‖²",
        "rank": "α‖Z‖*",
        "labels": "½‖PtᵀX − Y⊙R‖²",
    }
    monitors: ClassVar[dict[str, str]] = {"relabelled": "share of guesses changed"}

    alpha: float = weight(
        0.1, "α", 1e-4, 1e4, "How low the rank of the source-to-target weights is kept.", label="Keep the rank low"
    )
    beta: float = weight(
        3.0,
        "β",
        1e-2,
        1e4,
        "How close the target's projection stays to the source's.",
        label="Follow the source",
        zero=False,
    )
    inner_iter: int = count(5, "ADMM steps", 1, 30, "Steps taken with each round's guesses.", label="Steps a round")
    max_iter: int = rounds(10, 30)
    tol: float = tolerance(0.0, "Stop when a round changes no more than this share of the guesses.")

    def _solve(self, data: Domains) -> Iterator[Terms]:
        self.mean_ = np.zeros(data.X.shape[1], data.X.dtype)
        axes = principal_axes(data, data.n_classes)[1]
        start = np.pad(axes, ((0, 0), (0, data.n_classes - axes.shape[1])))
        solve = _target_solver(data, self.beta)
        self.guesses_ = self._guess(data.X, data)
        for _ in range(self.max_iter):
            signs = 2 * np.eye(data.n_classes, dtype=data.X.dtype)[np.concatenate([data.ys, self.guesses_])] - 1
            terms = self._guide(data, start, signs, solve)
            guesses = self._guess(data.X @ self.projection_, data)
            relabelled = float(np.mean(guesses != self.guesses_))
            yield terms | {"relabelled": relabelled}
            if self._converged(relabelled):
                return
            self.guesses_ = guesses

    def _guess(self, X: np.ndarray, data: Domains) -> np.ndarray:
        """C is 1. The authors' demo picks it by the target's true labels in every round."""
        svm = LinearSVC(class_weight="balanced", tol=1e-2, random_state=self.random_state)
        return svm.fit(X[: data.ns], data.ys).predict(X[data.ns :])

    def _guide(self, data: Domains, Ps: np.ndarray, signs: np.ndarray, solve: Solver) -> Terms:
        Xs, beta, dtype = data.Xs, self.beta, data.X.dtype
        basis = np.zeros((data.ns, 0), dtype)
        Z = J = multiplier = np.zeros((0, data.nt), dtype)
        Pt, goals, mu = Ps, signs, 0.1
        Yt = rebuilt = np.zeros((data.nt, data.n_classes), dtype)
        for step in range(self.inner_iter):
            if step:
                # Ps = Pt + (BBᵀ + βI)⁻¹B(XtᵀPt − BᵀPt) with B = XsZ, solved in the few columns of the basis.
                A = (basis.T @ Xs).T
                small = (Z @ Z.T).astype(float) @ (A.T @ A) + beta * np.eye(len(Z))
                Ps = Pt + A @ np.linalg.solve(small, Z @ (Yt - Z.T @ (A.T @ Pt))).astype(dtype)
            S = Xs @ Ps
            rebuilt = Z.T @ (basis.T @ S)
            pulls = np.concatenate([goals[: data.ns], goals[data.ns :] + 2 * rebuilt])
            Pt = solve((pulls.T @ data.X).T + 2 * beta * Ps)
            embedded = data.X @ Pt
            Yt, goals = embedded[data.ns :], signs * np.maximum(signs * embedded, 0)

            wider = np.linalg.qr(np.hstack([basis, S])).Q
            J, multiplier, basis, S = wider.T @ basis @ J, wider.T @ basis @ multiplier, wider, wider.T @ S
            Z = np.linalg.solve(mu * np.eye(len(S)) + 2 * S @ S.T, mu * J - multiplier + 2 * S @ Yt.T).astype(dtype)
            left, singular, right = np.linalg.svd(Z + multiplier / mu, full_matrices=False)
            J = (left * np.maximum(singular - self.alpha / mu, 0)) @ right
            multiplier = multiplier + mu * (Z - J)
            mu *= 1.01
        self.projection_, self.source_projection_, self.basis_, self.weights_ = Pt, Ps, basis, Z
        return summed(
            guide=beta * squared_norm(Ps - Pt),
            rebuild=squared_norm(Yt - Z.T @ S),
            rank=self.alpha * float(np.linalg.norm(Z, "nuc")),
            labels=squared_norm(embedded - goals) / 2,
        )


def _target_solver(data: Domains, beta: float) -> Solver:
    """Multiplies by (2XtXtᵀ + XXᵀ + 2βI)⁻¹, through the smaller of the two Gram matrices."""
    X = np.concatenate([data.Xs, math.sqrt(3) * data.Xt])
    wide = len(X) < X.shape[1]
    gram = (X @ X.T if wide else X.T @ X).astype(float)
    gram[np.diag_indices_from(gram)] += 2 * beta
    inverse = scipy.linalg.inv(gram, overwrite_a=True, check_finite=False).astype(X.dtype)
    if wide:
        return lambda B: (B - ((inverse @ (X @ B)).T @ X).T) / (2 * beta)
    return lambda B: inverse @ B
