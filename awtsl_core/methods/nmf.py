"""Non-negative matrix factorisation of the pooled corpora (Lee and Seung, 1999)."""

from dataclasses import dataclass

from awtsl_core.methods.factorization import Factorization


@dataclass(kw_only=True, eq=False, repr=False)
class NMF(Factorization):
    name = "nmf"
    title = "NMF"
    summary = "Both corpora are rebuilt from one non-negative dictionary, with no use of labels."
    equation = r"\min_{U,V\ge 0}\ \|X-UV\|_F^2"
    ties_source = False
