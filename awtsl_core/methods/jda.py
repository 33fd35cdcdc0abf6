"""Joint distribution adaptation (Long et al., ICCV 2013)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from awtsl_core.methods.base import Terms
from awtsl_core.methods.estimator import Domains
from awtsl_core.methods.graphs import nearest
from awtsl_core.methods.linalg import mmd_vector, squared_norm, unit_rows
from awtsl_core.methods.matching import Matching, kernels
from awtsl_core.methods.params import tolerance, weight
from awtsl_core.methods.subspace import dimensions, rounds, shares, summed


@dataclass(kw_only=True, eq=False, repr=False)
class JDA(Matching):
    """Matches the corpora's means, and each class's means by guessed target labels, round after round.

    The first round is TCA. Each later one also matches the classes' means, by the last round's guesses.

    Args:
        lam: Favours variance over matching means; a large value gives PCA.
        kernel: How clips are compared: rbf is exp(−‖x − x′‖²), primal is no kernel.
        n_components: Dimensions of the common subspace.
        max_iter: The most rounds that the solver takes.
        tol: Stop when a round changes no more than this share of the guesses.
        random_state, memory: As in `Method`.

    Returns:
        A transformer, which has `Method`'s attributes after `fit`.

    Attributes:
        guesses_: The class of each target clip's nearest source clip in the subspace.

    Example:
        >>> source, target = load_dataset("demo-studio"), load_dataset("demo-room")
        >>> model = CrossCorpusClassifier(JDA(n_components=20))
        >>> model.fit(source.values, source.labels, target.values).method_.target_embedding_.shape
        (180, 20)
    """

    name = "jda"
    title = "JDA"
    summary = "Matches the corpora's means, and each class's means by guessed target labels, round after round."
    equation = r"\min_{A^\top KHKA=I}\ \sum_{j=0}^{c}\mathrm{tr}(A^\top KM_jKA)+\lambda\|A\|_F^2"
    terms: ClassVar[dict[str, str]] = {"mmd": "MMD, overall and by class", "ridge": "λ‖A‖²"}
    monitors: ClassVar[dict[str, str]] = {"relabelled": "share of guesses changed"}

    lam: float = weight(
        1.0,
        "λ",
        1e-4,
        1e4,
        "Favours variance over matching means; a large value gives PCA.",
        label="Favour variance",
        zero=False,
    )
    n_components: int = dimensions(100)
    max_iter: int = rounds(10)
    tol: float = tolerance(0.0, "Stop when a round changes no more than this share of the guesses.")
    kernel: str = kernels("linear", "primal", "rbf")

    def _solve(self, data: Domains) -> Iterator[Terms]:
        problem = self._problem(data)
        overall = E = np.sqrt(data.n_classes) * mmd_vector(data.ns, data.nt)[:, None]
        self.guesses_ = np.full(data.nt, -1)
        for _ in range(self.max_iter):
            mmd = self._match(problem, E)
            embedded = unit_rows(self._embed(data))
            before, self.guesses_ = self.guesses_, data.ys[nearest(embedded[data.ns :], embedded[: data.ns])[:, 0]]
            relabelled = float(np.mean(before != self.guesses_))
            yield summed(mmd=mmd, ridge=self.lam * squared_norm(self.coefficients_)) | {"relabelled": relabelled}
            if self._converged(relabelled):
                return
            by_class = [shares(data.ys, data.n_classes), -shares(self.guesses_, data.n_classes)]
            E = np.hstack([overall, np.vstack(by_class)])
