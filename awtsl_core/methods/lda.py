"""Linear discriminant analysis of the source, after PCA of both corpora."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from awtsl_core.errors import InputError
from awtsl_core.methods.base import Terms
from awtsl_core.methods.estimator import Domains
from awtsl_core.methods.linalg import fix_signs, squared_norm
from awtsl_core.methods.params import amount
from awtsl_core.methods.subspace import Subspace, own_class_means, pca_first, summed


@dataclass(kw_only=True, eq=False, repr=False)
class LDA(Subspace):
    """Keeps the directions that best separate the source's classes, and hopes that they suit the target.

    The subspace has one dimension fewer than there are classes, which is the rank of their scatter.

    Args:
        shrinkage: How far the scatter within classes is drawn towards a sphere.
        pca_components: Principal components of both corpora that the method works on.
        random_state, memory: As in `Method`.

    Returns:
        A transformer, which has `Method`'s attributes after `fit`.

    Example:
        >>> source, target = load_dataset("demo-studio"), load_dataset("demo-room")
        >>> model = CrossCorpusClassifier(LDA())
        >>> model.fit(source.values, source.labels, target.values).method_.target_embedding_.shape
        (180, 4)
    """

    name = "lda"
    title = "LDA"
    summary = "Keeps the directions that best separate the source's classes, and hopes that they suit the target."
    equation = r"\min_{P^\top S_wP=I}\ -\mathrm{tr}(P^\top S_bP)"
    terms: ClassVar[dict[str, str]] = {"between": "−scatter between classes"}

    shrinkage: float = amount(
        0.5, "s", 0.05, 1, "How far the scatter within classes is drawn towards a sphere.", label="Smooth the classes"
    )
    pca_components: int = pca_first(150)

    def _solve(self, data: Domains) -> Iterator[Terms]:
        if not 0 <= self.shrinkage <= 1:
            raise InputError(f"shrinkage is a share, from 0 to 1, not {self.shrinkage:g}.")
        Xs = self._reduce(data)[: data.ns]
        means = own_class_means(Xs, data)
        if squared_norm(Xs - means) <= 1e-10 * squared_norm(Xs):
            raise InputError("lda needs source clips that differ within a label; add clips or choose another method.")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Only one sample")  # a class of one clip has no scatter, rightly
            model = LinearDiscriminantAnalysis(solver="eigen", shrinkage=self.shrinkage).fit(Xs, data.ys)
        P = fix_signs(model.scalings_[:, : data.n_classes - 1])
        self._project_by(P)
        yield summed(between=-squared_norm((means - Xs.mean(axis=0)) @ P) / data.ns)
