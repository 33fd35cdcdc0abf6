"""Semi-supervised NMF: the constrained NMF of Liu et al. (IEEE TPAMI 34, 2012)."""

from dataclasses import dataclass
from typing import ClassVar

from awtsl_core.methods.factorization import Factorization


@dataclass(kw_only=True, eq=False, repr=False)
class SNMF(Factorization):
    name = "snmf"
    title = "SNMF"
    summary = "NMF in which all source clips of a class share one code: TSNMF without its transfer term."
    equation = r"\min_{U,D\ge 0}\ \|X-UDC\|_F^2"
    terms: ClassVar[dict[str, str]] = {"fit": "‖X − UDC‖²"}
