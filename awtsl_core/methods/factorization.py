"""Non-negative factorisation with tied codes and an MMD penalty: the solver of TSNMF, SNMF and NMF.

With samples in rows, the problem is

    min ‖X − CDUᵀ‖² + λ‖eᵀCD‖²    s.t.  D ≥ 0,  U ≥ 0 with columns of length 1

where C gives each clip its row of D, and eᵀ· is the source's mean less the target's. C is never built: CᵀC is the
diagonal of group sizes, and CᵀX holds the groups' sums. Each atom and each code dimension is minimised exactly in
turn (hierarchical alternating least squares), so the objective cannot rise.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import scipy.optimize

from awtsl_core.errors import InputError
from awtsl_core.methods.base import Method, Terms
from awtsl_core.methods.estimator import Domains
from awtsl_core.methods.linalg import leading_directions, row_norms, symmetric_power, unit_rows
from awtsl_core.methods.params import count, tolerance

#: Standard scores are clipped here before they are mapped onto [0, 1].
CLIP = 3


@dataclass(kw_only=True, eq=False, repr=False)
class Factorization(Method):
    """The shared estimator. A subclass says whether the source's codes are tied, and may declare `lam`.

    Attributes:
        atoms_: Uᵀ, one atom a row.
        codes_: CD, one row a fitted clip.
    """

    terms: ClassVar[dict[str, str]] = {"fit": "‖X − UV‖²"}
    monitors: ClassVar[dict[str, str]] = {"mmd": "MMD of the codes"}
    ties_source = True

    n_components: int = count(50, "K", 2, 200, "Atoms in the dictionary.", label="Dictionary size")
    max_iter: int = count(20, "iterations", 1, 500, "Passes over the dictionary and the codes.", label="Iterations")
    tol: float = tolerance(1e-5)

    def non_negative(self, X: np.ndarray) -> np.ndarray:
        """Features as they are factorised: clipped standard scores on [0, 1]."""
        scaled = X - self.mean_
        scaled *= 1 / (2 * CLIP * self.spread_)
        scaled += 0.5
        return np.clip(scaled, 0, 1, out=scaled)

    def _solve(self, data: Domains) -> Iterator[Terms]:
        if self.n_components < 2:
            raise InputError("A dictionary needs at least two atoms; raise n_components.")
        lam = float(self.params_.get("lambda", 0))
        self.mean_ = data.X.mean(axis=0)
        self.spread_ = float(np.sqrt(np.mean(row_norms(data.X - self.mean_) ** 2) / data.X.shape[1]))
        X = self.non_negative(data.X)
        # The fit is a small difference of large sums. Centring on 0.5 keeps float32's precision.
        X -= 0.5
        scatter = np.sum(row_norms(X) ** 2, dtype=float)
        self._rows = np.arange(len(X))
        means = X
        if self.ties_source:
            self._rows = np.concatenate([data.ys, data.n_classes + np.arange(data.nt)])
            classes = [X[: data.ns][data.ys == code].mean(axis=0) for code in range(data.n_classes)]
            means = np.concatenate([classes, X[data.ns :]])
        sizes = np.bincount(self._rows).astype(X.dtype)
        constant = scatter + sizes @ (means.sum(axis=1, dtype=float) + 0.25 * X.shape[1])
        pull = np.where(np.arange(len(sizes)) < len(sizes) - data.nt, 1 / data.ns, -1 / data.nt)
        balance = pull * sizes  # Cᵀe

        k = self._components(max(min(means.shape), 2))
        self.atoms_, self._D = _start(means + 0.5, sizes, k, np.random.default_rng(self.random_state))
        self._shifts = np.zeros(k)
        self._sizes = data.ns, data.nt
        for _ in range(self.max_iter):
            weighted = self._D * sizes
            products = weighted.astype(X.dtype) @ means + 0.5 * weighted.sum(axis=1, keepdims=True)
            update_atoms(self.atoms_, products, weighted @ self._D.T)

            gram = self.atoms_ @ self.atoms_.T
            projected = self.atoms_.astype(X.dtype) @ means.T + 0.5 * self.atoms_.sum(axis=1, keepdims=True)
            update_codes(self._D, projected, gram, lam, pull, balance, self._shifts)

            fit = max(constant + sizes @ np.einsum("ki,ki->i", self._D, gram @ self._D - 2 * projected), 0)
            mmd = float(np.sum((self._D @ balance) ** 2))
            objective = fit + lam * mmd
            yield {"objective": objective, "fit": fit, "mmd": mmd} | (
                {"transfer": lam * mmd} if "transfer" in self.terms else {}
            )
            if self._converged():
                return

    @property
    def codes_(self) -> np.ndarray:
        return self._D.T[self._rows]

    def _transform_source(self, X: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        return self._in_metric(self._encode(X, -self._shifts / self._sizes[0]))

    def _embed(self, data: Domains) -> np.ndarray:
        return self._in_metric(self.codes_)

    def _transform(self, X: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        return self._in_metric(self._encode(X, self._shifts / self._sizes[1]))

    def _encode(self, X: np.ndarray, shift: np.ndarray) -> np.ndarray:
        """Non-negative least squares against U, shifted as the MMD term shifted that corpus's fitted clips."""
        gram = self.atoms_ @ self.atoms_.T + 1e-9 * np.eye(len(self.atoms_))  # two atoms may coincide
        root = symmetric_power(gram, 0.5)
        goals = (self.non_negative(X) @ self.atoms_.T + shift) @ symmetric_power(gram, -0.5)
        codes = [scipy.optimize.nnls(root, goal, maxiter=30 * len(root))[0] for goal in goals]
        return np.reshape(codes, (len(X), len(root)))

    def _in_metric(self, codes: np.ndarray) -> np.ndarray:
        """Centre the codes and multiply by (UᵀU)^½, so that their distances are those of the reconstructions."""
        root = symmetric_power(self.atoms_ @ self.atoms_.T, 0.5)
        return ((codes - self.codes_.mean(axis=0)) @ root).astype(self.mean_.dtype)


def _start(means: np.ndarray, sizes: np.ndarray, k: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Uᵀ and Dᵀ, from a simplex around the mean clip that spans the data's k − 1 main directions.

    A simplex that held every clip and stayed non-negative would be the best fit of its rank, so this start is
    near a good optimum, and saves about half the passes that random atoms need.
    """
    centre = sizes @ means / sizes.sum()
    centred = means - centre
    directions = leading_directions(centred * np.sqrt(sizes)[:, None], k - 1, 3, rng)
    corners = np.linalg.qr(np.column_stack([np.ones(k), rng.standard_normal((k, k - 1))]))[0][:, 1:]
    radius = 0.5 * np.sqrt(means.shape[1])
    atoms = np.maximum(centre + radius * corners @ directions.T, 1e-6)
    D = np.maximum(1 / k + corners @ (centred @ directions).T / radius, 0)
    return unit_rows(atoms), D * row_norms(atoms)[:, None]


def update_atoms(atoms: np.ndarray, products: np.ndarray, gram: np.ndarray) -> None:
    """Minimise over each row of Uᵀ in turn, in place, given VᵀX and VᵀV.

    On the unit sphere the objective is linear in one atom, so the best is the positive part of its gradient.
    """
    others = gram - np.diag(np.diag(gram))
    for k in range(len(atoms)):
        atom = np.maximum(products[k] - others[k] @ atoms, 0)
        length = np.sqrt(atom @ atom)
        if length > 0:
            np.divide(atom, length, out=atoms[k])


def update_codes(
    D: np.ndarray,
    projected: np.ndarray,
    gram: np.ndarray,
    lam: float,
    pull: np.ndarray,
    balance: np.ndarray,
    shifts: np.ndarray,
) -> None:
    """Minimise over each row of Dᵀ in turn, in place, given Uᵀ(group means) and UᵀU, whose diagonal is 1.

    The best row is max(0, b − t·pull), where t = λ·(balance · row). `shifts` holds each row's t.
    """
    others = gram - np.eye(len(gram))
    slopes = balance * pull
    for k in range(len(D)):
        free = projected[k] - others[k] @ D
        if lam:
            shifts[k] = _shift(free, lam, pull, balance * free, slopes, shifts[k])
            free -= shifts[k] * pull
        np.maximum(free, 0, out=D[k])


def _shift(free: np.ndarray, lam: float, pull: np.ndarray, gaps: np.ndarray, slopes: np.ndarray, t: float) -> float:
    """The root of a falling, piecewise linear function: Newton's method from `t`, kept inside a bracket."""
    low, high = -np.inf, np.inf
    for _ in range(60):
        active = free > t * pull
        root = (gaps @ active) / (1 / lam + slopes @ active)
        if abs(root - t) <= 1e-12 * abs(t):
            break
        low, high = (t, high) if root > t else (low, t)
        t = root if low < root < high else (low + high) / 2
    return t
