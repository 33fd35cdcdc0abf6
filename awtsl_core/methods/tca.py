"""Transfer component analysis (Pan et al., IEEE Trans. Neural Networks 22, 2011)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from awtsl_core.methods.base import Terms
from awtsl_core.methods.estimator import Domains
from awtsl_core.methods.linalg import mmd_vector, squared_norm
from awtsl_core.methods.matching import Matching, kernels
from awtsl_core.methods.params import weight
from awtsl_core.methods.subspace import dimensions, summed


@dataclass(kw_only=True, eq=False, repr=False)
class TCA(Matching):
    """Keeps directions of high variance along which the two corpora's means agree.

    Args:
        lam: Favours variance over matching means; a large value gives PCA.
        kernel: How clips are compared: rbf is exp(−‖x − x′‖²), primal is no kernel.
        n_components: Dimensions of the common subspace.
        random_state, memory: As in `Method`.

    Returns:
        A transformer, which has `Method`'s attributes after `fit`.

    Example:
        >>> source, target = load_dataset("demo-studio"), load_dataset("demo-room")
        >>> model = CrossCorpusClassifier(TCA(n_components=20))
        >>> model.fit(source.values, source.labels, target.values).method_.target_embedding_.shape
        (180, 20)
    """

    name = "tca"
    title = "TCA"
    summary = "Keeps directions of high variance along which the two corpora's means agree."
    equation = r"\min_{A^\top KHKA=I}\ \mathrm{tr}(A^\top KM_0KA)+\lambda\|A\|_F^2"
    terms: ClassVar[dict[str, str]] = {"mmd": "MMD", "ridge": "λ‖A‖²"}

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
    kernel: str = kernels("primal", "linear", "rbf")

    def _solve(self, data: Domains) -> Iterator[Terms]:
        mmd = self._match(self._problem(data), mmd_vector(data.ns, data.nt)[:, None])
        yield summed(mmd=mmd, ridge=self.lam * squared_norm(self.coefficients_))
