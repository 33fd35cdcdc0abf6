"""Transfer semi-supervised NMF (Song et al., IEICE Trans. Inf. & Syst. E99-D, 2016)."""

from dataclasses import dataclass
from typing import ClassVar

from awtsl_core.methods.factorization import Factorization
from awtsl_core.methods.params import weight


@dataclass(kw_only=True, eq=False, repr=False)
class TSNMF(Factorization):
    """Both corpora are rebuilt from one non-negative dictionary, and λ draws their mean codes together.

    The paper's Eq. (8), with U's columns held at length 1 so that U cannot absorb D's scale and cancel λ.

    Args:
        lam: How hard the two corpora's mean codes are drawn together.
        n_components: Atoms in the dictionary.
        max_iter: Passes over the dictionary and the codes.
        tol: Stop when an iteration changes the objective by less than this share.
        random_state, memory: As in `Method`.

    Returns:
        A transformer, which has `Method`'s attributes after `fit`.

    Example:
        >>> source, target = load_dataset("demo-studio"), load_dataset("demo-room")
        >>> model = CrossCorpusClassifier(TSNMF(lam=1000))
        >>> model.fit(source.values, source.labels, target.values).method_.target_embedding_.shape
        (180, 50)
    """

    name = "tsnmf"
    title = "TSNMF"
    summary = "Both corpora are rebuilt from one non-negative dictionary, and λ draws their mean codes together."
    equation = r"\min_{U,D\ge 0}\ \|X-UDC\|_F^2+\lambda\,\mathrm{tr}(DCMC^\top D^\top)"
    terms: ClassVar[dict[str, str]] = {"fit": "‖X − UDC‖²", "transfer": "λ·MMD"}

    lam: float = weight(
        100.0, "λ", 1e-3, 1e6, "How hard the two corpora's mean codes are drawn together.", label="Match the means"
    )
