"""Transfer component analysis (Pan et al., IEEE Trans. Neural Networks 22, 2011)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from awtsl_core.methods.base import Domains, Terms
from awtsl_core.methods.linalg import mmd_vector, squared_norm
from awtsl_core.methods.matching import Matching, kernels
from awtsl_core.methods.params import weight
from awtsl_core.methods.subspace import dimensions, summed


@dataclass(kw_only=True, eq=False, repr=False)
class TCA(Matching):
    name = "tca"
    title = "TCA"
    summary = "Keeps directions of high variance along which the two corpora's means agree."
    equation = r"\min_{A^\top KHKA=I}\ \mathrm{tr}(A^\top KM_0KA)+\lambda\|A\|_F^2"
    terms: ClassVar[dict[str, str]] = {"mmd": "MMD", "ridge": "λ‖A‖²"}

    lam: float = weight(1.0, "λ", 1e-4, 1e4, "Favours variance over matching means; a large value gives PCA.")
    n_components: int = dimensions(100)
    kernel: str = kernels("primal", "linear", "rbf")

    def _solve(self, data: Domains) -> Iterator[Terms]:
        mmd = self._match(self._problem(data), mmd_vector(data.ns, data.nt)[:, None])
        yield summed(mmd=mmd, ridge=self.lam * squared_norm(self.coefficients_))
