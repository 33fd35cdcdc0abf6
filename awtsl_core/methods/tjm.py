"""Transfer joint matching (Long et al., CVPR 2014)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from awtsl_core.methods.base import Terms
from awtsl_core.methods.estimator import Domains
from awtsl_core.methods.linalg import mmd_vector, squared_norm
from awtsl_core.methods.matching import Matching, kernels
from awtsl_core.methods.params import tolerance, weight
from awtsl_core.methods.sparsity import l21_norm, l21_weights
from awtsl_core.methods.subspace import dimensions, rounds, summed


@dataclass(kw_only=True, eq=False, repr=False)
class TJM(Matching):
    """Matches the corpora's means while it turns down the source clips that do not help.

    A's rows stand for clips, so there is no primal form.

    Args:
        lam: Favours variance and few source clips over matching means.
        kernel: How clips are compared: rbf is exp(−‖x − x′‖²), primal is no kernel.
        n_components: Dimensions of the common subspace.
        max_iter: The most rounds that the solver takes.
        tol: Stop when an iteration changes the objective by less than this share.
        random_state, memory: As in `Method`.

    Returns:
        A transformer, which has `Method`'s attributes after `fit`.

    Example:
        >>> source, target = load_dataset("demo-studio"), load_dataset("demo-room")
        >>> model = CrossCorpusClassifier(TJM(max_iter=2))
        >>> model.fit(source.values, source.labels, target.values).method_.target_embedding_.shape
        (180, 30)
    """

    name = "tjm"
    title = "TJM"
    summary = "Matches the corpora's means while it turns down the source clips that do not help."
    equation = r"\min_{A^\top KHKA=I}\ \mathrm{tr}(A^\top KM_0KA)+\lambda\left(\|A_s\|_{2,1}+\|A_t\|_F^2\right)"
    terms: ClassVar[dict[str, str]] = {"mmd": "MMD", "source": "λ‖As‖₂,₁", "target": "λ‖At‖²"}

    lam: float = weight(
        1.0,
        "λ",
        1e-4,
        1e4,
        "Favours variance and few source clips over matching means.",
        label="Use few source clips",
        zero=False,
    )
    n_components: int = dimensions(30)
    max_iter: int = rounds(10)
    tol: float = tolerance(1e-6)
    kernel: str = kernels("linear", "rbf")

    def _solve(self, data: Domains) -> Iterator[Terms]:
        problem, e = self._problem(data), mmd_vector(data.ns, data.nt)[:, None]
        weights = None
        for _ in range(self.max_iter):
            mmd = self._match(problem, e, weights)
            As, At = np.split(self.coefficients_, [data.ns])
            yield summed(mmd=mmd, source=self.lam * l21_norm(As), target=self.lam * squared_norm(At))
            if self._converged():
                return
            weights = np.concatenate([l21_weights(As), np.ones(data.nt)])
