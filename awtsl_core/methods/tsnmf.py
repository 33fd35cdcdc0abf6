"""Transfer semi-supervised NMF (Song et al., IEICE Trans. Inf. & Syst. E99-D, 2016)."""

from dataclasses import dataclass
from typing import ClassVar

from awtsl_core.methods.factorization import Factorization
from awtsl_core.methods.params import weight


@dataclass(kw_only=True, eq=False, repr=False)
class TSNMF(Factorization):
    """The paper's Eq. (8), with U's columns held at length 1 so that U cannot absorb D's scale and cancel λ."""

    name = "tsnmf"
    title = "TSNMF"
    summary = "Both corpora are rebuilt from one non-negative dictionary, and λ draws their mean codes together."
    equation = r"\min_{U,D\ge 0}\ \|X-UDC\|_F^2+\lambda\,\mathrm{tr}(DCMC^\top D^\top)"
    terms: ClassVar[dict[str, str]] = {"fit": "‖X − UDC‖²", "transfer": "λ·MMD"}

    lam: float = weight(100.0, "λ", 1e-3, 1e6, "How hard the two corpora's mean codes are drawn together.", zero=True)
