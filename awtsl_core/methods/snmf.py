"""Semi-supervised NMF: the constrained NMF of Liu et al. (IEEE TPAMI 34, 2012)."""

from dataclasses import dataclass
from typing import ClassVar

from awtsl_core.methods.factorization import Factorization


@dataclass(kw_only=True, eq=False, repr=False)
class SNMF(Factorization):
    """NMF in which all source clips of a class share one code: TSNMF without its transfer term.

    Args:
        n_components: Atoms in the dictionary.
        max_iter: Passes over the dictionary and the codes.
        tol: Stop when an iteration changes the objective by less than this share.
        random_state, memory: As in `Method`.

    Returns:
        A transformer, which has `Method`'s attributes after `fit`.

    Example:
        >>> source, target = load_dataset("demo-studio"), load_dataset("demo-room")
        >>> model = CrossCorpusClassifier(SNMF(n_components=10))
        >>> model.fit(source.values, source.labels, target.values).method_.target_embedding_.shape
        (180, 10)
    """

    name = "snmf"
    title = "SNMF"
    summary = "NMF in which all source clips of a class share one code: TSNMF without its transfer term."
    equation = r"\min_{U,D\ge 0}\ \|X-UDC\|_F^2"
    terms: ClassVar[dict[str, str]] = {"fit": "‖X − UDC‖²"}
